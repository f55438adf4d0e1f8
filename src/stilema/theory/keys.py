"""The home key, from the notes alone: neither the key signature nor a key label is read."""

from statistics import median

import numpy as np

from stilema.learn.network import Network
from stilema.music.key import Key
from stilema.music.score import Score
from stilema.theory.slices import SILENT, Slices, from_every_root, pitch_class_rows


def key_inputs(slices: Slices, root: np.ndarray, quality: np.ndarray) -> np.ndarray:
    """Tonics × features: the notes, chords and cadences of the whole, its opening and its end."""
    heard = np.flatnonzero(slices.bass != SILENT)
    length = np.diff(slices.start_quarters)[heard]
    length = np.minimum(length, 4 * median(length.tolist()))
    length /= length.sum()
    elapsed = np.cumsum(length) - length / 2
    sounding = np.minimum(slices.sounding[heard], 1)
    sounding = sounding / sounding.sum(axis=1, keepdims=True)
    bass, top = pitch_class_rows(slices.bass[heard]), pitch_class_rows(slices.top[heard])
    roots = pitch_class_rows(root)
    arrives = ((root[1:] - root[:-1]) % 12 == 5) & (quality[:-1] == 0)
    arrives |= ((root[1:] - root[:-1]) % 12 == 1) & (quality[:-1] == 2)
    shares = [
        length @ sounding,
        (length * np.exp(-8 * elapsed)) @ sounding,
        (length * np.exp(8 * elapsed - 8)) @ sounding,
        length @ top,
        length @ bass,
    ]
    channels = [
        *(2 * np.sqrt(share / share.sum()) for share in shares),
        2 * np.sqrt((quality == 0) @ roots / len(root)),
        2 * np.sqrt((quality == 1) @ roots / len(root)),
        np.sqrt(arrives @ roots[1:] / max(arrives.sum(), 1)),
        bass[-1] / 2,
        top[-1] / 2,
        bass[0] / 2,
    ]
    return from_every_root(np.array(channels, np.float32))


def find_key(score: Score, inputs: np.ndarray, network: Network) -> Key:
    tonic, minor = divmod(int(network.logits(inputs).argmax()), 2)
    return spelled_as(score, Key(tonic * 7 % 12, bool(minor)))


def spelled_as(score: Score, key: Key) -> Key:
    """Of the spellings of a key, such as F♯ and G♭, the one nearest to the notes of the piece."""
    centre = median(score.spelling.tolist()) - (-1 if key.minor else 2)
    return Key(key.tonic_fifths + 12 * round((centre - key.tonic_fifths) / 12), key.minor)
