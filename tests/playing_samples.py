"""Small performances and MIDI files for tests."""

import struct
from functools import cache
from pathlib import Path

import numpy as np

import stilema
from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece
from stilema.formats.midi.messages import midi_file
from stilema.formats.midi.performance import read_midi_events
from stilema.learn.method import Labels
from stilema.music.performance import Performance
from stilema.playing.simulation import MANNERS, improvise

STYLES = sorted(MANNERS[:4])


def smf(*tracks, division=100, file_type=1):
    """A MIDI file whose tracks are given as hexadecimal text."""
    bodies = [bytes.fromhex(track + " 00 ff 2f 00") for track in tracks]
    chunks = [b"MTrk" + struct.pack(">I", len(body)) + body for body in bodies]
    return b"MThd" + struct.pack(">IHHh", 6, file_type, len(tracks), division) + b"".join(chunks)


def performance(notes, **options):
    """From rows of onset, duration, pitch and velocity."""
    onset, duration, pitch, velocity = np.array(notes, float).T
    return Performance(onset, duration, pitch.astype(int), velocity.astype(int), **options)


def played(messages, seconds):
    return read_midi_events(midi_file(messages, seconds)).performance()


@cache
def take(manner, seed, seconds=10):
    return played(improvise(manner, seconds, seed=seed), seconds)


def labelled(style):
    style = np.array(style)
    return Labels(style, np.arange(len(style)), np.eye(style.max() + 1)[style])


def fitted(method, takes, labels):
    return method.fit([method.prepare(one) for one in takes], labels, seed=0)


def trained(takes, styles, method=None):
    """A model of takes that are in no file."""
    pieces = [
        Piece(f"take {row}", music, Entry(Path(f"take {row}"), style, f"take {row}"))
        for row, (music, style) in enumerate(zip(takes, styles, strict=True))
    ]
    return stilema.train(Corpus("takes", "performance", pieces, []), method=method)


@cache
def simulated_model(method_name, takes_each=6):
    styles = np.repeat(STYLES, takes_each).tolist()
    return trained([take(style, seed) for seed, style in enumerate(styles)], styles, method_name)
