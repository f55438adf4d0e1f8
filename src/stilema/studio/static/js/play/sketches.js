// A take's picture and its playback, for notes, sound and a sensor's channels.
import { fileAddress, get } from "../api.js";
import { h } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { toast } from "../toasts.js";
import { loudness, Ranges } from "./signals.js";
import { stage } from "./stage.js";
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

// A posture is a set of level lines, so a set's takes share each channel's scale, and redraw as it grows.
const traced = { set: null };

function trace(set, line, lines) {
  if (traced.set !== set.name) Object.assign(traced, { set: set.name, ranges: new Ranges(), takes: new Map() });
  const { ranges, takes } = traced;
  const hasGrown = lines[0].map((_, index) => ranges.widen(lines.map((channel) => channel[index]))).includes(true);
  takes.set(line, lines);
  for (const [element, own] of takes) {
    const y = (number, channel) => (100 * (channel + 0.95 - 0.9 * ranges.share(channel, number))) / own.length;
    const points = (numbers, channel) => numbers.map((number, index) => `${(100 * index) / (numbers.length - 1)} ${y(number, channel).toFixed(1)}`);
    if (!element.isConnected) takes.delete(element);
    else if (hasGrown || element === line) element.setAttribute("d", own.map((numbers, channel) => `M${points(numbers, channel)}`).join(""));
  }
}

export function sketch(set, take) {
  const line = h("path", { "vector-effect": "non-scaling-stroke" });
  const picture = h("svg.sketch", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, line);
  const draw = ({ notes, peaks, lines }) => {
    if (lines) trace(set, line, lines);
    else line.setAttribute("d", notes ? notePath(notes.slice(0, 400)) : peakPath(peaks));
    picture.classList.toggle("fine", !notes);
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

/** A sensor makes no sound, and gets none. */
export function playButton(set, take, label) {
  if (stage.value.source.kind === "sensor") return null;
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
