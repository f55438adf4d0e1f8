// The prompt of a recording, large enough to read from a music stand.
import { button, h, redraw } from "../dom.js";
import { on } from "../socket.js";
import { counted } from "../words.js";
import { keyboard, usesKeyboard } from "./inputs.js";
import { roll } from "./roll.js";
import { GAP_SECONDS } from "./sensor.js";
import { colourOf, nowSeconds, stage, stopRecording } from "./stage.js";

const [count, word, next, bar, clock, help] = [h("p"), h("div.word", { role: "alert" }), h("p.next"), h("span"), h("p.clock"), h("div")];
const UNHEARD_SECONDS = 4;
const FAINTEST_PEAK = 0.002;
const unheard = h("p.unheard", { role: "alert", hidden: true });
let heardAt = 0;
// Space and Enter are easily brushed while playing, so the dialog takes the focus, not its button.
const dialog = h("dialog.prompt", { "aria-label": "Recording", tabindex: -1, oncancel: stopRecording },
  h("header", count, unheard, button(["Stop ", h("kbd", "Esc")], stopRecording)),
  word,
  h("div.timing", clock, h("div.time", bar), next),
  roll({ withDecisions: false, spanSeconds: 15 }),
  help);
document.body.append(dialog);

export function showPrompt() {
  const { prompt } = stage.value;
  if (!prompt) return dialog.close();
  const { number, order, style, notes } = prompt;
  const title = order[Math.max(number - 1, 0)];
  // This tab may have been opened after they were played.
  if (notes) heardAt = Math.max(heardAt, prompt.since);
  dialog.style.setProperty("--style", colourOf(style));
  dialog.style.setProperty("--letters", title.length);
  count.replaceChildren(...(number ? [h("span.dot"), `Take ${number} of ${order.length}`] : [`${counted(order.length, "take")} to record`]));
  redraw(word, [number, title], () => [h("p", `${number ? "Play" : "Get ready to play"}${style ? "" : " for"}`), h("h1", title)]);
  next.textContent = !number ? "" : number < order.length ? `Next: ${order[number]}` : "Last one";
  help.replaceChildren(usesKeyboard() ? keyboard : "");
  if (dialog.open) return;
  dialog.showModal();
  dialog.focus();
  tick();
}

function tick() {
  const { prompt } = stage.value;
  if (!(dialog.open && prompt)) return;
  const left = prompt.paused ? prompt.seconds : Math.max(prompt.since + prompt.seconds - nowSeconds(), 0);
  bar.style.scale = `${1 - left / prompt.seconds} 1`;
  clock.textContent = `${Math.ceil(left)} s`;
  const isSensor = stage.value.source.kind === "sensor";
  const warning = !prompt.paused ? "Nothing is arriving. Stop, and check the input."
    : isSensor ? "The sensor sends another number of channels. Waiting for the right one." : "The input has gone. Waiting for it to come back.";
  // A player may rest, but a sensor sends all the time.
  const isUnheard = isSensor ? nowSeconds() - heardAt > GAP_SECONDS : heardAt < prompt.since && prompt.seconds - left > UNHEARD_SECONDS;
  if (unheard.textContent !== warning) unheard.textContent = warning;
  unheard.hidden = !(prompt.paused || isUnheard);
  requestAnimationFrame(tick);
}

for (const kind of ["midi", "frame"]) on(kind, ({ at }) => (heardAt = at));
on("level", ({ at, peak }) => peak > FAINTEST_PEAK && (heardAt = at));
on("close", () => dialog.close());
