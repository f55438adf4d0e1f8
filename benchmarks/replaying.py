"""Takes played to a live recognizer, and what the benchmarks of playing share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

import stilema
from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import Piece
from stilema.formats.midi.messages import Timed
from stilema.formats.midi.performance import read_midi_events
from stilema.learn.folds import splits
from stilema.learn.method import Judgement
from stilema.models.model import Model
from stilema.windows.recognizer import Decision, Recognizer

TASKS = ("one-drummer", "drums", "jazz-players", "jazz-styles", "moods", "violinists")


def part(corpus: Corpus, pieces: Iterable[Piece]) -> Corpus:
    return replace(corpus, pieces=list(pieces))


def fold_models(corpus: Corpus, train=stilema.train) -> Iterator[tuple[Model, list[Piece]]]:
    """For each fold, a model of the others and the fold's own takes."""
    for seen, unseen in splits(corpus.folds(seed=0)):
        model = train(part(corpus, (corpus.pieces[row] for row in seen)))
        yield model, [corpus.pieces[row] for row in unseen]


def seconds_of(take: Piece) -> float:
    return float(np.ptp(take.music.onset_seconds))


def messages_of(take: Piece) -> list[Timed]:
    """From its first note on."""
    first = take.music.onset_seconds[0]
    events = read_midi_events(take.entry.path.read_bytes())
    return [(max(time - first, 0), message) for time, message in events.messages()]


def play(
    live: Recognizer, messages: Sequence[Timed], seconds: int, *, start: int = 0
) -> list[Decision]:
    """A decision each hop. The messages count from `start`, and at the end all notes stop."""
    decisions, waiting = [], list(messages)[::-1]
    for step in range(1, round(seconds / live.hop_seconds) + 1):
        due = step * live.hop_seconds
        while waiting and waiting[-1][0] < due:
            time, message = waiting.pop()
            live.feed(start + time, message)
        decisions.append(live.decide(start + due))
    live.release_all(start + seconds)
    return decisions


def judged(model: Model, music) -> Judgement:
    """By its windows, as in cross-validation."""
    return model.classifier.windows.classifier.judge(model.method.prepare(music))


def window_shares(model: Model, takes: Iterable[tuple[str, stilema.Performance]]) -> np.ndarray:
    """The percentages of windows whose likeliest style is right, that are named rightly and that
    are named wrongly. Each style weighs the same.
    """
    by_style: dict[str, list[np.ndarray]] = {}
    for style, music in takes:
        windows = judged(model, music).details["windows"]
        named = windows.named(model.method.sure_threshold, model.method.least_margin)
        right = np.array(model.styles)[windows.logits.argmax(axis=1)] == style
        outcomes = np.array([right, right & named, ~right & named])
        by_style.setdefault(style, []).append(outcomes)
    return 100 * np.mean([np.hstack(found).mean(axis=1) for found in by_style.values()], axis=0)
