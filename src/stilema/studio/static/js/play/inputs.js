// The bar at the foot of Play: where the playing comes from, and whether it is sounded.
import { get, post } from "../api.js";
import { button, h, redraw, select, styleName } from "../dom.js";
import { pick } from "../picking.js";
import { route } from "../route.js";
import { on, send } from "../socket.js";
import { toast } from "../toasts.js";
import { deviceNames, watchDevices } from "./devices.js";
import { playFile } from "./files.js";
import { computerKeyboard } from "./keyboard.js";
import { isPaused, meter, microphone, restartMicrophone, setPaused, startMicrophone, stopMicrophone } from "./microphone.js";
import { meaning } from "./midi.js";
import { channels, describeSensor, listenAt } from "./sensor.js";
import { colourOf, nowSeconds, stage, stopRecording } from "./stage.js";
import { silence, sound } from "./synth.js";

const [choice, status] = [h("div.group"), h("div.group")];
export const dock = h("footer.dock", choice, status);
const lamp = h("span.lamp", { title: "Lights up when a note is heard" });
const isShown = () => route().job === "play" && Boolean(stage.value);
let ports = [];
let webMidi = "asking";
let leads = false;
let lastDevice = null;
let isOpen = false;
let lampTimer;

/** "keyboard", "microphone", "sensor", "improviser", "file", "port:NAME" or "device:NAME". */
function currentInput() {
  const { kind, name } = stage.value.source;
  if (kind !== "page") return kind === "port" ? `port:${name}` : kind;
  if (localStorage.input === "keyboard") return "keyboard";
  const names = deviceNames();
  const device = names.find((each) => `device:${each}` === localStorage.input) ?? names.find((each) => !/through/i.test(each));
  return device ? `device:${device}` : "keyboard";
}

/** An instrument has a voice of its own, so it is not sounded unless that is asked for. */
function isSounded() {
  const [kind] = currentInput().split(":");
  return JSON.parse(localStorage[`sound ${kind}`] ?? !["device", "port"].includes(kind));
}

function play(message, at) {
  if (!(leads || at)) send("lead");
  send("midi", { message, at: at ?? nowSeconds() });
  if ((leads || !at) && isSounded()) sound(message);
}

export const keyboard = computerKeyboard(() => isShown() && currentInput() === "keyboard", play);

export function usesKeyboard() {
  return currentInput() === "keyboard";
}

async function choose(input, menu) {
  menu.value = currentInput();
  silence();
  if (input === "choose file") return Promise.all((await pick({ multiple: false })).map(playFile));
  if (input === "sensor") return listenAt();
  if (input.startsWith("port:")) return post("stage/source", { kind: "port", port: input.slice("port:".length) });
  const isOwnKind = ["improviser", "microphone"].includes(input);
  if (!isOwnKind) localStorage.input = input;
  send("lead");
  setPaused(false);
  await post("stage/source", { kind: isOwnKind ? input : "page" });
}

/** It is on only while it can be seen to be. */
function switchMicrophone() {
  const { source, prompt } = stage.value;
  const isOurs = source.kind === "microphone" && leads;
  if (isOurs && (prompt || (isShown() && !isPaused()))) return startMicrophone();
  if (isOurs && microphone.state !== "off") send("pause");
  stopMicrophone();
}

