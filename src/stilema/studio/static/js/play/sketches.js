// A take's picture and its playback, for notes and for sound.
import { fileAddress, get } from "../api.js";
import { h } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { toast } from "../toasts.js";
import { loudness } from "./microphone.js";
import { playNotes } from "./synth.js";

const fetched = new Map();
let stop = null;

// A set may have a thousand takes, so each is read and drawn only when it comes near the screen.
const drawers = new WeakMap();
const nearing = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearing.unobserve(target);
    drawers.get(target)();
  }
}, { rootMargin: "100%" });

function contentOf(set, take) {
  const key = JSON.stringify([set.name, take.name, take.is_short]);
  if (!fetched.has(key)) {
    fetched.set(key, get("stage/takes/sketch", { set: set.name, take: take.name }));
    fetched.get(key).catch(() => fetched.delete(key));
  }
  return fetched.get(key);
}

function notePath(notes) {
  const keys = notes.map(([, , key]) => key);
  const [low, high] = [Math.min(...keys), Math.max(...keys)];
  const length = Math.max(10, ...notes.map(([onset, seconds]) => onset + seconds));
  const y = (key) => 50 - (84 * (key - (low + high) / 2)) / Math.max(high - low, 24);
  return notes.map(([onset, seconds, key]) => `M${(100 * onset) / length} ${y(key)}h${(100 * seconds) / length}`).join("");
}

function peakPath(peaks) {
  const bar = (height, index) => `M${(100 * index) / peaks.length} ${50 - height / 2}v${height}`;
  return peaks.map((peak) => 90 * Math.min(loudness(peak), 1) ** 2).map(bar).join("");
}

export function sketch(set, take) {
  const line = h("path", { "vector-effect": "non-scaling-stroke" });
  const picture = h("svg.sketch", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, line);
  const draw = ({ notes, peaks }) => {
    line.setAttribute("d", notes ? notePath(notes.slice(0, 400)) : peakPath(peaks));
    picture.classList.toggle("sound", !notes);
  };
  drawers.set(picture, () => contentOf(set, take).then(draw, ({ message }) => picture.replaceWith(h("p.why", message))));
  nearing.observe(picture);
  return picture;
}

function playSound({ file, span: [start, end] }, onend) {
  const audio = new Audio(`${fileAddress(file)}#t=${start},${end}`);
  audio.onpause = onend;
  audio.play().catch(({ name }) => {
    if (name !== "AbortError") toast("This browser cannot play that file. It is trained on all the same.");
    onend();
  });
  return () => (audio.pause(), onend());
}

export function stopPlaying() {
  stop?.();
  stop = null;
}

export function playButton(set, take, label) {
  const show = (playing) => {
    element.ariaPressed = playing;
    element.replaceChildren(icon(playing ? "stop" : "play"));
  };
  const element = iconButton("play", `Hear ${label}`, async () => {
    const content = await contentOf(set, take);
    const wasPlaying = element.ariaPressed === "true";
    stopPlaying();
    if (wasPlaying || !element.isConnected) return;
    show(true);
    stop = content.notes ? playNotes(content.notes, () => show(false)) : playSound(content, () => show(false));
  });
  return element;
}
