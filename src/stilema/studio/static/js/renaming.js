// New names for a collection of scores or takes, and for its styles.
import { post } from "./api.js";
import { ask, askName } from "./dialogs.js";
import { h } from "./dom.js";

const askNewName = (old) => askName(`Rename ${old}`, "Its new name", old, "Rename");

/** Gives the name that it got, if any. */
export async function renameFolder(folder) {
  const name = await askNewName(folder.split("/")[1]);
  return name && (await post("rename", { folder, name })).name;
}

export async function renameStyle(folder, style, styles) {
  const name = await askNewName(style);
  if (!name) return;
  const plain = (text) => text.normalize("NFKC").trim().replace(/\s+/g, " ").replace(/\.+$/, "").toLowerCase();
  const other = styles.find((each) => each !== style && plain(each) === plain(name));
  const warning = other && h("p", `All of ${style} would join ${other}, and could be parted from it again only one by one.`);
  if (!other || (await ask("Join two styles?", warning, ["Join them"]))) await post("rename/style", { folder, style, name });
}
