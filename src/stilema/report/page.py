"""Filling the HTML templates. Every value is escaped unless a template marks it safe."""

from abc import abstractmethod
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from stilema.formats.outputs import REPORT, write_output
from stilema.results import Result, clock, counted, percent, probability

if TYPE_CHECKING:
    from jinja2 import Environment

# After Okabe and Ito's palette for colour-blind readers. Colour is never the only sign of a style.
PALETTE = ("#0072b2", "#d55e00", "#008a66", "#b8589a", "#3d9bd1", "#d99000", "#6b4c9a", "#6e6e00")


class Report(Result):
    """A result that is also a page."""

    @abstractmethod
    def html(self) -> str:
        """One self-contained HTML document."""

    def save(self, path: str | Path) -> None:
        """Write the page."""
        write_output(Path(path), self.html().encode(), REPORT)


def style_colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def short_path(path: str) -> str:
    """A file and its folder: a page gets passed on, and need not show the rest of the disk."""
    return "/".join(path.replace("\\", "/").split("/")[-2:])


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)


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
        counted=counted,
        short_path=short_path,
    )
    environment.globals["style_colour"] = style_colour
    return environment
