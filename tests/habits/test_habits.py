"""Each habit is planted in a few bars of invented counterpoint, and must be found there."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from made_up_chorales import chorale

import stilema
from stilema.formats.kern.reader import read_kern
from stilema.habits.survey import Survey
from stilema.theory.beats import Beats
from stilema.theory.harmony import analyse


def voices(*lines):
    """A score from each voice's kern notes, the top voice first, in bars of two semibreves."""
    times = []
    for line in reversed(lines):
        now, onsets = 0, {}
        for token in line.split():
            onsets[now] = token
            now += 4 / int(token[0]) * (1.5 if "." in token else 1)
        times.append(onsets)
    rows = [[each.get(now, ".") for each in times] for now in sorted(set().union(*times))]
    rows = [["**kern"] * len(lines), ["*M2/1"] * len(lines), *rows, ["*-"] * len(lines)]
    return read_kern("".join("\t".join(row) + "\n" for row in rows).encode())[0]


def surveyed(*lines):
    """So few notes cannot show their own pulse, so it is given: the minim."""
    score = voices(*lines)
    beat = np.arange(int(np.ceil(score.end_quarters / 2)))
    beats = Beats(2.0 * beat, np.full(len(beat), 2.0), beat % 2 == 0, beat % 4 == 0)
    harmony = replace(analyse(score), beats=beats, root=0 * beat, quality=0 * beat)
    return Survey(harmony)


def found(*lines):
    return {habit.name for habit in surveyed(*lines).habits if len(habit.notes)}


CANTUS, TENOR = "2b 1cc 2b 1cc", "2d 2e 1d 1c"


@pytest.mark.parametrize(
    ("label", "lines"),
    [
        ("tenor on C", [CANTUS, TENOR]),
        ("authentic on C", [CANTUS, TENOR, "2G 2C 1G 1C"]),
        ("authentic on C", ["2b 2cc 1b 1g", "2d 2e 1G 1e", "2G 2C 1G 1C"]),
        ("evaded on C", [CANTUS, TENOR, "2G 2C 1G 1A"]),
        ("octave-leap on C", [CANTUS, "2D 2E 1D 1C", "2GG 2AA 1GG 1G"]),
        ("Phrygian on E", ["2dd 1ee 2dd 1ee", "2f 2g 1f 1e"]),
        ("plagal on C", ["2cc 2cc 1cc 1cc", "2g 2g 1a 1g", "2e 2c 1F 1C"]),
    ],
)
def test_cadences_are_told_apart(label, lines):
    assert [words for _, words in surveyed(*lines).cadence_labels()] == [label]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("7–6 suspensions", [CANTUS, TENOR]),
        ("4–3 suspensions", [CANTUS, "2g 2e 1g 1c"]),
        ("9–8 suspensions", ["2b 1dd 2cc 1b", "2g 2g 1c 1G"]),
        ("2–3 suspensions", ["2dd 2ee 1dd 1cc", "2b 1cc 2b 1cc"]),
        ("chains of suspensions", ["2cc 1ee 1dd 2cc 1b", "2a 2g 1f 1e 1d"]),
        ("under-third cadences", ["2b 1cc 4b 4a 1cc", TENOR]),
        ("unaccented passing notes", ["2e 2f 1g", "1c 1c"]),
        ("accented passing notes", ["2a 2g 2f 2e", "1c 1c"]),
        ("lower neighbour notes", ["2e 2d 1e", "1c 1c"]),
        ("upper neighbour notes", ["2e 2f 1e", "1c 1c"]),
        ("cambiatas", ["2.cc 4b 2g 2a", "1c 1c"]),
        ("three-note cambiatas", ["2.cc 4b 2g 2e", "1c 1c"]),
        ("anticipations", ["2.e 4d 1d", "1c 1G"]),
        ("escape notes", ["2.e 4f 1d", "1c 1G"]),
        ("appoggiaturas", ["1c 2f 2e", "1C 1C"]),
        ("imitations at the fourth or fifth", ["1r 2g 2a 2b 2g 1cc", "2c 2d 2e 2c 1f 1f"]),
        ("imitations at the unison or octave", ["1r 2cc 2dd 2ee 2cc 1ff", "2c 2d 2e 2c 1f 1f"]),
        ("stretto entries", ["1r 2g 2a 2b 2g 1cc", "2c 2d 2e 2c 1f 1f"]),
        ("homorhythmic passages", ["2g 2a 2g 2g 1g", "2e 2f 2e 2d 1e", "2c 2F 2c 2G 1c"]),
        ("runs of parallel sixth chords", ["2ee 2dd 1cc", "2b 2a 1g", "2g 2f 1e"]),
        ("runs of parallel tenths", ["2ee 2dd 2cc 2b", "2c 2B 2A 2G"]),
        ("restated motives", ["4c 4d 4f 4e 2c 2r 4c 4d 4f 4e 1c"]),
        ("melodic sequences", ["4c 4e 4d 4c 4d 4f 4e 4d 1e"]),
        ("Alberti figures", ["4g 4c 4g 4e 4g 4c 4g 4e 4g"]),
        ("syncopations", ["2b 1cc 2b"]),
        ("deceptive resolutions", ["1b 1cc", "1f 1e", "1d 1c", "1G 1A"]),
        ("cadential six-fours", ["1cc 1b", "1e 1d", "1G 1G"]),
        ("augmented sixths", ["1f# 1g", "1c 1B", "1A- 1G"]),
        ("falling leading notes", ["1dd 1ee", "1b 1g", "1G 1c"]),
    ],
)
def test_a_planted_habit_is_found(name, lines):
    assert name in found(*lines)


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("dotted figures", ["2d 2.c; 4e 2f"]),
        ("octave leaps", ["2d 2c; 2cc 2b"]),
        ("chromatic steps", ["2a 2g#; 2g 2f"]),
        ("repeated notes", ["2d 2c; 2c 2c"]),
        ("syncopations", ["2b 1cc; 2b"]),
        ("unaccented passing notes", ["2e; 2f 1g", "2c; 2c 1c"]),
        ("five-three chords a step apart", ["1g; 1a", "1e; 1f", "1c; 1d"]),
        ("deceptive resolutions", ["1b; 1cc", "1f; 1e", "1d; 1c", "1G; 1A"]),
        ("runs of parallel tenths", ["2ee 2dd; 2cc 2b", "2c 2B; 2A 2G"]),
    ],
)
def test_no_habit_reaches_across_a_fermata(name, lines):
    assert name not in found(*lines)
    assert name in found(*(line.replace(";", "") for line in lines))


