// A collection's model: training it, how well it does on pieces that it never saw, and its history.
import { deleteWithUndo } from "../bin.js";
import { button, h, select } from "../dom.js";
import { downloadLink, svgLink } from "../downloads.js";
import { icon, iconButton } from "../icons.js";
import { pick } from "../picking.js";
import { aboutModel, counted, listed, moment, percent, taughtBy } from "../words.js";
import { judgeWith } from "./adding.js";
import { confusionMatrix } from "./confusion.js";
import { folderOf, library, tell } from "./library.js";

export function modelCard(collection, isFree) {
  const { name, styles, model, has_values: hasValues } = collection;
  const train = () => {
    localStorage.model = folderOf(name);
    return tell(name, "train");
  };
  const trainButton = (label) => button(label, train, { kind: "primary", disabled: !isFree || !(styles.length || hasValues) });
  if (!model) {
    const advice = [
      "Add a style or more. A dozen pieces of each is a fair start; more is better.",
      `With one style, the model says whether a piece is by ${styles[0]?.name} or by someone else. Add more to choose among them.`,
    ][hasValues ? 2 : styles.length] ?? "Training learns from the pieces, then tests itself on pieces that it has not seen.";
    return [h("section.card.model", h("h2", "No model yet"), h("p", advice), h("div.actions", trainButton("Train"))), families(collection), background(collection)];
  }
  const matrix = model.evaluation?.styles.length > 0 && confusionMatrix(model.evaluation);
  const figure = matrix && svgLink(matrix, `${name} confusion`, icon("download"), "Figure");
  if (figure) figure.classList.add("button");
  const judge = library.value.models.find((each) => each.name === folderOf(name));
  const notice = judge?.error || judge?.notice || (judge?.outdated && "An earlier version made this model. Training again would give a better one.");
  return [
    h("section.card.model",
      notice && h("div.callout", h("p", notice), trainButton("Train again")),
      matrix && [headline(model.evaluation), matrix],
      model.evaluation ? Object.entries(model.evaluation.values ?? {}).map(valueHeadline) : untested(model, !notice && trainButton("Train and test")),
      model.warnings.length > 0 && h("ul.warnings", model.warnings.map((warning) => h("li", warning))),
      h("div.actions",
        button("Judge a score with it…", async () => judgeWith(name, await pick()), { kind: !notice && "primary" }),
        downloadLink("Model", model.file, `${name}.stilema`),
        figure),
      h("p.faint", `Trained ${moment(model.trained_at)} on ${taughtBy(model)}. Drop a score on this page to have it judged.`)),
    families(collection),
    background(collection),
    history(collection),
  ];
}

function untested(model, trainButton) {
  const [style, ...others] = Object.keys(model.pieces);
  if (!others.length) return [h("h2", `Is it by ${style}?`), h("p", `The model weighs a piece between ${style} and ${model.background ?? "a wide repertoire of others"}. ${model.untested}`)];
  return [h("h2", "The model is ready, but untested"), h("p", model.untested ?? ["It has no test on record. ", trainButton])];
}

function headline({ balanced_accuracy, balanced_accuracy_interval: [low, high], styles }) {
  const range = percent(low) === percent(high) ? "" : `, probably between ${percent(low)} and ${percent(high)}`;
  return [
    h("div.headline",
      h("strong", percent(balanced_accuracy)),
      h("p", "right on pieces it had not seen", h("span.faint", `Cross-validated, with every style counting alike${range}. Guessing gets ${percent(1 / styles.length)}.`))),
    low <= 1 / styles.length && h("p.callout", "That may be no better than guessing. Add more pieces before you rely on it."),
  ];
}

function valueHeadline([name, { mean_absolute_error: error, constant_guess_error: guess }]) {
  const rounded = (number) => number.toLocaleString("en", { maximumSignificantDigits: 2 });
  return h("div.headline",
    h("strong", `±${rounded(error)}`),
    h("p", `mean error of ${name}, on pieces it had not seen`, h("span.faint", `A constant guess is off by ${rounded(guess)}.`)));
}

function families({ name, families }) {
  const off = families.filter(({ on }) => !on).map((family) => family.name);
  const row = ({ name: family, about, on }) => {
    const onchange = ({ target }) => tell(name, "families", { family, on: target.checked }).catch((error) => {
      target.checked = on;
      throw error;
    });
    return h("li", h("label", h("input", { type: "checkbox", checked: on, "aria-label": family, onchange }), h("p", family, h("span.faint", about))));
  };
  return h("details.card.fold",
    h("summary", { "data-key": "families" }, off.length ? `Features: all but ${listed(off)}` : "Features: all"),
    h("p.faint", "Switch off what an edition or a genre may decide. This holds for Train, Explore and Hold out."),
    h("ul", families.map(row)));
}

function background({ name, background: chosen }) {
  const others = new Set([chosen, ...library.value.collections.map((each) => each.name)].filter((each) => each && each !== name));
  const options = [["", "the built-in repertoire alone"], ...[...others].map((each) => [each, each])];
  return h("details.card.fold",
    h("summary", { "data-key": "background" }, `Background: ${chosen ?? "built in"}`),
    h("p.faint", "Train sets the styles against other composers' works. If a verdict says that it cannot tell, add a collection of such music by others. A few works help, and more help more."),
    h("p", select("Background", options, chosen ?? "", (other) => tell(name, "background", { name: other }))));
}

function history({ name, history: models }) {
  const row = (model) => {
    const when = moment(model.trained_at);
    return h("li",
      h("p", when, h("span.faint", aboutModel(model))),
      button("Use again", () => tell(name, "model", { file: model.file })),
      iconButton("bin", `Delete the model of ${when}`, () => deleteWithUndo(`the model of ${when}`, { path: model.file })));
  };
  return models.length > 0 && h("details.card.fold", h("summary", { "data-key": "history" }, counted(models.length, "other model"), " of this collection"), h("ul", models.map(row)));
}
