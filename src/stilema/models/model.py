"""A trained model."""

from __future__ import annotations

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stilema.corpus.pieces import file_digest
from stilema.errors import InputError, blaming
from stilema.formats.outputs import check_output, model_of, write_output
from stilema.learn.method import Method, State
from stilema.learn.regression import ValueRegression
from stilema.models import model_file
from stilema.models.kinds import KINDS
from stilema.models.value_words import taught_table
from stilema.music.fingerprint import Fingerprints
from stilema.parallel.threads import one_thread
from stilema.results import Result, Table, percent

if TYPE_CHECKING:
    from stilema.attribution.repertoire import Repertoire

BUILT_IN_FOLDER = Path(__file__).with_name("builtin")
EXTENSION = ".stilema"
NO_STYLE = -1
NOT_FINITE = (
    "the model holds numbers that are not finite; train it again on longer and more varied pieces"
)


@dataclass(frozen=True)
class BackgroundList(Result):
    """The works of the built-in background, each as ``composer: file``."""

    works: list[str]
    credit: str

    def to_json(self) -> list[dict[str, str]]:
        return [dict(zip(("composer", "file"), w.split(": ", 1), strict=True)) for w in self.works]

    def tables(self) -> list[Table]:
        rows = [work.split(": ", 1) for work in self.works]
        return [Table("", ("composer", "file"), rows, self.credit)]


@dataclass(frozen=True, eq=False, repr=False)
class Model(Result):
    """What `train` learned: a `classifier` of styles, a `regressor` of values, or both.

    `trained_styles` gives the style of each fingerprinted piece, and `voices` those that it saw.
    `trained_on` identifies its corpus, and `source` and `sha256` the file that it was opened from.
    `class_numbers` are those by which patches already know the styles of a folder of takes.
    A model of an earlier format is saved again as it was `stored`.
    """

    kind: str
    method_name: str
    method: Method
    classifier: Any
    styles: list[str]
    trained_styles: np.ndarray
    fingerprints: Fingerprints | None
    seed: int
    credit: str = ""
    trained_on: dict[str, Any] | None = None
    class_numbers: dict[str, int] = field(default_factory=dict)
    regressor: Any = None
    voices: str | None = None
    format_version: int = model_file.FORMAT_VERSION
    source: str = ""
    sha256: str | None = None
    stored: tuple[model_file.Header, model_file.Arrays] | None = None

    def __repr__(self) -> str:
        labels = ", ".join(self.styles + self.value_names)
        return f"<Model of {self.kind}s by {self.method_name}: {labels}>"

    @property
    def value_names(self) -> list[str]:
        return list(self.value_ranges)

    @property
    def value_ranges(self) -> dict[str, tuple[float, float]]:
        """The lowest and the highest that was taught of each value."""
        return {name: each.range for name, each in self._regressions.items()}

    @property
    def held_out_errors(self) -> dict[str, float | None]:
        """Of each value; None where there were too few groups for a test."""
        return {n: each.facts()["mean_absolute_error"] for n, each in self._regressions.items()}

    @property
    def can_learn_more(self) -> bool:
        """Whether it keeps enough of its takes to be taught further ones."""
        return not self.classifier or bool(self.classifier.syllabus)

    @property
    def piece_counts(self) -> dict[str, int]:
        counts = np.bincount(self.trained_styles - NO_STYLE, minlength=len(self.styles) + 1)[1:]
        return dict(zip(self.styles, counts.tolist(), strict=True))

    @property
    def confusion(self) -> np.ndarray | None:
        """True × likeliest styles of the cases that training held out, if it kept them."""
        counts = self.classifier and self.classifier.confusion
        is_whole = counts is not None and len(counts) > 1 and counts.sum(axis=1).all()
        return counts if is_whole else None

    @property
    def held_out_accuracy(self) -> float | None:
        """The balanced accuracy on those cases."""
        counts = self.confusion
        return None if counts is None else float((counts.diagonal() / counts.sum(axis=1)).mean())

    @property
    def repertoire(self) -> Repertoire | None:
        """The built-in background, if the model was trained against it."""
        return self.classifier and self.classifier.repertoire

    def background_list(self) -> BackgroundList:
        if not self.repertoire:
            raise InputError(
                f"{self.source or 'the model'}: has no list of background works; models of scores "
                "that this release trains by the default method do"
            )
        return BackgroundList(self.repertoire.works, self.repertoire.credit)

    @property
    def identity(self) -> dict[str, Any]:
        return {
            "name": Path(self.source).name,
            "sha256": self.sha256,
            "method": self.method_name,
            "extractor": self.method.extractor,
            "held_out_accuracy": self.held_out_accuracy,
            "held_out_errors": self.held_out_errors,
        }

    @property
    def is_outdated(self) -> bool:
        """Whether training again, with the newest extractor, would give a better model."""
        newest = KINDS[self.kind].method(self.method_name)[1]
        return self.method.extractor["version"] < newest.extractor["version"]

    @staticmethod
    def check_path(path: Path, kind: str) -> None:
        """Ask before training whether a model may be saved there."""
        check_output(path, model_of(kind))

    @one_thread()
    def save(self, path: str | Path) -> None:
        """Write the model file. If that fails, a file already there is left whole."""
        is_earlier = self.format_version < model_file.FORMAT_VERSION
        header, arrays = self.stored if self.stored and is_earlier else self._contents()
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError(f"{path}: was not written, since {NOT_FINITE}")
        # These two may have been changed since it was opened.
        header = header | {"styles": self.styles, "class_numbers": self._numbers_over(Path(path))}
        write_output(Path(path), model_file.pack(header, arrays), model_of(self.kind))

    def to_json(self) -> dict[str, Any]:
        return self._facts() | {
            "format_version": self.format_version,
            "options": {k: v for k, v in vars(self.method).items() if isinstance(v, int | float)},
            "outdated": self.is_outdated,
            "held_out_accuracy": self.held_out_accuracy,
            "confusion": None if self.confusion is None else self.confusion.tolist(),
            "values": {name: each.facts() for name, each in self._regressions.items()},
            **(self._trial.figures(self.styles) if self._trial else {}),
        }

    def tables(self) -> list[Table]:
        about, accuracy = self.to_json(), self.held_out_accuracy
        facts = {
            "takes": f"{self.kind}s",
            "voices": self.voices,
            "method": self.method_name,
            "extractor": self.method.extractor["name"],
            **{name.replace("_", " "): value for name, value in about["options"].items()},
            "format version": self.format_version,
            "held-out balanced accuracy": accuracy is not None and percent(accuracy),
        }
        advice = "It keeps its probabilities. Training again would give a better model."
        tables = [
            Table(
                "", (), [row for row in facts.items() if row[1]], advice if self.is_outdated else ""
            ),
            Table("", ("style", "pieces"), list(self.piece_counts.items()), self.credit),
            *(self._trial.tables(self.styles) if self._trial else ()),
            taught_table(about["values"]),
        ]
        return [table for table in tables if table.rows or table.note]

    @property
    def _regressions(self) -> dict[str, ValueRegression]:
        return self.regressor.regressions if self.regressor else {}

    @property
    def _trial(self) -> Any:
        """How a model of windows did on its held-out takes."""
        return self.classifier and self.classifier.trial

    def _numbers_over(self, path: Path) -> dict[str, int]:
        """Training again into one file must not renumber the styles for a patch."""
        if self.class_numbers or not (KINDS[self.kind].is_played and path.is_file()):
            return self.class_numbers
        from stilema.corpus.classes import Classes

        with suppress(InputError):
            earlier = load_model(path)
            return Classes(earlier.class_numbers).admit(earlier.styles).admit(self.styles).numbers
        return {}

    def _contents(self) -> tuple[model_file.Header, model_file.Arrays]:
        learned = {"classifier": self.classifier, "regressor": self.regressor}
        state = State.nest(
            **{name: part.state() for name, part in learned.items() if part},
            fingerprints=State(vars(self.fingerprints) if self.fingerprints else {}, {}),
        )
        header = self._facts() | {"options": vars(self.method), "settings": state.settings}
        return header, state.arrays | {"trained_styles": self.trained_styles}

    def _facts(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "method": self.method_name,
            "extractor": self.method.extractor,
            "styles": self.styles,
            "pieces": self.piece_counts,
            "voices": self.voices,
            "seed": self.seed,
            "credit": self.credit,
            "trained_on": self.trained_on,
            "class_numbers": self.class_numbers,
        }


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN_FOLDER.glob(f"*{EXTENSION}"))