export function showDock() {
  const input = currentInput();
  const { source: { kind, name, connected }, prompt, recording } = stage.value;
  switchMicrophone();
  const options = [
    ...deviceNames().map((device) => [`device:${device}`, device]),
    ["microphone", "Microphone"],
    ["sensor", "A sensor, by OSC"],
    ["keyboard", "Computer keyboard"],
    ...[...new Set([...ports, ...(kind === "port" ? [name] : [])])].map((port) => [`port:${port}`, `${port} (system port)`]),
    ["improviser", "Simulated improviser"],
    ...(kind === "file" ? [["file", name]] : []),
    ["choose file", "A MIDI file…"],
  ];
  const setSound = ({ target }) => {
    localStorage[`sound ${input.split(":")[0]}`] = target.checked;
    silence();
  };
  const gauge = { microphone: meter, sensor: channels }[kind];
  redraw(choice, [input, options], () => [
    !gauge && lamp,
    h("label.inline", { onpointerenter: findPorts, onfocusin: findPorts }, "Input", select("Input", options, input, choose)),
    gauge ?? h("label.inline", h("input", { type: "checkbox", "aria-label": "Sound", checked: isSounded(), onchange: setSound }), "Sound"),
  ]);
  const facts = [input, name, connected, leads, webMidi, microphone.state, microphone.devices, isPaused(), Boolean(prompt), recording];
  redraw(status, facts, () => [describe(input, name, connected), !prompt && recording && h("p", h("span.dot"), ` Recording ${recording}`)]);
}

function describeMicrophone() {
  const { state, reason, devices, deviceId } = microphone;
  const pause = button(isPaused() ? "Resume" : "Pause", () => setPaused(!isPaused()), { "data-key": "pause" });
  if (isPaused()) return [pause, h("p", "The microphone is off.")];
  if (!leads) return [h("p", "The studio is listening to another tab."), button("Play here", () => send("lead"))];
  if (state === "failed") return [h("p.unheard", { role: "alert" }, reason), button("Try again", restartMicrophone)];
  if (state !== "on") return [pause, h("p", state === "asleep" ? "Click anywhere to start the microphone." : "Waiting for the browser to allow the microphone.")];
  const change = (id) => {
    localStorage.microphone = id;
    restartMicrophone();
  };
  return [pause, devices.length > 1 && select("Microphone", devices, deviceId, change), h("p.faint", "Play your loudest: the bar should not turn red.")];
}

function describe(input, name, connected) {
  if (input === "microphone") return describeMicrophone();
  if (input === "sensor") return describeSensor(name, connected);
  if (!connected) return h("p.unheard", { role: "alert" }, `${name} has gone. It is picked up again when it returns.`);
  if (input === "improviser") return name && h("p", "The improviser is playing ", styleName(name, colourOf(name)));
  if (input === "file") return h("p.faint", "The file plays in a loop.");
  if (input !== "keyboard") return h("p.faint", "Play a few notes: the light shows that they arrive.");
  const advice = webMidi === "refused" ? "This browser has no access to MIDI instruments." : "Or plug in a MIDI instrument.";
  return [!stage.value.prompt && keyboard, !deviceNames().length && h("p.faint", advice)];
}

async function findPorts() {
  ports = await get("stage/ports");
  showDock();
}

function devicesChanged() {
  if (lastDevice && !deviceNames().includes(lastDevice) && leads && stage.value.source.kind === "page") {
    send("release");
    silence();
    toast(`${lastDevice} was unplugged.`);
    if (stage.value.prompt) stopRecording();
    lastDevice = null;
  }
  showDock();
}

function flash() {
  lamp.classList.add("lit");
  clearTimeout(lampTimer);
  lampTimer = setTimeout(() => lamp.classList.remove("lit"), 200);
}

function claim() {
  if (isShown() && document.hasFocus()) send("lead");
}

export async function openInputs() {
  claim();
  if (isOpen) return;
  isOpen = true;
  findPorts();
  const fromDevice = (name, message, at) => {
    if (currentInput() !== `device:${name}`) return;
    lastDevice = name;
    play(message, at);
  };
  webMidi = (await watchDevices(fromDevice, devicesChanged)) ? "allowed" : "refused";
  showDock();
}

on("midi", ({ message }) => {
  if (!isShown()) return silence();
  if (meaning(message).velocity) flash();
  if (leads && stage.value.source.kind !== "page" && isSounded()) sound(message);
});
on("lead", (event) => {
  leads = event.leads;
  if (!leads) silence();
  if (stage.value) showDock();
});
on("hush", silence);
on("open", claim);
on("close", silence);
addEventListener("focus", claim);
microphone.onchange = () => queueMicrotask(() => stage.value && showDock());
