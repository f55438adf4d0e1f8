import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from stilema.errors import InputError
from stilema.formats.atomic import write_atomically
from stilema.formats.outputs import REPORT, check_output

STOPPED_SAVE = """
import os, pathlib, sys
from stilema.formats.atomic import write_atomically
os.fsync = lambda _: print(flush=True) or sys.stdin.read()
write_atomically(pathlib.Path(sys.argv[1]), b"theirs")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="drafts are told by their age there")
def test_a_draft_is_left_while_its_writer_lives_and_removed_once_it_was_killed(tmp_path):
    (tmp_path / ".mine.part").write_text("not a draft")
    command = [sys.executable, "-c", STOPPED_SAVE, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_atomically(tmp_path / "b", b"ours")
        assert len(list(tmp_path.glob(".*.part"))) == 2
        writer.kill()
    write_atomically(tmp_path / "b", b"ours")
    assert sorted(os.listdir(tmp_path)) == [".mine.part", "b"]  # noqa: PTH208


def test_an_empty_draft_is_removed_only_when_it_is_old(tmp_path):
    new, old = (tmp_path / f".{digit * 16}.part" for digit in "01")
    new.touch()
    old.touch()
    os.utime(old, (0, 0))
    write_atomically(tmp_path / "a", b"ours")
    assert (new.exists(), old.exists()) == (True, False)


@pytest.mark.parametrize(
    ("number", "cause"),
    [(errno.ENOSPC, "the disk is full"), (errno.EROFS, "the disk is read-only")],
)
def test_a_disk_that_takes_no_more_is_named_and_the_old_file_stays(
    tmp_path, monkeypatch, number, cause
):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    write_atomically(path := tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", fail)
    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises(InputError, match=f"a: {cause}"):
        write_atomically(path, b"new")
    with pytest.raises(InputError, match=cause):
        check_output(tmp_path / "new/page.html", REPORT)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
