// Files that are dropped on Play: takes of a style or of the values, or MIDI to play in.
import { upload } from "../api.js";
import { ask } from "../dialogs.js";
import { h } from "../dom.js";
import { askAboutFolders, byStyle, styleDepth } from "../folders.js";
import { go } from "../route.js";
import { toast } from "../toasts.js";
import { sendFiles } from "../uploads.js";
import { counted } from "../words.js";
import { stage } from "./stage.js";

const isMidi = ({ file }) => /\.(midi?|rmi|kar)$/i.test(file.name);

function send(set, filed) {
  return sendFiles(set.folder, filed.map(({ file, style }) => ({ file, query: { style } })));
}

/** With no style they are takes of the values. */
export async function fileUnder(set, style, picked) {
  await send(set, style ? await askAboutFolders(style, picked) : picked.map(({ file }) => ({ file, style })));
}

export async function playFile(picked) {
  if (isMidi(picked)) await upload("stage/file", picked.file);
  else toast(`Only a MIDI file can be played in. To teach with ${picked.file.name}, drop it on a style.`, { trouble: true });
}

/** Folders name their own styles. For other files it asks. */
export async function fileBeside(picked, { isPerforming }) {
  const { set } = stage.value;
  const loose = picked.filter(({ folders }) => !folders.length);
  const isPlayable = picked.length === 1 && loose.some(isMidi);
  if (isPlayable && isPerforming) return playFile(picked[0]);
  const depth = picked.length ? await styleDepth(picked) : null;
  if (depth === null) return;
  const unnamed = picked.filter(({ folders }) => !folders[depth]);
  const [answer, style] = unnamed.length ? await askStyle(set, unnamed, isPlayable) : ["Add"];
  if (answer === "Play it in") return playFile(picked[0]);
  if (!answer) return;
  go("play", { view: "teach" });
  await send(set, byStyle(picked, depth, style));
}

async function askStyle(set, picked, isPlayable) {
  const name = picked.length > 1 ? `these ${counted(picked.length, "file")}` : picked[0].file.name;
  const field = h("input", { type: "text", list: "known-styles", required: !set.values.length, maxlength: 100 });
  const content = [
    h("label.field", set.values.length ? "A style, old or new. Leave it empty to give values instead." : "A style, old or new", field),
    h("datalist", { id: "known-styles" }, set.styles.map((style) => h("option", { value: style }))),
  ];
  const asking = ask(`Which style ${picked.length > 1 ? "are" : "is"} ${name}?`, content, isPlayable ? ["Play it in", "Add"] : ["Add"]);
  if (isPlayable) field.form.querySelector("button[value]").formNoValidate = true;
  return [await asking, field.value.trim()];
}
