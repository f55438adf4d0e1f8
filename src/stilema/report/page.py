"""Filling the HTML templates. Every value is escaped unless a template marks it safe."""

import shlex
import zlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stilema.evidence import shown_name
from stilema.formats.outputs import REPORT, check_output, write_output
from stilema.results import Result, Table, clock, counted, percent, probability, probability_range

if TYPE_CHECKING:
    from jinja2 import Environment

# After Okabe and Ito's palette for colour-blind readers. Colour is never the only sign of a style.
PALETTE = ("#0072b2", "#d55e00", "#008a66", "#b8589a", "#3d9bd1", "#d99000", "#6b4c9a", "#6e6e00")
# Each must stand out from black notes.
NAME_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#c2479a", "#c99700", "#7d4fd1", "#3d9bd1"),
    *("#d11a3a", "#5a9e1e", "#a3622a", "#3550e0", "#009aa8", "#e8798c", "#8a8a00"),
)
# With this, the styles of the built-in models get the first colours, which differ most.
_SALT = 62070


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


def style_colours(styles: Sequence[str]) -> list[str]:
    """A colour for each style that follows from its name, whichever model it is in.

    Only when two names want the same colour does the later in the alphabet take the next free one.
    """
    places: dict[str, int] = {}
    for name in sorted(styles):
        spelling = "".join(filter(str.isalnum, name.casefold()))
        place = zlib.crc32(spelling.encode(), _SALT) % len(NAME_COLOURS)
        taken = set(places.values()) if len(places) < len(NAME_COLOURS) else ()
        while place in taken:
            place = (place + 1) % len(NAME_COLOURS)
        places[name] = place
    return [NAME_COLOURS[places[name]] for name in styles]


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
    """In the template, ``style_colour(i)`` is the colour of ``styles[i]``."""
    colours = style_colours(styles) or PALETTE
    values |= {
        "styles": styles,
        "colours": colours,
        "style_colour": lambda index: colours[index % len(colours)],
        "provenance": provenance_table(provenance),
    }
    return _environment().get_template(template).render(**values)


def provenance_table(made: Mapping[str, Any]) -> Table | None:
    if not made:
        return None

    def hashed(name: str, digest: str | None) -> str:
        return name + f"\nSHA-256 {digest}" * bool(digest)

    rows = [("file", hashed(short_path(each["file"]), each["sha256"])) for each in made["files"]]
    if model := made["model"]:
        name = f"{short_path(model['name'] or 'not saved')}, method {model['method']}"
        accuracy = model["held_out_accuracy"]
        rows.append(("model", hashed(name, model["sha256"])))
        rows.append(
            ("held-out accuracy", "not recorded" if accuracy is None else percent(accuracy))
        )
    if corpus := made["corpus"]:
        name = f"{short_path(corpus['name'])}, {counted(corpus['pieces'], 'piece')}"
        rows.append(("corpus", hashed(name, corpus["sha256"])))
    elif model:
        rows.append(("corpus", "not recorded in this model"))
    options = (f"{name} = {_shortened(str(value))}" for name, value in made["options"].items())
    rows.append(("options", "; ".join(options) or "the defaults"))
    rows += [("seed", str(made["seed"]))] * (made["seed"] is not None)
    rows.append(("version", f"stilema {made['version']}"))
    if made["command"]:
        rows.append(("command", shlex.join(map(_shortened, shlex.split(made["command"])))))
    return Table("What made this report", (), rows)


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
        shown=shown_name,
    )
    environment.globals["zip"] = zip
    return environment
