"""Planted subjects found again, and the speed of a search beside music21's."""

import csv
import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import stilema
from benchmarks.figures import Figure, command_cost, cpu_seconds
from stilema.material.occurrences import find_pattern
from stilema.material.pattern import Pattern

SUBJECTS, PLANTED, HOSTS = 60, 8, 100
SUBJECT = "G2 G2 c4 c2 B2 A4 A2 G4 d2 G2 d4"
# music21 reads only every so many files, and its time is scaled up.
PEER_SAMPLE = 40


def opening(score, notes):
    rows = np.flatnonzero(score.voice == score.voice[0])
    return score.select(rows[np.diff(score.onset_quarters[rows], prepend=-1) > 0][:notes])


def planted(host, subject, rng):
    """The host with the subject after its top voice: moved, perhaps augmented, perhaps changed."""
    copy = subject.transposed(int(rng.integers(-7, 8)))
    pitch, spelling = copy.pitch.copy(), copy.spelling.copy()
    if rng.random() < 0.5:
        changed = rng.choice(len(copy), len(copy) // 8, replace=False)
        semitones = rng.choice([-4, -3, -2, 2, 3, 4], len(changed))
        pitch[changed] += semitones
        spelling[changed] += (7 * semitones + 5) % 12 - 5
    values, top = rng.choice([1, 2, 4]), np.zeros(len(copy))
    added = {
        "onset_quarters": host.end_quarters
        + values * (copy.onset_quarters - copy.onset_quarters[0]),
        "duration_quarters": values * copy.duration_quarters,
        **{"pitch": pitch, "spelling": spelling, "voice": top, "staff": top, "fermata": top},
    }
    return replace(host, **{name: np.r_[getattr(host, name), new] for name, new in added.items()})


def planted_figures(name, hosts, donors, *, rhythm=True):
    """Any other hit counts as false, though the hosts may really hold it."""
    rng, right, every = np.random.default_rng(0), 0, 0
    hosts = [hosts[row] for row in rng.choice(len(hosts), HOSTS, replace=False)]
    for donor in rng.choice(len(donors), SUBJECTS, replace=False):
        subject = opening(donors[donor], rng.integers(8, 17))
        scores = [planted(host, subject, rng) for host in hosts[:PLANTED]] + hosts[PLANTED:]
        hits = find_pattern(Pattern(subject, rhythm), scores)
        is_planted = (hits.rows >= np.array(list(map(len, hosts)))[hits.piece, None]).mean(axis=1)
        right, every = right + len(set(hits.piece[is_planted > 0.5])), every + len(hits.piece)
    yield Figure(f"{name}: precision", 100 * right / every, "%")
    yield Figure(f"{name}: recall", 100 * right / (SUBJECTS * PLANTED), "%")


def music21_search(paths):
    from music21 import converter, search

    sought = converter.parse(f"X:1\nL:1/8\nK:C\n{SUBJECT}|", format="abc").flatten().notes.stream()
    for path in paths:
        with warnings.catch_warnings(action="ignore"):
            parts = converter.parse(path, forceSource=True).parts
        for part in parts:
            search.noteNameRhythmicSearch(part.flatten().notes.stream(), list(sought))


def run(data: Path):
    chorales, masses, sonatas = (
        stilema.load_corpus(data / f"{task}.csv") for task in ("chorales", "renaissance", "sonatas")
    )
    hymns, hosts, donors = ([p.music for p in c.pieces] for c in (chorales, masses, sonatas))
    yield from planted_figures("sonata themes in Masses", hosts, donors)
    yield from planted_figures("the same, in any rhythm", hosts, donors, rhythm=False)
    yield from planted_figures("Mass subjects in chorales", hymns, hosts)
    yield from planted_figures("Mass subjects in other Masses", hosts[:180], hosts[180:])

    with (data / "borrowings.csv").open() as table:
        paths = [data / row["path"] for row in csv.DictReader(table)]
    paths += [piece.entry.path for piece in [*masses.pieces, *sonatas.pieces, *chorales.pieces]]
    paths = list(dict.fromkeys(paths))[:1000]
    with TemporaryDirectory() as folder:
        manifest = Path(folder, "scores.csv")
        manifest.write_text("path,style\n" + "".join(f'"{path}",any\n' for path in paths))
        corpus = stilema.load_corpus(manifest)
        first, again = (cpu_seconds(lambda: stilema.search(corpus, SUBJECT).hits) for _ in "12")
        command = command_cost("search", manifest, SUBJECT, "--json").cpu_seconds
    notes = sum(len(piece.music) for piece in corpus.pieces)
    yield Figure(f"{len(paths):,} scores of {notes:,} notes, once read", first, "s")
    yield Figure("the next search", again, "s")
    peer = PEER_SAMPLE * cpu_seconds(lambda: music21_search(paths[::PEER_SAMPLE]))
    yield Figure("the whole command", command, "s", "music21.search", peer)
