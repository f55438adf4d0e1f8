// The pieces of a collection that count as one work, and the user's corrections.
import { get } from "../api.js";
import { button, h, redraw, styleName } from "../dom.js";
import { counted } from "../words.js";
import { routeOf, tell } from "./library.js";
import { pieceAddress } from "./styles.js";

/** Its `update` reads the groups again, and leaves the old ones in place meanwhile. */
export function groupsView(name) {
  let styles, version;
  const list = h("div", h("p.faint", "Reading the pieces…"));
  const correct = (file, group) => tell(name, "groups", { file, group });

  function pieceRow({ file, group, reasons }, size) {
    const attributes = { type: "text", value: group, list: "group-names", maxlength: 200, "aria-label": `Group of ${file}` };
    return h("tr",
      h("td", h("a", { href: pieceAddress(name, file) }, file.slice(file.indexOf("/") + 1))),
      h("td", h("input", { ...attributes, onchange: ({ target }) => correct(file, target.value) })),
      h("td.faint", size > 1 && reasons.join(", ")),
      h("td", size > 1 && button("Set apart", () => correct(file, ""), { "aria-label": `Set ${file} apart` })));
  }

  function draw(pieces) {
    const groups = Map.groupBy(pieces, ({ group }) => group);
    const body = (members) => h("tbody", members.map((piece) => pieceRow(piece, groups.get(piece.group).length)));
    const styleCard = (style) => {
      const own = [...groups.values()].map((all) => all.filter((piece) => piece.style === style.name)).filter((all) => all.length);
      own.sort((one, other) => (other.length > 1) - (one.length > 1));
      return h("section.card",
        h("h2", styleName(style.name, style.colour), " ", h("span.faint", `${counted(own.flat().length, "piece")} in ${counted(own.length, "group")}`)),
        h("table", own.map(body)));
    };
    redraw(list, pieces, () => [styles.map(styleCard), h("datalist", { id: "group-names" }, [...groups.keys()].map((value) => h("option", { value })))]);
  }

  async function update(collection) {
    if (version === collection.version) return;
    ({ styles, version } = collection);
    const answer = await get(routeOf(name, "groups")).catch((error) => error);
    if (version !== collection.version) return;
    if (Array.isArray(answer)) return draw(answer);
    const retry = () => ((version = null), update(collection));
    redraw(list, answer.message, () => h("div.callout", h("p", answer.message), button("Try again", retry)));
  }

  const element = h("div.works",
    h("p", "A model that has seen one movement knows the others for the wrong reason, so a group is never tested on itself. Give two pieces one group name to join them."),
    list);
  return { element, update };
}
