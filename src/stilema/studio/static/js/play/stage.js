// What the server's stage holds: the set of takes, its model, the input and the prompt.
import { post, styleColour, workspace } from "../api.js";
import { Mirror } from "../mirror.js";
import { go } from "../route.js";
import { send } from "../socket.js";
import { setPaused } from "./microphone.js";

export const stage = new Mirror("stage", { isHeavy: true });

/** The set's styles, and then any that only its model still knows. */
export function allStyles() {
  return [...new Set([...stage.value.set.styles, ...(stage.value.model?.styles ?? [])])];
}

export function colourOf(style) {
  return style ? styleColour(Math.max(classOf(style) - 1, 0)) : "var(--accent)";
}

/** Values begin halfway through the palette, away from the first styles. */
export function valueColour(name) {
  return styleColour(Math.floor(workspace.palette.length / 2) + Math.max(stage.value.set.values.indexOf(name), 0));
}

export function classOf(style) {
  return stage.value.set.classes.find(([name]) => name.toLowerCase() === style.toLowerCase())?.[1] ?? 0;
}

export function record({ styles = [], values = {}, rounds = 1, seconds }) {
  send("lead");
  setPaused(false);
  return post("stage/record", { styles, values, rounds, seconds });
}

export async function stopRecording() {
  go("play", { view: "teach" });
  await post("stage/stop");
}

export function nowSeconds() {
  return Date.now() / 1000;
}
