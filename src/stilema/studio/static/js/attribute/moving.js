// Questions about what a thing is called and which style it belongs to.
import { post } from "../api.js";
import { ask, askName } from "../dialogs.js";
import { h } from "../dom.js";
import { renameFolder } from "../renaming.js";
import { go, route } from "../route.js";
import { counted, withoutExtension } from "../words.js";
import { folderOf, library, stylesByFile, tell } from "./library.js";

const NEW = "/new";

/** A choice among the collection's styles, none, and a new one. */
function styleField({ styles, has_manifest }, chosen) {
  const typed = h("input", { type: "text", maxlength: 100, "aria-label": "Name of the new style", placeholder: "Its name" });
  const options = [...styles.map(({ name }) => [name, name]), [NEW, "A new style…"]];
  if (!has_manifest) options.push(["", "No style: unknown or disputed"]);
  const fit = () => {
    typed.required = choice.value === NEW;
    typed.hidden = !typed.required;
  };
  const choice = h("select", { onchange: fit, "aria-label": "Style" }, options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
  fit();
  return [h("label.field", "Style", choice, typed), () => (choice.value === NEW ? typed.value : choice.value)];
}

/** Gives "" for no style, and null if cancelled. */
export async function askStyle(collection, count) {
  const [field, style] = styleField(collection, NEW);
  return (await ask(`Add ${counted(count, "score")} to ${collection.name}`, field, ["Add"])) ? style() : null;
}

export async function movePiece(collection, file, suggested) {
  const name = h("input", { type: "text", value: withoutExtension(file.split("/").at(-1)), required: true, maxlength: 150 });
  const [field, style] = styleField(collection, suggested ?? stylesByFile(collection).get(file));
  // A manifest says what its files are called.
  const content = [collection.has_manifest ? h("p", file) : h("label.field", "Name", name), field];
  if (!(await ask("Rename or move this piece", content, ["Save"]))) return;
  const moved = await tell(collection.name, "pieces/move", { file, style: style(), name: name.value });
  await follow("file", file, moved.file);
}

export async function renameCollection(collection) {
  const name = await renameFolder(folderOf(collection));
  if (!name) return;
  if (localStorage.model === folderOf(collection)) localStorage.model = folderOf(name);
  await follow("collection", collection, name);
}

export async function renameScore(score) {
  const wanted = await askName(`Rename ${score}`, "Its new name", withoutExtension(score), "Rename");
  if (wanted) await follow("score", score, (await post("scores/rename", { score, name: wanted })).name);
}

/** Stay with what is open, under its new name. */
async function follow(parameter, before, after) {
  await library.refresh();
  const { job, ...place } = route();
  if (place[parameter] === before) go(job, { ...place, [parameter]: after });
}
