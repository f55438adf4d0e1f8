import unicodedata

import pytest

from stilema.corpus.listing import list_corpus
from stilema.errors import InputError
from stilema.formats.extensions import is_music_file


def folder_of(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def listed(root, corpus=""):
    """Each file's style by its path, and the warnings."""
    warnings = []
    entries = list_corpus(root / corpus, warn=warnings.append)
    return {e.path.relative_to(root).as_posix(): e.style for e in entries}, warnings


def decomposed(name):
    return unicodedata.normalize("NFD", name)


def test_litter_and_papers_are_passed_over_without_a_word(tmp_path):
    litter = [".DS_Store", "x/.DS_Store", "x/._a.krn", "__MACOSX/x/a.krn", ".git/b.xml"]
    papers = ["README.md", "cover.png", "x/README", "x/ReadMe.pdf", "x/Thumbs.db", "y/notes.txt"]
    companions = ["x/a.pdf", "x/a.rntxt", "x/a.mscz"]
    folder_of(tmp_path, "x/a.krn", "y/deep/B.KRN", *litter, *papers, *companions)
    assert listed(tmp_path) == ({"x/a.krn": "x", "y/deep/B.KRN": "y"}, [])


def test_music_that_needs_converting_is_listed_so_that_reading_explains(tmp_path):
    assert "x/b.mscz" in listed(folder_of(tmp_path, "x/a.krn", "x/b.mscz"))[0]


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("loose.krn", "loose.krn: music beside the style folders"),
        ("x/b.krn2", "b.krn2: the extension"),
        ("x/.b.krn.icloud", "b.krn.icloud: the extension"),
        ("z/README.txt", "z: no music inside"),
    ],
)
def test_what_is_left_out_is_named(tmp_path, name, warning):
    entries, (said,) = listed(folder_of(tmp_path, "x/a.krn", name))
    assert entries == {"x/a.krn": "x"}
    assert warning in said


def test_a_folders_manifest_rules_and_unlisted_music_is_named(tmp_path):
    folder_of(tmp_path, "x/a.krn", "book.abc", *(f"y/{n}.krn" for n in range(5)))
    (tmp_path / "Manifest.CSV").write_text("path,style\nx/a.krn,one\nbook.abc#2,two\n")
    entries, (said,) = listed(tmp_path)
    assert entries == {"x/a.krn": "one", "book.abc#2": "two"}
    assert "2.krn and 2 more: not listed in Manifest.CSV" in said


def test_links_are_followed_but_not_in_circles(tmp_path):
    root = folder_of(tmp_path, "corpus/x/a.krn", "away/b.krn", "far/c.krn", "d.krn") / "corpus"
    links = {"y": "away", "x/more": "far", "x/d.krn": "d.krn", "gone": "nothing"}
    for link, target in (links | {"x/self": "corpus/x", "x/up": "corpus"}).items():
        (root / link).symlink_to(tmp_path / target)
    entries, (said,) = listed(root)
    assert entries == {"x/a.krn": "x", "x/d.krn": "x", "x/more/c.krn": "x", "y/b.krn": "y"}
    assert "gone: the link leads nowhere" in said


def test_names_match_whatever_their_case_and_accent_encoding(tmp_path):
    stored = decomposed("Fauré/Élégie.KRN")
    folder_of(tmp_path, stored, "b.krn")
    assert listed(tmp_path)[0] == {stored: "Fauré"}
    text = f"path,style\nfauré\\élégie.krn,Fauré\nB.krn,{decomposed('FAURÉ')}\n"
    (tmp_path / "m.csv").write_text(text, encoding="utf-8")
    assert listed(tmp_path, "m.csv")[0] == {stored: "Fauré", "b.krn": "Fauré"}


def test_a_style_has_the_spelling_that_comes_first(tmp_path):
    text = "path,style\na.krn,J. Bach\nb.krn,j.  bach.\nc.krn,J. Ｂａｃｈ\n"
    (tmp_path / "m.csv").write_text(text, encoding="utf-8")
    assert {entry.style for entry in list_corpus(tmp_path / "m.csv")} == {"J. Bach"}


def test_a_file_listed_twice_counts_once_unless_the_spans_differ(tmp_path):
    folder_of(tmp_path, "a.mid")
    rows = f"a.mid,x,,\n./A.mid,X,,\n{tmp_path}/a.mid,x,,\na.mid,y,1,9\n"
    (tmp_path / "m.csv").write_text(f"path,style,keep_from_seconds,keep_to_seconds\n{rows}")
    assert [entry.style for entry in list_corpus(tmp_path / "m.csv")] == ["x", "y"]


@pytest.mark.parametrize(
    ("row", "cause"), [("y,1", "style 'x' and 'y'"), ("x,2", "fold '1' and '2'")]
)
def test_a_file_listed_in_two_ways_is_refused(tmp_path, row, cause):
    (tmp_path / "m.csv").write_text(f"path,style,fold\na.krn,x,1\na.krn,{row}\n")
    with pytest.raises(InputError, match=f"m.csv: .*a.krn is there twice, with the {cause}"):
        list_corpus(tmp_path / "m.csv")


@pytest.mark.parametrize(
    ("corpus", "cause"), [("y", "no music found"), ("x/a.krn", "one piece"), ("z", "No such")]
)
def test_what_is_no_corpus_is_refused(tmp_path, corpus, cause):
    with pytest.raises(InputError, match=cause):
        list_corpus(folder_of(tmp_path, "x/a.krn", "y/README") / corpus)


def test_music21s_collections_hold_each_work_once_and_only_music():
    entries = list_corpus("music21:Bach, monteverdi,demos,")
    assert {entry.style for entry in entries} == {"Bach", "monteverdi", "demos"}
    assert all(is_music_file(entry.path) for entry in entries)
    assert [entry.path.stem for entry in entries].count("bwv277") == 1


@pytest.mark.parametrize(
    ("name", "stems"),
    [
        ("essenFolksong/kinder", ["kinder0"]),
        ("essenfolksong/han", ["han1", "han2"]),
        ("essenFolksong/han1", ["han1"]),
        ("essenFolksong/han1.abc", ["han1"]),
        ("bach/bwv248.5", ["bwv248.5"]),
        ("mozart/k155", ["movement1", "movement2", "movement3"]),
    ],
)
def test_part_of_a_music21_collection(name, stems):
    assert [entry.path.stem for entry in list_corpus(f"music21:{name}")] == stems


@pytest.mark.parametrize("names", ["", "bac", "bach/choraleAnalyses", "../humdrum"])
def test_an_unknown_music21_collection_is_refused(names):
    with pytest.raises(InputError, match="palestrina"):
        list_corpus(f"music21:{names}")
