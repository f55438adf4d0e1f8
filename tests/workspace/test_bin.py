"""Each promise of the bin, for styles that are folders and for styles that a manifest names."""

import json
import time

import pytest
from studio.tunes import write_styles

import stilema
from stilema.corpus.classes import class_numbers_of
from stilema.corpus.listing import corrected_groups
from stilema.errors import InputError
from stilema.formats.midi.messages import GrowingFile
from stilema.workspace.bin import NameTakenError
from stilema.workspace.store import GoneError
from stilema.workspace.uploads import Arrival


@pytest.fixture(params=["corpora/airs", "takes/airs"])
def airs(request, store):
    add(store, request.param, "calm", "a", "b")
    add(store, request.param, "wild", "c")
    return request.param


def add(store, collection, style, *pieces):
    folder = store.workspace.root / collection
    for piece in pieces:
        (folder / style).mkdir(parents=True, exist_ok=True)
        (path := folder / style / f"{piece}.mid").write_text(piece)
        if collection.startswith("takes"):
            stilema.TakeFolder(folder).add(path, style)


def held(store, collection):
    styles = {}
    for entry in sorted(store.collection(collection).entries, key=lambda e: e.path.read_text()):
        styles[entry.style] = styles.get(entry.style, "") + entry.path.read_text()
    return styles


def short_take(folder, style):
    path = folder / style / "take-20260101-120000-0123abcd.mid"
    label = {"style": style, "keep_from_seconds": 4, "keep_to_seconds": 15}
    file = GrowingFile(text=b"stilema take " + json.dumps(label).encode())
    file.add(0.5, bytes([0x90, 60, 90]))
    path.write_bytes(file.content(1))
    return path.relative_to(folder).as_posix()


def test_a_piece_finds_its_style_and_collection_under_their_new_names(store, airs):
    ticket = store.delete_piece(airs, "calm/a.mid")
    assert store.delete_piece(airs, "calm/a.mid") is None
    store.rename_style(airs, "calm", "Tender")
    add(store, airs, "calm", "d")
    songs = store.workspace.name_of(store.rename(airs, "songs"))
    assert [item["place"] for item in store.deleted()] == [("songs", "Tender")]
    for _ in range(2):
        store.restore(ticket)
    assert held(store, songs) == {"Tender": "ab", "wild": "c", "calm": "d"}
    assert store.deleted() == []


@pytest.mark.parametrize(
    ("join", "styles"), [(True, {"Calm": "abd"}), (False, {"Calm (2)": "ab", "Calm": "d"})]
)
def test_a_style_joins_its_namesake_only_if_asked_to(store, airs, join, styles):
    ticket = store.delete_style(airs, "calm")
    assert store.delete_style(airs, "calm") is None
    add(store, airs, "Calm", "d")
    with pytest.raises(NameTakenError, match="Calm"):
        store.restore(ticket)
    assert held(store, airs) == {"wild": "c", "Calm": "d"}
    store.restore(ticket, join=join)
    assert held(store, airs) == {"wild": "c"} | styles


def test_each_of_two_deletions_of_one_name_keeps_its_pieces(store, airs):
    piece = store.delete_piece(airs, "calm/a.mid")
    store.delete_style(airs, "calm")
    add(store, airs, "calm", "d")
    second = store.delete_style(airs, "calm")
    store.delete(airs)
    store.restore(piece)
    assert held(store, airs) == {"calm": "ab", "wild": "c"}
    store.restore(second, join=False)
    assert held(store, airs) == {"calm": "ab", "wild": "c", "calm (2)": "d"}


def test_a_file_on_its_way_follows_its_style_until_that_is_deleted(store, airs):
    before = time.time()
    store.rename_style(airs, "calm", "tender")
    songs = store.workspace.name_of(store.rename(airs, "songs"))
    assert store.destination(airs, "Calm", before) == (songs, "tender")
    assert store.destination(songs, "calm", time.time()) == (songs, "calm")
    ticket = store.delete_style(songs, "tender")
    with pytest.raises(GoneError, match="the style calm was deleted"):
        store.destination(airs, "calm", before)
    store.restore(ticket)
    assert store.destination(airs, "calm", before) == (songs, "tender")
    store.delete(songs)
    with pytest.raises(GoneError, match="airs was deleted"):
        store.destination(airs, "wild", before)


