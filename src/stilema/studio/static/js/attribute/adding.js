// What becomes of files and folders that are dropped or chosen.
import { post } from "../api.js";
import { askName } from "../dialogs.js";
import { byStyle, namesAt, styleDepth } from "../folders.js";
import { go, route } from "../route.js";
import { toast } from "../toasts.js";
import { sendFiles } from "../uploads.js";
import { chosenModel, folderOf, library } from "./library.js";
import { askStyle } from "./moving.js";

const isModel = ({ file }) => /\.stilema$/i.test(file.name);
const isTable = ({ file }) => /^(manifest|groups)\.csv$/i.test(file.name);
const isLoose = ({ folders }) => !folders.length;

export async function takeDropped(picked) {
  if (!library.value) await library.refresh();
  const open = openCollection();
  if (!picked.every(isLoose)) return addFolders(picked);
  if (open && picked.some(isTable)) return addPieces(open.name, byStyle(picked, 0));
  if (!open || picked.some(isModel) || (open.has_manifest && !open.model)) return addScores(picked);
  return open.model ? judgeWith(open.name, picked) : addLoose(open, picked);
}

export async function addLoose(collection, picked) {
  const style = picked.length ? await askStyle(collection, picked.length) : null;
  if (style !== null) await addPieces(collection.name, byStyle(picked, 0, style));
}

function openCollection() {
  const { job, collection } = route();
  return job === "attribute" ? library.value.collections.find(({ name }) => name === collection) : undefined;
}

/** Keeps scores and models, and opens the first score. */
export async function addScores(picked) {
  if (!picked.length) return;
  const answers = await sendFiles("scores", picked);
  const kept = (wanted) => answers.filter((answer, index) => answer && isModel(picked[index]) === wanted);
  const [[score], [model]] = [kept(false), kept(true)];
  await library.refresh();
  if (model) {
    const { name, label, notice } = chosenModel(model);
    localStorage.model = name;
    toast(`Scores are now judged by ${label}. ${notice}`);
  }
  // Refusals of scores are listed anywhere but in a collection.
  const { job, score: open } = route();
  if (score || model || job !== "attribute" || !open) go("attribute", { score: score ?? open });
}

export function judgeWith(collection, picked) {
  localStorage.model = folderOf(collection);
  return addScores(picked);
}

export async function openExample(kind, parameter) {
  const { name } = await post(`${kind}/example`);
  await library.refresh();
  go("attribute", { [parameter]: name });
}

export async function newCollection(suggestion) {
  const wanted = await askName("A new collection of styles", "What will you call it?", suggestion);
  if (!wanted) return null;
  const { name } = await post("collections", { name: wanted });
  await library.refresh();
  go("attribute", { collection: name });
  return name;
}

/** Each folder becomes a style, in the collection that is open or else in a new one. */
export async function addFolders(picked) {
  if (!picked.length) return;
  const open = openCollection();
  const hasTable = namesAt(picked, 0).length === 1 && picked.some((each) => isTable(each) && each.folders.length === 1);
  // A table says what its folder holds, but must not take over a collection that has other music.
  const isWhole = hasTable && !(open && !open.has_manifest && open.styles.length);
  const depth = isWhole ? 1 : open?.has_manifest ? 0 : await styleDepth(picked);
  if (depth === null) return;
  const collection = open?.name ?? (await newCollection(depth ? namesAt(picked, 0)[0] : namesAt(picked, 0).slice(0, 3).join(" and ")));
  const refusal = "was not read, so the folders name the styles; to use it, drop its folder alone, outside any collection";
  const checked = (piece) => (hasTable && !isWhole && isTable(piece) ? { ...piece, refusal } : piece);
  if (collection) await addPieces(collection, byStyle(picked, depth).map(checked));
}

export async function addUnlabelled(picked) {
  const collection = picked.length && (await newCollection(namesAt(picked, 0)[0]));
  if (!collection) return;
  go("attribute", { collection, view: "explore" });
  // In a collection a folder is a style, so the folders go into the files' names.
  const flat = ({ file, folders }) => new File([file], [...folders.slice(1), file.name].join(" - "));
  await addPieces(collection, picked.filter((each) => !isTable(each)).map((each) => ({ file: flat(each), style: "", within: [] })));
}

/** A manifest goes first, since it says which files belong. */
export async function addPieces(collection, pieces) {
  const item = ({ file, style, within, refusal }) => ({ file, query: { style, within: within.join("/") }, refusal });
  await sendFiles(folderOf(collection), pieces.toSorted((one, other) => isTable(other) - isTable(one)).map(item));
  await library.refresh();
}
