"""What a model was taught. It keeps this, so that it can learn more without the takes' files."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stilema.learn.method import Labels, State
from stilema.windows.lesson import Lesson, thinned

# These bound a model's size. A set of takes that one records in an afternoon is kept nearly whole.
MOST_TAKES, MOST_OWN_ROWS, MOST_VARIED_ROWS = 240, 1500, 1200
# Windows are kept in runs of so many, so that they can still be played to the tracker.
RUN_WINDOWS = 16
DIGEST_LETTERS = 16
_LEVELS = 255


class TaughtTake(NamedTuple):
    """A take's label and facts. `digest` is that of its file.

    One that is `inherited` came with an earlier model, and is not in the folder of takes.
    """

    name: str
    digest: str
    kept_seconds: list[float]
    style: str
    ratings: dict[str, float]
    group: str
    longest_rest_seconds: float = 0
    inherited: bool = False

    @property
    def source(self) -> tuple[object, ...]:
        """What its windows were made of."""
        return self.digest, *self.kept_seconds


class Course(NamedTuple):
    """The `lessons` of all takes at one length of window, and windows of `anything_else`."""

    lessons: Sequence[Lesson]
    anything_else: np.ndarray


class Syllabus(NamedTuple):
    """The `takes`, and a course for each length of window that the model judges.

    `reach` is how far the copies of a take may stray, in its kind's own terms.
    """

    takes: Sequence[TaughtTake]
    courses: Sequence[Course]
    reach: list[float]

    def labels(self, styles: Sequence[str]) -> Labels:
        style = np.array([styles.index(take.style) for take in self.takes])
        ratings = [[t.ratings.get(name, name == t.style) for name in styles] for t in self.takes]
        groups = [take.group for take in self.takes]
        return Labels(style, np.array(list(map(groups.index, groups))), np.array(ratings, float))

    def select(self, rows: Sequence[int]) -> Syllabus:
        courses = [c._replace(lessons=[c.lessons[row] for row in rows]) for c in self.courses]
        return Syllabus([self.takes[row] for row in rows], courses, self.reach)

    def packed(self) -> State:
        """A sample of it, with each feature rounded to a byte."""
        styles = [take.style for take in self.takes]
        rows: list[int] = []
        for style in dict.fromkeys(styles):
            own = [row for row, name in enumerate(styles) if name == style]
            # Counted from the last, which may be a correction.
            rows += own[:: -math.ceil(len(own) * len(set(styles)) / MOST_TAKES)]
        takes, courses, reach = self.select(sorted(rows))
        packed = {str(number): _packed(course) for number, course in enumerate(courses)}
        return State.nest(facts=State({}, {"takes": takes, "reach": reach}), **packed)

    @classmethod
    def unpacked(cls, state: State) -> Syllabus:
        facts = state.settings["facts"]
        courses = [_unpacked(state.within(str(n))) for n in range(len(state.settings) - 1)]
        return cls([TaughtTake(*take) for take in facts["takes"]], courses, facts["reach"])


def _packed(course: Course) -> State:
    lessons = thinned(course.lessons, MOST_OWN_ROWS, MOST_VARIED_ROWS, run=RUN_WINDOWS)
    parts = [part for one in lessons for part in (one.own, one.varied, one.spoiled)]
    table = np.concatenate([*parts, course.anything_else], dtype=np.float32)
    lowest, step = table.min(axis=0), np.ptp(table, axis=0) / _LEVELS
    table -= lowest
    table /= np.where(step, step, 1)
    arrays = {
        "levels": np.frombuffer(zlib.compress(np.rint(table).astype(np.uint8).data, 1), np.uint8),
        "lowest": lowest,
        "step": step,
        "ends": np.cumsum([len(part) for part in parts]),
        "place": np.concatenate([lesson.place for lesson in lessons]),
    }
    facts = [(lesson.window_count, lesson.busy_share) for lesson in lessons]
    return State(arrays, {"rows": len(table), "lessons": facts})


def _unpacked(state: State) -> Course:
    arrays, size = state.arrays, state.settings["rows"] * len(state.arrays["step"])
    levels = np.frombuffer(zlib.decompressobj().decompress(arrays["levels"].data, size), np.uint8)
    table = levels.reshape(-1, len(arrays["step"])) * arrays["step"] + arrays["lowest"]
    *parts, anything_else = np.split(table, arrays["ends"])
    places = np.split(arrays["place"], np.cumsum([len(varied) for varied in parts[1::3]]))
    lessons = [
        Lesson(parts[3 * n], count, busy_share, places[n], *parts[3 * n + 1 : 3 * n + 3])
        for n, (count, busy_share) in enumerate(state.settings["lessons"])
    ]
    return Course(lessons, anything_else)
