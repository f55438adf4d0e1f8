// Naming styles and values, starting a recording, and training on the takes.
import { post } from "../api.js";
import { button, h, redraw } from "../dom.js";
import { go } from "../route.js";
import { showUploads } from "../uploads.js";
import { counted, duration } from "../words.js";
import { rateBlind } from "./rating.js";
import { choice, setting } from "./settings.js";
import { record, stage } from "./stage.js";
import { styleRow, valuesRow } from "./takes.js";
import { valuesCard } from "./values.js";

const SUGGESTIONS = ["lyrical", "frantic", "syncopated", "pointillistic"];
const [uploads, naming, values, styles, plan] = [h("div.uploads"), h("div.styles"), h("div.styles"), h("div.styles"), h("div.plan")];
export const teaching = h("div.teaching", h("div.taught", uploads, naming, values, styles), plan);

export function showTeaching() {
  const { set, model, is_training } = stage.value;
  showUploads(uploads, set.folder);
  const isNew = !set.takes.length && !set.values.length;
  redraw(naming, [set.name, isNew && set.styles], () => [
    isNew && h("div",
      h("h1", "Name two or more ways you play"),
      h("p.lead", "Any words that mean something to you. Or name a value, such as “brightness”, and your playing will turn it like a knob.")),
    namingForm(set, isNew),
  ]);
  redraw(values, [set, model?.values], () => set.values.length > 0 && valuesCard(set));
  redraw(styles, [set, model?.suspects], () => [
    (set.takes.some(({ style }) => !style) || (set.values.length > 0 && !set.styles.length)) && valuesRow(set),
    set.styles.map((style) => styleRow(set, style, () => record({ styles: [style], seconds: setting("seconds") }))),
  ]);
  redraw(plan, [set, model?.file, model?.changed, is_training, setting("rounds"), setting("seconds")], () => [
    (set.styles.length > 0 || !set.values.length) && recordingCard(set),
    isNew ? exampleCard() : trainingCard(set, model, is_training),
  ]);
}

function namingForm(set, isNew) {
  const add = (things, names) => post(`stage/${things}`, { set: set.name, [things]: names });
  const field = h("input", { type: "text", "aria-label": "A style’s or a value’s name", placeholder: "A name, such as “tender”", required: true, maxlength: 100 });
  const submit = (event) => {
    event.preventDefault();
    const names = field.value.split(",").filter((name) => name.trim());
    field.value = "";
    return add(event.submitter.value, names);
  };
  const unused = isNew ? SUGGESTIONS.filter((style) => !set.styles.includes(style)) : [];
  return h("form.naming", { onsubmit: submit },
    field,
    h("button", { value: "styles" }, "Add style"),
    h("button", { value: "values" }, "Add value"),
    h("div.group", unused.map((style) => button(`+ ${style}`, () => add("styles", [style]), { kind: "chip" }))));
}

function recordingCard(set) {
  const [rounds, seconds] = [setting("rounds"), setting("seconds")];
  const start = async () => {
    await record({ styles: set.styles, rounds, seconds });
    await stage.refresh();
    go("play", { view: "live" });
  };
  const ready = set.styles.length > 1;
  return h("section.card",
    h("h2", set.takes.length ? "Record more" : "Then record them"),
    h("p", "A style appears in large letters. Play that way until the next one comes."),
    h("div.group", choice("rounds", "Takes of each style", showTeaching), "of", choice("seconds", "Length of a take", showTeaching)),
    button([h("span.dot"), "Start recording"], start, { kind: `large ${set.takes.length ? "" : "primary"}`, disabled: !ready }),
    h("p.faint", ready ? `${duration(rounds * seconds * set.styles.length)} in all. Then it learns by itself.` : "Name two styles first."));
}

function trainingCard(set, model, isTraining) {
  const takes = set.takes.filter((take) => !take.is_short && (take.style || Object.keys(take.values).length));
  const lacking = set.styles.filter((style) => !takes.some((take) => take.style === style));
  const isCurrent = model && !model.changed;
  const perform = () => go("play", { view: "live" });
  const train = async () => {
    await post("stage/train");
    perform();
  };
  const state = !set.can_train ? (set.values.length ? "Record two settings or more. Then it learns by itself." : "Two styles or more need a take each.")
    : isCurrent ? `It has learned from these ${counted(takes.length, "take")}.`
    : model ? "The takes have changed since it last learned." : "These takes are ready to learn from.";
  return h("section.card",
    h("h2", isCurrent ? "Ready to perform" : "Train"),
    h("p", state, set.can_train && lacking.length > 0 && ` There is no take of ${lacking.join(" or ")} yet.`),
    isCurrent && model.advice && h("p.faint", model.advice),
    model?.skipped.map((reason) => h("p.faint", `Left out: ${reason}`)),
    isCurrent
      ? button("Perform", perform, { kind: "large primary" })
      : button(model ? "Train again" : "Train", train, { kind: "large primary", disabled: !set.can_train || isTraining }),
    set.styles.length - lacking.length > 1 && button("Rate the takes blind", () => rateBlind(set), { title: "Hear them in random order, and say which styles you hear" }));
}

function exampleCard() {
  return h("section.card",
    h("h2", "Just looking?"),
    h("p", "Let a simulated player teach it four styles and improvise in them."),
    exampleButton());
}

export function exampleButton() {
  return button("Watch the improviser", async () => {
    await post("stage/example");
    await stage.refresh();
    go("play", { view: "live" });
  });
}
