// The Bin screen: all that was deleted, and a way to put each thing back where it was.
import { post } from "./api.js";
import { ask } from "./dialogs.js";
import { button, h, redraw } from "./dom.js";
import { Mirror } from "./mirror.js";
import { route } from "./route.js";
import { toast } from "./toasts.js";
import { aboutModel, counted, moment } from "./words.js";

const bin = new Mirror("bin", { alsoOn: ["library", "stage"], isHeavy: true, onlyIf: () => route().job === "bin" });
const screen = document.getElementById("bin");

export function showBin() {
  if (route().job === "bin") bin.refresh();
}

/** `what` is {path}, or a collection's {folder, style} or {folder, piece}. */
export async function deleteWithUndo(label, what) {
  const part = ["style", "piece"].find((each) => each in what);
  const { ticket } = await post(part ? `delete/${part}` : "delete", what);
  if (ticket) toast(`Moved ${label} to the bin.`, { undo: () => restore(ticket) });
}

/** Gives whether it is back. */
async function restore(ticket, join) {
  const { taken } = await post("restore", { ticket, join });
  if (!taken) return true;
  const choices = ["Join them", "Keep them apart"];
  const text = `Another style is now called ${taken}. The one from the bin can join it, or come back beside it with a number after its name.`;
  const answer = await ask(`Two styles called ${taken}`, h("p", text), choices);
  return Boolean(answer) && restore(ticket, answer === choices[0]);
}

function row({ ticket, kind, name, place, shelf, deleted_at, pieces, model, brings_back }) {
  const noun = shelf === "takes" ? "take" : "piece";
  const isEarlier = model && place.length > 0;
  const title = isEarlier ? `${place[0]}, trained ${moment(model.trained_at)}` : name;
  const details = [
    isEarlier ? "earlier model" : [kind === "piece" ? noun : kind, place.filter(Boolean).join(" / ")].filter(Boolean).join(" of "),
    kind === "style" && pieces > 0 && counted(pieces, noun),
    model?.pieces && aboutModel(model),
    deleted_at && `deleted ${moment(deleted_at)}`,
    brings_back && `${brings_back} comes back with it`,
  ];
  return h("li",
    h("p", h("strong", title), h("span.faint", details.filter(Boolean).join(" · "))),
    button("Restore", async () => (await restore(ticket)) && toast(`Restored ${title}.`), { "aria-label": `Restore ${title}` }));
}

bin.watch((items) => redraw(screen, items, () => {
  if (!items.length) return h("div.message", h("h1", "The bin is empty"), h("p", "Whatever you delete waits here until you want it back."));
  return h("div.bin",
    h("h1", "Bin"),
    h("p.faint", "Each thing goes back to where it was. The studio never empties the bin."),
    h("ul.card", items.map(row)));
}));
