// The settings beside a performance: how sure it must be, and where its decisions are sent.
import { post } from "../api.js";
import { downloadLink } from "../downloads.js";
import { button, h, redraw } from "../dom.js";
import { percent } from "../words.js";
import { busyWith, classOf, stage } from "./stage.js";

const [threshold, output, keeping] = [h("section.card"), h("section.card"), h("div.group")];
export const panel = h("aside.panel", threshold, output, keeping);
const CHART = { width: 240, height: 84, inset: 8 };

export function showPanel() {
  const { model, osc } = stage.value;
  const busy = busyWith();
  const curve = model.curve;
  redraw(threshold, [model.threshold, model.is_own_threshold, curve, busy], () => thresholdControl(model, curve, busy));
  const classes = model.styles.map((style) => [classOf(style), style]).sort(([a], [b]) => a - b);
  redraw(output, [osc, classes], () => oscControl(osc, classes));
  redraw(keeping, [model.file, model.changed && !busy], () => [
    downloadLink("Model", model.file),
    model.changed && !busy && button("Train again", () => post("stage/train"), { kind: "primary", title: "The takes have changed" }),
  ]);
}

function thresholdControl({ threshold: value, is_own_threshold }, curve, busy) {
  const [shown, chart, effect] = [h("strong"), h("div"), h("p")];
  const show = (chosen) => {
    shown.textContent = percent(chosen);
    if (!curve) return;
    const point = curve.reduce((a, b) => (Math.abs(b.threshold - chosen) < Math.abs(a.threshold - chosen) ? b : a));
    chart.replaceChildren(tradeOff(curve, point));
    effect.replaceChildren(
      "On your own takes it ", h("span.answers", `answers ${percent(point.coverage)}`), " of the time",
      ...(point.error === null ? ["."] : [", and ", h("span.errors", `${percent(point.error)} of its answers`), " are wrong."]));
  };
  show(value);
  const slider = h("input", {
    type: "range", min: 0, max: 1, step: 0.01, value, "aria-label": "Confidence threshold",
    oninput: ({ target }) => show(target.valueAsNumber),
    onchange: ({ target }) => post("stage/threshold", { threshold: target.valueAsNumber }),
  });
  const untested = busy ? "Testing itself on your takes…" : "With two takes or more of every style, it shows here how often it would answer and be wrong.";
  const reset = !is_own_threshold && button("Let it choose", () => post("stage/threshold"), { title: "It measures a threshold on your takes" });
  return [h("header", h("h2", "How sure must it be?"), shown), chart, slider, curve ? effect : h("p.faint", untested), reset];
}

function tradeOff(curve, chosen) {
  const { width, height, inset } = CHART;
  const x = ({ threshold }) => inset + ((width - 2 * inset) * threshold);
  const y = (share) => height - 5 - (height - 10) * share;
  const series = (name, key) => [
    h(`path.${name}`, { d: `M${curve.filter((point) => point[key] !== null).map((point) => `${x(point)} ${y(point[key])}`).join("L")}` }),
    chosen[key] !== null && h(`circle.${name}`, { cx: x(chosen), cy: y(chosen[key]), r: 4 }),
  ];
  return h("svg.trade-off", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    h("path.grid", { d: `${[0, 0.5, 1].map((share) => `M0 ${y(share)}H${width}`).join("")}M${x(chosen)} 0V${height}` }),
    series("answers", "coverage"),
    series("errors", "error"));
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
