// The user's scores, collections and models, and deleting among them.
import { post } from "../api.js";
import { Mirror } from "../mirror.js";
import { toast } from "../toasts.js";

export const library = new Mirror("library");

export async function deleteWithUndo(label, paths) {
  const tickets = [];
  for (const path of paths) tickets.push((await post("delete", { path })).ticket);
  const undo = async () => {
    for (const ticket of tickets) await post("restore", { ticket });
  };
  toast(`Deleted ${label}.`, { undo });
}

/** The model that was asked for, else the last one used, else the first. */
export function chosenModel(name) {
  const usable = library.value.models.filter((model) => !model.error);
  const named = (wanted) => usable.find((model) => model.name === wanted);
  return named(name) ?? named(localStorage.model) ?? usable[0];
}
