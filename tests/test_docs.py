"""The manual's examples run, page by page, in a folder that holds the files that they name."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import sound_samples
from made_up_chorales import write_corpus

import stilema
from stilema.cli.app import build_app
from stilema.corpus.listing import music21_folder
from stilema.formats.musicxml.writer import write_musicxml
from stilema.playing.simulation import MANNERS, write_simulated_takes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These wait for a player, a server or a download. Their own tests run them; here they must parse.
NEEDS_THE_WORLD = re.compile(
    r"stilema (record|rate|ports|studio|corpus get|listen(?!.*--replay))"
    r"|data/|corpora/|port=|Band\("
)


@pytest.fixture(scope="module")
def named_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    write_corpus(folder / "composers", ("plain", "walking"))
    (folder / "composers" / "plain").rename(folder / "composers" / "apel")
    write_simulated_takes(folder / "takes", manners=MANNERS[:2], takes=3)
    for name in ("groove.mid", "take.mid"):
        shutil.copy(next((folder / "takes").rglob("*.mid")), folder / name)
    sound_samples.corpus(folder / "horn", takes=2)
    (chorale,) = stilema.read(music21_folder() / "bach" / "bwv43.11.mxl")
    (folder / "doubtful.musicxml").write_bytes(write_musicxml(chorale))
    (folder / "tune.musicxml").write_bytes(write_musicxml(chorale.select(chorale.voice == 0)))
    (folder / "doubtful.rntxt").write_text("Time Signature: 3/4\nm1 G: I b2 vi b3 V\nm2 I\n")
    tunes = (f"X:{n}\nM:4/4\nL:1/4\nK:Gm\nGABc|d2B2|cBAA|G4|]\n\n" for n in (1, 2, 3))
    (folder / "tunes.abc").write_text("".join(tunes))
    return folder


def blocks(page, language):
    return re.findall(rf"(?ms)^```(?:{language})\n(.*?)^```", page.read_text())


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "console|python|sh")], ids=lambda p: p.name
)
def test_examples_run(page, named_files, stilema_command, monkeypatch):
    monkeypatch.chdir(named_files)
    for line in re.findall(r"(?m)^(?:\$ )?(stilema .*)", "".join(blocks(page, "console|sh"))):
        arguments = shlex.split(re.sub(r" +# .*", "", line))[1:]
        build_app().parse_args(arguments, exit_on_error=False)
        if not NEEDS_THE_WORLD.search(line) and "paper.stilema" not in line:
            is_live = "--replay" in arguments or "live" in arguments
            status, _, error = stilema_command(*arguments, *["--fast"] * is_live)
            assert status == 0, f"{line}: {error}"
    for code in blocks(page, "python"):
        program = compile(code, page.name, "exec")
        if not NEEDS_THE_WORLD.search(code):
            exec(program, {"stilema": stilema})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
