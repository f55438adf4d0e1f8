// What the server has lately heard of sound or of a sensor, whichever tab or port it came by.
import { on } from "../socket.js";

export const RANGE_DECIBELS = 60;
const KEPT_SECONDS = 30;
/** `levels` have a `peak`, and `frames` the `names` and `numbers` of the first of `width` channels. */
export const heard = { levels: [], frames: [] };

/** A level from 0 to 1, as a share of the meter. */
export function loudness(peak) {
  return Math.max(1 + (20 * Math.log10(peak)) / RANGE_DECIBELS, 0);
}

/** The lowest and highest number of each channel, so that none needs scaling by the user. */
export class Ranges {
  #ends = [];

  /** Gives whether any has grown. */
  widen(numbers) {
    const before = String(this.#ends);
    this.#ends = numbers.map((number, channel) => {
      const [low, high] = this.#ends[channel] ?? [number, number];
      return [Math.min(low, number), Math.max(high, number)];
    });
    return String(this.#ends) !== before;
  }

  share(channel, number) {
    const [low, high] = this.#ends[channel] ?? [];
    return high > low ? (number - low) / (high - low) : 0.5;
  }
}

function keep(events, event) {
  events.push(event);
  events.splice(0, events.findIndex(({ at }) => at > event.at - KEPT_SECONDS));
}

const forget = () => Object.assign(heard, { levels: [], frames: [], ranges: new Ranges() });
forget();
on("hush", forget);
on("level", (level) => keep(heard.levels, level));
on("frame", (frame) => {
  keep(heard.frames, frame);
  heard.ranges.widen(frame.numbers);
});
