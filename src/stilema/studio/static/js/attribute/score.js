// One score: its report, or its tune harmonized in each of the model's styles.
import { button, h, redraw, select, tabs } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { address, go } from "../route.js";
import { chosenModel, folderOf, library } from "./library.js";
import { modelChoice } from "./model_choice.js";
import { movePiece, renameScore } from "./moving.js";
import { offerPieces, paper, paperDownload } from "./paper.js";
import { chooseTogether } from "./together.js";
import { awaited, message } from "./waiting.js";

const REPORT = { doing: "Reading the score…", failed: "No report was made" };
const TUNE = { doing: "Writing the other voices…", failed: "This tune was not harmonized" };

export function scoreView() {
  const [choices, extras, sheet] = [h("div.group"), h("div.group"), h("div.sheet")];

  /** `holder` is the score as the library lists it, or the collection that has the `file`. */
  function update({ score, collection, file, model: modelName, view, piece, bars, seed }, holder) {
    const { models, scores } = library.value;
    const model = chosenModel(modelName, file && folderOf(collection));
    if (!model) return redraw(sheet, "no model", () => message("No model can be opened", models[0].error));
    const isTune = view === "tune" && model.harmonizes;
    const here = { score, collection, file, model: model.name, piece, bars, view: isTune && "tune" };
    const path = file ? `${folderOf(collection)}/${file}` : `scores/${score}`;
    offerPieces(null);
    redraw(choices, [here, models, holder.version, scores.length], () => [
      file && h("a.button", { href: address("attribute", { collection }) }, icon("back"), collection),
      model.harmonizes && tabs("Views of the score", [
        ["Report", address("attribute", { ...here, view: null }), !isTune],
        ["The tune in each style", address("attribute", { ...here, view: "tune" }), isTune],
      ]),
      modelChoice(model, here),
      !isTune && barsChoice(here),
      score && scores.length > 1 && button("Together with…", () => chooseTogether([score], model.name), { kind: "quiet" }),
      h("a.button.quiet", { href: address("attribute", { find: "choose", of: path, piece, bars, among: collection ?? library.value.collections[0]?.name }) }, "Shared material"),
      file ? iconButton("pencil", "Rename or move", () => movePiece(holder, file)) : iconButton("pencil", "Rename", () => renameScore(score)),
    ]);
    redraw(sheet, [here, seed, model.version, model.notice, holder.version], () => {
      const request = { scores: [path], model: model.name, piece: Number(piece) || 1, bars: isTune ? undefined : bars, seed: Number(seed) || 0 };
      extras.replaceChildren();
      return awaited(isTune ? "scores/harmonize" : "scores/explain", request, isTune ? TUNE : REPORT, ({ page, pieces }) => {
        if (pieces > 1) extras.append(pieceChoice(pieces, here));
        if (isTune) extras.append(button("Another version", () => go("attribute", { ...here, seed: request.seed + 1 })));
        extras.append(paperDownload(page));
        return paper(page);
      });
    });
  }

  return { element: h("div.document", h("div.toolbar", choices, extras), sheet), update };
}

function barsChoice(here) {
  const onchange = ({ target }) => go("attribute", { ...here, bars: target.value.trim() });
  const hint = "A span of bars, such as 12-40, or 2:12-40 in the second movement";
  return h("label.inline", "Bars", h("input.bars", { type: "text", value: here.bars ?? "", placeholder: "all", title: hint, "aria-label": "Bars", maxlength: 20, autocomplete: "off", onchange }));
}

function pieceChoice(pieces, here) {
  const options = Array.from({ length: pieces }, (_, index) => [`${index + 1}`, `Piece ${index + 1} of ${pieces}`]);
  return select("Piece", options, here.piece, (piece) => go("attribute", { ...here, piece, bars: null }));
}
