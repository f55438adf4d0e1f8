// One score: its report, or its tune harmonized in each of the model's styles.
import { post, Refusal } from "../api.js";
import { button, h, redraw, select, tabs } from "../dom.js";
import { iconButton } from "../icons.js";
import { address, go } from "../route.js";
import { withoutExtension } from "../words.js";
import { chosenModel, deleteWithUndo, library } from "./library.js";
import { paper, paperDownloads } from "./paper.js";

export function scoreView(score) {
  const [choices, extras, sheet] = [h("div.group"), h("div.group"), h("div.sheet")];

  function update({ model: modelName, view, piece, seed }) {
    const model = chosenModel(modelName);
    if (!model) return redraw(sheet, "no model", () => message("No model can be opened", library.value.models[0].error));
    const isTune = view === "tune" && model.harmonizes;
    const here = { score, model: model.name, piece, view: isTune && "tune" };
    const { models } = library.value;
    redraw(choices, [here, models], () => [
      tabs("Views of the score", [
        ["Report", address("attribute", { ...here, view: null }), !isTune],
        ...(model.harmonizes ? [["The tune in each style", address("attribute", { ...here, view: "tune" }), isTune]] : []),
      ]),
      modelChoice(models, model, here),
      !model.built_in && iconButton("bin", "Delete this model", () => deleteWithUndo(model.name, [`models/${model.name}`])),
    ]);
    redraw(sheet, [here, seed], () => {
      const waiting = h("div.message", h("progress", { "aria-label": "Working" }), h("p", isTune ? "Writing the other voices…" : "Reading the score…"));
      extras.replaceChildren();
      fetchPage(here, Number(seed) || 0, waiting);
      return waiting;
    });
  }

  async function fetchPage(here, seed, waiting) {
    const request = { score, model: here.model, piece: Number(here.piece) || 1, seed };
    try {
      const { page, pieces } = await post(here.view ? "scores/harmonize" : "scores/explain", request);
      if (!waiting.isConnected) return;
      waiting.replaceWith(paper(page));
      if (pieces > 1) extras.append(pieceChoice(pieces, here));
      if (here.view) extras.append(button("Another version", () => go("attribute", { ...here, seed: seed + 1 })));
      extras.append(...paperDownloads(page));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      waiting.replaceWith(message(here.view ? "This tune could not be harmonized" : "No report could be made", error.message));
    }
  }

  return { element: h("div.document", h("div.toolbar", choices, extras), sheet), update };
}

function modelChoice(models, chosen, here) {
  const label = ({ name, built_in, error }) => (built_in ? `${name} (built in)` : withoutExtension(name) + (error ? " (damaged)" : ""));
  const choose = (name) => {
    const { error } = models.find((model) => model.name === name);
    if (error) return Promise.reject(new Refusal(error));
    localStorage.model = name;
    go("attribute", { ...here, model: name });
  };
  return h("label.inline", "Model", select("Model", models.map((model) => [model.name, label(model)]), chosen.name, choose));
}

function pieceChoice(pieces, here) {
  const options = Array.from({ length: pieces }, (_, index) => [`${index + 1}`, `Piece ${index + 1} of ${pieces}`]);
  return select("Piece", options, here.piece, (piece) => go("attribute", { ...here, piece }));
}

function message(title, text) {
  return h("div.message", { role: "alert" }, h("h2", title), h("p", text));
}