def load_model(source: str | Path | Model) -> Model:
    """Open a model of any released format.

    Parameters
    ----------
    source : str, Path or Model
        A model file, or the name of a built-in model.

    Returns
    -------
    Model

    Examples
    --------
    >>> stilema.load_model("drums").styles
    ['funk', 'jazz', 'latin', 'rock']
    """
    if isinstance(source, Model):
        return source
    path = Path(source)
    if not path.is_file():
        if str(source).lower() not in built_in_names():
            raise InputError(
                f"{source}: no such model file; train one, or name a built-in model: "
                f"{', '.join(built_in_names())}"
            )
        path = BUILT_IN_FOLDER / f"{str(source).lower()}{EXTENSION}"
    with blaming(source), model_file.opened(path) as (header, arrays):
        return replace(_restored(header, arrays), source=str(source), sha256=file_digest(path))


def _restored(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    stored = earlier = None
    if header["format_version"] < model_file.FORMAT_VERSION:
        from stilema.models.upgrade import upgrade

        stored = deepcopy(header), dict(arrays)
        earlier = upgrade(header, arrays)
    kind, extractor = KINDS.get(header["kind"]), header["extractor"]
    is_known = kind and header["method"] in kind.methods
    if not (kind and is_known) or (
        extractor["version"] > kind.method(header["method"])[1].extractor["version"]
    ):
        raise InputError(model_file.TOO_NEW)
    name, options = header["method"], header["options"]
    method = earlier(**options) if earlier else kind.method(name, **options)[1]
    if method.extractor != extractor:
        raise InputError("was trained with other chord and key networks; train it again")
    state = State(arrays, header["settings"])
    prints, classifier, regressor = state.within("fingerprints").arrays, None, None
    if header["styles"]:
        classifier = method.restore(state.within("classifier"))
    if "regressor" in state.settings:
        regressor = kind.part("values")(method).restore(state.within("regressor"))
    return Model(
        kind.name,
        name,
        method,
        classifier,
        header["styles"],
        arrays["trained_styles"],
        Fingerprints(**prints) if prints else None,
        header["seed"],
        header["credit"],
        header["trained_on"],
        header["class_numbers"],
        regressor,
        header["voices"],
        header["format_version"],
        stored=stored,
    )
