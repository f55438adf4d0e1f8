"""The root and quality of the triad that governs each beat.

One network scores all twelve roots, seeing the notes around the beat as intervals above the
root in question. So it treats all keys alike and needs no key beforehand.
"""

from functools import lru_cache

import numpy as np

from stilema.learn.network import Network
from stilema.theory.beats import Beats
from stilema.theory.slices import Slices, from_every_root, pitch_class_rows

QUALITIES = ("major", "minor", "diminished", "augmented")
TRIAD_SEMITONES = np.array([[0, 4, 7], [0, 3, 7], [0, 3, 6], [0, 4, 8]])
SAMPLES_PER_BEAT = 4
CONTEXT_BEATS = 4


def chord_channels(slices: Slices, beats: Beats) -> np.ndarray:
    """Beats × channels × pitch classes: what sounds on, within, before and after each beat."""
    offsets = np.arange(SAMPLES_PER_BEAT) / SAMPLES_PER_BEAT
    rows = slices.index_at(beats.onset_quarters[:, None] + offsets * beats.length_quarters[:, None])
    counts = slices.sounding[rows].astype(np.float32)
    sounding = np.minimum(counts, 1)
    bass = pitch_class_rows(slices.bass[rows])
    on_beat, late = sounding[:, 0], sounding[:, 2:].mean(axis=1)
    begins = np.abs(slices.start_quarters[rows[:, 0]] - beats.onset_quarters) < 1e-3
    struck = np.minimum(slices.struck[rows[:, 0]], 1) * begins[:, None]
    total = np.concatenate([np.zeros((1, 12)), sounding.mean(axis=1)]).cumsum(axis=0)
    index = np.arange(len(beats))
    nearby = total[np.minimum(index + CONTEXT_BEATS + 1, len(beats))]
    nearby = nearby - total[np.maximum(index - CONTEXT_BEATS, 0)]

    def shifted(channel: np.ndarray, by: int) -> np.ndarray:
        return channel.take(index + by, axis=0, mode="clip")

    channels = [
        on_beat,
        late,
        on_beat * late,
        struck,
        counts[:, 0] > 1,
        bass[:, 0],
        bass[:, 2],
        pitch_class_rows(slices.top[rows[:, 0]]),
        shifted(late, -1),
        shifted(bass[:, 0], -1),
        shifted(on_beat, 1),
        shifted(bass[:, 0], 1),
        np.minimum(nearby, 1),
    ]
    return np.array(channels, np.float32).transpose(1, 0, 2)


def name_chords(slices: Slices, beats: Beats, network: Network) -> tuple[np.ndarray, np.ndarray]:
    """Each beat's root, as a pitch class, and its index in `QUALITIES`."""
    channels = chord_channels(slices, beats)
    inputs = np.column_stack([channels.reshape(len(beats), -1), beats.stressed])
    best = _for_all_roots(network).logits(inputs).argmax(axis=1)
    # Through a rest the last chord goes on.
    heard = channels[:, :2].any(axis=(1, 2))
    source = np.maximum.accumulate(np.where(heard, np.arange(len(beats)), heard.argmax()))
    return np.divmod(best[source], len(QUALITIES))


@lru_cache(maxsize=1)
def _for_all_roots(network: Network) -> Network:
    """Twelve turned copies of the network side by side, which spares turning every input."""
    hidden, output = network.layers
    units = np.eye(hidden.shape[1] - 2).reshape(hidden.shape[1] - 2, -1, 12)
    turned = np.einsum("irf,hf->rhi", from_every_root(units), hidden[:, :-2], optimize=True)
    layers = [
        np.c_[turned.reshape(-1, len(units)), np.tile(hidden[:, -2:], (12, 1))],
        np.c_[np.kron(np.eye(12), output[:, :-1]), np.tile(output[:, -1], 12)],
    ]
    return Network([layer.astype(np.float32) for layer in layers])