def test_a_phrase_ends_on_a_long_chord_without_a_fermata():
    tune = "2cc 2dd 2ee 2ff 2ee 2dd 1.cc 2ee 2ff 2gg 2ff 2ee 2dd 1cc"
    score = voices(tune, "2c 2B 2c 2F 2G 2G 1.C 2c 2A 2G 2F 2G 2G 1C")
    assert not [h for h in Survey(analyse(score)).habits if "dotted" in h.name and len(h.notes)]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("dotted figures", ["1c 1d 2e 6f 6g 6a 1g"]),
        ("Alberti figures", ["4cc 4f 4cc 4b 4cc 4f 4cc 4b 4cc"]),
        ("melodic sequences", ["4g 4g 4g 4f 4f 4f 4e 4e 1e"]),
        ("escape notes", ["2.e 4f 1F", "1C 1C"]),
        (
            "imitations at the fourth or fifth",
            ["1r 2g 2b 2a 2dd 2cc 1g", "2c 2d 2e 2c 2f 2e 1c 1c"],
        ),
    ],
)
def test_a_likeness_is_not_the_habit(name, lines):
    assert name not in found(*lines)


@pytest.mark.parametrize(
    "lines",
    [
        ["1r 1r 1r 2g 2cc 2b 2a 2g 2f# 1g", "2c 2g 2e 2d 2c 2B 1c 1e 1d 1B"],
        ["1r 1r 1r 4g 4r 4a 4r 4b 4r 2g 1cc", "4c 4r 4d 4r 4e 4r 2c 1f 1e 1e 1a"],
    ],
    ids=["tonal", "with rests"],
)
def test_a_fugue_s_answer_is_an_imitation_at_the_fifth(lines):
    assert "imitations at the fourth or fifth" in found(*lines)


def test_a_note_that_passes_under_a_held_one_suspends_nothing():
    names = found("1cc 1b", "2e 2d 1G")
    assert not [name for name in names if "suspensions" in name]
    assert not found("1e 1d 1e", "1c 1G 1c") & {"unaccented passing notes", "4–3 suspensions"}


def test_habits_stay_the_same_in_another_key():
    score = chorale("walking")
    surveys = (Survey(analyse(each)) for each in (score, score.transposed(3)))
    one, other = ([len(habit.notes) for habit in survey.habits] for survey in surveys)
    assert one == other
    assert sum(one) > 0


def test_the_idiom_is_in_the_notes_and_not_in_the_title():
    modal = voices(CANTUS, TENOR, "2G 2C 1G 1C")
    tonal = voices("1cc 1b 1cc", "1e 1f 1e", "1G 1d 1G", "1C 1G 1C")
    assert Survey(analyse(replace(modal, title="Sonata, 1790"))).idiom == "modal"
    assert Survey(analyse(replace(tonal, title="Kyrie, 1490"))).idiom == "tonal"
    assert Survey(analyse(voices("1c"))).idiom == "tonal"


@pytest.mark.parametrize(("manifest", "idiom"), [("renaissance", "modal"), ("sonatas", "tonal")])
def test_real_music_gets_its_period_s_words(data, manifest, idiom):
    rows = list(csv.DictReader((data / f"{manifest}.csv").read_text().splitlines()))[::25]
    assert {Survey(analyse(stilema.read(data / row["path"])[0])).idiom for row in rows} == {idiom}
