import pytest
from studio.tunes import write_styles

from stilema.errors import InputError


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.krn"))


def test_restoring_spares_a_newer_file_of_that_name(workspace, library):
    workspace.keep(workspace.scores, "air.krn", b"old")
    ticket = library.delete("scores/air.krn")
    assert library.delete("scores/air.krn") is None
    workspace.keep(workspace.scores, "air.krn", b"new")
    library.restore(ticket)
    library.restore(ticket)
    found = {path.name: path.read_bytes() for path in workspace.scores.iterdir()}
    assert found == {"air.krn": b"new", "air (2).krn": b"old"}


def test_the_workspaces_own_folders_cannot_be_deleted(library):
    with pytest.raises(InputError, match="cannot be deleted"):
        library.delete("scores")


def test_a_piece_finds_its_style_and_collection_under_their_new_names(workspace, library):
    write_styles(workspace.corpora / "tunes", count=2)
    ticket = library.delete("corpora/tunes/steps/0.krn")
    library.rename_style("tunes", "steps", "Steps")
    library.rename_collection("tunes", "airs")
    library.restore(ticket)
    assert names(workspace.corpora) == [
        f"airs/{s}/{n}.krn" for s in ("Steps", "leaps") for n in "01"
    ]


def test_a_restored_style_joins_its_namesake(workspace, library):
    folder = write_styles(workspace.corpora / "tunes", count=2)
    twin = (folder / "steps/0.krn").read_bytes()
    ticket = library.delete("corpora/tunes/steps")
    library.collection("tunes").add(["steps"], "0.krn", twin)
    library.collection("tunes").add(["steps"], "1.krn", b"other")
    library.restore(ticket)
    assert names(folder / "steps") == ["0.krn", "1 (2).krn", "1.krn"]


def test_a_replaced_manifest_changes_places_with_its_successor(workspace, library):
    manifest = write_styles(workspace.corpora / "tunes", count=1) / "manifest.csv"
    tables = [f"path,style\nsteps/0.krn,{style}\n".encode() for style in ("a", "b")]
    for table in tables:
        library.add_piece("tunes", [], "Manifest.CSV", table)
    for table in tables:
        (item,) = library.bin.to_json()["items"]
        library.restore(item["ticket"])
        assert manifest.read_bytes() == table
