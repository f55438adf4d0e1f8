"""A trained model and its file: safetensors arrays with one JSON header, never a pickle."""

from __future__ import annotations

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from stilema.errors import InputError, blaming
from stilema.formats.outputs import model_of, write_output
from stilema.learn.method import Classifier, Method, State
from stilema.music.fingerprint import Fingerprints
from stilema.report.table import Result, Table
from stilema.workflows.methods import choose_method

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000_000
BUILT_IN_FOLDER = Path(__file__).parents[1] / "models"
EXTENSION = ".stilema"
_MALFORMED = (
    safetensors.SafetensorError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, eq=False, repr=False)
class Model(Result):
    """What `train` learned. `trained_styles` gives the style of each fingerprinted piece."""

    kind: str
    method_name: str
    method: Method
    classifier: Classifier
    styles: list[str]
    trained_styles: np.ndarray
    fingerprints: Fingerprints | None
    seed: int
    credit: str = ""

    def __repr__(self) -> str:
        return f"<Model of {self.kind}s by {self.method_name}: {', '.join(self.styles)}>"

    @property
    def piece_counts(self) -> dict[str, int]:
        counts = np.bincount(self.trained_styles, minlength=len(self.styles))
        return dict(zip(self.styles, counts.tolist(), strict=True))

    def save(self, path: str | Path) -> None:
        """Write the model file. If that fails, a file already there is left whole."""
        state = State.nest(
            classifier=self.classifier.state(),
            fingerprints=State(vars(self.fingerprints) if self.fingerprints else {}, {}),
        )
        arrays = state.arrays | {"trained_styles": self.trained_styles}
        arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        header = self.to_json() | {"options": vars(self.method), "settings": state.settings}
        header["checksum"] = _checksum(arrays, header)
        content = safetensors.numpy.save(arrays, metadata={"stilema": json.dumps(header)})
        write_output(Path(path), content, model_of(self.kind))

    def to_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            "method": self.method_name,
            "options": {k: v for k, v in vars(self.method).items() if isinstance(v, int | float)},
            "styles": self.styles,
            "pieces": self.piece_counts,
            "seed": self.seed,
            "credit": self.credit,
        }

    def tables(self) -> list[Table]:
        facts = [
            ("takes", f"{self.kind}s"),
            ("method", self.method_name),
            *((name.replace("_", " "), value) for name, value in self.to_json()["options"].items()),
            ("format version", FORMAT_VERSION),
        ]
        pieces = list(self.piece_counts.items())
        return [Table("", (), facts), Table("", ("style", "pieces"), pieces, self.credit)]


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN_FOLDER.glob(f"*{EXTENSION}"))


def load_model(source: str | Path | Model) -> Model:
    """Open a model file, or the built-in model of that name.

    >>> stilema.load_model("chorales").styles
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
    with blaming(source):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than the {MAX_BYTES // 10**9} GB that a model may have")
        try:
            return _restored(*_read(path))
        except InputError:
            raise
        except _MALFORMED as error:
            raise InputError("not a whole stilema model; make one with 'stilema train'") from error


def _read(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    with safetensors.safe_open(path, framework="numpy") as file:
        header = json.loads(file.metadata()["stilema"])
        if header["format_version"] > FORMAT_VERSION:
            raise InputError("made by a later stilema; upgrade to open it")
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if header.pop("checksum") != _checksum(arrays, header):
        raise InputError("the model is damaged; copy or train it again")
    return header, arrays


def _restored(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    state = State(arrays, header["settings"])
    name, method = choose_method(header["kind"], header["method"], **header["options"])
    prints = state.within("fingerprints").arrays
    return Model(
        header["kind"],
        name,
        method,
        method.restore(state.within("classifier")),
        header["styles"],
        arrays["trained_styles"],
        Fingerprints(**prints) if prints else None,
        header["seed"],
        header["credit"],
    )


def _checksum(arrays: dict[str, np.ndarray], header: dict[str, Any]) -> int:
    checksum = zlib.crc32(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        layout = f"{name} {array.dtype.name} {list(array.shape)}"
        checksum = zlib.crc32(layout.encode() + array.tobytes(), checksum)
    return checksum
