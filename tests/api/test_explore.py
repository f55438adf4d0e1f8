import json

import numpy as np
import pytest
from made_up_chorales import chorale, chorale_text

import stilema
from stilema.corpus import corpus
from stilema.corpus.listing import music21_folder
from stilema.formats.midi.writer import write_midi
from stilema.learn.tree import Tree


def test_a_planted_branch_is_supported_and_chance_ones_are_not():
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [16, 12, 8])
    vectors = rng.normal(size=(3, 400))[group] + 2 * rng.normal(size=(36, 400))
    tree = Tree.of(vectors, np.arange(400) // 10, seed=0)
    np.testing.assert_array_equal(tree.clusters(), group)
    sizes = tree.merges[:, 3]
    assert all(tree.support[sizes == size].max() > 0.9 for size in (16, 12, 8))
    assert tree.support[sizes < 8].mean() < 0.5
    points = tree.positions()
    apart = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(36)
    np.testing.assert_array_equal(group[apart.argmin(axis=1)], group)


def test_loose_files_find_their_kin(tmp_path, stilema_command):
    (folder := tmp_path / "loose").mkdir()
    for style in ("plain", "walking"):
        for seed in range(4):
            (folder / f"{style}<{seed}>.krn").write_text(chorale_text(style, seed=seed))
    status, out, _ = stilema_command("explore", folder, "--json", "-o", tmp_path / "a.html")
    works = json.loads(out)
    assert (status, len(works)) == (0, 8)
    assert len({(work["cluster"], "plain<" in work["file"]) for work in works}) == 2
    for work in works:
        assert ("plain<" in work["file"]) == ("plain<" in work["nearest"][0])
        assert work["file"] not in work["nearest"]
        assert work["similarity"] == sorted(work["similarity"], reverse=True)
        assert max(abs(work["x"]), abs(work["y"])) <= 1
    page = (tmp_path / "a.html").read_text()
    assert works[0]["shared"][0][0]["sentence"] in page
    assert "plain&lt;0&gt;" in page
    assert "stilema borrowings loose &#39;loose/plain&lt;0&gt;.krn&#39;" in page
    assert str(tmp_path) not in page


def test_performances_are_explored_by_their_features(tmp_path):
    for tempo, style in ((60, "plain"), (200, "walking")):
        for seed in range(3):
            content = write_midi(
                chorale(style, seed=seed).transposed(tempo // 20), quarters_per_minute=tempo
            )
            (tmp_path / f"{tempo}-{seed}.mid").write_bytes(content)
    for work in stilema.explore(tmp_path).works:
        assert work["file"].rpartition("-")[0] == work["nearest"][0].rpartition("-")[0]


def test_copies_alone_are_explored_and_two_works_are_refused(tmp_path):
    content = (music21_folder() / "bach" / "bwv66.6.mxl").read_bytes()
    for name in "ab":
        (tmp_path / f"{name}.mxl").write_bytes(content)
    with pytest.raises(stilema.InputError, match="3 to 2,000"):
        stilema.explore(tmp_path)
    (tmp_path / "c.mxl").write_bytes(content)
    found = stilema.explore(tmp_path)
    assert [(work["cluster"], work["similarity"]) for work in found.works] == [(1, [1, 1])] * 3
    assert "nan" not in json.dumps([[work["x"], work["y"]] for work in found.works]).lower()


def test_too_many_pieces_are_refused_before_they_are_read(tmp_path, stilema_command, monkeypatch):
    monkeypatch.setattr("stilema.api.explore.MOST_WORKS", 3)
    tune = "X:1\nM:4/4\nL:1/4\nK:C\nCDEF|GABc|\n\n"
    for name, text in {"a": tune * 3, "b": "", "c": tune}.items():
        (tmp_path / f"{name}.abc").write_text(text)
    read, read_file = [], corpus.read_file
    monkeypatch.setattr(corpus, "read_file", lambda *given: read.append(1) or read_file(*given))
    with pytest.raises(stilema.InputError, match="more than the 3 pieces"):
        stilema.explore(tmp_path)
    assert len(read) == 1
    (tmp_path / "d.abc").write_text(tune)
    status, _, errors = stilema_command("explore", tmp_path)
    assert (status, len(read)) == (2, 1) and "more than the 3 pieces" in errors