def test_a_take_that_was_too_short_comes_back_untrained_on(store):
    add(store, "takes/airs", "calm", "a")
    take = short_take(store.workspace.takes / "airs", "calm")
    store.restore(store.delete_piece("takes/airs", take))
    store.rename_style("takes/airs", "calm", "tender")
    ticket, listing = (
        store.delete_style("takes/airs", "tender"),
        store.collection("takes/airs").listing,
    )
    assert listing.pieces() == {}
    store.restore(ticket)
    assert (held(store, "takes/airs"), listing.unlisted()) == ({"tender": "a"}, {take: "tender"})


def test_ratings_and_class_numbers_follow_a_style(store):
    add(store, "takes/airs", "calm", "a", "b")
    add(store, "takes/airs", "wild", "c")
    takes = stilema.TakeFolder(store.workspace.takes / "airs")
    (takes.path / "classes.json").write_text('{"tender": 1, "calm": 2, "wild": 3}')
    for take in ("calm/a.mid", "wild/c.mid"):
        takes.rate(take, {"calm": 0.5, "wild": 0.25})
    takes.delete("calm/a.mid")
    store.rename_style("takes/airs", "calm", "tender")
    (item,) = store.deleted()
    store.restore(item["ticket"])
    ratings = [entry.ratings for entry in store.collection("takes/airs").entries]
    assert ratings == [{}, *2 * [{"tender": 0.5, "wild": 0.25}]]
    assert class_numbers_of(takes.path) == {"class 1": 1, "tender": 2, "wild": 3}


def test_corrected_groups_go_to_the_bin_and_come_back_with_their_pieces(store):
    add(store, "corpora/airs", "calm", "a", "b")
    folder = store.workspace.corpora / "airs"
    (folder / "groups.csv").write_text("path,style,group\ncalm/a.mid,calm,x\ncalm/b.mid,calm,x\n")
    ticket = store.delete_style("corpora/airs", "calm")
    add(store, "corpora/airs", "calm", "a")
    assert corrected_groups(folder) == {}
    store.restore(ticket, join=False)
    assert corrected_groups(folder) == {str(folder / f"calm (2)/{n}.mid"): "x" for n in "ab"}


def test_renaming_to_the_same_name_changes_nothing(store, airs):
    assert store.rename(airs, "airs").name == "airs"
    store.rename_style(airs, "calm", "calm")
    assert held(store, airs) == {"calm": "ab", "wild": "c"}


def test_restoring_spares_a_newer_file_of_that_name(workspace, store):
    workspace.keep(workspace.scores, "air.krn", b"old")
    ticket = store.delete("scores/air.krn")
    assert store.delete("scores/air.krn") is None
    workspace.keep(workspace.scores, "air.krn", b"new")
    store.restore(ticket)
    found = {path.name: path.read_bytes() for path in workspace.scores.iterdir()}
    assert found == {"air.krn": b"new", "air (2).krn": b"old"}


def test_the_workspaces_own_folders_cannot_be_deleted(store):
    with pytest.raises(InputError, match="cannot be deleted"):
        store.delete("scores")


def test_a_replaced_manifest_changes_places_with_its_successor(workspace, store, library):
    manifest = write_styles(workspace.corpora / "tunes", count=1) / "manifest.csv"
    tables = [f"path,style\nsteps/0.krn,{style}\n".encode() for style in ("a", "b")]
    for table in tables:
        library.keep(manifest.parent, Arrival("Manifest.CSV", table))
    for table in tables:
        (item,) = store.deleted()
        store.restore(item["ticket"])
        assert manifest.read_bytes() == table
