from dataclasses import replace

import numpy as np
import pytest

import stilema
from stilema.corpus.listing import music21_folder
from stilema.music.excerpt import random_excerpt
from stilema.music.fingerprint import copy_pairs, run_hashes


@pytest.fixture(scope="module")
def chorales():
    names = ("bwv269", "bwv43.11", "bwv11.6", "bwv66.6")
    return [stilema.read(music21_folder() / "bach" / f"{name}.mxl")[0] for name in names]


def test_copies_are_found_and_other_settings_of_a_tune_are_not(chorales):
    first = chorales[0]
    edited = replace(first, pitch=first.pitch + (np.arange(len(first)) % 50 == 25))
    copies = [first.transposed(2), edited, first.select(slice(len(first) // 2))]
    pairs = copy_pairs([run_hashes(score) for score in [*chorales, *copies]])
    assert {(0, 4), (0, 5), (0, 6)} <= set(pairs)
    assert not {1, 2, 3} & {index for pair in pairs for index in pair}


def test_an_excerpt_has_all_voices_over_its_stretch(chorales):
    score = chorales[0]
    excerpt = random_excerpt(score, 30, np.random.default_rng(1))
    onset = score.onset_quarters
    inside = (onset >= excerpt.onset_quarters[0]) & (onset <= excerpt.onset_quarters[-1])
    assert excerpt.pitch.tolist() == score.pitch[inside].tolist()
    assert 30 <= len(excerpt) <= 33
