// The user's scores, collections and models.
import { post } from "../api.js";
import { Mirror } from "../mirror.js";

export const library = new Mirror("library", { isHeavy: true });

/** A collection's folder in the workspace, which also names its current model. */
export function folderOf(collection) {
  return `corpora/${collection}`;
}

/** A tune of a book is named as in "book.abc#3". */
export function fileAndPiece(name) {
  return name.match(/^(.*?)(?:#(\d+))?$/s).slice(1);
}

/** The style of each piece; "" for none. */
export function stylesByFile({ styles, unlabelled }) {
  return new Map([{ name: "", files: unlabelled }, ...styles].flatMap(({ name, files }) => files.map((file) => [file, name])));
}

export function routeOf(collection, action) {
  return `collections/${encodeURIComponent(collection)}/${action}`;
}

export function tell(collection, action, details) {
  return post(routeOf(collection, action), details);
}

/** The first of these models that exists, else the last one used, else the first of all. */
export function chosenModel(...names) {
  const usable = library.value.models.filter((model) => !model.error);
  const named = (wanted) => usable.find((model) => model.name === wanted || (wanted && model.copy === wanted));
  return [...names, localStorage.model].map(named).find(Boolean) ?? usable[0];
}
