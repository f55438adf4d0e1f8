// The settings beside a performance: how bold its cues are, and where its decisions are sent.
import { post } from "../api.js";
import { downloadLink } from "../downloads.js";
import { button, h, redraw, styleName } from "../dom.js";
import { percent } from "../words.js";
import { busyWith, classOf, colourOf, stage } from "./stage.js";

const [threshold, output, keeping] = [h("section.card"), h("section.card"), h("div.group")];
export const panel = h("aside.panel", threshold, output, keeping);
const UNTESTED_STOPS = [0.5, 0.7, 0.8, 0.9, 0.95, 0.99];

export function showPanel() {
  const { model, osc } = stage.value;
  const busy = busyWith();
  redraw(threshold, [model.threshold, model.file], () => thresholdControl(model));
  const classes = model.styles.map((style) => [classOf(style), style]).sort(([a], [b]) => a - b);
  redraw(output, [osc, classes], () => oscControl(osc, classes));
  redraw(keeping, [model.file, model.changed && !busy], () => [
    downloadLink("Model", model.file),
    model.changed && !busy && button("Train again", () => post("stage/train"), { kind: "primary", title: "The takes have changed" }),
  ]);
}

/** The slider stops only where the takes were tested, so its figures are those of the setting. */
function thresholdControl({ threshold: value, usual_threshold, cues_by_threshold: tested, at_chance, advice }) {
  const stops = [...new Set([...(tested.length ? tested.map(({ threshold }) => threshold) : UNTESTED_STOPS), value])].sort((a, b) => a - b);
  const [shown, effect] = [h("strong"), h("div")];
  const show = (chosen) => {
    shown.textContent = percent(chosen);
    slider.ariaValueText = percent(chosen);
    const cues = tested.find(({ threshold }) => threshold === chosen)?.cues;
    const untested = tested.length ? "Your takes were not tested at this setting." : advice;
    effect.replaceChildren(at_chance ? h("p", advice) : cues ? cueTable(cues) : h("p.faint", untested));
  };
  const slider = h("input", {
    type: "range", min: 0, max: stops.length - 1, step: 1, value: stops.indexOf(value), "aria-label": "Threshold, from bold to cautious",
    oninput: ({ target }) => show(stops[target.value]),
    onchange: ({ target }) => post("stage/threshold", { threshold: stops[target.value] }),
  });
  show(value);
  const reset = value !== usual_threshold && button(`Back to ${percent(usual_threshold)}`, () => post("stage/threshold"));
  return [h("header", h("h2", "How sure to move the cue?"), shown), slider, h("p.ends.faint", h("span", "bold"), h("span", "cautious")), effect, reset];
}

function cueTable(cues) {
  const row = ({ style, right, following_seconds, taken_for }) => h("tr",
    h("th", { scope: "row" }, styleName(style, colourOf(style)), taken_for && h("small.faint", `taken for ${taken_for}`)),
    h("td", percent(right)),
    h("td", `${following_seconds.toFixed(1)} s`));
  const falseCues = cues.reduce((sum, cue) => sum + cue.false_cues_a_minute, 0) / cues.length;
  return h("table.cues",
    h("caption.faint", `On takes that it had not heard, with ${falseCues.toFixed(1)} false cues a minute.`),
    h("thead", h("tr", h("td"), h("th", { scope: "col" }, "right"), h("th", { scope: "col" }, "follows in"))),
    h("tbody", cues.map(row)));
}

function oscControl(osc, classes) {
  const apply = async () => {
    try {
      await post("stage/osc", { address: toggle.checked ? field.value : null });
      localStorage.osc = field.value;
    } catch (error) {
      toggle.checked = Boolean(osc);
      field.value = osc ?? field.value;
      throw error;
    }
  };
  const toggle = h("input", { type: "checkbox", role: "switch", checked: Boolean(osc), "aria-label": "Send OSC", onchange: apply });
  const field = h("input", { type: "text", value: osc ?? localStorage.osc ?? "12000", "aria-label": "OSC port, or host:port", onchange: apply });
  const numbers = classes.map((pair) => pair.join(" ")).join(", ");
  return [
    h("header", h("h2", "Send OSC"), toggle),
    h("label.inline", "To port", field),
    h("p.faint", osc ? `/wek/outputs is ${numbers}, or 0 for none.` : "Tell Max, Pure Data or SuperCollider."),
  ];
}
