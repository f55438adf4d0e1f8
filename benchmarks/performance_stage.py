"""Is a name safe to use as a cue? Foreign playing, styles never taught, and changes of style."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

import stilema
from benchmarks.figures import Figure
from benchmarks.replaying import (
    TASKS,
    fold_models,
    messages_of,
    part,
    play,
    seconds_of,
    window_shares,
)
from scripts.train_drums import train_for_any_kit
from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import Piece
from stilema.formats.midi_messages import Timed
from stilema.learn.windows.recognizer import Decision
from stilema.models.model import Model
from stilema.session.recognition import recognizer

INSTRUMENTS = {"drums": "drums", "horns": "jazz-styles", "piano": "moods", "violin": "violinists"}
PLAYED_ON = dict(zip(TASKS, ("drums", "drums", "horns", "horns", "piano", "violin"), strict=True))
FOREIGN_TAKES, FOREIGN_SECONDS = 25, 12
SPLICE_SECONDS = (15, 30)
SPLICE_ROUNDS = 3
Turns = list[tuple[str, list[Decision]]]


def run(data: Path) -> list[Figure]:
    corpora = {task: stilema.load_corpus(data / f"{task}.csv") for task in TASKS}
    foreign = foreign_playing(corpora)
    two_moods = stilema.load_corpus(data / "moods.csv", styles=["tense", "calm"])
    models = {task: (stilema.train(corpora[task]), PLAYED_ON[task]) for task in TASKS}
    models["tense and calm"] = stilema.train(two_moods), "piano"
    models["built-in drums"] = stilema.load_model("drums"), "drums"
    figures = [
        figure
        for name, (model, instrument) in models.items()
        for figure in foreign_figures(name, model, foreign, instrument)
    ]
    figures += [left_out(task, corpus) for task, corpus in corpora.items()]
    figures += cues("drums", corpora["drums"], stilema.train)
    figures += cues("drums as shipped", corpora["drums"], train_for_any_kit)
    return [*figures, silence(models["drums"][0], foreign["drums"])]


def foreign_playing(corpora: dict[str, Corpus]) -> dict[str, list[list[Timed]]]:
    """What is made up here owes nothing to the random playing that training sees."""
    foreign = {
        notes.__name__.replace("_", " "): [
            as_messages(notes(Random(n))) for n in range(FOREIGN_TAKES)
        ]
        for notes in (clusters, held_chords, random_notes)
    }
    for instrument, task in INSTRUMENTS.items():
        takes = [take for take in corpora[task].pieces if seconds_of(take) > FOREIGN_SECONDS]
        foreign[instrument] = [messages_of(take) for take in takes[:: len(takes) // FOREIGN_TAKES]]
    return foreign


def clusters(random: Random) -> Iterator[tuple[float, float, int, int]]:
    time, gap, white = 0.0, random.choice((0.25, 0.5, 1)), random.random() < 0.4
    while time < FOREIGN_SECONDS:
        lowest, force = random.randint(36, 84), random.randint(70, 120)
        for key in range(lowest, lowest + random.randint(5, 10)):
            if not white or key % 12 in (0, 2, 4, 5, 7, 9, 11):
                yield time + 0.02 * random.random(), 0.6 * gap, key, force + random.randint(-6, 6)
        time += gap * random.uniform(0.7, 1.3)


def held_chords(random: Random) -> Iterator[tuple[float, float, int, int]]:
    root, force = random.randint(45, 65), random.randint(50, 100)
    for step in random.choice(((0, 4, 7), (0, 3, 7, 12), (0, 7, 16, 22))):
        yield 0.02 * random.random(), FOREIGN_SECONDS, root + step, force


def random_notes(random: Random) -> Iterator[tuple[float, float, int, int]]:
    time, gap = 0.0, random.choice((0.12, 0.25, 0.5))
    keys = random.choice(((21, 108), (36, 96), (48, 84)))
    while time < FOREIGN_SECONDS:
        yield time, random.uniform(0.05, 0.5), random.randint(*keys), random.randint(30, 120)
        time += gap * random.uniform(0.2, 1.8)


def as_messages(notes: Iterator[tuple[float, float, int, int]]) -> list[Timed]:
    return sorted(
        timed
        for onset, held, key, force in notes
        for timed in ((onset, bytes([0x90, key, force])), (onset + held, bytes([0x80, key, 0])))
    )


def foreign_figures(
    name: str, model: Model, foreign: dict[str, list[list[Timed]]], instrument: str
) -> Iterator[Figure]:
    """At a threshold of 0 the test of novelty is alone."""

    def named(takes: list[list[Timed]], threshold: float | None) -> float:
        states = [
            decision.state
            for take in takes
            for decision in play(recognizer(model, threshold=threshold), take, FOREIGN_SECONDS)
        ]
        return 100 * states.count("sure") / (len(states) - states.count("silence"))

    for what, takes in foreign.items():
        if what != instrument:
            label = f"{name}, decisions that name {what}"
            yield Figure(label, named(takes, None), "%", "at a threshold of 0", named(takes, 0))


def left_out(task: str, corpus: Corpus) -> Figure:
    """Each style in turn is not taught. None of its takes shares a group with those that are."""
    shares = []
    for style in corpus.styles:
        takes = [take for take in corpus.pieces if take.entry.style == style]
        groups = {take.entry.group for take in takes[::3]}
        taught = (
            t for t in corpus.pieces if t.entry.style != style and t.entry.group not in groups
        )
        model = stilema.train(part(corpus, taught))
        shares.append(window_shares(model, ((style, take.music) for take in takes[::3]))[2])
    return Figure(f"{task}, windows of a style left out that are named", np.mean(shares), "%")


def cues(name: str, corpus: Corpus, train) -> list[Figure]:
    """Follow held-out takes played back to back, with the filter and without."""
    rng = np.random.default_rng(0)
    turns: dict[bool, Turns] = {True: [], False: []}
    for model, takes in fold_models(corpus, train):
        takes = [take for take in takes if seconds_of(take) >= SPLICE_SECONDS[0]]
        order = [takes[row] for _ in range(SPLICE_ROUNDS) for row in rng.permutation(len(takes))]
        for steady, found in turns.items():
            found += spliced(recognizer(model, steady=steady), order)
    ours, peer = followed(turns[True]), followed(turns[False])
    return [
        Figure(f"{name} back to back, {what}", value, unit, "unfiltered", peer[what, unit])
        for (what, unit), value in ours.items()
    ]


def spliced(live, takes: list[Piece]) -> Iterator[tuple[str, list[Decision]]]:
    """Each take's style, and the decisions while its first half minute played."""
    start = 0
    for take in takes:
        seconds = int(min(seconds_of(take), SPLICE_SECONDS[1]))
        yield take.entry.style, play(live, messages_of(take), seconds, start=start)
        start += seconds


