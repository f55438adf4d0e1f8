"""The command as a process: streams that fail, Ctrl-C, and text that would steer a terminal."""

import os
import subprocess
import sys

import mido
import pytest
from stage_rig import free_port, sender, until

import stilema
from stilema.cli import displays, output
from stilema.parallel.progress import track
from stilema.session.prompts import Prompt

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")
ESCAPES = "\x1b]0;title\x07\x9b2J[/red]"


@pytest.fixture
def playing(tmp_path):
    notes = [
        mido.Message(kind, note=38 + number % 9, time=120)
        for number in range(80)
        for kind in ("note_on", "note_off")
    ]
    mido.MidiFile(tracks=[mido.MidiTrack(notes)]).save(tmp_path / "playing.mid")
    return tmp_path


def shell(line, folder, **streams):
    command = ["sh", "-c", f'exec "$0" -m stilema {line}', sys.executable]
    ended = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True, **streams)
    return ended.returncode, ended.stderr


@pytest.mark.parametrize(
    "line", ["--help", "notes playing.mid --json", "listen drums --replay playing.mid --fast"]
)
def test_output_that_cannot_be_written_gives_one_line_unless_the_reader_left(playing, line):
    for redirection in (">&-", ">/dev/full"):
        status, complaint = shell(f"{line} {redirection}", playing)
        assert (status, complaint.count("\n")) == (1, 1)
        assert "standard output cannot be written" in complaint
    reading, writing = os.pipe()
    os.close(reading)
    assert shell(line, playing, stdout=writing) == (0, "")
    os.close(writing)


@pytest.mark.parametrize("redirection", [">/dev/full 2>&1", "<&- >&- 2>&-"])
def test_a_recording_needs_no_stream(playing, redirection):
    options = "--styles a,b --rounds 1 --seconds 8 --replay playing.mid --fast"
    assert shell(f"record takes {options} {redirection}", playing) == (1, "")
    assert len(stilema.TakeFolder(playing / "takes").rows()) == 2


def test_a_running_take_is_stored_when_the_reader_leaves(tmp_path):
    port = free_port()
    options = ["--takes", tmp_path, "--osc-in", str(port), "--hop", "0.1", "--json"]
    command = [sys.executable, "-m", "stilema", "listen", "drums", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as listener:
        try:
            assert listener.stderr.readline().startswith(b"Listening")
            with sender(port) as patch:
                patch.send_message("/wekinator/control/startRecording", [])
                for key in range(40, 60):
                    patch.send_message("/stilema/note", [key, 90])
                    patch.send_message("/stilema/note", [key, 0])
            until(lambda: any(tmp_path.rglob("*.mid")))
            listener.stdout.close()
            assert listener.wait(60) == 0
            assert b"Traceback" not in listener.stderr.read()
        finally:
            listener.kill()
    (take,) = tmp_path.rglob("*.mid")
    assert len(stilema.read(take)[0]) == 20


@pytest.mark.parametrize(
    "library",
    [
        "interrupt()",
        "try: interrupt()\nexcept KeyboardInterrupt: raise ImportError",
        "class Finalized:\n  def __del__(self): interrupt()\nFinalized()\n"
        "for _ in range(3000): time.sleep(0.01)",
    ],
    ids=["plain", "disguised", "dropped"],
)
def test_ctrl_c_during_an_import_ends_quietly(tmp_path, library):
    preamble = "import signal, time\ndef interrupt(): signal.raise_signal(signal.SIGINT)\n"
    (tmp_path / "cyclopts.py").write_text(preamble + library)
    assert shell("--help", tmp_path) == (130, "")


def test_nothing_is_imported_before_ctrl_c_is_taken_in_hand():
    program = (
        "import os, sys; old = set(sys.modules); import stilema.__main__\n"
        "assert set(sys.modules) - old == {'stilema', 'stilema.__main__'}"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("arguments", [["notes", ESCAPES], [ESCAPES], ["ports", f"--{ESCAPES}"]])
def test_an_error_cannot_steer_the_terminal(stilema_command, arguments):
    status, _, complaint = stilema_command(*arguments)
    assert (status, "title" in complaint, complaint[:-1].isprintable()) == (2, True, True)


def test_nor_can_what_a_library_prints(stilema_command, monkeypatch):
    def ports():
        print(ESCAPES, file=sys.stderr)
        raise stilema.InputError("none")

    monkeypatch.setattr(stilema, "ports", ports)
    assert stilema_command("ports")[2] == " ]0;title  2J[/red]\nstilema: none\n"


def test_nor_can_progress_and_prompts_in_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(sys, "__stderr__", sys.stderr)
    monkeypatch.setattr(output, "QUIET_SECONDS", -1)
    with output.reporting():
        for _ in track(range(2), f"step {ESCAPES}", 2):
            print("library", ESCAPES, file=sys.stderr)
    for live in (True, False):
        with displays.showing_prompts(live=live) as show:
            show(Prompt(f"live={live} {ESCAPES}", 1, 2, 0, 15, (4, 14)))
    drawn = capsys.readouterr().err
    for writer in ("step", "library", "live=True", "live=False"):
        assert f"{writer}  ]0;title  2J[/red]" in drawn
    assert "\x1b[" in drawn
