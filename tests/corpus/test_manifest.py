import csv
import zipfile
from pathlib import Path

import pytest

from stilema.corpus.listing import list_corpus
from stilema.corpus.manifest import Entry, read_manifest
from stilema.corpus.sheet import read_rows, write_rows
from stilema.errors import InputError

CLEAN = "path,style,group,fold\nold/a.krn,Händel,tune 1,0\nnew/é b.krn,Fauré,tune 2,1\n"
SEMICOLONS = CLEAN.replace(",", ";")
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "German Excel": SEMICOLONS.replace("\n", "\r\n").replace("/", "\\").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.rstrip().encode(),
    "separator line": f"sep=;\n{SEMICOLONS}".encode(),
    "title rows": f'"My" corpus, 2020;;;\n;;;\n\n{SEMICOLONS}'.encode(),
    "blank rows": CLEAN.replace("\n", "\n,,,\n\n").encode(),
    "header case": CLEAN.replace("path,style,group,fold", " Path,STYLE ,Group,Fold").encode(),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()).encode(),
    "spaces and quotes": CLEAN.replace(",Händel,", ', "Händel", ').encode(),
    "copied as path": CLEAN.replace("old/a.krn", '""".\\old\\a.krn"""').encode(),
}


def manifest(folder, content, name="corpus.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_entries(tmp_path, way):
    assert read_manifest(manifest(tmp_path, SAVED[way])) == [
        Entry(tmp_path / "old/a.krn", "Händel", "tune 1", "0"),
        Entry(tmp_path / "new/é b.krn", "Fauré", "tune 2", "1"),
    ]


def test_paths_may_be_absolute_or_start_at_home(tmp_path):
    elsewhere = tmp_path.parent / "a.krn"
    entries = read_manifest(manifest(tmp_path, f"path,style\n{elsewhere},x\n~/b.krn,y\n"))
    assert [entry.path for entry in entries] == [elsewhere, Path.home() / "b.krn"]


def test_ratings_and_spans_take_a_decimal_comma(tmp_path):
    text = "path;style;Rating Calm;Keep from seconds;keep_to_seconds\na.mid;calm;0,75;1,5;9\n"
    (entry,) = read_manifest(manifest(tmp_path, text))
    assert (entry.ratings, entry.kept_seconds) == ({"Calm": 0.75}, (1.5, 9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("a.krn,bach\n", "no header row"),
        ("path,style,Style\n", "'style' appears twice"),
        ("path,style\na.krn,x\nb.krn,\n", "row 3: the style is empty"),
        ("path,style\na, b.krn,x\n", "row 2 has more cells"),
        ('path,style,note\na.krn,x,"oops\nb.krn,y,\n', "quote in row 2 never closes"),
        ('path,style\na.krn,"x\nb.krn,y"\n', "row 2: the style is not one line"),
        ("path,style\nC:\\Music\\a.krn,x\n", "row 2: .* Windows drive"),
        ("path,style,rating_x\na.mid,x,7\n", "row 2: rating_x is '7'"),
        ("path,style,keep_from_seconds,keep_to_seconds\na.mid,x,5,2\n", "must be less"),
    ],
)
def test_a_faulty_manifest_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"corpus.csv.*{cause}"):
        read_manifest(manifest(tmp_path, text))


@pytest.mark.parametrize(
    ("name", "cure"),
    [("corpus.xlsx", "Save As > CSV"), ("renamed.csv", "Save As > CSV"), ("a.zip", "unpack")],
)
def test_a_workbook_or_archive_is_told_what_to_do(tmp_path, name, cure):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "\npath,style\na.krn,x\n")
    with pytest.raises(InputError, match=cure):
        read_manifest(tmp_path / name)


def test_written_rows_come_back_and_hold_no_formula(tmp_path):
    rows = [{"path": "é.mid", "style": "=1+1", "note": "'-two\nlines"}]
    write_rows(tmp_path / "m.csv", rows)
    assert list(read_rows(tmp_path / "m.csv").values()) == rows
    with (tmp_path / "m.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["style"] == "'=1+1"


@pytest.mark.parametrize(
    "header", ["Paths,Styles,groups,Folds", "file path,style,Group ID,fold_no"]
)
def test_a_header_that_nearly_matches_is_accepted(tmp_path, header):
    (path := tmp_path / "m.csv").write_text(f"{header},Ratings calm,folio\na.mid,calm,g,1,0.5,9r\n")
    assert read_manifest(path) == [Entry(tmp_path / "a.mid", "calm", "g", "1", {"calm": 0.5})]


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("gruop", "group"),
        ("fld", "fold"),
        ("keep_form_seconds", "keep_from_seconds"),
        ("ratng_lyrical", "rating_lyrical"),
        ("rating_lyricl", "rating_lyrical"),
    ],
)
def test_a_slip_in_the_header_is_named(tmp_path, typed, meant):
    (path := tmp_path / "m.csv").write_text(f"path,style,{typed}\na.mid,lyrical,1\n")
    with pytest.raises(InputError, match=f"'{typed}' looks like '{meant}'"):
        list_corpus(path)


def test_rewriting_changes_only_what_must_change(tmp_path):
    top = "sep=;\r\nMy takes, spring;;\r\n\r\nMood;Path;;Styles;Rating calm"
    (path := tmp_path / "m.csv").write_bytes(f"{top}\r\n=A1+1;a.mid;-3;calm;0,5\r\n".encode())
    rows = [*read_rows(path).values(), {"path": "b.mid", "style": "=x", "rating_wild": "0.25"}]
    write_rows(path, rows)
    assert path.read_bytes().decode() == (
        f"{top};rating_wild\r\n=A1+1;a.mid;-3;calm;0,5;\r\n;b.mid;;'=x;;0,25\r\n"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("path,value_year\na.krn,1894.5\nb.krn,\nc.krn,NA", [{"year": 1894.5}, {}, {}]),
        ("PATH;VALUE_YEAR\na.krn;1894,5\nb.krn;−1,250", [{"year": 1894.5}, {"year": -1.25}]),
        ("path,style,value_BPM,Value pan\na.krn,,1.2E+02,'-1", [{"BPM": 120, "pan": -1}]),
    ],
)
def test_values_are_read_as_spreadsheets_save_them(tmp_path, text, expected):
    (path := tmp_path / "list.csv").write_text(text, "utf-8")
    assert [entry.values for entry in read_manifest(path)] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,value_year\na.krn,c. 1894", "row 2: value_year is 'c. 1894'; write a number"),
        ("path,value_year\na.krn,inf", "row 2: value_year is 'inf'"),
        ('path,value_year\na.krn,"1,894"', "write it as 1894 or as 1.894"),
        ("path,style,vaule_year\na.krn,x,1894", "looks like 'value_year'"),
    ],
)
def test_a_doubtful_value_is_refused(tmp_path, text, message):
    (path := tmp_path / "list.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_manifest(path)


def test_a_negative_value_is_written_as_a_number(tmp_path):
    write_rows(path := tmp_path / "list.csv", [{"path": "a", "style": "-b", "value_pan": "-0.5"}])
    assert path.read_text().splitlines()[1] == "a,'-b,-0.5"
