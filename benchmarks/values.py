"""Dates of scores, and knobs that follow a player, beside Wekinator's default for numbers.

That is a network with one hidden layer of sigmoid units, one for each input up to a hundred. It
gets the table of `stilema features` for scores, and our broad measures of 2 s for playing.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from benchmarks.concerts import PEER_WINDOW_SECONDS, concerts_of, peer_windows, stretches_of
from benchmarks.figures import Figure, cpu_seconds
from benchmarks.replaying import part, play
from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece
from stilema.formats.midi.performance import read_midi_events
from stilema.learn.folds import splits
from stilema.music.stream import Stream

PEER = "one hidden layer"


def run(data: Path) -> Iterator[Figure]:
    yield from dates("Scriabin", stilema.load_corpus(data / "scriabin.csv"))
    mozart = stilema.load_corpus(data / "sonatas.csv", styles=["mozart"])
    yield from dates("Mozart's sonatas", dated_by_editors(mozart))
    yield from dates(
        "Joplin", dated_by_editors(stilema.load_corpus(data / "repertoire/joplin-scott"))
    )
    yield from density_knob(concerts_of(data)["piano7"])
    yield from posture_knob()


def network(table: np.ndarray, value: np.ndarray):
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    units = min(table.shape[1], 100)
    layers = MLPRegressor(
        hidden_layer_sizes=[units], activation="logistic", random_state=0, max_iter=500
    )
    scaled = make_pipeline(MinMaxScaler((-1, 1)), layers)
    with warnings.catch_warnings(action="ignore"):
        fitted = TransformedTargetRegressor(scaled, transformer=MinMaxScaler((-1, 1))).fit(
            table, value
        )
    return lambda rows: fitted.predict(rows).clip(value.min(), value.max())


def with_value(piece: Piece, **values: float) -> Piece:
    return piece._replace(entry=replace(piece.entry, style="", values=values))


def dated_by_editors(corpus: Corpus) -> Corpus:
    """By the date of composition, or else of publication, that each kern file records."""
    texts = (piece.entry.path.read_text(errors="replace") for piece in corpus.pieces)
    years = (re.search(r"!!!ODT\D*(\d{4})", t) or re.search(r"!!!PDT\D*(\d{4})", t) for t in texts)
    pairs = zip(corpus.pieces, years, strict=True)
    return part(corpus, (with_value(piece, year=float(year[1])) for piece, year in pairs if year))


def dates(name: str, corpus: Corpus) -> Iterator[Figure]:
    ours = stilema.evaluate(corpus).figures["values"]["year"]
    table, (year,) = stilema.features(corpus).values, corpus.targets.table.T
    errors = [
        network(table[seen], year[seen])(table[unseen]) - year[unseen]
        for seen, unseen in splits(corpus.folds(seed=0, of_values=True))
    ]
    error, peer = ours["mean_absolute_error"], np.abs(np.concatenate(errors)).mean()
    yield Figure(f"{name}, mean error", error, "years", PEER, peer)
    yield Figure(f"{name}, mean error", error, "years", "the median", ours["constant_guess_error"])
    yield Figure(f"{name}, within the 80% interval", 100 * ours["interval_coverage"], "%")
    short = stilema.evaluate(corpus, excerpt_notes=200).figures["values"]["year"]
    yield Figure(f"{name}, 200 notes, mean error", short["mean_absolute_error"], "years")
    yield Figure(f"{name}, 200 notes, within the interval", 100 * short["interval_coverage"], "%")


def density_knob(concerts: list[Path]) -> Iterator[Figure]:
    found = []
    for concert in concerts:
        takes = stilema.load_corpus(concert.with_suffix(".takes.csv"))
        rates = [len(p.music) / np.ptp(p.music.onset_seconds) for p in takes.pieces]
        pieces = (with_value(p, rate=rate) for p, rate in zip(takes.pieces, rates, strict=True))
        ends, music = (
            np.array([end for _, end, _ in stretches_of(concert)]),
            stilema.read(concert)[0],
        )
        live = stilema.recognizer(stilema.train(part(takes, pieces)))
        decisions = play(live, list(read_midi_events(concert.read_bytes()).messages()), ends[-1])
        time = np.array([decision.time_seconds for decision in decisions])
        tables = [peer_windows(piece.music)[1] for piece in takes.pieces]
        peer = network(np.vstack(tables), np.repeat(rates, list(map(len, tables))))
        start, features = peer_windows(music)
        latest = ((start + PEER_WINDOW_SECONDS).searchsorted(time, "right") - 1).clip(0)
        knobs = np.array([d.values["rate"] for d in decisions]), peer(features)[latest]
        stretch, notes = (
            ends.searchsorted(time).clip(max=len(ends) - 1),
            music.onset_seconds.searchsorted,
        )
        of_stretch = np.diff(notes(ends), prepend=0) / np.diff(ends, prepend=0)
        found.append(
            [
                (
                    np.corrcoef(np.bincount(stretch, knob) / np.bincount(stretch), of_stretch)[
                        0, 1
                    ],
                    np.corrcoef(knob, notes(time) - notes(time - 5))[0, 1],
                    np.corrcoef(knob, notes(time) - notes(time - 2))[0, 1],
                    np.corrcoef(knob, of_stretch[stretch])[0, 1],
                    100 * np.abs(np.diff(knob)).max() / np.ptp(rates),
                )
                for knob in knobs
            ]
        )
    measures = {
        "each stretch's mean against its notes a second": "correlation",
        "each decision against the last 5 s": "correlation",
        "each decision against the last 2 s": "correlation",
        "each decision against its whole stretch": "correlation",
        "largest move in 50 ms": "% of the range",
    }
    for (name, unit), (ours, peer) in zip(measures.items(), np.mean(found, axis=0).T, strict=True):
        yield Figure(f"piano7 knob, {name}", ours, unit, PEER, peer)


def posture_knob(channels: int = 64, rate: int = 200) -> Iterator[Figure]:
    """A simulated sensor, held for a second in each of three postures, then moved at once."""
    rng = np.random.default_rng(0)
    postures = rng.normal(size=(3, channels))

    def held(rows: np.ndarray) -> Stream:
        noise = rng.normal(0, 0.05, (len(rows), channels))
        return Stream(np.arange(len(rows)) / rate, postures[rows] + noise)

    pieces = [
        Piece(str(n), held(np.full(rate, n)), Entry(Path(str(n)), "", values={"knob": n / 2}))
        for n in range(3)
    ]
    live = stilema.recognizer(stilema.train(Corpus("postures", "stream", pieces, [])))
    played, knob = held(np.repeat([0, 2], 2 * rate)), []

    def follow() -> None:
        for row, (time, sample) in enumerate(zip(played.time_seconds, played.samples, strict=True)):
            live.feed(time, sample)
            if not row % round(rate * live.hop_seconds):
                knob.append(live.decide(time).values["knob"])

    yield Figure("64 channels at 200 Hz", 100 * cpu_seconds(follow) / 4, "% of a core")
    after = np.array(knob[len(knob) // 2 :])
    yield Figure(
        "a knob goes 90% of its way in", 1000 * live.hop_seconds * (after > 0.9).argmax(), "ms"
    )
    yield Figure("it then wavers by", 100 * np.ptp(after[len(after) // 2 :]), "% of the range")
