// A sensor as the input: the port that it sends to, and its channels as they move.
import { post } from "../api.js";
import { h } from "../dom.js";
import { on } from "../socket.js";
import { counted } from "../words.js";
import { heard } from "./signals.js";

const WEKINATOR_PORT = "6448";
export const GAP_SECONDS = 2;
export const channels = h("div.channels", { role: "img", "aria-label": "The sensor’s channels" });
const news = h("p.faint");
let gapTimer;

/** If the port is taken the sensor stays chosen, so that another can be typed. */
export async function listenAt(port = localStorage.sensor ?? WEKINATOR_PORT) {
  await post("stage/source", { kind: "sensor", port });
  localStorage.sensor = port;
}

export function describeSensor(port, connected) {
  const field = h("input", { type: "text", required: true, value: port ?? localStorage.sensor ?? WEKINATOR_PORT, "aria-label": "The sensor’s port, or host:port" });
  const onsubmit = (event) => {
    event.preventDefault();
    return listenAt(field.value);
  };
  if (!heard.frames.length) forget();
  return [
    h("form.group", { onsubmit }, h("label.inline", "Port", field), h(port ? "button" : "button.primary", port ? "Listen anew" : "Listen")),
    !port ? h("p.faint", "It is not listening yet.")
      : connected ? news
      : h("p.unheard", { role: "alert" }, "The sensor sends another number of channels than before. Send as many, or start a new set."),
  ];
}

function forget() {
  clearTimeout(gapTimer);
  channels.replaceChildren();
  news.textContent = "Waiting for numbers on /wek/inputs.";
}

on("hush", forget);
on("frame", ({ names, numbers, width }) => {
  if (channels.children.length !== names.length) channels.replaceChildren(...names.map((title) => h("span", { title })));
  numbers.forEach((number, index) => (channels.children[index].style.scale = `1 ${0.08 + 0.92 * heard.ranges.share(index, number)}`));
  news.textContent = `${counted(width, "channel")} arriving`;
  clearTimeout(gapTimer);
  gapTimer = setTimeout(() => (news.textContent = "Nothing is arriving. Keep sending while a posture is held."), 1000 * GAP_SECONDS);
});
