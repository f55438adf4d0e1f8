// Several scores judged as one work, such as the movements of a mass, beside the verdict on each.
import { ask } from "../dialogs.js";
import { button, h, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { address, go } from "../route.js";
import { counted, probability } from "../words.js";
import { chosenModel, fileAndPiece, library } from "./library.js";
import { modelChoice } from "./model_choice.js";
import { awaited, message } from "./waiting.js";

const WORDS = { doing: "Reading the scores…", failed: "They were not judged" };

export async function chooseTogether(chosen, model) {
  const names = library.value.scores.map(({ name }) => name).sort();
  const boxes = names.map((value) => h("input", { type: "checkbox", value, checked: chosen.includes(value) }));
  const list = h("div.choices", boxes.map((box) => h("label", box, box.value)));
  if (!(await ask("Which scores are one work?", list, ["Judge together"]))) return;
  // No file's name holds a slash.
  go("attribute", { together: boxes.filter((box) => box.checked).map((box) => box.value).join("/"), model });
}

export function togetherView() {
  const [toolbar, sheet] = [h("div.group"), h("div.sheet")];

  function update({ together, model: modelName }) {
    const { models, scores } = library.value;
    const [model, names] = [chosenModel(modelName), together.split("/")];
    if (!model) return redraw(sheet, "no model", () => message("No model can be opened", models[0].error));
    redraw(toolbar, [together, model, models], () => [
      h("h1", `${counted(names.length, "score")} as one work`),
      modelChoice(model, { together }),
      button("Choose the scores…", () => chooseTogether(names, model.name)),
    ]);
    const request = { scores: names.map((name) => `scores/${name}`), model: model.name };
    redraw(sheet, [request, model.version, scores.filter(({ name }) => names.includes(name))], () =>
      awaited("scores/together", request, WORDS, (answer) => verdicts(answer, model.name)));
  }

  return { element: h("div.document", h("div.toolbar", toolbar), sheet), update };
}

function verdicts({ together, each, skipped }, model) {
  const { headline, reason, shares, someone_else_interval, provenance } = together;
  const range = (interval) => {
    const [low, high] = interval.map(probability);
    return low !== high && h("span.faint", ` (${low} to ${high})`);
  };
  const row = ({ label, chance, interval }) => h("tr",
    h("th", label),
    h("td", probability(chance), interval && range(interval)),
    h("td", h("meter", { value: chance, "aria-label": label })));
  const alone = ({ file, headline, someone_else }) => {
    const [score, piece] = fileAndPiece(file);
    return h("tr", h("td", h("a", { href: address("attribute", { score, piece, model }) }, file)), h("td", headline),
      h("td.faint", someone_else !== null && `someone else ${probability(someone_else)}`));
  };
  const href = `data:application/json,${encodeURIComponent(JSON.stringify({ together, each }, null, 2))}`;
  return h("div.together",
    h("section.card",
      h("h2", headline),
      h("p", reason),
      h("table", shares.map(row)),
      someone_else_interval && h("p.faint", "Ranges are 80% intervals.")),
    h("section.card", h("h2", "Each alone"), h("table", each.map(alone)), skipped.map((text) => h("p.callout", text))),
    h("div.actions", h("a.button", { href, download: "together.json" }, icon("download"), "JSON"), h("p.faint", provenance.command)));
}
