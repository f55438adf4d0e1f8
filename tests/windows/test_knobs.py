import csv
from pathlib import Path

import numpy as np
import pytest
from playing_samples import take
from stream_samples import held, stream, swung

import stilema
from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece
from stilema.playing.simulation import improvise
from stilema.session.retraining import learn


def posture(*levels):
    return held(*levels, stray=0)


def taught(takes, values):
    pieces = [
        Piece(str(row), music, Entry(Path(str(row)), "", str(row), values={"knob": value}))
        for row, (music, value) in enumerate(zip(takes, values, strict=True))
    ]
    return stilema.train(Corpus("takes", takes[0].kind, pieces, []))


def knob(model, manners, seconds=2):
    """Manners × decisions."""
    live, rng, found = stilema.recognizer(model), np.random.default_rng(0), []
    time = np.arange(200 * seconds * len(manners)).reshape(len(manners), -1) / 200
    for manner, times in zip(manners, time, strict=True):
        for row, (now, sample) in enumerate(zip(times, manner(times, rng), strict=True)):
            live.feed(now, sample)
            if row % 5 == 0:
                found.append(live.decide(now).values["knob"])
    return np.reshape(found, (len(manners), -1))


def test_two_short_takes_teach_a_quick_and_steady_knob_that_keeps_to_its_range():
    model = taught([stream(posture(0, 0, 1), 0, 1), stream(posture(1, 0, 0), 1, 1)], [-20, 80])
    _, high, middle, beyond = knob(
        model, [posture(0, 0, 1), posture(1, 0, 0), posture(0.5, 0, 0.5), posture(-9, 4, 9)]
    )
    after_150_ms = slice(6, None)
    assert high[after_150_ms] == pytest.approx(80, abs=3)
    assert middle[after_150_ms] == pytest.approx(30, abs=5)
    assert np.ptp(middle[20:]) < 2
    assert beyond.min() >= -20 and beyond[-1] == pytest.approx(-20, abs=0.1)
    (file,) = stilema.classify(model, stream(posture(0.25, 0, 0.75), 2))
    assert file.values["knob"] == pytest.approx(5, abs=5)


def test_a_knob_passes_through_takes_that_no_plane_fits():
    corners, values = [posture(0, 0), posture(0, 1), posture(1, 1), posture(1, 0)], [0, 1, 0, 1]
    model = taught([stream(corner, seed, 1) for seed, corner in enumerate(corners)], values)
    assert knob(model, corners)[:, -1] == pytest.approx(values, abs=0.1)


def test_a_knob_taught_by_movement_does_not_swing_with_it():
    manners = [swung(3, (size, 0.1, 0.1)) for size in (0.1, 1)]
    model = taught([stream(manners[n % 2], n) for n in range(6)], [0, 1] * 3)
    gentle, wild = knob(model, manners, 4)[:, -40:]
    assert gentle.max() < 0.2 and wild.min() > 0.7 and np.ptp(wild) < 0.1


def test_a_knob_of_playing_glides_and_stands_still_in_silence():
    model = taught(
        [take(m, seed, 6) for seed in (0, 1) for m in ("lyrical", "frantic")], [0, 1] * 2
    )
    live, decisions = stilema.recognizer(model), []
    messages = improvise("lyrical", 6, seed=7)
    messages += [(time + 6, message) for time, message in improvise("frantic", 6, seed=7)]
    for now in np.arange(0, 20, live.hop_seconds):
        while messages and messages[0][0] <= now:
            live.feed(*messages.pop(0))
        decisions.append(live.decide(now))
    values = np.array([decision.values["knob"] for decision in decisions])
    assert values[115] < 0.25 and values[235] > 0.75
    assert np.abs(np.diff(values)).max() < 0.12
    assert len(set(values[-100:])) == 1 and values[-1] > 0.5
    assert (decisions[200].state, decisions[-1].state) == ("sure", "silence")


def test_a_model_learns_more_values_and_styles_without_its_earlier_takes(tmp_path):
    def folder(name, *rows):
        (path := tmp_path / name).mkdir()
        listed = [["path", "style", "value_tilt", "value_depth"]]
        for number, (levels, *labels) in enumerate(rows):
            music = stream(posture(*levels), number, 2)
            table = np.c_[music.time_seconds, music.samples]
            np.savetxt(
                path / f"{number}.csv", table, header="time_seconds,x,y", delimiter=",", comments=""
            )
            listed.append([f"{number}.csv", *labels])
        with (path / "manifest.csv").open("w", newline="") as file:
            csv.writer(file).writerows(listed)
        return path

    first = stilema.train(folder("first", ((0, 0), "", 0, ""), ((1, 0), "", 1, "")))
    more = folder("more", ((0, 1), "up", -1, 5), ((1, 1), "across", "", 7))
    (trained,) = learn(more, first)
    second = stilema.load_model(trained.path)
    assert second.styles == ["across", "up"]
    assert list(second.value_ranges.items()) == [("tilt", (-1, 1)), ("depth", (5, 7))]
    (found,) = stilema.classify(second, stream(posture(1, 0), 9))
    assert found.values["tilt"] == pytest.approx(1, abs=0.1)
