// What the server's stage holds: the set of takes, its model, the input and the prompt.
import { post, styleColour } from "../api.js";
import { Mirror } from "../mirror.js";
import { go } from "../route.js";

export const stage = new Mirror("stage", { isHeavy: true });

/** The set's styles, and then any that only its model still knows. */
export function allStyles() {
  return [...new Set([...stage.value.set.styles, ...(stage.value.model?.styles ?? [])])];
}

export function colourOf(style) {
  return styleColour(Math.max(classOf(style) - 1, 0));
}

export function classOf(style) {
  return stage.value.set.classes.find(([name]) => name.toLowerCase() === style.toLowerCase())?.[1] ?? 0;
}

/** The title of the job that is running, if one is. */
export function busyWith() {
  const { job } = stage.value;
  return job && !job.error ? job.title : null;
}

export async function stopRecording() {
  go("play", { view: "teach" });
  await post("stage/stop");
}

export function nowSeconds() {
  return Date.now() / 1000;
}
