import pytest
from made_up_chorales import chorale_text, write_corpus

import stilema


@pytest.fixture
def folder(tmp_path):
    return write_corpus(tmp_path, ("plain", "walking"), pieces=3)


def manifest(folder, *rows):
    (folder / "list.csv").write_text("\n".join(["path,style,group,fold", *rows]))
    return stilema.load_corpus(folder / "list.csv")


def test_copies_are_grouped_and_share_a_fold(folder):
    (folder / "walking" / "again.krn").write_text(chorale_text("walking", seed=1))
    corpus = stilema.load_corpus(folder)
    assert corpus.labels.group.tolist() == [0, 1, 2, 3, 4, 5, 4]
    folds = corpus.folds(seed=0)
    assert folds[4] == folds[6]


def test_a_piece_whose_mode_cannot_be_found_is_named_and_the_rest_goes_on(folder, monkeypatch):
    monkeypatch.setattr("stilema.theory.beats.MAX_BEATS", 500)
    (folder / "plain" / "endless.krn").write_text("**kern\n" + "4c\n" * 1000 + "*-\n")
    corpus = stilema.load_corpus(folder, mode="major")
    assert len(corpus.pieces) == 6
    assert ["endless.krn: more than" in problem for problem in corpus.skipped] == [True]


def test_an_unreadable_file_is_named_and_the_rest_goes_on(folder, caplog):
    (folder / "plain" / "broken.krn").write_text("**kern\n4c\n")
    corpus = stilema.load_corpus(folder)
    assert len(corpus.pieces) == 6
    assert ["broken.krn" in problem for problem in corpus.skipped] == [True]
    assert "1 file skipped" in caplog.text


def test_given_folds_are_used_unless_they_split_a_group(folder):
    rows = ["plain/0.krn,plain,a,1", "walking/0.krn,walking,c,1", "walking/1.krn,walking,d,2"]
    assert manifest(folder, *rows, "plain/1.krn,plain,b,2").folds(seed=0).tolist() == [0, 0, 1, 1]
    with pytest.raises(stilema.InputError, match="one group or copies"):
        manifest(folder, *rows, "plain/1.krn,plain,a,2").folds(seed=0)
    with pytest.raises(stilema.InputError, match="has no fold"):
        manifest(folder, *rows, "plain/1.krn,plain,b,").folds(seed=0)
    with pytest.raises(stilema.InputError, match="all of 'plain' is one piece"):
        stilema.evaluate(manifest(folder, *rows))


def test_selection_by_style_metre_and_mode(folder):
    for style in ("plain", "walking"):
        waltz = "**kern\n*M3/4\n=1\n4a\n4cc\n4ee\n=2\n4dd\n4b\n4g#\n=3\n2.a\n==\n*-\n"
        (folder / style / "waltz.krn").write_text(waltz)
    sizes = [
        len(stilema.load_corpus(folder, **selection).pieces)
        for selection in ({"metre": "triple"}, {"metre": "4/4"}, {"mode": "minor"}, {})
    ]
    assert sizes == [2, 6, 2, 8]
    with pytest.raises(stilema.InputError, match="two or more styles"):
        stilema.evaluate(stilema.load_corpus(folder, styles=["PLAIN"]))
    with pytest.raises(stilema.InputError, match="choose from plain, walking"):
        stilema.load_corpus(folder, styles=["plain", "walkin"])


def test_excerpts_are_five_a_piece_and_repeat_with_the_seed(folder):
    runs = [stilema.evaluate(folder, excerpt_notes=20, seed=seed) for seed in (1, 1, 2)]
    assert runs[0].confusion.sum() == 30
    assert runs[0].to_json() == runs[1].to_json() != runs[2].to_json()


def test_a_watcher_sees_progress_and_can_cancel(folder):
    def cancel(label, done, total):
        if (label, done, total) == ("Reading", 2, 6):
            raise KeyboardInterrupt

    with stilema.watching(cancel), pytest.raises(KeyboardInterrupt):
        stilema.train(folder)


def test_features_need_no_labels(folder):
    (folder / "paths.csv").write_text("path\nplain/0.krn\nwalking/1.krn\n")
    for source, pieces in ((folder / "plain", 3), (folder / "paths.csv", 2)):
        assert [row["style"] for row in stilema.features(source).to_json()] == [""] * pieces
    assert stilema.load_corpus(folder / "plain").styles == ["plain"]
