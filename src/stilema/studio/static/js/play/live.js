// Performing: the style that is heard now, and one click to put a wrong answer right.
import { post } from "../api.js";
import { button, h, isTyping, redraw, styleName } from "../dom.js";
import { isBusy } from "../jobs.js";
import { address } from "../route.js";
import { on } from "../socket.js";
import { toast } from "../toasts.js";
import { probability } from "../words.js";
import { panel, showPanel } from "./panel.js";
import { roll } from "./roll.js";
import { allStyles, colourOf, stage } from "./stage.js";
import { exampleButton } from "./teaching.js";

const ABSTENTIONS = {
  silence: ["Listening…", "Play something."],
  unsure: ["Not sure", "Press “It was this” to teach it."],
  unlike_any: ["Something new", "This is unlike its takes. Press “It was this” to teach it."],
};
const [answer, meters, absent] = [h("div.answer", { "aria-live": "polite" }), h("div.meters"), h("div.message")];
const marked = () => (meters.querySelector("button:hover") ? stage.value.recent_seconds : 0);
const performing = h("div.performing", h("div.now", answer, meters), h("div.card.history", roll({ withDecisions: true, marked })), panel);
export const live = h("div.live", performing, absent);
const SILENCE = { state: "silence", style: null, probabilities: {} };
let latest = SILENCE;

export function showLive() {
  const { set, model } = stage.value;
  performing.hidden = !model;
  absent.hidden = Boolean(model);
  if (!model) {
    latest = SILENCE;
    return redraw(absent, [isBusy(set.folder), set.takes.length], () => withoutModel(set));
  }
  redraw(meters, allStyles(), () => allStyles().map(meter));
  showDecision();
  showPanel();
}

function withoutModel(set) {
  if (isBusy(set.folder)) return [h("h2", "Learning your styles"), h("p", "This takes a few seconds. Keep playing.")];
  const teach = h("a.button.primary", { href: address("play", { view: "teach" }) }, set.takes.length ? "Go to your takes" : "Teach it your styles");
  return [h("h2", "It knows no styles yet"), h("p", "Record two styles or more and train, and it will follow your playing here."), h("div.actions", teach, exampleButton())];
}

function meter(style, index) {
  const label = `File the last ${stage.value.recent_seconds} seconds under ${style}`;
  return h("div.meter", { style: `--style: ${colourOf(style)}` },
    styleName(style, colourOf(style)),
    h("div.bar", h("span")),
    h("span.number"),
    button(["It was this", index < 9 && h("kbd", index + 1)], () => correct(style), { "aria-label": label, title: label }));
}

function showDecision() {
  const { state, style } = latest;
  const probabilities = new Map(state === "silence" ? [] : Object.entries(latest.probabilities));
  redraw(answer, [state, style, style && colourOf(style)], () => {
    if (!style) return [h("h2", ABSTENTIONS[state][0]), h("p.faint", ABSTENTIONS[state][1])];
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
  const { take } = await post("stage/correct", { style });
  const undo = async () => {
    await post("stage/takes/delete", { take });
    await post("stage/train");
  };
  toast(`Filed the last ${stage.value.recent_seconds} seconds under ${style}.`, { undo });
}

on("decision", (decision) => {
  latest = decision;
  if (stage.value?.model) showDecision();
});
on("close", () => {
  latest = SILENCE;
  if (stage.value?.model) showDecision();
});
addEventListener("keydown", (event) => {
  const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping(event));
  const isInView = meters.checkVisibility() && !document.querySelector("dialog[open]");
  if (isPlain && isInView && /^Digit[1-9]$/.test(event.code)) meters.querySelectorAll("button")[event.code.at(-1) - 1]?.click();
});
