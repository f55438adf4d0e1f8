"""Time and memory at the usual size and at ten times that. The music is generated."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure, command_cost
from stilema.formats.bars import BarMarks, Metre
from stilema.formats.musicxml_writer import write_musicxml
from stilema.live.messages import midi_file
from stilema.live.simulation import MANNERS, improvise_in_turn
from stilema.music.score import NOTE_COLUMNS, Score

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


def run(data: Path) -> list[Figure]:
    sources = sorted((data / "chorales").glob("[bp]*/*.krn"))
    scores = [stilema.read(path)[0] for path in sources[:50]]
    figures = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, page = folder / "model", folder / "page.html"
        commands = {}
        for pieces, styles in ((1000, 5), (10_000, 5), (1000, 50)):
            corpus = write_variations(
                folder / f"{pieces}-{styles}", sources, pieces=pieces, styles=styles
            )
            commands[f"train {pieces:,} scores in {styles} styles"] = ["train", corpus, "-o", model]
        for notes in (5000, 50_000):
            medley = write_medley(folder / f"{notes}.musicxml", scores, notes)
            commands[f"classify {notes:,} notes"] = ["classify", "chorales", medley]
            commands[f"explain {notes:,} notes"] = ["explain", "chorales", medley, "-o", page]
        for minutes in (18, 180):
            take = write_long_take(folder / f"{minutes}.mid", minutes)
            commands[f"classify {minutes} minutes of MIDI"] = ["classify", "drums", take]
            commands[f"explain {minutes} minutes of MIDI"] = ["explain", "drums", take, "-o", page]
        for title, arguments in commands.items():
            cost = command_cost(*arguments)
            figures.append(
                Figure(f"{title} ({cost.peak_megabytes:.0f} MB)", cost.wall_seconds, "s")
            )
    return figures
