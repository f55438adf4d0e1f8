// The takes of each style, and those of the values. Each request names its own set.
import { post } from "../api.js";
import { deleteWithUndo } from "../bin.js";
import { button, h, styleName } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { pick, takeDrops } from "../picking.js";
import { renameStyle } from "../renaming.js";
import { counted, percent } from "../words.js";
import { fileUnder } from "./files.js";
import { rate } from "./rating.js";
import { playButton, sketch } from "./sketches.js";
import { colourOf, stage } from "./stage.js";
import { askValues, valuesInWords } from "./values.js";

export function styleRow(set, style, recordOne) {
  const count = countOf(set, style);
  const remove = () => deleteWithUndo(`the style ${style}${count ? ` and its ${counted(count, "take")}` : ""}`, { folder: set.folder, style });
  return row(set, style, {
    title: [h("h2", styleName(style, colourOf(style))), iconButton("pencil", `Rename the style ${style}`, () => renameStyle(set.folder, style, set.styles))],
    first: button([h("span.dot"), "One take"], recordOne, { kind: "quiet", "aria-label": `Record one take of ${style}` }),
    last: iconButton("bin", `Delete the style ${style}`, remove),
  });
}

/** It holds the takes that have no style. */
export function valuesRow(set) {
  return row(set, "", { title: h("h2", "Takes without a style") });
}

function countOf(set, style) {
  return set.takes.filter((take) => take.style === style && !take.is_short).length;
}

function row(set, style, { title, first, last }) {
  const [takes, count, name] = [set.takes.filter((take) => take.style === style), countOf(set, style), style || "the values"];
  const addFiles = (picked) => fileUnder(set, style, picked);
  const section = h("section.card.takes", { "aria-label": name, style: `--style: ${colourOf(style)}` },
    h("header",
      title,
      h("span.faint", count ? counted(count, "take") : "no takes yet"),
      first,
      button([icon("plus"), "Files"], async () => addFiles(await pick()), { kind: "quiet", "aria-label": `Add files to ${name}` }),
      last),
    takes.length > 0 && h("ul", takes.map((take, index) => takeCard(set, take, `take ${index + 1} of ${name}`))));
  return takeDrops(section, addFiles);
}

function takeCard(set, take, label) {
  const bin = iconButton("bin", `Delete ${label}`, () => deleteWithUndo(label, { folder: set.folder, piece: take.name }));
  if (take.is_lost) return h("li.take.lost", h("p.why", `${take.title} was moved or deleted by another program. Put it back, or delete it here too.`), h("div", bin));
  const action = (text, name, onclick) => button(text, onclick, { kind: "quiet", "aria-label": name });
  const actions = take.is_short
    ? action("Use it", `Train on ${label} all the same`, () => post("stage/takes/use", { set: set.name, take: take.name }))
    : [
      take.style !== "" && action(Object.keys(take.ratings).length ? "Rated" : "Rate", `Rate ${label}`, () => rate(set, take)),
      set.values.length > 0 && action("Values", `Set the values of ${label}`, () => askValues(set, take)),
    ];
  const suspect = stage.value.model?.suspects?.find((one) => one.style === take.style && one.take === take.name.split("/").at(-1));
  const values = valuesInWords(take.values);
  return h(take.is_short ? "li.take.short" : "li.take",
    sketch(set, take),
    values && h("p.setting", values),
    h("p.title", take.title),
    take.is_short && h("p.why", "Kept, but too short to train on."),
    !(values || take.style) && h("p.why", "It needs values to be trained on."),
    suspect && h("p.why", `${percent(suspect.share)} of it sounds like ${suspect.taken_for}. Is it mixed, or misfiled?`),
    h("div", playButton(set, take, label), actions, bin));
}
