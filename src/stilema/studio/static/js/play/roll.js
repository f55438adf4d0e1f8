// The scrolling notes, sound or channels, under the probabilities, the values and the timeline of styles.
import { h } from "../dom.js";
import { on } from "../socket.js";
import { meaning } from "./midi.js";
import { GAP_SECONDS } from "./sensor.js";
import { heard, loudness } from "./signals.js";
import { colourOf, nowSeconds, stage, valueColour } from "./stage.js";

const SPAN_SECONDS = 30;
const [CURVES_HEIGHT, BAND_HEIGHT, GAP, LEAST_KEYS] = [56, 26, 8, 30];
let notes = [];
let decisions = [];
const held = new Map();

function release(id, at) {
  if (held.has(id)) held.get(id).end = at;
  held.delete(id);
}

on("midi", ({ at, message }) => {
  const { id, key, velocity } = meaning(message);
  release(id, at);
  if (!velocity) return;
  notes = notes.filter(({ end }) => end > at - SPAN_SECONDS);
  notes.push({ start: at, end: Infinity, key, velocity });
  held.set(id, notes.at(-1));
});
on("decision", (decision) => {
  decisions = [...decisions.filter(({ at }) => at > decision.at - SPAN_SECONDS - 2), decision];
});
for (const kind of ["close", "hush"]) on(kind, () => [...held.keys()].forEach((id) => release(id, nowSeconds())));

export function forgetDecisions() {
  decisions = [];
}

/** A canvas that draws itself while it is on screen. `marked` gives the last seconds to shade. */
export function roll({ withDecisions, spanSeconds = SPAN_SECONDS, marked = () => 0 }) {
  const canvas = h("canvas.roll", { role: "img", "aria-label": "What was just played" });
  const range = { low: 50, high: 50 + LEAST_KEYS };
  let timer;
  // It moves a pixel at a time: drawing more often would only keep decisions waiting.
  const animate = () => {
    if (!document.hidden) draw(canvas, range, withDecisions, spanSeconds, marked());
    timer = setTimeout(animate, Math.max((1000 * spanSeconds) / (canvas.clientWidth || 1000), 25));
  };
  new ResizeObserver(([{ contentRect }]) => {
    clearTimeout(timer);
    canvas.width = contentRect.width * devicePixelRatio;
    canvas.height = contentRect.height * devicePixelRatio;
    if (canvas.width) animate();
  }).observe(canvas);
  return canvas;
}

function draw(canvas, range, withDecisions, spanSeconds, markedSeconds) {
  const pen = canvas.getContext("2d");
  const [width, height, now] = [canvas.width / devicePixelRatio, canvas.height / devicePixelRatio, nowSeconds()];
  const { color: ink, fontFamily } = getComputedStyle(canvas);
  const x = (seconds) => width * (1 - (now - seconds) / spanSeconds);
  const paint = (colour, opacity) => Object.assign(pen, { fillStyle: colour, strokeStyle: colour, globalAlpha: opacity });
  const sheet = { pen, paint, ink, x, width, now };
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `600 13px ${fontFamily}`;
  const { styles = [], values = [] } = (withDecisions && stage.value.model) || {};
  let top = 0;
  if (styles.length) {
    drawProbabilities(sheet, styles);
    drawBand(sheet, CURVES_HEIGHT + GAP);
    top += CURVES_HEIGHT + BAND_HEIGHT + 2 * GAP;
  }
  if (values.length) {
    for (const { name, range: [low, high] } of values) drawCurve(sheet, top, valueColour(name), (each) => (each.values[name] - low) / (high - low || 1));
    top += CURVES_HEIGHT + GAP;
    paint(ink, 0.15);
    pen.fillRect(0, top - GAP / 2, width, 1);
  }
  const drawPlaying = { microphone: drawSound, sensor: drawChannels }[stage.value.source.kind] ?? drawNotes;
  drawPlaying(sheet, { top, bottom: height, answers: styles.length ? runs(now) : [], range });
  paint(ink, 0.1);
  pen.fillRect(x(now - markedSeconds), 0, width, height);
}

const heightOf = (share) => 3 + (CURVES_HEIGHT - 6) * (1 - share);

/** `shareOf` gives a decision's height from 0 to 1, or no number for a gap. */
function drawCurve({ pen, paint, x }, top, colour, shareOf) {
  Object.assign(pen, { lineWidth: 2, lineJoin: "round" });
  paint(colour, 1);
  pen.beginPath();
  let isJoined = false;
  for (const decision of decisions) {
    const share = shareOf(decision);
    if (Number.isFinite(share)) pen[isJoined ? "lineTo" : "moveTo"](x(decision.at), top + heightOf(share));
    isJoined = Number.isFinite(share);
  }
  pen.stroke();
}

