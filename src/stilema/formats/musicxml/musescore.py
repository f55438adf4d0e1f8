"""MuseScore's own files to MusicXML, by its command. Their format changes with every version."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from stilema.errors import InputError
from stilema.formats.limits import MAX_BYTES, check_limit
from stilema.parallel.workers import end_with_calling_thread

TIME_LIMIT_SECONDS = 120
ADVICE = "in MuseScore, choose File > Export > MusicXML"

# The newest first, since no version opens the files of a later one.
_COMMANDS = (
    *("mscore4portable", "musescore4", "mscore4", "MuseScore4", "org.musescore.MuseScore"),
    *("mscore", "musescore", "musescore3", "mscore3", "MuseScore3", "mscore-portable"),
)


def find_musescore() -> str | None:
    """The command, on the PATH or where MuseScore's installers put it."""
    places: list[str | Path] = [*_COMMANDS]
    for version in (4, 3):
        if sys.platform == "win32":
            programs = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"))
            places.append(programs / f"MuseScore {version}/bin/MuseScore{version}.exe")
        elif sys.platform == "darwin":
            command = f"Applications/MuseScore {version}.app/Contents/MacOS/mscore"
            places += [Path("/", command), Path.home() / command]
    return next(filter(None, (shutil.which(str(place)) for place in places)), None)


def to_musicxml(content: bytes, *, suffix: str) -> bytes:
    """MuseScore works on a copy, so nothing appears beside the user's file."""
    command = find_musescore()
    if command is None:
        raise InputError(f"this is a MuseScore file; {ADVICE}")
    with TemporaryDirectory(prefix="stilema-", ignore_cleanup_errors=True) as folder:
        source, target = Path(folder, f"score{suffix}"), Path(folder, "score.musicxml")
        source.write_bytes(content)
        if _run([command, "-o", str(target), str(source)]) or not target.is_file():
            raise InputError(
                f"{Path(command).name} could not convert it: it is damaged, or from a newer "
                f"version; {ADVICE}"
            )
        check_limit(target.stat().st_size, MAX_BYTES, "bytes as MusicXML")
        return target.read_bytes()


def _run(command: list[str]) -> int:
    """The exit status. The command is often a launcher, so a stop must reach its children."""
    # Only on Linux does MuseScore want a display, and only there is this plug-in shipped.
    headless = {"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" else {}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command,
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        env=os.environ | headless,
        process_group=0,
        preexec_fn=end_with_calling_thread if sys.platform == "linux" else None,
    ) as process:
        try:
            return process.wait(TIME_LIMIT_SECONDS)
        except subprocess.TimeoutExpired:
            raise InputError(
                f"MuseScore did not convert it within {TIME_LIMIT_SECONDS} s; {ADVICE}"
            ) from None
        finally:
            if process.returncode is None and sys.platform != "win32":
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
