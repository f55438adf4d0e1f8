"""Chords, home keys and phrase ends on Bach's chorales, by networks trained on the other folds."""

from pathlib import Path

import numpy as np

from benchmarks.figures import Figure
from scripts import train_theory
from stilema.theory.beats import find_beats
from stilema.theory.chords import QUALITIES, name_chords
from stilema.theory.keys import find_key
from stilema.theory.phrases import find_phrase_ends
from stilema.theory.slices import Slices


def printed_beats(score):
    """Every counted beat, whether or not we hear the piece in a slower pulse."""
    return np.arange(0, score.end_quarters, score.bars.beat_quarters[0])


def music21_chords(slices, quarters):
    from music21 import chord

    for row in slices.index_at(quarters):
        found = chord.Chord(np.flatnonzero(slices.sounding[row]).tolist())
        yield (found.root().pitchClass, found.quality) if found.pitches else None


def music21_key(score):
    from music21 import note, stream

    notes = zip(score.pitch.tolist(), score.duration_quarters.tolist(), strict=True)
    key = stream.Stream([note.Note(p, quarterLength=d) for p, d in notes]).analyze("key")
    return key.tonic.pitchClass, key.mode == "minor"


def run(data: Path) -> list[Figure]:
    examples = train_theory.load_examples(data)
    chords, keys, phrases = [], [], np.zeros(3)
    for fold in sorted({example.fold for example in examples}):
        networks = train_theory.fit_networks([e for e in examples if e.fold != fold])
        for score in (e.score for e in examples if e.fold == fold and e.style == "bach"):
            slices, beats = Slices.of(score), find_beats(score)
            inputs = train_theory.tonic_inputs(score, networks["chords"])
            key, label = find_key(score, inputs, networks["keys"]), score.declared_key
            found = ((key.tonic, key.minor), music21_key(score))
            keys.append([one == (label.tonic, label.minor) for one in found])
            ends = set(find_phrase_ends(slices, beats, networks["phrases"]))
            fermatas = set(train_theory.fermata_beats(score))
            phrases += len(ends & fermatas), len(ends), len(fermatas)
            if score.given_chords:
                quarters = printed_beats(score)
                ours = np.c_[name_chords(slices, beats, networks["chords"])][
                    beats.index_at(quarters)
                ]
                truth = np.c_[train_theory.analysed_chords(score, quarters)]
                chords += [
                    ((mine == true).all(), peer == (true[0], QUALITIES[true[1]]))
                    for mine, true, peer in zip(
                        ours, truth, music21_chords(slices, quarters), strict=True
                    )
                ]
    chords, keys = 100 * np.mean(chords, axis=0), 100 * np.mean(keys, axis=0)
    return [
        Figure("root and quality per beat", chords[0], "%", "music21", chords[1]),
        Figure("home key", keys[0], "%", "music21", keys[1]),
        Figure("phrase ends, precision", 100 * phrases[0] / phrases[1], "%"),
        Figure("phrase ends, recall", 100 * phrases[0] / phrases[2], "%"),
    ]
