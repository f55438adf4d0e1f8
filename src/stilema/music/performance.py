"""Playing as a table of notes. Time is in seconds from the start of the file or the stream."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np


@dataclass(frozen=True, eq=False)
class Performance:
    """Notes sorted by onset. `kept_seconds` is the span of a recorded take that is trained on."""

    kind: ClassVar[str] = "performance"

    onset_seconds: np.ndarray
    duration_seconds: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray
    kept_seconds: tuple[float, float] | None = None

    def __len__(self) -> int:
        return len(self.pitch)

    def records(self) -> list[dict[str, Any]]:
        """One plain dictionary per note, as ``stilema notes --json`` prints them."""
        names = ("onset_seconds", "duration_seconds", "pitch", "velocity")
        rows = zip(*(getattr(self, name).tolist() for name in names), strict=True)
        return [dict(zip(names, row, strict=True)) for row in rows]
