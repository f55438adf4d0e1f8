"""The manual's worked case, on the real chorales, gives what the manual says."""

import re
import shlex
from pathlib import Path

from lxml import html

PAGE = (Path(__file__).parents[2] / "docs" / "disputed-work.md").read_text(encoding="utf-8")


def test_the_case_runs_as_written(data, stilema_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    (tmp_path / "corpora").symlink_to(data)
    outputs = []
    for line in re.findall(r"(?m)^\$ stilema (?!corpus get)(.*)", PAGE):
        status, output, error = stilema_command(*shlex.split(line))
        assert status == 0, error
        outputs.append(output)
    _, evaluated, _, nearer, _, by_bach, _ = outputs
    assert float(re.search(r"(?m)^accuracy +([\d.]+)%", evaluated)[1]) > 99
    assert re.search(r"(?s)11\.6[^\n]*  Bach \d.*43\.11[^\n]*  Praetorius [45]\d", nearer)
    assert re.search(
        r"(?s)11\.6\S+ +Unsure whether by Bach.*43\.11\S+ +Probably not by Bach", by_bach
    )
    page = html.parse(tmp_path / "bwv43.html")
    rows = [[cell.text for cell in row] for row in page.iter("tr")]
    quoted = [row.split(" | ") for row in re.findall(r"(?m)^\| (.*\)) \|$", PAGE)]
    assert len(quoted) == 3
    assert [row for row in quoted if row not in rows] == []
    assert f"`{dict(row for row in rows if len(row) == 2)['command']}`" in PAGE
