// Plays the notes in a button's data-notes: rows of [onset seconds, duration seconds, key, element id].
// A negative key is a drum.
(() => {
  const AHEAD_SECONDS = 1;
  // Kicks, snares, toms, and all else as cymbals: the band in hertz, the gain and the keys.
  const DRUMS = [[70, 5, [35, 36]], [1500, 0.9, [37, 38, 39, 40]], [180, 3, [41, 43, 45, 47, 48, 50, 58]], [8000, 0.3]];
  let stopPlaying = null;

  function drum(audio, start, key) {
    const buffer = new AudioBuffer({ length: audio.sampleRate / 4, sampleRate: audio.sampleRate });
    buffer.copyToChannel(new Float32Array(buffer.length).map((_, n) => (Math.random() * 2 - 1) * 0.9992 ** n), 0);
    const [frequency, gain] = DRUMS.find(([, , keys]) => !keys || keys.includes(key));
    const noise = new AudioBufferSourceNode(audio, { buffer });
    noise.connect(new BiquadFilterNode(audio, { type: "bandpass", frequency })).connect(new GainNode(audio, { gain })).connect(audio.destination);
    noise.start(start);
  }

  function sound(audio, start, seconds, key) {
    if (key < 0) return drum(audio, start, -key);
    const tone = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** ((key - 69) / 12) });
    const level = new GainNode(audio, { gain: 0 });
    level.gain.setTargetAtTime(0.11, start, 0.012);
    level.gain.setTargetAtTime(0, start + seconds * 0.92, 0.03);
    tone.connect(level).connect(audio.destination);
    tone.start(start);
    tone.stop(start + seconds + 0.3);
  }

  function play(button) {
    const notes = JSON.parse(button.dataset.notes);
    const audio = new AudioContext();
    const origin = audio.currentTime + 0.1;
    let next = 0;
    let begun = [];
    const mark = (note, on) => document.getElementById(note[3])?.classList.toggle("sounding", on);
    const timer = setInterval(() => {
      const now = audio.currentTime - origin;
      for (; next < notes.length && notes[next][0] < now + AHEAD_SECONDS; next++) {
        sound(audio, origin + notes[next][0], notes[next][1], notes[next][2]);
        begun.push(notes[next]);
      }
      for (const note of begun) mark(note, note[0] <= now && now < note[0] + note[1]);
      begun = begun.filter((note) => now < note[0] + note[1] + 0.2);
      if (next === notes.length && !begun.length) stopPlaying();
    }, 40);
    button.setAttribute("aria-pressed", "true");
    stopPlaying = () => {
      clearInterval(timer);
      audio.close();
      for (const note of begun) mark(note, false);
      button.setAttribute("aria-pressed", "false");
      stopPlaying = null;
    };
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-notes]");
    if (!button) return;
    const wasPlaying = button.getAttribute("aria-pressed") === "true";
    stopPlaying?.();
    if (!wasPlaying) play(button);
  });
})();