def followed(turns: Turns) -> dict[tuple[str, str], float]:
    """A false switch names a style that is neither being played nor the last one named."""
    delays = np.array(
        [
            next((n for n, d in enumerate(decisions, start=1) if d.style == style), np.inf)
            for (before, _), (style, decisions) in pairwise(turns)
            if style != before
        ]
    )
    pairs = [(style, decision) for style, decisions in turns for decision in decisions]
    sounding = [(style, decision.style) for style, decision in pairs if decision.state != "silence"]
    named = [(style, said) for style, said in sounding if said]
    false = sum(said not in (last, style) for (_, last), (style, said) in pairwise(named))
    return {
        ("false switches a minute", ""): 60 * false / len(pairs),
        ("median time to follow a change", "seconds"): np.median(delays),
        ("changes followed within 4 s", "%"): 100 * np.mean(delays <= 4),
        ("decisions that name a style", "%"): 100 * len(named) / len(sounding),
        ("those decisions wrong", "%"): 100 * np.mean([said != style for style, said in named]),
    }


def silence(model: Model, takes: list[list[Timed]]) -> Figure:
    """The player stops at any moment between two decisions."""
    waits = []
    for number, messages in enumerate(takes):
        stop = 8 + number / len(takes)
        played = [*(timed for timed in messages if timed[0] < stop), (stop, b"\xff")]
        last = max(time for time, message in played if message[0] & 0xE0 == 0x80)
        decisions = play(recognizer(model), played, 16)[8:]
        waits.append(next(d.time_seconds for d in decisions if d.state == "silence") - last)
    return Figure("from the last release to silence, median", np.median(waits), "seconds")
