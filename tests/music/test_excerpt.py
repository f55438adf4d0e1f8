from dataclasses import replace

import numpy as np
import pytest
from made_up_chorales import chorale

from stilema.errors import InputError
from stilema.music.excerpt import in_bars, in_voices

QUARTET = replace(chorale("plain"), part_names=("Violin I", "Violin II", "Viola", "Flûte"))


@pytest.mark.parametrize(
    ("voices", "expected"),
    [
        (0, [0]),
        ("0, 2", [0, 2]),
        (["Top", "bottom"], [0, 3]),
        ("violin", [0, 1]),
        ("VIOLIN  I,flute", [0, 3]),
        ("all", [0, 1, 2, 3]),
    ],
)
def test_voices_are_chosen_by_number_place_or_name(voices, expected):
    part = in_voices(QUARTET, voices)
    assert np.array_equal(part.pitch, QUARTET.pitch[np.isin(QUARTET.voice, expected)])
    assert np.unique(part.voice).tolist() == expected


@pytest.mark.parametrize("voices", ["4", "viol", "0,cello", "-"])
def test_an_unknown_voice_gets_the_list_of_them(voices):
    with pytest.raises(InputError, match=r"0 \(Violin I\), 1 \(Violin II\)"):
        in_voices(QUARTET, voices)


def test_bars_that_come_in_two_movements_need_one_named():
    numbers = np.arange(len(QUARTET.bars)) % 5 + 1
    work = replace(QUARTET, bars=replace(QUARTET.bars, number=numbers))
    assert np.array_equal(in_bars(work, "2: 2–3").pitch, in_bars(QUARTET, (7, 8)).pitch)
    assert len(in_bars(work, "1:")) == len(in_bars(QUARTET, "1-5"))
    with pytest.raises(InputError, match="as in 2:2-3"):
        in_bars(work, "2-3")
