// The Bin screen: all that was deleted, and a way to put each thing back where it was.
import { post } from "./api.js";
import { button, h, redraw } from "./dom.js";
import { Mirror } from "./mirror.js";
import { route } from "./route.js";
import { toast } from "./toasts.js";
import { counted, moment } from "./words.js";

const bin = new Mirror("bin", { alsoOn: ["library", "stage"], isHeavy: true, onlyIf: () => route().job === "bin" });
const screen = document.getElementById("bin");

export function showBin() {
  if (route().job === "bin") bin.refresh();
}

export async function deleteWithUndo(label, paths) {
  const tickets = [];
  for (const path of paths) tickets.push((await post("delete", { path })).ticket);
  const undo = async () => {
    for (const ticket of tickets.filter(Boolean)) await post("restore", { ticket });
  };
  if (tickets.some(Boolean)) toast(`Moved ${label} to the bin.`, { undo });
}

function row(name, details, restore, action = "Restore") {
  const restoreAndSay = async () => {
    await restore();
    toast(`Restored ${name}.`);
  };
  return h("li",
    h("p", h("strong", name), h("span.faint", details.filter(Boolean).join(" · "))),
    button(action, restoreAndSay, { "aria-label": `Restore ${name}` }));
}

function itemRow({ ticket, kind, name, place, deleted_at, brings_back }) {
  const details = [
    place.length ? `${kind} of ${place.join(" / ")}` : kind,
    deleted_at && `deleted ${moment(deleted_at)}`,
    brings_back && `${brings_back} comes back with it`,
  ];
  return row(name, details, () => post("restore", { ticket }));
}

function takeRows(takes) {
  const [{ set, style }] = takes;
  const restore = (some) => () => post("restore/takes", { take_set: set, takes: some.map(({ take }) => take) });
  return [
    takes.length > 1 && row(`${counted(takes.length, "take")} of ${style}`, [`in ${set}`], restore(takes), "Restore all"),
    takes.map((each) => row(each.take.split("/").at(-1), [`take of ${set} / ${style}`], restore([each]))),
  ];
}

bin.watch(({ items, takes }) => redraw(screen, [items, takes], () => {
  if (!items.length && !takes.length) return h("div.message", h("h1", "The bin is empty"), h("p", "Whatever you delete waits here until you want it back."));
  const byStyle = [...Map.groupBy(takes, ({ set, style }) => `${set}/${style}`).values()];
  return h("div.bin",
    h("h1", "Bin"),
    h("p.faint", "Each thing goes back to where it was. The studio never empties the bin."),
    items.length > 0 && h("ul.card", { "aria-label": "Scores, collections and models" }, items.map(itemRow)),
    takes.length > 0 && [h("h2", "Takes"), h("ul.card", { "aria-label": "Takes" }, byStyle.map(takeRows))]);
}));
