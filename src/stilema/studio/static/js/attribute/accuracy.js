// A collection's model: training it, and how well it does on pieces that it never saw.
import { button, h } from "../dom.js";
import { downloadLink, svgLink } from "../downloads.js";
import { icon } from "../icons.js";
import { pick } from "../picking.js";
import { percent } from "../words.js";
import { addScores } from "./adding.js";

/** `train` is false while training cannot begin. */
export function accuracyCard({ name, styles, model, changed, evaluation }, train) {
  const trainButton = (label) => button(label, () => train(), { kind: "primary", disabled: !train });
  if (!model) {
    const advice = styles.length > 1
      ? "Training learns each style, then tests itself on pieces that it has not seen."
      : "Add two styles or more. A dozen pieces of each is a fair start; more is better.";
    return h("section.card.model", h("h2", "No model yet"), h("p", advice), h("div.actions", trainButton("Train")));
  }
  const judge = async () => {
    const picked = await pick();
    localStorage.model = model;
    await addScores(picked);
  };
  const matrix = evaluation && confusionMatrix(evaluation);
  const figure = matrix && svgLink(matrix, `${name} confusion`, icon("download"), "Figure");
  figure?.classList.add("button");
  return h("section.card.model",
    changed && h("div.callout", h("p", "The files or their groups have changed since this model was trained."), trainButton("Train again")),
    evaluation ? [headline(evaluation), matrix] : untested(train, trainButton),
    h("div.actions", button("Judge a score with it…", judge, { kind: !changed && "primary" }), downloadLink("Model", `models/${model}`), figure));
}

function untested(train, trainButton) {
  return [
    h("h2", "The model is ready"),
    h("p", "It has not been tested yet. That needs two different pieces or more of each style."),
    train && h("p", trainButton("Train and test")),
  ];
}

function headline({ balanced_accuracy, balanced_accuracy_interval: [low, high], styles }) {
  const range = percent(low) === percent(high) ? "" : `, probably between ${percent(low)} and ${percent(high)}`;
  return h("div.headline",
    h("strong", percent(balanced_accuracy)),
    h("p", "right on pieces it had not seen", h("span.faint", `Cross-validated, with every style counting alike${range}. Guessing gets ${percent(1 / styles.length)}.`)));
}

/** Drawn with attributes alone, so that the download looks the same. */
function confusionMatrix({ styles, confusion }) {
  const [left, top, height] = [116, 44, 34];
  const width = Math.max(56, Math.min(130, 350 / styles.length));
  const label = (text, x, y, anchor, room, more = {}) => {
    const letters = Math.floor(room / 7);
    return h("text", { x, y, "text-anchor": anchor, ...more }, text.length > letters ? `${text.slice(0, letters - 1)}…` : text);
  };
  const cells = confusion.flatMap((row, truth) => row.map((count, guess) => {
    const [x, y, share] = [left + guess * width, top + truth * height, count / row.reduce((a, b) => a + b)];
    const fill = truth === guess ? "#008a66" : count ? "#d55e00" : "#888";
    return [
      h("rect", { x: x + 1, y: y + 1, width: width - 2, height: height - 2, rx: 4, fill, "fill-opacity": 0.1 + 0.45 * share }),
      label(`${count}`, x + width / 2, y + 22, "middle", width, { "font-weight": count ? "bold" : "normal" }),
    ];
  }));
  const [fullWidth, fullHeight] = [left + styles.length * width, top + styles.length * height];
  const spoken = styles.map((style, row) => `${style} was taken for ${styles.map((other, column) => `${other} ${confusion[row][column]} times`).join(", ")}`);
  const frame = { viewBox: `0 0 ${fullWidth} ${fullHeight}`, width: fullWidth, role: "img", "aria-label": spoken.join(". ") };
  return h("svg.confusion", { ...frame, fill: "currentColor", "font-family": "Helvetica, Arial, sans-serif", "font-size": 13 },
    label("taken for", (left + fullWidth) / 2, 13, "middle", 99, { opacity: 0.7 }),
    label("labelled", left - 10, 35, "end", 99, { opacity: 0.7 }),
    styles.map((style, index) => [
      label(style, left + (index + 0.5) * width, 35, "middle", width),
      label(style, left - 10, top + index * height + 22, "end", left - 10),
    ]),
    cells);
}
