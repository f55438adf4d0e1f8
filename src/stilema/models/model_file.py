"""A model on disk: safetensors arrays with one JSON header, never a pickle."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from stilema.errors import InputError

FORMAT_VERSION = 3
MAX_BYTES = 1_000_000_000
TOO_NEW = "made by a later stilema; upgrade to open it"
Header = dict[str, Any]
Arrays = dict[str, np.ndarray]
_MALFORMED = (
    safetensors.SafetensorError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)
# Version 1 did not name its extractors. These are the ones that it had.
_FIRST_NETWORKS = "1d94dc7f1700c763"
_FIRST_EXTRACTORS: dict[str, Header] = {
    "committee": {"name": "patterns", "networks": _FIRST_NETWORKS},
    "harmonet": {"name": "harmonies", "networks": _FIRST_NETWORKS},
    "ensemble": {"name": "histograms"},
    **{method: {"name": "paper"} for method in ("bayes", "linear", "cascade")},
}


def pack(header: Header, arrays: Arrays) -> bytes:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = header | {"format_version": FORMAT_VERSION}
    header["checksum"] = _checksum(arrays, header)
    return safetensors.numpy.save(arrays, metadata={"stilema": json.dumps(header)})


@contextmanager
def opened(path: Path) -> Iterator[tuple[Header, Arrays]]:
    """The contents, in today's form. What the block finds amiss in them is the file's fault."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"larger than the {MAX_BYTES // 10**9} GB that a model may have")
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()["stilema"])
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(TOO_NEW)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header.pop("checksum") != _checksum(arrays, header):
            raise InputError("the model is damaged; copy or train it again")
        if header["format_version"] == 1:
            _migrate_from_1(header)
        if header["format_version"] <= 2:
            _migrate_from_2(header)
        yield header, arrays
    except InputError:
        raise
    except _MALFORMED as error:
        raise InputError("not a whole stilema model; make one with 'stilema train'") from error


def _migrate_from_1(header: Header) -> None:
    header["extractor"] = _FIRST_EXTRACTORS[header["method"]] | {"version": 1}
    header["options"]["extractor_version"] = 1
    header["trained_on"] = None
    if features := header["settings"]["classifier"].pop("features", None):
        # The default method listed whole families, as in "outline × 14".
        names = []
        for name in features["names"]:
            family, _, count = name.partition(" × ")
            names += [f"{family} {n}" for n in range(int(count))] if count else [name]
        header["options"]["feature_names"] = names
        header["settings"]["classifier"]["features"] = {}


def _migrate_from_2(header: Header) -> None:
    # A model of takes kept its confusion first among the figures of a rule that is gone.
    features = header["settings"]["classifier"].get("features", {})
    if trial := features.pop("trial", None):
        features["confusion"] = trial[0]


def _checksum(arrays: Arrays, header: Header) -> int:
    checksum = zlib.crc32(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        layout = f"{name} {array.dtype.name} {list(array.shape)}"
        checksum = zlib.crc32(array.ravel().data, zlib.crc32(layout.encode(), checksum))
    return checksum
