// One score: its report, or its tune harmonized in each of the model's styles.
import { deleteWithUndo } from "../bin.js";
import { button, h, redraw, select, tabs } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { address, go } from "../route.js";
import { toast } from "../toasts.js";
import { chosenModel, folderOf, library } from "./library.js";
import { movePiece, renameScore } from "./moving.js";
import { paper, paperDownload } from "./paper.js";
import { awaited, message } from "./waiting.js";

const REPORT = { doing: "Reading the score…", failed: "No report was made" };
const TUNE = { doing: "Writing the other voices…", failed: "This tune was not harmonized" };

export function scoreView() {
  const [choices, extras, sheet] = [h("div.group"), h("div.group"), h("div.sheet")];

  /** `holder` is the score as the library lists it, or the collection that has the `file`. */
  function update({ score, collection, file, model: modelName, view, piece, seed }, holder) {
    const { models } = library.value;
    const model = chosenModel(modelName, file && folderOf(collection));
    if (!model) return redraw(sheet, "no model", () => message("No model can be opened", models[0].error));
    const isTune = view === "tune" && model.harmonizes;
    const here = { score, collection, file, model: model.name, piece, view: isTune && "tune" };
    redraw(choices, [here, models, holder.version], () => [
      file && h("a.button", { href: address("attribute", { collection }) }, icon("back"), collection),
      model.harmonizes && tabs("Views of the score", [
        ["Report", address("attribute", { ...here, view: null }), !isTune],
        ["The tune in each style", address("attribute", { ...here, view: "tune" }), isTune],
      ]),
      modelChoice(model, here),
      !holder.has_manifest && button([icon("pencil"), file ? "Rename or move" : "Rename"], () => (file ? movePiece(holder, file) : renameScore(score)), { kind: "quiet" }),
    ]);
    redraw(sheet, [here, seed, model.version, holder.version], () => {
      const scores = [file ? `${folderOf(collection)}/${file}` : `scores/${score}`];
      const request = { scores, model: model.name, piece: Number(piece) || 1, seed: Number(seed) || 0 };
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

export function modelChoice(chosen, here) {
  const { models } = library.value;
  const options = models.map(({ name, label, origin, error }) => [name, origin === "collection" && !error ? label : `${label} (${error ? "damaged" : origin})`]);
  const choose = (name, control) => {
    const { error } = models.find((model) => model.name === name);
    if (error) {
      control.value = chosen.name;
      return toast(error, { trouble: true });
    }
    localStorage.model = name;
    go("attribute", { ...here, model: name });
  };
  return h("div.titled",
    h("label.inline", "Model", select("Model", options, chosen.name, choose)),
    chosen.origin === "file" && iconButton("bin", "Delete this model", () => deleteWithUndo(chosen.name, [`models/${chosen.name}`])));
}

function pieceChoice(pieces, here) {
  const options = Array.from({ length: pieces }, (_, index) => [`${index + 1}`, `Piece ${index + 1} of ${pieces}`]);
  return select("Piece", options, here.piece, (piece) => go("attribute", { ...here, piece }));
}
