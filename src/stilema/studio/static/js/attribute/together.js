// Several scores judged as one work, such as the movements of a mass, beside the verdict on each.
import { ask } from "../dialogs.js";
import { button, h, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { go } from "../route.js";
import { counted } from "../words.js";
import { chosenModel, fileAndPiece, library } from "./library.js";
import { modelChoice } from "./model_choice.js";
import { offerPieces, paper, paperDownload } from "./paper.js";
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
  const [toolbar, downloads, sheet] = [h("div.group"), h("div.group"), h("div.sheet")];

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
    const open = (name) => {
      const [score, piece] = fileAndPiece(name);
      go("attribute", { score, piece, model: model.name });
    };
    offerPieces({ files: new Map(names.map((name) => [name, ""])), open });
    redraw(sheet, [request, model.version, model.notice, scores.filter(({ name }) => names.includes(name))], () => {
      downloads.replaceChildren();
      return awaited("scores/together", request, WORDS, ({ page, title, json }) => {
        const href = `data:application/json,${encodeURIComponent(JSON.stringify(json, null, 2))}`;
        downloads.append(h("a.button", { href, download: `${title}.json` }, icon("download"), "JSON"), paperDownload(page));
        return paper(page);
      });
    });
  }

  return { element: h("div.document", h("div.toolbar", toolbar, downloads), sheet), update };
}
