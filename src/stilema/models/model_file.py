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

FORMAT_VERSION = 4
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


def pack(header: Header, arrays: Arrays) -> bytes:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = {"format_version": FORMAT_VERSION} | header
    header["checksum"] = _checksum(arrays, header)
    return safetensors.numpy.save(arrays, metadata={"stilema": json.dumps(header)})


@contextmanager
def opened(path: Path) -> Iterator[tuple[Header, Arrays]]:
    """The contents. What the block finds amiss in them is the file's fault."""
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
        yield header, arrays
    except InputError:
        raise
    except _MALFORMED as error:
        raise InputError("not a whole stilema model; make one with 'stilema train'") from error


def _checksum(arrays: Arrays, header: Header) -> int:
    checksum = zlib.crc32(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        layout = f"{name} {array.dtype.name} {list(array.shape)}"
        checksum = zlib.crc32(array.ravel().data, zlib.crc32(layout.encode(), checksum))
    return checksum
