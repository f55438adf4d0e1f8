import json
from dataclasses import replace

import numpy as np
import pytest

import stilema
from stilema.corpus.listing import music21_folder
from stilema.formats.musicxml.writer import write_musicxml
from stilema.material.sources import SourceIndex
from stilema.material.typed import read_typed
from stilema.music.score import NOTE_COLUMNS


def read(name):
    return stilema.read(music21_folder() / name)[0]


@pytest.fixture(scope="module")
def index():
    return SourceIndex([read(f"bach/bwv{number}.mxl") for number in range(260, 277)])


def test_a_concordance_is_one_passage_with_its_variant(index):
    source = index.scores[3]
    copy = source.transposed(2)
    alto = np.flatnonzero(source.voice == 1)
    moves = np.diff(source.pitch[alto]) != 0
    row = alto[1:-1][moves[1:] & moves[:-1]][12]
    copy = replace(copy, pitch=copy.pitch + 12 * (np.arange(len(copy)) == row))
    lender = index.lenders(copy)[0]
    (passage,) = lender.passages
    assert (lender.piece, passage.transposition, passage.note_values) == (3, 2, 1)
    assert len(passage.work.rows) == len(source)
    assert passage.work.variants.tolist() == [row]
    assert lender.chance < 1e-6


def test_a_cantus_firmus_is_found_in_long_notes_of_another_rhythm(index):
    mass, tune = read("palestrina/Agnus_01.krn"), index.scores[5]
    mass, tune = mass.select(mass.voice != 1), tune.select(np.flatnonzero(tune.voice == 0)[:30])
    lengths = np.random.default_rng(0).choice([4, 8, 12], len(tune))
    tenor = replace(
        tune.transposed(-5),
        onset_quarters=16 + lengths.cumsum() - lengths,
        duration_quarters=lengths,
        voice=tune.voice + 1,
    )
    columns = {name: np.r_[getattr(mass, name), getattr(tenor, name)] for name in NOTE_COLUMNS}
    work = replace(mass, **columns)
    (lender,) = index.lenders(work)
    best = max(lender.passages, key=lambda passage: passage.bits)
    assert (lender.piece, best.transposition, best.note_values) == (5, -5, None)
    assert set(work.voice[best.work.rows]) == {1} and len(best.work.rows) > 0.9 * len(tune)
    assert index.lenders(mass) == []


def test_stock_cadences_of_one_style_do_not_count(index):
    found = [index.lenders(score, without=[n]) for n, score in enumerate(index.scores[:8])]
    assert found == [[]] * 8


def test_the_kin_of_a_work_do_not_make_its_source_common(index):
    work, others = index.scores[5], index.scores[6:10]
    phrase = work.select(np.flatnonzero(work.voice == 0)[:18])
    (alone,) = SourceIndex([phrase, *others]).lenders(work)
    among_kin = {
        one.piece: one for one in SourceIndex([phrase, *others, *[work] * 5]).lenders(work)
    }
    assert among_kin[0].score > 0.9 * alone.score
    assert len(SourceIndex([work] * 3).lenders(work)) == 3


@pytest.mark.parametrize("notes", ["C", "C C C C", "CEGE" * 500, "CDEFGABcBAGFED" * 40])
def test_figuration_is_no_material(notes, index):
    score = read_typed(notes)[0]
    assert index.lenders(score) == []
    assert SourceIndex([score]).lenders(score.transposed(1)) == []


def test_a_reused_tune_is_located_and_engraved(tmp_path, stilema_command):
    for number in ("244.44", "260", "261", "271"):
        score = replace(read(f"bach/bwv{number}.mxl"), title=f"<i>{number}")
        (tmp_path / f"{number}.musicxml").write_bytes(write_musicxml(score))
    files, page = [tmp_path / "271.musicxml", tmp_path / "260.musicxml"], tmp_path / "a.html"
    _, out, _ = stilema_command("borrowings", tmp_path, *files, "--json", "-o", page)
    related, unrelated = json.loads(out)
    (source,) = related["sources"]
    assert source["file"].endswith("244.44.musicxml") and source["firm"]
    assert {"voices", "bar", "end_bar", "source_voices", "source_bar"} <= set(source["passages"][0])
    assert unrelated["sources"] == []
    assert "&lt;i&gt;244.44" in page.read_text() and "Source, bars" in page.read_text()
    assert stilema_command("borrowings", tmp_path, files[1])[1].strip().endswith("None")
