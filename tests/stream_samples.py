"""Simulated sensors. Each manner gives a take's samples at some times, a little differently."""

from pathlib import Path

import numpy as np

import stilema
from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece
from stilema.music.stream import Stream


def held(*levels, stray=0.04, noise=0.01):
    def manner(time, rng):
        aim = np.array(levels) + rng.normal(0, stray, len(levels))
        return aim + rng.normal(0, noise, (len(time), len(levels)))

    return manner


def swung(hertz, sizes, phases=(0, 0, 0)):
    def manner(time, rng):
        turns = hertz * rng.lognormal(0, 0.12) * time[:, None] + rng.random() + phases
        swing = np.multiply(sizes, rng.lognormal(0, 0.15)) * np.sin(2 * np.pi * turns)
        return held(0, 0, 1)(time, rng) + swing

    return manner


WAND = {
    "flat": held(0, 0, 1),
    "tilted": held(0.7, 0, 0.7),
    "upright": held(0, 1, 0),
    "shaken": swung(5, (0.8, 0.1, 0.1)),
    "clockwise": swung(1, (0.5, 0.5, 0), (0, 0.25, 0)),
    "anticlockwise": swung(1, (0.5, 0.5, 0), (0.25, 0, 0)),
}


def stream(manner, seed, seconds=3, rate=60, unit=1, zero=0):
    """At an uneven rate."""
    rng = np.random.default_rng(seed)
    time = np.sort(rng.uniform(0, seconds, round(seconds * rate)))
    return Stream(time, manner(time, rng) * unit + zero)


def trained(takes, styles):
    pieces = [
        Piece(f"take {row}", music, Entry(Path(f"take {row}"), style, f"take {row}"))
        for row, (music, style) in enumerate(zip(takes, styles, strict=True))
    ]
    return stilema.train(Corpus("takes", "stream", pieces, []))


def decisions(model, take, until=None, **settings):
    live, found, fed = stilema.recognizer(model, **settings), [], 0
    for now in np.arange(0.25, until or take.time_seconds[-1], 0.25):
        for row in range(fed, fed := take.time_seconds.searchsorted(now)):
            live.feed(take.time_seconds[row], take.samples[row])
        found.append(live.decide(now))
    return found
