// The browser's microphone, as it is: what is done to voices in a call would ruin music.
import { h } from "../dom.js";
import { on, sendBytes } from "../socket.js";
import { loudness, RANGE_DECIBELS } from "./signals.js";

const UNTOUCHED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, voiceIsolation: false };
const REASONS = {
  NotAllowedError: "The browser may not use the microphone. Allow it beside the address, and try again.",
  NotFoundError: "There is no microphone. Plug one in.",
};
// The server's level falls at once after a peak, and may be seen a little late.
const CLIPPING = 0.8;
const fill = h("span");
export const meter = h("div.level", { role: "meter", "aria-label": "Microphone level", "aria-valuemin": -RANGE_DECIBELS, "aria-valuemax": 0 }, fill);
/** `state` is "off", "starting", "on", "asleep" (until a click) or "failed", with its `reason`. */
export const microphone = { state: "off", reason: "", devices: [], onchange() {} };
let session = null;

function become(state, reason = "") {
  Object.assign(microphone, { state, reason });
  microphone.onchange();
}

/** A pause holds for every tab, and over a reload. */
export function isPaused() {
  return localStorage.paused === "true";
}

export function setPaused(paused) {
  localStorage.paused = paused;
  microphone.onchange();
}

/** That fails if the microphone is stopped meanwhile. */
function wake() {
  session?.audio.resume().catch(() => {});
}

export function stopMicrophone() {
  if (!session) return;
  session.stream?.getTracks().forEach((track) => track.stop());
  session.audio.close();
  session = null;
  become("off");
}

export async function startMicrophone() {
  if (session) return;
  const own = (session = { audio: new AudioContext() });
  const { audio } = own;
  become("starting");
  try {
    own.stream = await navigator.mediaDevices.getUserMedia({ audio: { ...UNTOUCHED, deviceId: localStorage.microphone } });
    if (session !== own) return own.stream.getTracks().forEach((track) => track.stop());
    await audio.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    const capture = new AudioWorkletNode(audio, "capture", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
    capture.port.onmessage = ({ data }) => session === own && sendBytes(data);
    // It is kept, since a source that nothing refers to may be collected.
    own.source = audio.createMediaStreamSource(own.stream);
    own.source.connect(capture);
    own.stream.getTracks()[0].onended = restartMicrophone;
    const devices = await navigator.mediaDevices.enumerateDevices();
    microphone.devices = devices.filter(({ kind }) => kind === "audioinput").map(({ deviceId, label }) => [deviceId, label]);
    microphone.deviceId = own.stream.getTracks()[0].getSettings().deviceId;
    audio.onstatechange = () => session === own && become(audio.state === "running" ? "on" : "asleep");
    audio.onstatechange();
    wake();
  } catch (error) {
    if (session === own) become("failed", REASONS[error.name] ?? `The microphone cannot be opened: ${error.message}`);
  }
}

export function restartMicrophone() {
  stopMicrophone();
  return startMicrophone();
}

function showLevel({ peak }) {
  fill.style.scale = `${loudness(peak)} 1`;
  meter.ariaValueNow = Math.round(RANGE_DECIBELS * (loudness(peak) - 1));
  meter.classList.toggle("clipping", peak > CLIPPING);
}

on("level", showLevel);
on("hush", () => showLevel({ peak: 0 }));
addEventListener("storage", ({ key }) => key === "paused" && microphone.onchange());
navigator.mediaDevices?.addEventListener("devicechange", () => microphone.state === "failed" && restartMicrophone());
addEventListener("click", wake);
