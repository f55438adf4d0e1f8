// Values: the sliders that are held while a take is recorded, and the knobs that follow the playing.
import { post } from "../api.js";
import { ask, askName } from "../dialogs.js";
import { button, h, select } from "../dom.js";
import { iconButton } from "../icons.js";
import { go } from "../route.js";
import { on } from "../socket.js";
import { choice, setting } from "./settings.js";
import { record, stage, valueColour } from "./stage.js";

const DIAL = "M21.7 78.3a40 40 0 1 1 56.6 0";
// Where each slider was left, by set and value.
const held = new Map();
let heldStyle = "";

export function valuesInWords(values) {
  return Object.entries(values).map(([name, value]) => `${name}\u00a0${value}`).join(", ");
}

/** It runs from 0 to 1, or over all that was taught if that lies outside. Any number may be typed. */
function slider(set, name, value, onchange) {
  const taught = set.takes.filter(({ values }) => Object.hasOwn(values, name)).map(({ values }) => values[name]);
  const range = h("input", { type: "range", "aria-label": name, oninput: () => onchange(Number((field.value = range.value))) });
  const field = h("input", { type: "number", step: "any", value, "aria-label": `${name}, as a number`, oninput: () => onchange(place()) });
  const place = () => {
    const known = [...taught, field.valueAsNumber].filter(Number.isFinite);
    if (new Set(known).size < 2 || known.every((each) => each >= 0 && each <= 1)) known.push(0, 1);
    const [low, high] = [Math.min(...known), Math.max(...known)];
    const step = 10 ** Math.floor(Math.log10((high - low) / 50));
    Object.assign(range, { min: step * Math.floor(low / step), max: high, step, value: field.value });
    return field.valueAsNumber;
  };
  place();
  return [h("span.style", { title: name }, name), range, field];
}

export function valuesCard(set) {
  const key = (name) => JSON.stringify([set.name, name]);
  const heldAt = (name) => held.get(key(name)) ?? 0;
  const line = (name) => {
    const rename = async () => {
      const to = await askName(`Rename ${name}`, "Its new name", name, "Rename");
      if (to) await post("stage/values/rename", { set: set.name, value: name, to });
    };
    const isTaught = set.takes.some(({ values }) => Object.hasOwn(values, name));
    return h("div.value", { style: `--style: ${valueColour(name)}` },
      slider(set, name, heldAt(name), (value) => held.set(key(name), value || 0)),
      stage.value.model?.values.filter((each) => each.name === name).map(knob),
      h("div.titled",
        iconButton("pencil", `Rename the value ${name}`, rename),
        !isTaught && iconButton("bin", `Delete the value ${name}`, () => post("stage/values/forget", { set: set.name, value: name }))));
  };
  const start = () => {
    go("play", { view: "teach" });
    const values = Object.fromEntries(set.values.map((name) => [name, heldAt(name)]));
    return record({ styles: set.styles.filter((style) => style === heldStyle), values, seconds: setting("holding") });
  };
  const styles = [["", "no style"], ...set.styles.map((style) => [style, style])];
  return h("section.card.values", { "aria-label": "Values" },
    h("h2", "Values"),
    h("p.faint", "Set the sliders, and record what should give those numbers. Then move them and record again."),
    set.values.map(line),
    h("div.group",
      button([h("span.dot"), "Record at these values"], start, { kind: "primary" }),
      choice("holding", "Length of a take of values"),
      set.styles.length > 0 && h("label.inline", "in", select("Style of a take of values", styles, heldStyle, (style) => (heldStyle = style)))));
}

/** A number that is left empty is one that the take does not teach. */
export async function askValues(set, take) {
  const values = new Map(Object.entries(take.values));
  const line = (name) =>
    h("div.value", { style: `--style: ${valueColour(name)}` }, slider(set, name, values.get(name) ?? "", (value) => values.set(name, value)));
  if (!(await ask("Which values should this take give?", [set.values.map(line), h("p.faint", "It teaches nothing of a value that is left empty.")], ["Save"]))) return;
  const given = [...values].filter(([, value]) => Number.isFinite(value));
  await post("stage/takes/values", { set: set.name, take: take.name, values: Object.fromEntries(given) });
}

export function knob({ name, range: [low, high] }) {
  return h("div.knob", { role: "meter", "aria-label": `${name}, as it is heard`, "aria-valuemin": low, "aria-valuemax": high, "data-name": name, style: `--style: ${valueColour(name)}` },
    h("svg", { viewBox: "0 0 100 88", "aria-hidden": "true" }, h("path", { d: DIAL }), h("path", { d: DIAL, pathLength: 1 })),
    h("strong", "–"),
    h("span", { title: name }, name));
}

on("decision", ({ values }) => {
  for (const element of document.querySelectorAll(".knob")) {
    if (!Object.hasOwn(values, element.dataset.name)) continue;
    const [value, low, span] = [values[element.dataset.name], Number(element.ariaValueMin), element.ariaValueMax - element.ariaValueMin || 1];
    element.style.setProperty("--turn", (value - low) / span);
    element.children[1].textContent = element.ariaValueNow = value.toFixed(Math.min(Math.max(2 - Math.round(Math.log10(span)), 0), 9));
  }
});
