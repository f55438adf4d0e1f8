"""Corrections and sound checks: training while listening only ever adds."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from playing_samples import STYLES, simulated_model, take
from stage_rig import Patch, free_port, in_background, sender, until, write_midi

import stilema
from stilema.playing.simulation import improvise, write_simulated_takes
from stilema.session.retraining import learn

STORED = Path(__file__).parents[1] / "stored"


def add(folder, manner, seed, style=None):
    folder.mkdir(exist_ok=True)
    path = write_midi(folder / f"{manner}-{seed}.mid", improvise(manner, 10, seed=seed), 10)
    stilema.TakeFolder(folder).add(path, style or manner)
    return path.name


def retrained(folder, model):
    (trained,) = learn(folder, stilema.load_model(model))
    return stilema.load_model(trained.path)


def cues(model, manner, seed, tmp_path):
    """The cues that stand for over a fifth of some playing, from its fourth second on."""
    decisions, path = [], write_midi(tmp_path / "new.mid", improvise(manner, 10, seed=seed))
    stilema.listen(model, decisions.append, replay=path, fast=True)
    counts = Counter(decision.style for decision in decisions[12:])
    return {style for style, count in counts.items() if count > counts.total() / 5}


@pytest.mark.parametrize("method", ["ensemble", "linear"])
def test_a_sound_check_adds_to_a_model_that_came_without_its_takes(method, tmp_path):
    simulated_model(method).save(tmp_path / "mine.stilema")
    add(folder := tmp_path / "check", "lyrical", 70, "Lyrical")
    once = retrained(folder, tmp_path / "mine.stilema")
    assert once.piece_counts == {"frantic": 6, "Lyrical": 7, "pointillistic": 6, "syncopated": 6}
    for seed in (71, 72):
        add(folder, "high", seed)
    twice = retrained(folder, once.source)
    assert twice.piece_counts == once.piece_counts | {"high": 2}
    for manner in ("frantic", "syncopated", "high"):
        assert stilema.classify(twice, take(manner, 80))[0].likeliest == manner
        assert manner in cues(twice, manner, 80, tmp_path)


def test_takes_leave_a_model_by_the_bin_or_with_their_rows_and_count_once(tmp_path):
    folder = tmp_path / "takes"
    names = [add(folder, manner, seed) for seed, manner in enumerate(STYLES[:3] * 2)]
    stilema.train(folder, method="bayes").save(tmp_path / "mine.stilema")
    for name in names[::3]:
        stilema.TakeFolder(folder).delete(name)
    model = retrained(folder, tmp_path / "mine.stilema")
    assert model.piece_counts == dict.fromkeys(STYLES[1:3], 2)
    rows = (folder / "manifest.csv").read_text().splitlines()
    (folder / "manifest.csv").write_text("\n".join(rows[:-1]))
    assert retrained(folder, model.source).piece_counts == {STYLES[1]: 2, STYLES[2]: 1}


def test_a_model_that_kept_no_takes_is_not_traded_for_one_of_fewer_styles(tmp_path):
    shutil.copy(STORED / "version-2/performance-linear.stilema", old := tmp_path / "old.stilema")
    first, *others = stilema.load_model(old).styles
    for seed, style in enumerate([*others, "new"]):
        add(tmp_path / "takes", STYLES[seed % 4], seed, style)
    with pytest.raises(stilema.InputError, match=f"would lose {first}; record those too"):
        retrained(tmp_path / "takes", old)
    add(tmp_path / "takes", "high", 9, first)
    assert retrained(tmp_path / "takes", old).styles == sorted([first, *others, "new"])


def test_a_correction_by_pedal_names_that_playing_and_still_the_others(tmp_path, caplog):
    simulated_model("ensemble").save(tmp_path / "mine.stilema")
    assert "frantic" not in cues(tmp_path / "mine.stilema", "high", 6, tmp_path)
    listener = stilema.Listener(tmp_path / "mine.stilema", takes=tmp_path / "takes")
    presses = [(time, bytes([0xB0, 80, 127])) for time in (9.5, 9.9)]
    replay = write_midi(tmp_path / "a.mid", [*improvise("high", 10, seed=5), *presses])
    with stilema.Inputs(replay=replay, fast=True, controls=["cc80=correct:frantic"]) as inputs:
        listener.follow(inputs)
    until(lambda: listener.model.piece_counts["frantic"] == 7)
    assert len(listener.takes.rows()) == 1
    until(lambda: "is filed under frantic, but" in caplog.text)
    assert cues(listener.model, "high", 5, tmp_path) == {"frantic"}
    assert "frantic" in cues(listener.model, "high", 6, tmp_path)
    for style in ("frantic", "lyrical", "syncopated"):
        assert cues(listener.model, style, 90, tmp_path) == {style}


def test_a_misfiled_take_is_pointed_out(stilema_command, tmp_path):
    write_simulated_takes(folder := tmp_path / "takes", manners=("frantic", "lyrical"), takes=5)
    name = add(folder, "frantic", 50, "lyrical")
    status, output, _ = stilema_command("train", folder, "-o", tmp_path / "m.stilema")
    assert status == 0 and name in output.partition("Takes to listen to again")[2]
    (suspect,) = stilema.load_model(tmp_path / "m.stilema").to_json()["suspects"]
    assert (suspect["take"], suspect["taken_for"]) == (name, "frantic")
    assert cues(tmp_path / "m.stilema", "frantic", 60, tmp_path) == {"frantic"}


def test_the_threshold_and_a_correction_come_by_osc(model_file, tmp_path):
    listener, port = stilema.Listener(model_file, takes=tmp_path / "takes"), free_port()
    with Patch() as patch, in_background(listener, osc_in=port), sender(port) as client:
        listener.send_osc(patch.port)
        for values, expected in (([0.6], 0.6), ([0], 0), ([], 0.9)):
            client.send_message("/stilema/threshold", values)
            told = ["threshold", pytest.approx(expected)]
            until(lambda: told in patch.received("/stilema/status")[-1:])  # noqa: B023
        client.send_message("/stilema/threshold", 90)
        client.send_message("/stilema/correct", 2)
        errors = until(lambda: (found := patch.received("/stilema/error"))[1:] and found)
        assert "threshold came with arguments" in errors[0][0]
        assert "nothing was played" in errors[1][0]
        for key in range(60, 70):
            client.send_message("/stilema/note", [key, 80])
            client.send_message("/stilema/note", [key, 0])
        client.send_message("/stilema/correct", 2)
        until(lambda: patch.received("/wekinator/status/done-training"))
    assert listener.model.piece_counts == {"frantic": 8, "lyrical": 9}


def test_a_pedal_goes_from_bold_to_cautious(model_file, tmp_path):
    listener, thresholds = stilema.Listener(model_file), []
    moves = [(n + 0.1, bytes([0xB0, 11, level])) for n, level in enumerate((0, 61, 127))]
    replay = write_midi(tmp_path / "a.mid", [*improvise("frantic", 3, seed=0), *moves])
    with stilema.Inputs(replay=replay, fast=True, controls=["cc11=threshold"]) as inputs:
        listener.run(inputs, lambda _: thresholds.append(listener.recognizer.threshold))
    assert np.unique(thresholds) == pytest.approx([0.5, 0.9, 0.99], abs=0.002)


@pytest.mark.parametrize("binding", ["note36=threshold", "cc80=correct", "cc11=threshold:2"])
def test_a_switch_that_cannot_say_what_it_means_is_refused(binding):
    with pytest.raises(stilema.InputError, match="is no control"):
        stilema.Inputs(controls=[binding])
