// What becomes of files and folders that are dropped or chosen.
import { post, Refusal, upload } from "../api.js";
import { ask, askName } from "../dialogs.js";
import { h } from "../dom.js";
import { go, route } from "../route.js";
import { toast } from "../toasts.js";
import { counted, withoutExtension } from "../words.js";
import { library } from "./library.js";

const AT_ONCE = 3;
/** For each collection that files are being added to, how far that has come. */
export const uploads = new Map();
export const uploading = new EventTarget();

export function unreadFiles(collection) {
  return JSON.parse(localStorage[`unread ${collection}`] ?? "[]");
}

export function noteUnreadFiles(collection, reasons) {
  localStorage[`unread ${collection}`] = JSON.stringify([...new Set(reasons)].slice(-500));
  uploading.dispatchEvent(new Event("progress"));
}

export async function addScores(picked) {
  let first;
  for (const { file } of picked) {
    try {
      if (file.name.toLowerCase().endsWith(".stilema")) {
        localStorage.model = (await upload("models", file)).name;
        toast(`Scores are now judged by ${withoutExtension(localStorage.model)}.`);
      } else {
        const { name } = await upload("scores", file);
        first ??= name;
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      toast(error.message, { trouble: true });
    }
  }
  await library.refresh();
  if (first) go("attribute", { score: first });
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
  noteUnreadFiles(name, []);
  await library.refresh();
  go("attribute", { collection: name });
  return name;
}

/** Each folder becomes a style, in the collection that is open or else in a new one. */
export async function addFolders(picked) {
  if (!picked.length) return;
  const depth = await styleDepth(picked);
  if (depth === null) return;
  const styles = namesAt(picked, depth);
  const open = library.value.collections.find(({ name }) => name === route().collection)?.name;
  const collection = open ?? (await newCollection(depth ? picked[0].folders[0] : styles.slice(0, 3).join(" and ")));
  if (collection) await addPieces(collection, picked.map(({ file, folders }) => ({ file, style: folders[depth], within: folders.slice(depth + 1) })));
}

function namesAt(picked, depth) {
  return [...new Set(picked.map(({ folders }) => folders[depth]).filter(Boolean))];
}

/** One folder of folders may be a composer's works or several composers. Only the user knows. */
async function styleDepth(picked) {
  const [outer, inner] = [namesAt(picked, 0), namesAt(picked, 1)];
  if (outer.length > 1 || inner.length < 2) return 0;
  const choices = ["One style", counted(inner.length, "style")];
  const listing = inner.slice(0, 8).join(", ") + (inner.length > 8 ? " and more" : "");
  const answer = await ask("One style, or several?", h("p", `“${outer[0]}” holds the folders ${listing}.`), choices);
  return answer ? choices.indexOf(answer) : null;
}

export async function addPieces(collection, pieces) {
  const progress = uploads.get(collection) ?? { done: 0, total: 0 };
  progress.total += pieces.length;
  uploads.set(collection, progress);
  const waiting = pieces.values();
  const reasons = [];
  const addWaiting = async () => {
    for (const { file, style, within } of waiting) {
      try {
        if (!style) throw new Refusal(`${file.name}: is in no style’s folder; drop it on a style`);
        await upload(`collections/${encodeURIComponent(collection)}/pieces`, file, { style, within: within.join("/") });
      } catch (error) {
        reasons.push(style ? `${style}/${error.message}` : error.message);
      }
      progress.done += 1;
      uploading.dispatchEvent(new Event("progress"));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, addWaiting));
  if (progress.done === progress.total) uploads.delete(collection);
  noteUnreadFiles(collection, [...unreadFiles(collection), ...reasons.sort()]);
  await library.refresh();
}
