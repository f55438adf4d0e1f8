// The pieces of a collection that count as one work, and the user's corrections.
import { get, post, styleColour } from "../api.js";
import { button, h, redraw, styleName } from "../dom.js";
import { counted } from "../words.js";
import { library } from "./library.js";

export function groupsView({ name, styles }) {
  const path = `collections/${encodeURIComponent(name)}/groups`;
  const list = h("div", h("p.faint", "Reading the pieces…"));
  const correct = async (file, group) => {
    draw(await post(path, { file, group }));
    await library.refresh();
  };

  function pieceRow({ file, label, group, reasons }, size) {
    const attributes = { type: "text", value: group, list: "group-names", maxlength: 200, "aria-label": `Group of ${file}` };
    return h("tr",
      h("td", label),
      h("td", h("input", { ...attributes, onchange: ({ target }) => correct(file, target.value) })),
      h("td.faint", size > 1 && reasons.join(", ")),
      h("td", size > 1 && button("Set apart", () => correct(file, ""), { "aria-label": `Set ${file} apart` })));
  }

  function draw(pieces) {
    const groups = Map.groupBy(pieces, ({ group }) => group);
    const body = (members) => h("tbody", members.map((piece) => pieceRow(piece, groups.get(piece.group).length)));
    const styleCard = (style, index) => {
      const own = [...groups.values()].map((all) => all.filter((piece) => piece.style === style.name)).filter((all) => all.length);
      own.sort((one, other) => (other.length > 1) - (one.length > 1));
      return h("section.card",
        h("h2", styleName(style.name, styleColour(index)), " ", h("span.faint", `${counted(own.flat().length, "piece")} in ${counted(own.length, "group")}`)),
        h("table", own.map(body)));
    };
    redraw(list, pieces, () => [styles.map(styleCard), h("datalist", { id: "group-names" }, [...groups.keys()].map((value) => h("option", { value })))]);
  }

  get(path).then(draw, (error) => list.replaceChildren(h("p.callout", error.message)));
  return h("div.works",
    h("p", "A model that has seen one movement knows the others for the wrong reason, so a group is never tested on itself. Give two pieces one group name to join them."),
    list);
}
