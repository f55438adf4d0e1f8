"""Invented sound: a wind player in three manners, a drummer, and files of them."""

import av
import numpy as np

RATE = 16_000
# How fast the harmonics fall off, the vibrato in semitones, and how much of its time a note lasts.
MANNERS = {"bright": (0.6, 0, 0.85), "dark": (2.2, 0, 0.85), "wavering": (1.3, 0.45, 0.85)}
CODECS = {
    ".wav": "pcm_s16le",
    ".flac": "flac",
    ".aiff": "pcm_s16be",
    ".ogg": "vorbis",
    ".opus": "libopus",
    ".mp3": "libmp3lame",
    ".m4a": "aac",
    ".w64": "pcm_s16le",
    ".caf": "pcm_s16be",
    ".mp4": "aac",
    ".mov": "pcm_s16le",
    ".webm": "libopus",
}


def tone(pitch, seconds, *, rate=RATE, slope=1.0, vibrato=0.0, vibrato_hertz=5.5):
    time = np.arange(round(seconds * rate)) / rate
    hertz = 440 * 2 ** ((pitch - 69 + vibrato * np.sin(2 * np.pi * vibrato_hertz * time)) / 12)
    phase = (2 * np.pi * np.cumsum(hertz) / rate).astype(np.float32)
    harmonics = [n for n in range(1, 9) if n * hertz.max() < 0.45 * min(rate, RATE)]
    wave = sum(np.sin(n * phase) / n**slope for n in harmonics)
    return 0.2 * wave * np.minimum(np.minimum(time, seconds - time) / 0.02, 1)


def rest(seconds, *, rate=RATE):
    return np.zeros(round(seconds * rate))


def hiss(seconds, level, *, rate=RATE, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(seconds * rate))


def phrase(manner, seed, seconds=6.0, rate=RATE):
    """A random tune in a quiet room, after a third of a second of nothing."""
    rng = np.random.default_rng([seed, *manner.encode()])
    slope, vibrato, duty = MANNERS[manner]
    parts = [rest(0.3, rate=rate)]
    while sum(map(len, parts)) < seconds * rate:
        length, pitch = rng.uniform(0.4, 0.9), rng.choice((57, 59, 60, 62, 64, 65, 67, 69))
        note = tone(pitch, length * duty, rate=rate, slope=slope, vibrato=vibrato)
        parts += [note * rng.uniform(0.6, 1), rest(length * (1 - duty), rate=rate)]
    room = hiss(seconds, 3e-4, rate=rate, seed=seed)
    return (np.concatenate(parts)[: len(room)] + room).astype(np.float32)


def drums(pattern, seed, seconds=6.0):
    """`pattern` has a letter for each quaver: k for the kick, h for the hi-hat, a dot for none."""
    rng = np.random.default_rng(seed)
    step = round(rng.uniform(0.22, 0.28) * RATE)
    time = np.arange(step) / RATE
    sounds = {
        "k": np.sin(2 * np.pi * 60 * time) * np.exp(-time / 0.02),
        "h": np.diff(rng.normal(0, 0.1, step + 2), 2) * np.exp(-time / 0.015),
        ".": 0 * time,
    }
    strokes = [sounds[letter] * rng.uniform(0.3, 0.5) for letter in "." + pattern * 20]
    room = hiss(seconds, 1e-4, seed=seed)
    return (np.concatenate(strokes)[: len(room)] + room).astype(np.float32)


def write(path, samples, rate=RATE, *, codec=None, **options):
    """`samples` may have a column for each channel."""
    table = np.asarray(samples, np.float32).reshape(len(samples), -1)
    layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[table.shape[1]]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options) as file:
        codec = codec or CODECS[path.suffix]
        stream = file.add_stream(codec, rate, {"strict": "experimental"}, layout=layout)
        frame = av.AudioFrame.from_ndarray(table.reshape(1, -1), format="flt", layout=layout)
        frame.sample_rate, frame.pts = rate, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def corpus(folder, takes=4, seconds=6.0):
    for manner in MANNERS:
        for seed in range(takes):
            write(
                folder / manner / f"{manner}{'abcdefgh'[seed] * 3}.wav",
                phrase(manner, seed, seconds),
            )
    return folder