function drawProbabilities(sheet, styles) {
  const { pen, paint, ink, width } = sheet;
  paint(ink, 0.35);
  pen.setLineDash([3, 5]);
  pen.stroke(new Path2D(`M0 ${heightOf(stage.value.model.threshold)}H${width}`));
  pen.setLineDash([]);
  for (const style of styles) drawCurve(sheet, 0, colourOf(style), ({ state, probabilities }) => state !== "silence" && probabilities[style]);
}

/** Each decision holds until the next. Runs of one answer are joined. */
function runs(now) {
  const found = [];
  decisions.forEach(({ at, state, style }, index) => {
    const end = Math.min(decisions[index + 1]?.at ?? now, at + 2);
    const last = found.at(-1);
    if (last?.style === style && (style || last.state === state) && last.end === at) last.end = end;
    else found.push({ start: at, end, state, style });
  });
  return found.filter(({ state, style }) => style || ["unsure", "unlike_any"].includes(state));
}

function drawBand({ pen, paint, ink, x, width, now }, top) {
  paint(ink, 0.05);
  pen.fillRect(0, top, width, BAND_HEIGHT);
  for (const { start, end, state, style } of runs(now)) {
    const [left, right] = [Math.max(x(start), 0), x(end)];
    paint(style ? colourOf(style) : ink, style ? 1 : 0.14);
    pen.fillRect(left, top, right - left, BAND_HEIGHT);
    const label = style ?? (state === "unsure" ? "not sure" : "unlike any");
    paint(style ? "#fff" : ink, style ? 1 : 0.75);
    if (pen.measureText(label).width + 16 < right - left) pen.fillText(label, left + 8, top + 18);
  }
}

function drawChannels({ pen, paint, ink, x, width }, { top, bottom }) {
  const names = heard.frames.at(-1)?.names ?? [];
  const lane = (bottom - top) / names.length;
  pen.font = pen.font.replace("600 13px", "11px");
  pen.lineWidth = 1.5;
  const margin = Math.min(Math.max(...names.map((name) => pen.measureText(name).width)), width / 6) + 12;
  names.forEach((name, channel) => {
    const floor = top + lane * (channel + 1);
    paint(ink, channel % 2 ? 0.04 : 0);
    pen.fillRect(0, floor - lane, width, lane);
    paint(ink, 0.7);
    pen.beginPath();
    heard.frames.forEach(({ at, numbers }, index) => {
      const isJoined = at - heard.frames[index - 1]?.at < GAP_SECONDS && x(at) > margin;
      pen[isJoined ? "lineTo" : "moveTo"](x(at), floor - lane * (0.1 + 0.8 * heard.ranges.share(channel, numbers[channel])));
    });
    pen.stroke();
    if (lane > 12) pen.fillText(name, 6, floor - lane / 2 + 4, margin - 12);
  });
}

function drawSound({ pen, paint, ink, x }, { top, bottom, answers }) {
  for (const { at, peak } of heard.levels) {
    const style = answers.findLast((run) => run.start <= at && at <= run.end)?.style;
    const height = Math.max(0.9 * (bottom - top) * Math.min(loudness(peak), 1) ** 2, 1);
    paint(style ? colourOf(style) : ink, style ? 0.8 : 0.35);
    pen.fillRect(x(at), (top + bottom - height) / 2, 2, height);
  }
}

function drawNotes({ pen, paint, ink, x, width, now }, { top, bottom, answers, range }) {
  const seen = notes.filter(({ end }) => x(end) > 0);
  if (seen.length) {
    const keys = seen.map(({ key }) => key);
    const [low, high] = [Math.min(...keys) - 2, Math.max(...keys) + 2];
    const margin = Math.max(LEAST_KEYS - high + low, 0) / 2;
    range.low += (low - margin - range.low) * 0.15;
    range.high += (high + margin - range.high) * 0.15;
  }
  const step = (bottom - top) / (range.high - range.low);
  const y = (key) => bottom - (key - range.low) * step;
  pen.clip(new Path2D(`M0 ${top}H${width}V${bottom}H0z`));
  pen.font = pen.font.replace("600 13px", "11px");
  for (let key = 12 * Math.ceil(range.low / 12); key < range.high; key += 12) {
    paint(ink, 0.1);
    pen.fillRect(0, Math.round(y(key)), width, 1);
    paint(ink, 0.55);
    pen.fillText(`C${key / 12 - 1}`, 6, y(key) - 4);
  }
  const thickness = Math.min(Math.max(step, 4), 9);
  for (const { start, end, key, velocity } of seen) {
    const style = answers.findLast((run) => run.start <= start && start <= run.end)?.style;
    paint(style ? colourOf(style) : ink, 0.5 + (0.5 * velocity) / 127);
    pen.beginPath();
    pen.roundRect(x(start), y(key) - thickness / 2, Math.max(x(Math.min(end, now)) - x(start), 3), thickness, 2);
    pen.fill();
  }
}
