"""How well the cue follows a player through changes of style, beside a nearest neighbour.

The peer is Wekinator's default classifier on 2 s windows, twice a second. Its cue changes when
three answers agree.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import stilema
from benchmarks.figures import Figure
from stilema.corpus.corpus import Corpus
from stilema.music.recording import Recording
from stilema.playing.features import summary
from stilema.playing.methods import Ensemble
from stilema.windows.families import names_of

PEER_WINDOW_SECONDS, PEER_HOP_SECONDS, PEER_AGREEING = 2, 0.5, 3
PEER_RATE = 16_000
Stretch = tuple[float, float, str]
Cues = list[tuple[float, str | None]]


class Outcome(NamedTuple):
    seconds: float
    right_seconds: float
    false_cues: int
    following_seconds: list[float]


def run(data: Path) -> Iterator[Figure]:
    for task, concerts in concerts_of(data).items():
        ours, peer = [], []
        for concert in concerts:
            corpus = stilema.load_corpus(concert.with_suffix(".takes.csv"))
            stretches = stretches_of(concert)
            ours.append(outcome(cues_of(stilema.train(corpus), concert), stretches))
            peer.append(outcome(nearest_neighbour(corpus, concert), stretches))
        theirs = measures(peer)
        for (name, unit), value in measures(ours).items():
            yield Figure(f"{task}, {name}", value, unit, "nearest neighbour", theirs[name, unit])


def concerts_of(data: Path) -> dict[str, list[Path]]:
    tasks = defaultdict(list)
    for row in rows_of(data / "concerts.csv"):
        tasks[row["task"]].append(data / row["path"])
    return tasks


def rows_of(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def stretches_of(concert: Path) -> list[Stretch]:
    rows = rows_of(concert.with_suffix(".truth.csv"))
    return [(float(row["from_seconds"]), float(row["to_seconds"]), row["style"]) for row in rows]


def cues_of(model: stilema.Model, concert: Path) -> Cues:
    decisions: list[stilema.Decision] = []
    stilema.listen(model, decisions.append, replay=concert, fast=True)
    return [(decision.time_seconds, decision.style) for decision in decisions if decision.changed]


def outcome(changes: Cues, stretches: list[Stretch]) -> Outcome:
    """A cue stands until the next. A false one is any change to something else, none included."""
    right, false, following = 0.0, 0, []
    ends = [*(time for time, _ in changes[1:]), np.inf]
    for start, end, style in stretches:
        spans = [
            (max(time, start), min(until, end))
            for (time, cue), until in zip(changes, ends, strict=False)
            if cue == style and time < end and until > start
        ]
        right += sum(last - first for first, last in spans)
        false += sum(start <= time < end and cue != style for time, cue in changes)
        following.append((spans[0][0] if spans else end) - start)
    return Outcome(stretches[-1][1] - stretches[0][0], right, false, following[1:])


def measures(outcomes: list[Outcome]) -> dict[tuple[str, str], float]:
    seconds, right, false, following = zip(*outcomes, strict=True)
    return {
        ("right", "%"): 100 * sum(right) / sum(seconds),
        ("false cues", "a minute"): 60 * sum(false) / sum(seconds),
        ("following", "seconds"): float(np.median(np.concatenate(following))),
    }


def nearest_neighbour(corpus: Corpus, concert: Path) -> Cues:
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    tables = [peer_windows(piece.music)[1] for piece in corpus.pieces]
    styles = np.repeat([piece.entry.style for piece in corpus.pieces], list(map(len, tables)))
    peer = make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)).fit(np.vstack(tables), styles)
    start, features = peer_windows(stilema.read(concert)[0])
    answers, changes = peer.predict(features).tolist(), [(0.0, None)]
    for last in range(PEER_AGREEING - 1, len(answers)):
        agree = len(set(answers[last + 1 - PEER_AGREEING : last + 1])) == 1
        if agree and answers[last] != changes[-1][1]:
            changes.append((start[last] + PEER_WINDOW_SECONDS, answers[last]))
    return changes[1:]


def peer_windows(music) -> tuple[np.ndarray, np.ndarray]:
    """Their starts, and our broad measures of notes or the means and deviations of MFCCs."""
    if not isinstance(music, Recording):
        names = names_of(summary.FAMILIES)
        return Ensemble(PEER_WINDOW_SECONDS, PEER_HOP_SECONDS, names).prepare(music)[:2]
    import librosa

    samples = np.concatenate(list(music.blocks()))
    samples = librosa.resample(samples, orig_sr=music.rate, target_sr=PEER_RATE)
    frames = librosa.feature.mfcc(y=samples, sr=PEER_RATE, n_mfcc=13, hop_length=PEER_RATE // 100)
    length, hop = 100 * PEER_WINDOW_SECONDS, round(100 * PEER_HOP_SECONDS)
    windows = np.lib.stride_tricks.sliding_window_view(frames.T, length, axis=0)[::hop]
    return np.arange(len(windows)) * PEER_HOP_SECONDS, np.c_[windows.mean(2), windows.std(2)]
