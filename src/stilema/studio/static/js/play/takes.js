// The takes of each style: adding and deleting them. Each request names its own set.
import { post } from "../api.js";
import { deleteWithUndo } from "../bin.js";
import { button, h, styleName } from "../dom.js";
import { askAboutFolders } from "../folders.js";
import { icon, iconButton } from "../icons.js";
import { pick, takeDrops } from "../picking.js";
import { sendFiles } from "../uploads.js";
import { counted, percent } from "../words.js";
import { rate } from "./rating.js";
import { playButton, sketch } from "./sketches.js";
import { colourOf, stage } from "./stage.js";

export function styleRow(set, style, recordOne) {
  const takes = set.takes.filter((take) => take.style === style);
  const count = takes.filter((take) => !take.is_short).length;
  const addFiles = async (picked) => {
    const item = ({ file, style }) => ({ route: "stage/takes", file, query: { style, set: set.name }, label: `${style}/${file.name}` });
    await sendFiles(set.folder, (await askAboutFolders(style, picked)).map(item));
  };
  const remove = () => deleteWithUndo(`the style ${style}${count ? ` and its ${counted(count, "take")}` : ""}`, { folder: set.folder, style });
  const row = h("section.card.takes", { "aria-label": style, style: `--style: ${colourOf(style)}` },
    h("header",
      h("h2", styleName(style, colourOf(style))),
      h("span.faint", count ? counted(count, "take") : "no takes yet"),
      button([h("span.dot"), "One take"], recordOne, { kind: "quiet", "aria-label": `Record one take of ${style}` }),
      button([icon("plus"), "Files"], async () => addFiles(await pick()), { kind: "quiet", "aria-label": `Add files to ${style}` }),
      iconButton("bin", `Delete the style ${style}`, remove)),
    takes.length > 0 && h("ul", takes.map((take, index) => takeCard(set, take, `take ${index + 1} of ${style}`))));
  return takeDrops(row, addFiles);
}

function takeCard(set, take, label) {
  const remove = () => deleteWithUndo(label, { folder: set.folder, piece: take.name });
  const bin = iconButton("bin", `Delete ${label}`, remove);
  if (take.trouble) return h("li.take.lost", h("p.why", take.trouble), h("div", bin));
  const action = take.is_short
    ? button("Use it", () => post("stage/takes/use", { set: set.name, take: take.name }), { kind: "quiet", "aria-label": `Train on ${label} all the same` })
    : button(Object.keys(take.ratings).length ? "Rated" : "Rate", () => rate(set, take), { kind: "quiet", "aria-label": `Rate ${label}` });
  const suspect = stage.value.model?.suspects.find((one) => one.style === take.style && one.take === take.name.split("/").at(-1));
  return h(take.is_short ? "li.take.short" : "li.take",
    sketch(set, take),
    take.title && h("p.title", take.title),
    take.is_short && h("p.why", "Kept, but too short to train on."),
    suspect && h("p.why", `${percent(suspect.share)} of it sounds like ${suspect.taken_for}. Is it mixed, or misfiled?`),
    h("div", playButton(set, take, label), action, bin));
}
