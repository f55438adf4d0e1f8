// Which of the folders that were dropped name styles? Where that is in doubt, only the user knows.
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { counted, listed } from "./words.js";

const isSame = (one, other) => one.localeCompare(other, undefined, { sensitivity: "accent" }) === 0;

export function namesAt(picked, depth) {
  return [...new Set(picked.map(({ folders }) => folders[depth]).filter(Boolean))];
}

/** The folders at `depth` are the styles. Files outside them go to `otherwise`. */
export function byStyle(picked, depth, otherwise = "") {
  return picked.map(({ file, folders }) => ({ file, style: folders[depth] ?? otherwise, within: folders.slice(depth + 1) }));
}

/** One folder of folders may be a composer's works or several composers. Null if cancelled. */
export async function styleDepth(picked) {
  const [outer, inner] = [namesAt(picked, 0), namesAt(picked, 1)];
  if (outer.length > 1 || inner.length < 2) return 0;
  const choices = ["One style", counted(inner.length, "style")];
  const answer = await ask("One style, or several?", h("p", `“${outer[0]}” holds the folders ${listed(inner)}.`), choices);
  return answer ? choices.indexOf(answer) : null;
}

/** What was dropped on one style, as [{file, style, within}]. Other folders may be other styles. */
export async function askAboutFolders(style, picked) {
  const outer = namesAt(picked, 0);
  if (outer.every((name) => isSame(name, style))) return byStyle(picked, 0, style).map((each) => ({ ...each, style }));
  const depth = Number(outer.length === 1 && namesAt(picked, 1).length > 1);
  const names = namesAt(picked, depth);
  const choices = [`All into ${style}`, names.length > 1 ? `${names.length} styles of their own` : "A style of its own"];
  const text = `You dropped the ${names.length > 1 ? "folders" : "folder"} ${listed(names)} on ${style}.`;
  const answer = await ask("Which style is this?", h("p", text), choices);
  if (answer === choices[0]) return picked.map(({ file, folders }) => ({ file, style, within: folders.slice(depth) }));
  return answer ? byStyle(picked, depth, style) : [];
}
