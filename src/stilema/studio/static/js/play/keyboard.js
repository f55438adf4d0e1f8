// The computer keyboard as an instrument, with a picture of it that can be clicked too.
import { h, isTyping } from "../dom.js";
import { NOTE_OFF, NOTE_ON } from "./midi.js";

// Keys by their place, a semitone apart, so the pattern holds in every layout.
const LETTERS = [..."AWSEDFTGYHUJKOLP;"];
const BLACK = new Set([1, 3, 6, 8, 10]);
const OCTAVE_STEPS = { KeyZ: -12, KeyX: 12 };
const [SOFT, LOUD] = [72, 112];
const codes = LETTERS.map((letter) => (letter === ";" ? "Semicolon" : `Key${letter}`));

/** `isOn` says whether keys are notes just now, and `play` is given each MIDI message. */
export function computerKeyboard(isOn, play) {
  let lowest = 60;
  const held = new Map();

  function press(step, loud) {
    if (held.has(step)) return;
    held.set(step, lowest + step);
    keys[step].classList.add("down");
    play([NOTE_ON, lowest + step, loud ? LOUD : SOFT]);
  }

  function release(step) {
    if (!held.has(step)) return;
    play([NOTE_OFF, held.get(step), 0]);
    held.delete(step);
    keys[step].classList.remove("down");
  }

  const keys = LETTERS.map((letter, step) =>
    h(BLACK.has(step % 12) ? "span.black" : "span.white", {
      onpointerdown: (event) => press(step, event.shiftKey),
      onpointerup: () => release(step),
      onpointerleave: () => release(step),
    }, letter));
  navigator.keyboard?.getLayoutMap().then((layout) => {
    keys.forEach((key, step) => (key.textContent = layout.get(codes[step])?.toUpperCase() ?? key.textContent));
  }, () => {});

  addEventListener("keydown", (event) => {
    const step = codes.indexOf(event.code);
    const isOurs = step >= 0 || event.code in OCTAVE_STEPS;
    if (!isOurs || !isOn() || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (event.repeat) return;
    if (step >= 0) press(step, event.shiftKey);
    else lowest = Math.min(Math.max(lowest + OCTAVE_STEPS[event.code], 24), 96);
  });
  addEventListener("keyup", (event) => release(codes.indexOf(event.code)));
  addEventListener("blur", () => [...held.keys()].forEach(release));

  const help = h("p.faint", h("kbd", "Z"), " ", h("kbd", "X"), " octave ", h("kbd", "Shift"), " loud");
  return h("div.group", h("div.keys", { role: "img", "aria-label": "The keys A to L play notes, and the row above them the sharps" }, keys), help);
}
