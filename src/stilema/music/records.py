"""Columns as rows of plain values, which is how ``--json`` prints a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


def as_records(columns: Mapping[str, np.ndarray | Sequence[Any]]) -> list[dict[str, Any]]:
    plain = (c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*plain, strict=True)]
