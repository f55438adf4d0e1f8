from dataclasses import replace

import numpy as np
import pytest
from made_up_chorales import chorale
from notation_samples import kern

from stilema.theory.voices import separate_voices


def lines(score):
    voiced, _ = separate_voices(score)
    return [voiced.pitch[voiced.voice == voice].tolist() for voice in np.unique(voiced.voice)]


def merged(score, voices_per_staff):
    return replace(
        score, voice=score.voice // voices_per_staff, staff=score.voice // voices_per_staff
    )


def test_voices_on_their_own_staves_keep_their_crossings_and_are_ordered_by_height():
    assert lines(kern("4g,4c", "4e,4f", "4g,4c")) == [[67, 64, 67], [60, 65, 60]]


@pytest.mark.parametrize("voices_per_staff", [2, 4])
def test_merged_voices_are_found_again(voices_per_staff):
    score = chorale("walking", seed=3)
    found, written = lines(merged(score, voices_per_staff)), lines(score)
    assert (found[0], found[1], len(found)) == (written[0], written[1], 4)
    assert found == lines(merged(score, 4))


def test_a_voice_that_rests_does_not_hand_its_place_to_the_next():
    score = kern("4C,4e,4cc", "4D,4f,4r", "4r,4g,4dd", "4E,4r,4ee")
    assert lines(merged(score, 3)) == [[72, 74, 76], [64, 65, 67], [48, 50, 52]]


@pytest.mark.parametrize("seed", range(20))
def test_any_notes_come_apart_into_single_lines_whatever_the_order_of_the_staves(seed):
    rng, score = np.random.default_rng(seed), chorale("plain", phrases=1)
    staff = rng.integers(1 + seed, size=len(score))
    score = replace(
        score,
        onset_quarters=rng.integers(12, size=len(score)) / 3,
        duration_quarters=rng.integers(1, 5, size=len(score)) / 3,
        pitch=rng.integers(58, 64, size=len(score)),
        voice=staff,
        staff=staff,
    )
    voiced, rows = separate_voices(score)
    for column in ("onset_quarters", "duration_quarters", "pitch"):
        np.testing.assert_array_equal(getattr(voiced, column), getattr(score, column)[rows])
    for voice in np.unique(voiced.voice):
        line = voiced.select(voiced.voice == voice)
        assert (line.onset_quarters[1:] > line.release_quarters[:-1] - 1e-6).all()
    other = rng.permutation(1 + seed)[score.staff]
    assert lines(replace(score, voice=other, staff=other)) == lines(score)
