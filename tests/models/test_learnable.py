import shutil
from dataclasses import replace

import numpy as np
import pytest
from made_up_chorales import chorale, chorale_text, corpus, write_corpus
from playing_samples import smf
from sound_samples import write

import stilema
from stilema.learn.method import Judgement, State

VERBS = (stilema.train, stilema.evaluate, stilema.audit, stilema.compare)


def midi(notes):
    return smf("00 90 3c 50 5a 80 3c 00 " * notes)


WRITERS = {
    "krn": lambda path: path.write_text(chorale_text("plain")),
    "mid": lambda path: path.write_bytes(midi(30)),
    "wav": lambda path: write(path, np.sin(np.arange(48_000) / 9) / 4),
}


def filled(folder, original):
    for style in "ab":
        (folder / style).mkdir(parents=True)
        for name in ("one", "two"):
            shutil.copy(original, folder / style / f"{name}{original.suffix}")
    return folder


@pytest.mark.parametrize("extension", WRITERS)
def test_copies_under_two_styles_are_refused_by_every_verb(extension, tmp_path):
    WRITERS[extension](original := tmp_path / f"x.{extension}")
    copies = filled(tmp_path / "corpus", original)
    for verb in VERBS:
        with pytest.raises(stilema.InputError, match="every piece of 'a' is also under another"):
            verb(copies)


@pytest.mark.parametrize(("name", "content"), [("x.krn", b"**kern\n4c\n*-\n"), ("x.mid", midi(1))])
def test_one_note_pieces_are_refused_by_every_verb(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    scraps = filled(tmp_path / "corpus", tmp_path / name)
    for verb in VERBS:
        with pytest.raises(stilema.InputError, match="every piece is a single note"):
            verb(scraps)


def test_one_copy_among_other_pieces_is_no_ground_to_refuse(tmp_path):
    write_corpus(tmp_path, ("plain", "walking"), 2)
    shutil.copy(tmp_path / "plain/0.krn", tmp_path / "walking/copy.krn")
    assert stilema.train(tmp_path).piece_counts == {"plain": 2, "walking": 3}


class Spoilt:
    def judge(self, example):
        return Judgement(np.full(3, np.nan), np.ones(3, bool))

    def state(self):
        return State({"weights": np.array([1, np.inf])}, {})


def test_a_number_that_is_not_finite_is_neither_saved_nor_answered(tmp_path):
    spoilt = replace(stilema.train(corpus(pieces=1)), classifier=Spoilt())
    with pytest.raises(stilema.InputError, match="not finite"):
        spoilt.save(tmp_path / "m")
    assert not (tmp_path / "m").exists()
    with pytest.raises(stilema.InputError, match="not finite"):
        stilema.classify(spoilt, chorale("plain", seed=9))
