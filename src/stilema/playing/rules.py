"""Where in a performance each style shows, and which features speak for it there."""

from collections.abc import Sequence

import numpy as np

from stilema.evidence import Findings
from stilema.music.performance import Performance
from stilema.playing.methods import PlayingMethod
from stilema.playing.topics import topics
from stilema.windows.findings import window_findings
from stilema.windows.follower import Follower


def find(
    method: PlayingMethod,
    follower: Follower,
    performance: Performance,
    chosen: np.ndarray,
    names: Sequence[str],
    *,
    by: str | None,
    theta: float,
) -> Findings:
    """`chosen` are the indices of the styles `names`."""
    example, spoken = method.prepare(performance), topics(method, performance)
    return window_findings(
        follower, example, chosen, names, by=by, picture=performance, topics=spoken
    )
