"""Inputs of any size, for timing only."""

import wave
from dataclasses import replace
from pathlib import Path

import numpy as np

from stilema.formats.midi.messages import midi_file
from stilema.formats.musicxml.writer import write_musicxml
from stilema.formats.notation.bars import BarMarks, Metre
from stilema.music.score import NOTE_COLUMNS, Score
from stilema.playing.simulation import MANNERS, improvise_in_turn

LETTERS = "cdefgab"


def write_variations(folder: Path, sources: list[Path], *, pieces: int, styles: int) -> Path:
    """Kern chorales with a fifth of their notes changed, so that none is a copy of another."""
    rng = np.random.default_rng(0)
    for number in range(pieces):
        lines = sources[number % len(sources)].read_text(errors="replace").splitlines()
        for row, line in enumerate(lines):
            if not line.startswith(("!", "*", "=")) and "[" not in line and rng.random() < 0.6:
                old, new = rng.choice(list(LETTERS), 2, replace=False)
                lines[row] = line.replace(old, new).replace(old.upper(), new.upper())
        style = folder / f"style{number % len(sources) * styles // len(sources)}"
        style.mkdir(parents=True, exist_ok=True)
        (style / f"{number}.krn").write_text("\n".join(lines))
    return folder


def write_medley(path: Path, scores: list[Score], notes: int) -> Path:
    parts, start = [], 0.0
    while sum(map(len, parts)) < notes:
        score = scores[len(parts) % len(scores)]
        parts.append(replace(score, onset_quarters=score.onset_quarters + start))
        start = np.ceil(parts[-1].end_quarters / 4) * 4
    columns = {name: np.concatenate([getattr(p, name) for p in parts]) for name in NOTE_COLUMNS}
    bars = BarMarks({}, {0.0: Metre(4, 4)}).build(start)
    path.write_bytes(write_musicxml(Score(**columns, bars=bars)))
    return path


def write_long_take(path: Path, minutes: int) -> Path:
    manners = [MANNERS[turn % 4] for turn in range(minutes)]
    path.write_bytes(midi_file(improvise_in_turn(manners, 60, seed=0), 60 * minutes))
    return path


def write_wav(path: Path, samples: np.ndarray, rate: int, *, minutes: int) -> Path:
    """The first minute of the samples, over and over."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        for _ in range(minutes):
            file.writeframes((samples[: 60 * rate] * 2**14).astype("<i2"))
    return path
