from functools import cache

import numpy as np
import pytest
from four_part_samples import FLORID, PLAIN, TUNES, model, setting, tune
from notation_samples import notes

import stilema
from stilema.harmonizer.chords import FOURTH, ROOT, SEVENTH
from stilema.harmonizer.rules import BASS, LOWER_VOICES, RANGES, parallels, sounding_at
from stilema.theory.harmony import analyse


@cache
def harmonized(name, seed):
    return stilema.harmonize(model(), tune(name), style="florid", seed=seed)


@pytest.fixture(params=[(name, seed) for name in TUNES for seed in range(3)], ids=str)
def case(request):
    return tune(request.param[0]), harmonized(*request.param)


def test_the_melody_is_kept_and_all_four_voices_sing_with_it(case):
    melody, result = case
    soprano = result.score.select(result.score.voice == 0)
    assert notes(soprano) == notes(melody)
    assert soprano.spelling.tolist() == melody.spelling.tolist()
    heard = sounding_at(result.score, np.arange(0, melody.end_quarters + 1, 0.25)) > 0
    assert (heard == heard[:, :1]).all()


def test_voices_keep_their_ranges_order_and_spacing_without_parallels(case):
    score = case[1].score
    chords = sounding_at(score, np.unique(score.onset_quarters))
    assert ((chords >= RANGES[:, 0]) & (chords <= RANGES[:, 1])).all()
    gaps = -np.diff(chords, axis=1)
    assert gaps.min() >= 0
    assert gaps[:, :2].max() <= 12
    assert parallels(chords) == 0


def test_spelling_matches_pitch_and_no_voice_sings_an_augmented_second(case):
    score = case[1].score
    assert (score.spelling * 7 % 12 == score.pitch % 12).all()
    for voice in LOWER_VOICES:
        assert np.abs(np.diff(score.spelling[score.voice == voice])).max() < 9


def test_it_ends_with_a_perfect_cadence(case):
    result = case[1]
    assert result.setting.function_names()[-2] == "D"
    assert result.setting.chords.inversion[-2:].tolist() == [ROOT, ROOT]
    assert result.score.spelling[result.score.voice == BASS][-1] == result.key.tonic_fifths


def test_dissonances_are_prepared_and_resolved():
    met = set()
    for piece in stilema.load_corpus("music21:bach/bwv25").pieces[:4]:
        for result in stilema.harmonize_in_each_style("bach-praetorius", piece.music):
            chords = result.setting.chords
            move, role = np.diff(chords.pitch, axis=0), chords.role
            assert (move[role[1:] == FOURTH] == 0).all()
            assert np.isin(move[role[:-1] == FOURTH], (-1, -2)).all()
            with_root = (role[:-1] == ROOT).any(axis=1, keepdims=True)
            assert np.isin(move[(role[:-1] == SEVENTH) & with_root], (0, -1, -2)).all()
            met |= set(role.ravel().tolist())
    assert met >= {SEVENTH, FOURTH}


@pytest.mark.parametrize(("style", "text"), [("plain", PLAIN), ("florid", FLORID)])
def test_a_learned_setting_gets_its_own_chords_back(style, text):
    own = setting(text)
    ours = stilema.harmonize(model(), own, style=style).score
    assert np.mean(analyse(ours).classes == analyse(own).classes) > 0.85


def test_only_the_style_that_has_passing_notes_gets_them():
    plain, florid = (
        stilema.harmonize(model(), setting(FLORID), style=style).score
        for style in ("plain", "florid")
    )
    assert not (plain.onset_quarters % 1).any()
    assert np.count_nonzero(florid.onset_quarters % 1) >= 3


def test_a_seed_repeats_its_version_and_others_differ():
    again = stilema.harmonize(model(), tune("duple"), style="florid", seed=1)
    assert notes(again.score) == notes(harmonized("duple", 1).score)
    assert len({tuple(notes(harmonized("duple", seed).score)) for seed in range(3)}) == 3
