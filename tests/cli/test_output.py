import os
import subprocess
import sys

from stilema.cli.output import show_tables
from stilema.corpus.listing import music21_folder
from stilema.results import Table


def printed(capsys, rows):
    show_tables([Table("", ("name", "n"), rows)])
    return [line.rstrip() for line in capsys.readouterr().out.splitlines()]


def test_a_table_looks_the_same_with_and_without_a_wrapped_cell(capsys):
    rows = [("雅楽", 1), ("Gomółka", 22)]
    plain = printed(capsys, rows)
    assert plain == ["name      n", "────────────", "雅楽      1", "Gomółka   22"]
    assert printed(capsys, [*rows, ("a\nb", 3)]) == [*plain, "a         3", "b"]


def test_a_name_cannot_steer_the_terminal(capsys):
    assert printed(capsys, [("[red]\x1b[2J", 1)])[-1] == "[red] [2J   1"


def test_output_survives_a_pipe_without_musical_signs():
    chorale = music21_folder() / "bach" / "bwv66.6.mxl"
    command = [sys.executable, "-m", "stilema", "chords", chorale]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ended = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert rb"F\u266f minor" in ended.stdout


def test_a_table_is_wrapped_to_its_terminal_and_loses_no_letter(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "12")
    monkeypatch.setenv("TERM", "xterm")
    rows = [("two short words", 1), ("雅楽雅楽雅楽", 22)]
    assert printed(capsys, rows)[1:] == [
        "────────────",
        "two       1",
        "short",
        "words",
        "雅楽雅    22",
        "楽雅楽",
    ]
