"""Small performances and MIDI files for tests."""

import struct
from functools import cache

import numpy as np

from stilema.formats.midi import read_midi_events
from stilema.formats.midi_messages import midi_file
from stilema.learn.method import Labels
from stilema.models.kinds import KINDS
from stilema.models.model import Model
from stilema.music.performance import Performance
from stilema.playing.simulation import MANNERS, improvise

STYLES = list(MANNERS[:4])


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


@cache
def simulated_model(method_name, takes_each=6):
    name, method = KINDS["performance"].method(method_name)
    labels = labelled(np.arange(len(STYLES)).repeat(takes_each))
    takes = [take(STYLES[style], seed) for seed, style in enumerate(labels.style.tolist())]
    classifier = fitted(method, takes, labels)
    return Model("performance", name, method, classifier, STYLES, labels.style, None, 0)
