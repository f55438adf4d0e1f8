import numpy as np
import pytest

from stilema.harmonizer.rules import is_singable, parallels


@pytest.mark.parametrize(
    ("chords", "count"),
    [
        ([[72, 64, 55, 48], [74, 65, 57, 50]], 2),  # An octave and a fifth over the bass.
        ([[72, 64, 55, 48], [71, 62, 55, 55]], 0),
        ([[72, 64, 55, 48], [72, 64, 55, 48]], 0),
        ([[67, 64, 60, 55], [72, 64, 60, 48]], 0),  # Octaves by contrary motion.
        ([[72, 64, 55, 48], [-1, -1, -1, -1], [74, 65, 57, 50]], 0),
    ],
)
def test_parallels_are_counted(chords, count):
    assert parallels(np.array(chords)) == count


def test_spelling_tells_a_minor_third_from_an_augmented_second():
    semitones, fifths = np.array([[3, -3], [3, 9], [6, 6], [10, -2], [12, 0]]).T
    assert is_singable(semitones, fifths).tolist() == [True, False, False, False, True]
