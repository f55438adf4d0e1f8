// The few MIDI messages that the page itself understands.

export const NOTE_ON = 0x90;
export const NOTE_OFF = 0x80;
const CONTROL = 0xb0;
const SUSTAIN = 64;

/** A key that goes down or, with velocity 0, up; or the sustain pedal; or nothing. */
export function meaning([status, first, second]) {
  const kind = status & 0xf0;
  if (kind === CONTROL && first === SUSTAIN) return { pedal: second >= 64 };
  if (kind !== NOTE_ON && kind !== NOTE_OFF) return {};
  return { id: (status & 15) * 128 + first, key: first, velocity: kind === NOTE_ON ? second : 0 };
}
