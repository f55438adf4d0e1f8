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
from stilema.formats.outputs import model_of, write_output
from stilema.learn.method import Classifier, Method, State
from stilema.models import model_file
from stilema.models.kinds import KINDS
from stilema.music.fingerprint import Fingerprints
from stilema.parallel.threads import one_thread
from stilema.results import Result, Table, percent

if TYPE_CHECKING:
    from stilema.attribution.repertoire import Repertoire

BUILT_IN_FOLDER = Path(__file__).with_name("builtin")
EXTENSION = ".stilema"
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
    """What `train` learned. `trained_styles` gives the style of each fingerprinted piece.

    `trained_on` identifies its corpus, and `source` and `sha256` the file that it was opened from.
    `class_numbers` are those by which patches already know the styles of a folder of takes.
    A model of an earlier format is saved again as it was `stored`.
    """

    kind: str
    method_name: str
    method: Method
    classifier: Classifier
    styles: list[str]
    trained_styles: np.ndarray
    fingerprints: Fingerprints | None
    seed: int
    credit: str = ""
    trained_on: dict[str, Any] | None = None
    class_numbers: dict[str, int] = field(default_factory=dict)
    format_version: int = model_file.FORMAT_VERSION
    source: str = ""
    sha256: str | None = None
    stored: tuple[model_file.Header, model_file.Arrays] | None = None

    def __repr__(self) -> str:
        return f"<Model of {self.kind}s by {self.method_name}: {', '.join(self.styles)}>"

    @property
    def piece_counts(self) -> dict[str, int]:
        counts = np.bincount(self.trained_styles, minlength=len(self.styles))
        return dict(zip(self.styles, counts.tolist(), strict=True))

    @property
    def confusion(self) -> np.ndarray | None:
        """True × likeliest styles of the cases that training held out, if it kept them."""
        counts = getattr(self.classifier, "confusion", None)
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
        return getattr(self.classifier, "repertoire", None)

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
        }

    @property
    def is_outdated(self) -> bool:
        """Whether training again, with the newest extractor, would give a better model."""
        newest = KINDS[self.kind].method(self.method_name)[1]
        return self.method.extractor["version"] < newest.extractor["version"]

    @one_thread()
    def save(self, path: str | Path) -> None:
        """Write the model file. If that fails, a file already there is left whole."""
        if self.stored and self.format_version < model_file.FORMAT_VERSION:
            header, arrays = self.stored
            content = model_file.pack(
                header | {"class_numbers": self._numbers_over(Path(path))}, arrays
            )
            write_output(Path(path), content, model_of(self.kind))
            return
        state = State.nest(
            classifier=self.classifier.state(),
            fingerprints=State(vars(self.fingerprints) if self.fingerprints else {}, {}),
        )
        if not all(np.isfinite(array).all() for array in state.arrays.values()):
            raise InputError(f"{path}: was not written, since {NOT_FINITE}")
        header = self._facts() | {"class_numbers": self._numbers_over(Path(path))}
        header |= {"options": vars(self.method), "settings": state.settings}
        content = model_file.pack(header, state.arrays | {"trained_styles": self.trained_styles})
        write_output(Path(path), content, model_of(self.kind))

    def to_json(self) -> dict[str, Any]:
        return (
            self._facts()
            | {
                "format_version": self.format_version,
                "options": {
                    k: v for k, v in vars(self.method).items() if isinstance(v, int | float)
                },
                "outdated": self.is_outdated,
                "held_out_accuracy": self.held_out_accuracy,
                "confusion": None if self.confusion is None else self.confusion.tolist(),
            }
            | (self._trial.figures(self.styles) if self._trial else {})
        )

    def tables(self) -> list[Table]:
        options = self.to_json()["options"].items()
        facts = [
            ("takes", f"{self.kind}s"),
            ("method", self.method_name),
            ("extractor", self.method.extractor["name"]),
            *((name.replace("_", " "), _words(value)) for name, value in options if value),
            ("format version", self.format_version),
        ]
        if self.held_out_accuracy is not None:
            facts.append(("held-out balanced accuracy", percent(self.held_out_accuracy)))
        advice = "It keeps its probabilities. Training again would give a better model."
        return [
            Table("", (), facts, advice * self.is_outdated),
            Table("", ("style", "pieces"), list(self.piece_counts.items()), self.credit),
            *(self._trial.tables(self.styles) if self._trial else ()),
        ]

    @property
    def _trial(self) -> Any:
        """How a model of windows did on its held-out takes."""
        return getattr(self.classifier, "trial", None)

    def _numbers_over(self, path: Path) -> dict[str, int]:
        """Training again into one file must not renumber the styles for a patch."""
        if self.class_numbers or not (KINDS[self.kind].is_played and path.is_file()):
            return self.class_numbers
        from stilema.corpus.classes import Classes

        with suppress(InputError):
            earlier = load_model(path)
            return Classes(earlier.class_numbers).admit(earlier.styles).admit(self.styles).numbers
        return {}

    def _facts(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "method": self.method_name,
            "extractor": self.method.extractor,
            "styles": self.styles,
            "pieces": self.piece_counts,
            "seed": self.seed,
            "credit": self.credit,
            "trained_on": self.trained_on,
            "class_numbers": self.class_numbers,
        }


def _words(option: Any) -> str:
    return ", ".join(option) if isinstance(option, list | tuple) else str(option)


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
    prints = state.within("fingerprints").arrays
    return Model(
        kind.name,
        name,
        method,
        method.restore(state.within("classifier")),
        header["styles"],
        arrays["trained_styles"],
        Fingerprints(**prints) if prints else None,
        header["seed"],
        header["credit"],
        header["trained_on"],
        header["class_numbers"],
        header["format_version"],
        stored=stored,
    )
