"""Filling the HTML templates. Every value is escaped unless a template marks it safe."""

import shlex
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stilema.evidence import shown_name
from stilema.formats.outputs import REPORT, check_output, write_output
from stilema.report.colours import PALETTE, style_colours
from stilema.results import Result, Table, clock, counted, percent, probability, probability_range

if TYPE_CHECKING:
    from jinja2 import Environment


class Report(Result):
    """A result that is also a page."""

    @abstractmethod
    def html(self) -> str:
        """One self-contained HTML document."""

    @staticmethod
    def check_path(path: Path) -> None:
        """Refuse as `save` would, before the work is done."""
        check_output(path, REPORT)

    def save(self, path: str | Path) -> None:
        """Write the page."""
        write_output(Path(path), self.html().encode(), REPORT)


def with_notice(page: str, notice: str) -> str:
    """A page with a line of warning under its title."""
    return page.replace("<main>", f'<main><p class="notice" role="note">{escape(notice)}</p>', 1)


def short_path(path: str) -> str:
    """A file and its folder: a page gets passed on, and need not show the rest of the disk."""
    return "/".join(path.replace("\\", "/").split("/")[-2:])


def render(
    template: str,
    *,
    styles: Sequence[str] = (),
    provenance: Mapping[str, Any] = {},
    **values: object,
) -> str:
    """In the template, ``style_colour(i)`` is the colour of ``styles[i]``.

    Saved tables and figures are named after `file_stem`, or else after the `title`.
    """
    colours = style_colours(styles) or PALETTE
    values |= {
        "styles": styles,
        "colours": colours,
        "style_colour": lambda index: colours[index % len(colours)],
        "provenance": _provenance_table(provenance),
    }
    return _environment().get_template(template).render(**values)


def _provenance_table(made: Mapping[str, Any]) -> Table | None:
    if not made:
        return None

    def hashed(name: str, digest: str | None) -> str:
        return f"{name}\nSHA-256 {digest}" if digest else name

    rows = [("file", hashed(short_path(each["file"]), each["sha256"])) for each in made["files"]]
    if model := made["model"]:
        name = f"{short_path(model['name'] or 'not saved')}, method {model['method']}"
        accuracy = model["held_out_accuracy"]
        rows.append(("model", hashed(name, model["sha256"])))
        errors = {name: error for name, error in model["held_out_errors"].items() if error}
        rows += [(f"held-out error of {name}", f"{error:.3g}") for name, error in errors.items()]
        if accuracy is not None or not model["held_out_errors"]:
            words = "not recorded" if accuracy is None else percent(accuracy)
            rows.append(("held-out accuracy", words))
    if corpus := made["corpus"]:
        name = f"{short_path(corpus['name'])}, {counted(corpus['pieces'], 'piece')}"
        rows.append(("corpus", hashed(name, corpus["sha256"])))
    elif model:
        rows.append(("corpus", "not recorded in this model"))
    options = (f"{name} = {_shortened(str(value))}" for name, value in made["options"].items())
    rows.append(("options", "; ".join(options) or "the defaults"))
    if made["seed"] is not None:
        rows.append(("seed", str(made["seed"])))
    rows.append(("version", f"stilema {made['version']}"))
    if made["command"]:
        rows.append(("command", shlex.join(map(_shortened, shlex.split(made["command"])))))
    return Table("What made this report", (), rows)


def _verdict_table(verdicts: Sequence[Any]) -> Table:
    """For a spreadsheet: a row for each piece, with the files' names as short as on the page."""
    tables = [verdict.csv_rows() for verdict in verdicts]
    rows = [
        [" + ".join(map(short_path, files.split(" + "))), *cells]
        for table in tables
        for files, *cells in table[1:]
    ]
    return Table("Verdict", tables[0][0], rows)


def _near_path(path: str) -> str:
    """A path from the working folder, by which the studio opens a file; any other is shortened."""
    whole = Path(path).absolute()
    if whole.is_relative_to(Path.cwd()):
        return whole.relative_to(Path.cwd()).as_posix()
    return short_path(path)


def _shortened(word: str) -> str:
    return short_path(word) if Path(word).is_absolute() else word


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("stilema.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        clock=clock,
        percent=percent,
        probability=probability,
        probability_range=probability_range,
        counted=counted,
        short_path=short_path,
        near_path=_near_path,
        shown=shown_name,
    )
    environment.globals.update(zip=zip, verdict_table=_verdict_table)
    return environment
