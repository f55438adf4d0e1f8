// The settings beside a performance: how bold its cues are, and where its decisions are sent.
import { get, post } from "../api.js";
import { downloadLink } from "../downloads.js";
import { button, h, redraw, select, styleName } from "../dom.js";
import { listed, percent } from "../words.js";
import { classOf, colourOf, stage } from "./stage.js";

const [threshold, oscCard, midiCard, keeping] = [h("section.card"), h("section.card"), h("section.card"), h("div.group")];
export const panel = h("aside.panel", { onpointerenter: findPorts }, threshold, oscCard, midiCard, keeping);
const UNTESTED_STOPS = [0.5, 0.7, 0.8, 0.9, 0.95, 0.99];
const [CLASS_CONTROLLER, FIRST_VALUE_CONTROLLER] = [20, 21];
let ports = null;
let [moving, unanswered] = [Promise.resolve(), 0];

export function showPanel() {
  const { model, osc, midi, is_training } = stage.value;
  if (!ports) findPorts();
  threshold.hidden = !model.styles.length;
  if (!threshold.hidden && !unanswered) redraw(threshold, [model.threshold, model.file], () => thresholdControl(model));
  const classes = model.styles.map((style) => [classOf(style), style]).sort(([a], [b]) => a - b);
  const values = model.values.map(({ name }) => name);
  redraw(oscCard, [osc, classes, values], () => oscControl(osc, classes, values));
  midiCard.hidden = !(ports.length || midi);
  redraw(midiCard, [midi, ports, classes, values], () => midiControl(midi, classes, values));
  redraw(keeping, [model.file, model.changed && !is_training], () => [
    downloadLink("Model", model.file),
    model.changed && !is_training && button("Train again", () => post("stage/train"), { kind: "primary", title: "The takes have changed" }),
  ]);
}

async function findPorts() {
  ports ??= [];
  ports = await get("stage/ports", { direction: "output" });
  if (stage.value.model) showPanel();
}

/** Steps go to the server in order, and its answer to one never moves the slider back from the next. */
async function moveThreshold(value) {
  unanswered += 1;
  const send = () => post("stage/threshold", { threshold: value }).then(() => unanswered > 1 || stage.refresh());
  await (moving = moving.then(send, send)).finally(() => (unanswered -= 1));
  if (stage.value.model) showPanel();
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
    onchange: ({ target }) => moveThreshold(stops[target.value]),
  });
  show(value);
  const reset = value !== usual_threshold && button(`Back to ${percent(usual_threshold)}`, () => moveThreshold(null));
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

function oscControl(osc, classes, values) {
  const apply = async () => {
    try {
      await post("stage/send/osc", { to: toggle.checked ? field.value : null });
      localStorage.osc = field.value;
    } catch (error) {
      toggle.checked = Boolean(osc);
      field.value = osc ?? field.value;
      throw error;
    }
  };
  const toggle = h("input", { type: "checkbox", role: "switch", checked: Boolean(osc), "aria-label": "Send OSC", onchange: apply });
  const field = h("input", { type: "text", value: osc ?? localStorage.osc ?? "12000", "aria-label": "OSC port, or host:port", onchange: apply });
  const sent = [
    classes.length && `/wek/outputs is ${classes.map((pair) => pair.join(" ")).join(", ")}, or 0 for none.`,
    values.length && `${classes.length ? "/stilema/values" : "/wek/outputs"} is ${listed(values, values.length)}.`,
  ];
  return [
    h("header", h("h2", "Send OSC"), toggle),
    h("label.inline", "To port", field),
    h("p.faint", osc ? sent.filter(Boolean).join(" ") : "Tell Max, Pure Data or SuperCollider."),
  ];
}

function midiControl(midi, classes, values) {
  const options = [["", "Off"], ...[...new Set([...ports, midi])].filter(Boolean).map((port) => [port, port])];
  const apply = (port, menu) =>
    post("stage/send/midi", { to: port || null }).catch((error) => {
      menu.value = midi ?? "";
      throw error;
    });
  const sent = [...(classes.length ? [`${CLASS_CONTROLLER} is the class`] : []), ...values.map((name, index) => `${FIRST_VALUE_CONTROLLER + index} is ${name}`)];
  return [h("h2", "Send MIDI"), select("Send MIDI", options, midi ?? "", apply), midi && h("p.faint", `On channel 1, controller ${listed(sent, sent.length)}.`)];
}
