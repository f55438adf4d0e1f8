// The takes of each style: hearing, rating, adding and deleting them.
import { get, post, upload } from "../api.js";
import { ask } from "../dialogs.js";
import { button, h, styleName } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { pick, takeDrops } from "../picking.js";
import { toast } from "../toasts.js";
import { counted, percent } from "../words.js";
import { colourOf } from "./stage.js";
import { playNotes } from "./synth.js";

const fetched = new Map();
let stopPlaying = null;

function notesOf(set, take) {
  const key = `${set.name}/${take.name}`;
  if (!fetched.has(key)) fetched.set(key, get("stage/takes/notes", { take: take.name }));
  return fetched.get(key);
}

const restore = (take) => post("stage/takes/restore", { take });

export function styleRow(set, style, recordOne) {
  const takes = set.takes.filter((take) => take.style === style);
  const addFiles = async (picked) => {
    await Promise.all(picked.map(({ file }) => upload("stage/takes", file, { style })));
  };
  const remove = async () => {
    const removed = await post("stage/styles/remove", { style });
    const undo = async () => {
      await post("stage/styles", { styles: [style] });
      for (const take of removed.takes) await restore(take);
    };
    toast(`Deleted the style ${style}${takes.length ? ` and its ${counted(takes.length, "take")}` : ""}.`, { undo });
  };
  const row = h("section.card.takes", { "aria-label": style, style: `--style: ${colourOf(style)}` },
    h("header",
      h("h2", styleName(style, colourOf(style))),
      h("span.faint", takes.length ? counted(takes.length, "take") : "no takes yet"),
      button([h("span.dot"), "One take"], recordOne, { kind: "quiet", "aria-label": `Record one take of ${style}` }),
      button([icon("plus"), "MIDI files"], async () => addFiles(await pick()), { kind: "quiet", "aria-label": `Add MIDI files to ${style}` }),
      iconButton("bin", `Delete the style ${style}`, remove)),
    takes.length > 0 && h("ul", takes.map((take, index) => takeCard(set, take, `take ${index + 1} of ${style}`))));
  return takeDrops(row, addFiles);
}

function takeCard(set, take, label) {
  const remove = async () => {
    await post("stage/takes/delete", { take: take.name });
    toast(`Deleted ${label}.`, { undo: () => restore(take.name) });
  };
  const isRated = Object.keys(take.ratings).length > 0;
  return h("li.take",
    sketch(set, take),
    h("div",
      playButton(set, take, label),
      button(isRated ? "Rated" : "Rate", () => rate(set, take, label), { kind: "quiet", "aria-label": `Rate ${label}` }),
      iconButton("bin", `Delete ${label}`, remove)));
}

function sketch(set, take) {
  const line = h("path", { "vector-effect": "non-scaling-stroke" });
  const picture = h("svg.sketch", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, line);
  const draw = (notes) => {
    const shown = notes.slice(0, 400);
    const keys = shown.map(([, , key]) => key);
    const [low, high] = [Math.min(...keys), Math.max(...keys)];
    const length = Math.max(10, ...shown.map(([onset, seconds]) => onset + seconds));
    const y = (key) => 50 - (84 * (key - (low + high) / 2)) / Math.max(high - low, 24);
    line.setAttribute("d", shown.map(([onset, seconds, key]) => `M${(100 * onset) / length} ${y(key)}h${(100 * seconds) / length}`).join(""));
  };
  notesOf(set, take).then(draw, ({ message }) => picture.replaceWith(h("p.faint", { title: message }, "Cannot be read")));
  return picture;
}

function playButton(set, take, label) {
  const show = (playing) => {
    element.ariaPressed = playing;
    element.replaceChildren(icon(playing ? "stop" : "play"));
  };
  const element = iconButton("play", `Hear ${label}`, async () => {
    const notes = await notesOf(set, take);
    const wasPlaying = element.ariaPressed === "true";
    stopPlaying?.();
    if (wasPlaying) return;
    show(true);
    stopPlaying = playNotes(notes, () => show(false));
  });
  return element;
}

async function rate(set, take, label) {
  const ratings = new Map(set.styles.map((style) => [style, Number(style === take.style)]));
  for (const [style, rating] of Object.entries(take.ratings)) if (ratings.has(style)) ratings.set(style, rating);
  const slider = ([style, value]) => {
    const shown = h("span", percent(value));
    const oninput = ({ target }) => {
      ratings.set(style, target.valueAsNumber);
      shown.textContent = percent(target.valueAsNumber);
    };
    const input = h("input", { type: "range", min: 0, max: 1, step: 0.05, value, "aria-label": style, oninput });
    return h("label.rating", { style: `accent-color: ${colourOf(style)}` }, styleName(style, colourOf(style)), input, shown);
  };
  const content = [
    h("p", "A take can be partly one style and partly another. Training goes by your ratings."),
    h("div.take.wide", { style: `--style: ${colourOf(take.style)}` }, playButton(set, take, label), sketch(set, take)),
    [...ratings].map(slider),
  ];
  const answer = await ask("How much of each style do you hear?", content, ["Save"]);
  stopPlaying?.();
  if (answer) await post("stage/takes/rate", { take: take.name, ratings: Object.fromEntries(ratings) });
}

export function deletedTakes({ deleted }) {
  const row = ({ name, style }) =>
    h("li", h("span", style, " ", h("span.faint", name.split("/").at(-1))), button("Restore", () => restore(name), { "aria-label": `Restore ${name}` }));
  return deleted.length > 0 && h("details.deleted", h("summary", { "data-key": "deleted" }, counted(deleted.length, "deleted take")), h("ul", deleted.map(row)));
}
