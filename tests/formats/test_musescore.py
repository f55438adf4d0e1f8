import os
import sys

import pytest
from notation_samples import DUET_MUSICXML, DUET_NOTES, notes

from stilema.errors import InputError
from stilema.formats.files import read_scores
from stilema.formats.musicxml import musescore

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere an app may be found")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a shell script in MuseScore's place, on a PATH that holds nothing else."""
    folder, path = tmp_path / "bin", os.environ["PATH"]
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def write(script):
        (folder / "mscore").write_text(f"#!/bin/sh\nPATH='{path}'\n{script}\n")
        (folder / "mscore").chmod(0o755)

    return write


@pytest.mark.parametrize("name", ["-o a.mscz", "é.MSCX"])
def test_musescore_converts_a_copy_without_a_display(name, install, tmp_path):
    install('[ "$1$QT_QPA_PLATFORM" = -ooffscreen ] && mv "$3" "$2"')
    (tmp_path / name).write_text(DUET_MUSICXML)
    assert notes(read_scores(tmp_path / name)[0]) == DUET_NOTES
    assert {path.name for path in tmp_path.iterdir()} == {"bin", name}


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "this is a MuseScore file"),
        ("exit 0", "mscore could not convert it"),
        ('cp "$3" "$2"; exit 1', "mscore could not convert it"),
        ("sleep 600; exit 0", "MuseScore did not convert it within"),
    ],
)
def test_without_a_conversion_the_user_is_told_to_export(
    script, message, install, tmp_path, monkeypatch
):
    if script:
        install(script)
    if "within" in message:
        monkeypatch.setattr(musescore, "TIME_LIMIT_SECONDS", 0.05)
    (tmp_path / "a.mscz").write_text(DUET_MUSICXML)
    with pytest.raises(InputError, match=f"a.mscz: {message}.*File > Export > MusicXML"):
        read_scores(tmp_path / "a.mscz")
