// Performing: the style and the values that are heard now, and one click to put a wrong answer right.
import { post } from "../api.js";
import { button, h, isTyping, redraw, styleName } from "../dom.js";
import { address } from "../route.js";
import { on } from "../socket.js";
import { toast } from "../toasts.js";
import { probability } from "../words.js";
import { panel, showPanel } from "./panel.js";
import { roll } from "./roll.js";
import { allStyles, colourOf, stage } from "./stage.js";
import { exampleButton } from "./teaching.js";
import { knob } from "./values.js";

const [answer, meters, absent] = [h("div.answer", { "aria-live": "polite" }), h("div.meters"), h("div.message")];
const marked = () => (meters.querySelector("button:hover") ? stage.value.recent_seconds : 0);
const knobs = h("div.knobs");
const performing = h("div.performing", h("div.now", answer, meters, knobs), h("div.card.history", roll({ withDecisions: true, marked })), panel);
export const live = h("div.live", performing, absent);
const SILENCE = { state: "silence", style: null, probabilities: {} };
let latest = SILENCE;

export function showLive() {
  const { set, model, is_training } = stage.value;
  performing.hidden = !model;
  absent.hidden = Boolean(model);
  if (!model) {
    latest = SILENCE;
    return redraw(absent, [is_training, set.takes.length], () => withoutModel(set));
  }
  answer.hidden = meters.hidden = !model.styles.length;
  redraw(knobs, [model.values, set.values], () => model.values.map(knob));
  redraw(meters, [allStyles(), set.classes], () => allStyles().map(meter));
  showDecision();
  showPanel();
}

function withoutModel(set) {
  if (stage.value.is_training) return [h("h2", "Learning from your takes"), h("p", "This takes a few seconds. Keep playing.")];
  const teach = h("a.button.primary", { href: address("play", { view: "teach" }) }, set.takes.length ? "Go to your takes" : "Teach it your styles");
  return [h("h2", "It has learned nothing yet"), h("p", "Record two styles, or two settings of a value, and it will follow your playing here."), h("div.actions", teach, exampleButton())];
}

function meter(style, index) {
  const label = `File the last ${stage.value.recent_seconds} seconds under ${style}`;
  return h("div.meter", { style: `--style: ${colourOf(style)}` },
    styleName(style, colourOf(style)),
    h("div.bar", h("span")),
    h("span.number"),
    button(["It was this", index < 9 && h("kbd", index + 1)], () => correct(style), { "aria-label": label, title: label }));
}

/** Why no style is named, whatever the bars may suggest. */
function abstention({ state, probabilities }) {
  if (state === "silence") return ["Listening…", "Play something."];
  if (state === "unlike_any") return ["Something new", "This is unlike all of its takes: the bars only show which is nearest."];
  const { at_chance, advice } = stage.value.model;
  if (at_chance) return ["It cannot tell", advice];
  const [likeliest] = Object.entries(probabilities).reduce((a, b) => (b[1] > a[1] ? b : a), ["none", -1]);
  return ["Not sure yet", `It leans to ${likeliest}.`];
}

function showDecision() {
  if (!stage.value?.model?.styles.length) return;
  const { state, style } = latest;
  const probabilities = new Map(state === "silence" ? [] : Object.entries(latest.probabilities));
  const why = !style && abstention(latest);
  redraw(answer, [why, style, style && colourOf(style)], () => {
    if (why) return [h("h2", why[0]), h("p.faint", why[1])];
    return [h("p.faint", "It hears"), h("h1", { style: `--style: ${colourOf(style)}; --letters: ${style.length}` }, style)];
  });
  allStyles().forEach((name, index) => {
    const [, bar, number] = meters.children[index]?.children ?? [];
    if (!bar) return;
    bar.firstChild.style.scale = `${probabilities.get(name) ?? 0} 1`;
    number.textContent = probabilities.has(name) ? probability(probabilities.get(name)) : "–";
  });
  answer.dataset.at = latest.at ?? "";
}

async function correct(style) {
  const { name: set, folder } = stage.value.set;
  const { take } = await post("stage/correct", { style });
  const undo = async () => {
    await post("delete/piece", { folder, piece: take });
    await post("stage/train", { set });
  };
  toast(`Filed the last ${stage.value.recent_seconds} seconds under ${style}.`, { undo });
}

on("decision", (decision) => {
  latest = decision;
  showDecision();
});
on("close", () => {
  latest = SILENCE;
  showDecision();
});
addEventListener("keydown", (event) => {
  const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping(event));
  const isInView = meters.checkVisibility() && !document.querySelector("dialog[open]");
  if (isPlain && isInView && /^Digit[1-9]$/.test(event.code)) meters.querySelectorAll("button")[event.code.at(-1) - 1]?.click();
});
