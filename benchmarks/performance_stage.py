"""What else happens on stage: foreign playing, a stop, a correction, and a bad take.

Each model is that of a task's first concert, from a few short takes a style.
"""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

import stilema
from benchmarks.concerts import concerts_of, cues_of, outcome, stretches_of
from benchmarks.figures import Figure
from benchmarks.replaying import messages_of, part, play, seconds_of
from stilema.corpus.corpus import Corpus
from stilema.formats.midi.messages import Timed
from stilema.formats.midi.performance import read_midi_events
from stilema.models.model import Model
from stilema.session.recognition import recognizer

INSTRUMENTS = {"drums": "drums", "horns": "jazz-styles", "piano": "moods", "violin": "violinists"}
PLAYED_ON = {"piano4": "piano", "piano7": "piano", "rests": "piano", "drums": "drums"}
FOREIGN_TAKES, FOREIGN_SECONDS, OWN_SECONDS = 25, 12, 10
CORRECTED_AFTER_SECONDS = 12


def run(data: Path) -> Iterator[Figure]:
    foreign = foreign_playing(data)
    for task, (concert, *_) in concerts_of(data).items():
        corpus = stilema.load_corpus(concert.with_suffix(".takes.csv"))
        model = stilema.train(corpus)
        if task in PLAYED_ON:
            own = read_midi_events(concert.read_bytes()).messages()
            own = [timed for timed in own if timed[0] < OWN_SECONDS]
            for what, takes in foreign.items():
                if what != PLAYED_ON[task]:
                    yield from foreign_figures(f"{task}, {what}", model, own, takes)
            yield silence(task, model, own)
        else:
            yield foreign_sound(task, model, data)
        yield from correction(task, model, concert)
        yield misfiled(task, model, corpus, concert)
        yield one_take_each(task, corpus, concert)


def foreign_playing(data: Path) -> dict[str, list[list[Timed]]]:
    """What is made up here owes nothing to the random playing that training sees."""
    foreign = {
        notes.__name__.replace("_", " "): [
            as_messages(notes(Random(n))) for n in range(FOREIGN_TAKES)
        ]
        for notes in (clusters, held_chords, random_notes)
    }
    for instrument, task in INSTRUMENTS.items():
        pieces = stilema.load_corpus(data / f"{task}.csv").pieces
        takes = [take for take in pieces if seconds_of(take) > FOREIGN_SECONDS]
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
    name: str, model: Model, own: list[Timed], takes: list[list[Timed]]
) -> Iterator[Figure]:
    """From the start, and after playing that has a cue."""
    named, waits = [], []
    for take in takes:
        named += [d.style is not None for d in play(recognizer(model), take, FOREIGN_SECONDS)]
        play(live := recognizer(model), own, OWN_SECONDS)
        after = play(live, take, FOREIGN_SECONDS, start=OWN_SECONDS)
        ends = (d.time_seconds - OWN_SECONDS for d in after if not d.style)
        waits.append(next(ends, FOREIGN_SECONDS))
    yield Figure(f"{name}, named", 100 * np.mean(named), "%")
    yield Figure(f"{name}, a standing cue ends, median", np.median(waits), "seconds")


def foreign_sound(task: str, model: Model, data: Path) -> Figure:
    """Instruments for a model of singing, and singers for one of instruments."""
    other, decisions = "instruments" if task == "singers" else "singers", []
    for concert in concerts_of(data)[other]:
        stilema.listen(model, decisions.append, replay=concert, fast=True)
    return Figure(f"{task}, {other}, named", 100 * np.mean([bool(d.style) for d in decisions]), "%")


def silence(task: str, model: Model, own: list[Timed]) -> Figure:
    play(live := recognizer(model), own, OWN_SECONDS)
    after = play(live, [], FOREIGN_SECONDS, start=OWN_SECONDS)
    wait = next(d.time_seconds for d in after if d.state == "silence") - OWN_SECONDS
    return Figure(f"{task}, from a stop to silence", wait, "seconds")


def correction(task: str, model: Model, concert: Path) -> Iterator[Figure]:
    """Say "it was this" late in the worst stretch, and replay the concert to the new model."""
    stretches, before = stretches_of(concert), right_shares(model, concert)
    worst = before.argmin()
    start, end, style = stretches[worst]
    with tempfile.TemporaryDirectory() as folder:
        listener, times = stilema.Listener(model, takes=folder), []
        listener.on_trained = lambda _: times.append(time.monotonic())

        def press(decision: stilema.Decision) -> None:
            if decision.time_seconds >= min(start + CORRECTED_AFTER_SECONDS, end - 1) and not times:
                times.append(time.monotonic())
                listener.correct(style)
                listener.stop()

        with stilema.Inputs(replay=concert, fast=True) as inputs:
            listener.follow(inputs, press)
        while listener.training:
            time.sleep(0.05)
        after = right_shares(listener.model, concert)
    yield Figure(f"{task}, from a correction to the new model", times[1] - times[0], "seconds")
    yield Figure(f"{task}, the corrected stretch", after[worst], "%", "before", before[worst])
    after, before = (np.delete(shares, worst).mean() for shares in (after, before))
    yield Figure(f"{task}, the other stretches", after, "%", "before", before)


def misfiled(task: str, model: Model, corpus: Corpus, concert: Path) -> Figure:
    """The first take of each style in turn is filed under the next style."""
    costs, pointed_out, styles = [], 0, corpus.styles
    for number, row in enumerate(np.unique(corpus.labels.style, return_index=True)[1], start=1):
        pieces, take = list(corpus.pieces), corpus.pieces[row]
        pieces[row] = take._replace(entry=replace(take.entry, style=styles[number % len(styles)]))
        misled = stilema.train(part(corpus, pieces))
        costs.append(right_shares(misled, concert).mean())
        pointed_out += take.entry.path.name in [s["take"] for s in misled.to_json()["suspects"]]
    name = f"{task}, right with a misfiled take ({pointed_out} of {len(styles)} pointed out)"
    return Figure(name, np.mean(costs), "%", "without", right_shares(model, concert).mean())


def one_take_each(task: str, corpus: Corpus, concert: Path) -> Figure:
    firsts = np.unique(corpus.labels.style, return_index=True)[1]
    model = stilema.train(part(corpus, (corpus.pieces[row] for row in firsts)))
    return Figure(f"{task}, right from one take a style", right_shares(model, concert).mean(), "%")


def right_shares(model: Model, concert: Path) -> np.ndarray:
    """For each stretch, in %."""
    cues = cues_of(model, concert)
    outcomes = [outcome(cues, [stretch]) for stretch in stretches_of(concert)]
    return 100 * np.array([one.right_seconds / one.seconds for one in outcomes])
