// The bar at the foot of Play: where the playing comes from, and whether it is sounded.
import { get, post, upload } from "../api.js";
import { button, h, redraw, select, styleName } from "../dom.js";
import { pick } from "../picking.js";
import { route } from "../route.js";
import { on, send } from "../socket.js";
import { toast } from "../toasts.js";
import { deviceNames, watchDevices } from "./devices.js";
import { computerKeyboard } from "./keyboard.js";
import { meter, microphone, restartMicrophone, startMicrophone, stopMicrophone } from "./microphone.js";
import { meaning } from "./midi.js";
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

/** "keyboard", "microphone", "improviser", "file", "port:NAME" or "device:NAME". */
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

export async function playFile([picked]) {
  if (picked) await upload("stage/file", picked.file);
}

async function choose(input, menu) {
  menu.value = currentInput();
  silence();
  if (input === "choose file") return playFile(await pick({ multiple: false }));
  if (input.startsWith("port:")) return post("stage/port", { name: input.slice("port:".length) });
  const isOwnKind = ["improviser", "microphone"].includes(input);
  if (!isOwnKind) localStorage.input = input;
  send("lead");
  await post("stage/source", { kind: isOwnKind ? input : "page" });
}

export function showDock() {
  const input = currentInput();
  const { kind, name, connected } = stage.value.source;
  if (kind !== "microphone" || !leads) stopMicrophone();
  else if (isShown()) startMicrophone();
  const options = [
    ...deviceNames().map((device) => [`device:${device}`, device]),
    ["microphone", "Microphone"],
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
  redraw(choice, [input, options], () => [
    kind !== "microphone" && lamp,
    h("label.inline", { onpointerenter: findPorts, onfocusin: findPorts }, "Input", select("Input", options, input, choose)),
    kind === "microphone" ? meter : h("label.inline", h("input", { type: "checkbox", "aria-label": "Sound", checked: isSounded(), onchange: setSound }), "Sound"),
  ]);
  const facts = [input, name, connected, leads, webMidi, microphone.state, microphone.devices, Boolean(stage.value.prompt)];
  redraw(status, facts, () => describe(input, name, connected));
}

function describeMicrophone() {
  const { state, reason, devices, deviceId } = microphone;
  if (!leads) return [h("p", "The studio is listening to another tab."), button("Play here", () => send("lead"))];
  if (state === "failed") return [h("p.unheard", { role: "alert" }, reason), button("Try again", restartMicrophone)];
  if (state !== "on") return h("p", state === "asleep" ? "Click anywhere to start the microphone." : "Waiting for the browser to allow the microphone.");
  const change = (id) => {
    localStorage.microphone = id;
    restartMicrophone();
  };
  return [devices.length > 1 && select("Microphone", devices, deviceId, change), h("p.faint", "Play your loudest: the bar should not turn red.")];
}

function describe(input, name, connected) {
  if (input === "microphone") return describeMicrophone();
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
microphone.onchange = () => queueMicrotask(showDock);
