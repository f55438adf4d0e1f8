// Naming styles, starting a recording, and training on the takes.
import { post } from "../api.js";
import { button, h, redraw, select } from "../dom.js";
import { go } from "../route.js";
import { send } from "../socket.js";
import { showUploads } from "../uploads.js";
import { counted, duration } from "../words.js";
import { rateBlind } from "./rating.js";
import { busyWith, stage } from "./stage.js";
import { styleRow } from "./takes.js";

const SUGGESTIONS = ["lyrical", "frantic", "syncopated", "pointillistic"];
const [uploads, styles, plan] = [h("div.uploads"), h("div.styles"), h("div.plan")];
export const teaching = h("div.teaching", h("div", uploads, styles), plan);

export function showTeaching() {
  const { set, model } = stage.value;
  const busy = busyWith() === "Training";
  showUploads(uploads, set.folder);
  redraw(styles, [set, model?.suspects], () => [
    set.takes.length ? null : h("div", h("h1", "Name two or more ways you play"), h("p.lead", "Any words that mean something to you. The more they differ, the quicker it learns.")),
    namingForm(set),
    set.styles.map((style) => styleRow(set, style, () => record([style], 1))),
  ]);
  redraw(plan, [set.styles, set.takes, model?.changed, model?.skipped, busy, settings()], () => [
    recordingCard(set),
    set.takes.length ? trainingCard(set, model, busy) : exampleCard(),
  ]);
}

function namingForm(set) {
  const add = (names) => post("stage/styles", { set: set.name, styles: names });
  const field = h("input", { type: "text", "aria-label": "A style’s name", placeholder: "A style, such as “tender”", required: true, maxlength: 100 });
  const submit = (event) => {
    event.preventDefault();
    const names = field.value.split(",").filter((name) => name.trim());
    field.value = "";
    if (names.length) add(names);
  };
  const unused = set.takes.length ? [] : SUGGESTIONS.filter((style) => !set.styles.includes(style));
  return h("form.naming", { onsubmit: submit },
    field,
    h("button", "Add style"),
    unused.map((style) => button(`+ ${style}`, () => add([style]), { kind: "chip" })));
}

function settings() {
  return { rounds: Number(localStorage.rounds ?? 3), seconds: Number(localStorage.seconds ?? 15) };
}

function record(names, rounds) {
  send("lead");
  return post("stage/record", { styles: names, rounds, seconds: settings().seconds });
}

function recordingCard(set) {
  const { rounds, seconds } = settings();
  const choice = (name, label, values, noun) =>
    select(label, values.map((value) => [value, counted(value, noun)]), settings()[name], (value) => {
      localStorage[name] = value;
      showTeaching();
    });
  const start = async () => {
    await record(set.styles, rounds);
    await stage.refresh();
    go("play", { view: "live" });
  };
  const ready = set.styles.length > 1;
  return h("section.card",
    h("h2", set.takes.length ? "Record more" : "Then record them"),
    h("p", "A style appears in large letters. Play that way until the next one comes."),
    h("div.group", choice("rounds", "Takes of each style", [1, 2, 3, 5, 10, 25], "take"), "of", choice("seconds", "Length of a take", [10, 15, 20, 30], "second")),
    button([h("span.dot"), "Start recording"], start, { kind: `large ${set.takes.length ? "" : "primary"}`, disabled: !ready }),
    h("p.faint", ready ? `${duration(rounds * seconds * set.styles.length)} in all. Then it learns by itself.` : "Name two styles first."));
}

function trainingCard(set, model, busy) {
  const takes = set.takes.filter((take) => !take.is_short);
  const lacking = set.styles.filter((style) => !takes.some((take) => take.style === style));
  const ready = set.styles.length - lacking.length > 1;
  const isCurrent = model && !model.changed;
  const perform = () => go("play", { view: "live" });
  const train = async () => {
    await post("stage/train");
    perform();
  };
  const state = !ready ? "Two styles or more need a take each."
    : isCurrent ? `It has learned from these ${counted(takes.length, "take")}.`
    : model ? "The takes have changed since it last learned." : "These takes are ready to learn from.";
  return h("section.card",
    h("h2", isCurrent ? "Ready to perform" : "Train"),
    h("p", state, ready && lacking.length > 0 && ` There is no take of ${lacking.join(" or ")} yet.`),
    isCurrent && model.advice && h("p.faint", model.advice),
    model?.skipped.map((reason) => h("p.faint", `Left out: ${reason}`)),
    isCurrent
      ? button("Perform", perform, { kind: "large primary" })
      : button(model ? "Train again" : "Train", train, { kind: "large primary", disabled: !ready || busy }),
    ready && button("Rate the takes blind", () => rateBlind(set), { title: "Hear them in random order, and say which styles you hear" }));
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
