// MIDI instruments that the browser reaches by itself, through Web MIDI.

const FIRST_SYSTEM_STATUS = 0xf0;
let access;

export function deviceNames() {
  const connected = [...(access?.inputs.values() ?? [])].filter(({ state }) => state === "connected");
  return [...new Set(connected.map(({ name }) => name))];
}

/** Gives whether the browser allows it. `play` gets a device's name, a message and when it was played. */
export async function watchDevices(play, onchange) {
  access = await navigator.requestMIDIAccess?.().catch(() => null);
  if (!access) return false;
  const listen = () => {
    for (const input of access.inputs.values()) {
      input.onmidimessage = ({ data, timeStamp }) => {
        if (data[0] < FIRST_SYSTEM_STATUS) play(input.name, [...data], (Date.now() - performance.now() + timeStamp) / 1000);
      };
    }
    onchange();
  };
  access.onstatechange = listen;
  listen();
  return true;
}
