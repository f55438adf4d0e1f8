"""Each verb once on each kind of music: a quick way to try other versions of our libraries."""

import json

import pytest
import sound_samples
from made_up_chorales import chorale_text

from stilema.cli.app import main
from stilema.formats.midi.messages import midi_file
from stilema.playing.simulation import improvise

STYLES = {".krn": ["plain", "walking"], ".mid": ["frantic", "lyrical"], ".flac": ["bright", "dark"]}
PIECES_A_STYLE = 3
played = pytest.mark.parametrize("music", [".mid", ".flac"], indirect=True)
written = pytest.mark.parametrize("music", [".krn"], indirect=True)


def write(path, style, seed):
    if path.suffix == ".krn":
        path.write_text(chorale_text(style, seed=seed))
    elif path.suffix == ".mid":
        path.write_bytes(midi_file(improvise(style, 6, seed=seed), 6))
    else:
        sound_samples.write(path, sound_samples.phrase(style, seed))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """For each kind: a corpus, a model of it, and a new piece in its first style."""
    found = {suffix: tmp_path_factory.mktemp(suffix[1:]) for suffix in STYLES}
    for suffix, styles in STYLES.items():
        folder = found[suffix]
        for style in styles:
            (folder / "corpus" / style).mkdir(parents=True)
            for seed in range(PIECES_A_STYLE):
                write(folder / "corpus" / style / f"{seed}{suffix}", style, seed)
        write(folder / f"new{suffix}", styles[0], PIECES_A_STYLE)
        main(["train", str(folder / "corpus"), "-o", str(folder / "model.stilema")])
    return found


@pytest.fixture(params=STYLES)
def music(request, folders, monkeypatch):
    """The new piece and the styles, with their folder as the current one."""
    monkeypatch.chdir(folders[request.param])
    return f"new{request.param}", STYLES[request.param]


@pytest.fixture
def run(stilema_command):
    def run(*arguments, lines=False):
        status, output, errors = stilema_command(*arguments, "--json")
        assert status == 0, errors
        return list(map(json.loads, output.splitlines())) if lines else json.loads(output)

    return run


def test_a_model_judges_a_new_piece(music, run, tmp_path):
    piece, styles = music
    assert run("notes", piece)[0]["pitch"] > 0
    assert run("info", "model.stilema")["styles"] == styles
    (verdict,) = run("classify", "model.stilema", piece)
    assert verdict["probabilities"][styles[0]] > 0.5
    assert "passages" in run("explain", "model.stilema", piece, "-o", tmp_path / "page.html")
    assert "<svg" in (tmp_path / "page.html").read_text()


def test_a_corpus_is_studied(music, run, stilema_command, tmp_path):
    pieces = 2 * PIECES_A_STYLE
    assert run("evaluate", "corpus", "-o", tmp_path / "a.html")["balanced_accuracy"] > 0.5
    assert "rules" in run("compare", "corpus", "-o", tmp_path / "b.html")
    assert len(run("explore", "corpus", "-o", tmp_path / "c.html")) == pieces
    assert isinstance(run("audit", "corpus"), list)
    run("groups", "corpus", "-o", tmp_path / "groups.csv")
    stilema_command("features", "corpus", "-o", tmp_path / "features.csv")
    for table in ("groups.csv", "features.csv"):
        assert len((tmp_path / table).read_text().splitlines()) == 1 + pieces


@written
def test_a_melody_is_harmonized_and_analysed(music, run, tmp_path):
    setting = tmp_path / "setting.musicxml"
    run("harmonize", "chorales", music[0], "--style", "bach", "-o", setting)
    assert {note["voice"] for note in run("notes", setting)} == {0, 1, 2, 3}
    assert "I" in {chord["numeral"] for chord in run("chords", setting)}


@played
def test_playing_is_followed_and_recorded(music, run, stilema_command, tmp_path):
    piece, styles = music
    replay = ("--replay", piece, "--fast")
    decisions = run("listen", "model.stilema", *replay, lines=True)
    assert max(d["probabilities"].get(styles[0], 0) for d in decisions if d["probabilities"]) > 0.5
    stilema_command("record", tmp_path, "--styles", "a,b", "--rounds", 1, "--seconds", 2, *replay)
    assert list(tmp_path.glob("*/take-*"))


def test_the_verbs_that_need_no_music(run, stilema_command, tmp_path):
    run("demo", "-o", tmp_path / "demo.html")
    assert "<svg" in (tmp_path / "demo.html").read_text()
    assert "sonatas" in stilema_command("corpus", "list")[1]
    assert run("ports")
