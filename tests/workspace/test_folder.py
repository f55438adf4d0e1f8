import os

import pytest

from stilema.errors import InputError
from stilema.workspace.folder import Workspace


def test_two_files_of_one_name_are_both_kept_and_a_twin_is_not(workspace):
    kept = [workspace.keep(workspace.scores, "air.krn", text) for text in (b"a", b"b", b"a", b"b")]
    assert [path.name for path in kept] == ["air.krn", "air (2).krn"] * 2
    assert [path.read_bytes() for path in kept[:2]] == [b"a", b"b"]


@pytest.mark.parametrize(
    "name",
    ["../../a.krn", "/a.krn", r"..\a.krn", "C:a.krn", ".hidden.krn", "nul.krn", "é" * 300 + ".krn"],
)
def test_any_name_gives_a_visible_file_in_the_folder(workspace, name):
    path = workspace.keep(workspace.scores, name, b"a")
    assert list(workspace.scores.glob("[!.]*.krn")) == [path]
    assert path.stem != "nul"


@pytest.mark.parametrize("name", ["../../outside.krn", "link.krn", "..", ".", "", "a\0b", "gone"])
def test_nothing_outside_a_folder_is_found(workspace, name):
    outside = workspace.root.parent / "outside.krn"
    outside.touch()
    (workspace.scores / "link.krn").symlink_to(outside)
    for spelling in (name, str(outside)):
        with pytest.raises(InputError, match="workspace"):
            workspace.find(workspace.scores, spelling)


def test_asking_twice_for_a_new_folder_makes_one(workspace):
    first = workspace.new_folder(workspace.corpora, "Airs")
    assert workspace.new_folder(workspace.corpora, "Airs") == first
    (first / "air.krn").touch()
    assert workspace.new_folder(workspace.corpora, "Airs").name == "Airs (2)"


def test_a_style_has_one_folder_however_it_is_typed(workspace):
    folders = {workspace.subfolder(workspace.corpora, name) for name in ("La Rue", " la  rue")}
    assert [folder.name for folder in folders] == ["La Rue"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_workspace_is_made_private_and_a_shared_folder_is_refused(tmp_path):
    tmp_path.chmod(0o755)
    for folder in (tmp_path, tmp_path / "new"):
        assert Workspace(folder).root.stat().st_mode & 0o777 == 0o700
    tmp_path.chmod(0o1777)
    with pytest.raises(InputError, match="a folder of your own"):
        Workspace(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_secret_that_others_could_read_is_not_trusted(workspace):
    path = workspace.write_private(".secret", b"mine")
    assert workspace.read_private(".secret") == b"mine"
    path.chmod(0o644)
    assert workspace.read_private(".secret") == b""
