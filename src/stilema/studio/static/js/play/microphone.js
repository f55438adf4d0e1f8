// The browser's microphone, as it is: what is done to voices in a call would ruin music.
import { h } from "../dom.js";
import { sendBytes } from "../socket.js";

const UNTOUCHED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, voiceIsolation: false };
const REASONS = {
  NotAllowedError: "The browser may not use the microphone. Allow it beside the address, and try again.",
  NotFoundError: "There is no microphone. Plug one in.",
};
const [RANGE_DECIBELS, CLIPPING, FALL_PER_BLOCK, MOST_PEAKS] = [60, 0.995, 0.93, 1500];
const fill = h("span");
export const meter = h("div.level", { role: "meter", "aria-label": "Microphone level", "aria-valuemin": -RANGE_DECIBELS, "aria-valuemax": 0 }, fill);
/** `state` is "off", "starting", "on", "asleep" (until a click) or "failed", with its `reason`. */
export const microphone = { state: "off", reason: "", devices: [], peaks: [], onchange() {} };
let session = null;
let level = 0;

/** A level from 0 to 1, as a share of the meter. */
export function loudness(peak) {
  return Math.max(1 + (20 * Math.log10(peak)) / RANGE_DECIBELS, 0);
}

function become(state, reason = "") {
  Object.assign(microphone, { state, reason });
  microphone.onchange();
}

function receive({ data }) {
  sendBytes(data);
  const peak = data.subarray(1).reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  if (microphone.peaks.push({ at: Date.now() / 1000, peak }) > MOST_PEAKS) microphone.peaks.shift();
  level = Math.max(peak, level * FALL_PER_BLOCK);
  fill.style.scale = `${Math.min(loudness(level), 1)} 1`;
  meter.ariaValueNow = Math.round(RANGE_DECIBELS * (loudness(level) - 1));
  meter.classList.toggle("clipping", level > CLIPPING * FALL_PER_BLOCK ** 5);
}

export function stopMicrophone() {
  if (!session) return;
  session.stream?.getTracks().forEach((track) => track.stop());
  session.audio.close();
  session = null;
  fill.style.scale = "0 1";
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
    capture.port.onmessage = receive;
    // It is kept, since a source that nothing refers to may be collected.
    own.source = audio.createMediaStreamSource(own.stream);
    own.source.connect(capture);
    own.stream.getTracks()[0].onended = restartMicrophone;
    const devices = await navigator.mediaDevices.enumerateDevices();
    microphone.devices = devices.filter(({ kind }) => kind === "audioinput").map(({ deviceId, label }) => [deviceId, label]);
    microphone.deviceId = own.stream.getTracks()[0].getSettings().deviceId;
    audio.onstatechange = () => session === own && become(audio.state === "running" ? "on" : "asleep");
    audio.onstatechange();
    audio.resume();
  } catch (error) {
    if (session === own) become("failed", REASONS[error.name] ?? `The microphone cannot be opened: ${error.message}`);
  }
}

export function restartMicrophone() {
  stopMicrophone();
  return startMicrophone();
}

navigator.mediaDevices?.addEventListener("devicechange", () => microphone.state === "failed" && restartMicrophone());
addEventListener("click", () => session?.audio.resume());
