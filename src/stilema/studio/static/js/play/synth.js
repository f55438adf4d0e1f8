// A small electric piano, so that the computer keyboard and the takes can be heard.
import { meaning } from "./midi.js";

let audio, output, wave;
const sounding = new Map();
const pedalled = new Set();
let pedalIsDown = false;

function wake() {
  if (!audio) {
    audio = new AudioContext({ latencyHint: "interactive" });
    output = new DynamicsCompressorNode(audio);
    output.connect(audio.destination);
    wave = new PeriodicWave(audio, { imag: [0, 1, 0.4, 0.16, 0.1, 0.03, 0.02] });
  }
  audio.resume();
}

/** Start a note, and give the function that ends it. */
function strike(key, velocity, start, destination) {
  const tone = new OscillatorNode(audio, { periodicWave: wave, frequency: 440 * 2 ** ((key - 69) / 12) });
  const level = new GainNode(audio, { gain: 0 });
  const loudness = 0.03 + 0.22 * (velocity / 127) ** 2;
  level.gain.setTargetAtTime(loudness, start, 0.004);
  level.gain.setTargetAtTime(loudness * 0.25, start + 0.03, 0.6);
  tone.connect(level).connect(destination);
  tone.start(start);
  return (end = audio.currentTime) => {
    level.gain.setTargetAtTime(0, Math.max(end, start + 0.04), 0.04);
    tone.stop(Math.max(end, start) + 0.4);
  };
}

function end(id) {
  sounding.get(id)?.();
  sounding.delete(id);
  pedalled.delete(id);
}

export function sound(message) {
  // A browser makes no sound before the first click, and would save the notes up until then.
  if (!navigator.userActivation.hasBeenActive) return;
  wake();
  const { id, key, velocity, pedal } = meaning(message);
  if (pedal !== undefined) {
    pedalIsDown = pedal;
    if (!pedal) pedalled.forEach(end);
  } else if (velocity) {
    end(id);
    sounding.set(id, strike(key, velocity, audio.currentTime, output));
  } else if (pedalIsDown) pedalled.add(id);
  else end(id);
}

export function silence() {
  pedalIsDown = false;
  [...sounding.keys()].forEach(end);
}

/** Play rows of onset, duration, key and velocity. Gives the function that stops them. */
export function playNotes(notes, onend) {
  wake();
  const bus = new GainNode(audio);
  bus.connect(output);
  const origin = audio.currentTime + 0.1;
  const length = notes.reduce((latest, [onset, seconds]) => Math.max(latest, onset + seconds), 0);
  let next = 0;
  const stop = () => {
    clearInterval(timer);
    bus.disconnect();
    onend();
  };
  const schedule = () => {
    const now = audio.currentTime - origin;
    for (; notes[next]?.[0] < now + 2; next++) {
      const [onset, seconds, key, velocity] = notes[next];
      strike(key, velocity, origin + onset, bus)(origin + onset + seconds);
    }
    if (now > length + 0.3) stop();
  };
  const timer = setInterval(schedule, 200);
  schedule();
  return stop;
}
