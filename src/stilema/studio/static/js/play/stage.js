// What the server's stage holds: the set of takes, its model, the input and the prompt.
import { post, styleColour } from "../api.js";
import { Mirror } from "../mirror.js";
import { go } from "../route.js";

export const stage = new Mirror("stage");

/** The set's styles, and then any that only its model still knows. */
export function allStyles() {
  return [...new Set([...stage.value.set.styles, ...(stage.value.model?.styles ?? [])])];
}

export function colourOf(style) {
  return styleColour(Math.max(allStyles().indexOf(style), 0));
}

export async function stopRecording() {
  go("play", { view: "teach" });
  await post("stage/stop");
}

export function nowSeconds() {
  return Date.now() / 1000;
}
