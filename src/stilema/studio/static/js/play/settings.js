// How much is recorded at a time. The browser remembers it.
import { select } from "../dom.js";
import { counted } from "../words.js";

const SETTINGS = {
  rounds: { usual: 3, noun: "take", options: [1, 2, 3, 5, 10, 25] },
  seconds: { usual: 15, noun: "second", options: [5, 10, 15, 20, 30] },
  holding: { usual: 5, noun: "second", options: [2, 5, 10, 15, 30] },
};

export function setting(name) {
  return Number(localStorage[name] ?? SETTINGS[name].usual);
}

export function choice(name, label, onchange) {
  const { noun, options } = SETTINGS[name];
  return select(label, options.map((value) => [value, counted(value, noun)]), setting(name), (value) => {
    localStorage[name] = value;
    onchange?.();
  });
}
