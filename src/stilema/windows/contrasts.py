"""What sets styles apart in any kind of music in time: the features in which their takes differ.

Where a group, such as a player, has several styles, they are compared within it, so that
differences between players hide nothing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.evidence import EFFECT_LEGEND, Contrast, Contrasts, Rule, shown_name
from stilema.learn.contrasts import RankTest, Search, strongest
from stilema.learn.gaussian import style_means
from stilema.learn.method import Labels
from stilema.windows.families import Topic, phrase
from stilema.windows.follower import Follower
from stilema.windows.method import WindowMethod
from stilema.windows.syllabus import Syllabus

MOST_PER_STYLE = 8
UNIT = "standard deviations from the mean of the styles"
LEGEND = (
    "A work is a take, or a group's takes in one style. Each feature is tested against the other "
    "styles, within the group if it has several, as one player may, and the works counted are "
    "those beyond the others' median. " + EFFECT_LEGEND
)


class Feature(NamedTuple):
    """A column that can be put into `words`, and the number of its topic."""

    column: int
    words: str
    topic: int


class TakeTests:
    """Tests of the mean features of `takes` (takes × features), for those that `topics` can say.

    `families` pairs each test with its features. The `broad` ones come first, as they are the
    easiest to hear.
    """

    def __init__(
        self, takes: np.ndarray, labels: Labels, topics: Sequence[Topic], broad: Sequence[int]
    ) -> None:
        work, self.style_of = labels.works()
        group = labels.group[np.unique(work, return_index=True)[1]]
        strata = np.unique(np.where(np.bincount(group)[group] > 1, group, -1), return_inverse=True)[
            1
        ]
        works = style_means(takes, np.eye(len(group))[work]).round(6)
        spoken = [Feature(*pair, topic) for topic, pairs in enumerate(topics) for pair in pairs]
        self.families = []
        for is_broad in (True, False):
            features = [f for f in spoken if (f.column in broad) == is_broad]
            features = [f for f in features if np.ptp(works[:, f.column])]
            values = works[:, [feature.column for feature in features]]
            test = RankTest(values, self.style_of, strata=strata, smooth=is_broad)
            self.families.append((test, features))


def compare(corpus: Corpus, method: WindowMethod) -> tuple[Corpus, Contrasts]:
    """The usable takes and their contrasts, in the words that suit most of them."""
    method = method.suited_to([piece.music for piece in corpus.pieces])
    corpus, tables = method.described(corpus)
    topics = Counter(tuple(map(tuple, method.topics(table))) for table in tables).most_common(1)[0][
        0
    ]
    takes = np.array([table.features.mean(axis=0, dtype=float) for table in tables])
    tests = TakeTests(takes, corpus.labels, topics, method.broad_columns)
    style_of, found = tests.style_of, []

    def describe(
        test: RankTest, features: list[Feature], own: int, row: int
    ) -> tuple[int, Contrast]:
        (column, words, topic), sign = features[row], np.sign(test.z[own, row])
        signed, means = sign * test.values[:, row], test.means[:, row]
        count = np.sum(signed[style_of == own] > np.median(signed[style_of != own]))
        said, avoids = phrase(words, sign > 0), "|" not in words and sign < 0
        values = (means - means.mean()) / signed.std() * (1 if avoids else sign)
        style = shown_name(corpus.styles[own])
        return topic, Contrast(
            own,
            not avoids,
            method.feature_names[column],
            words if avoids else said,
            f"{style} has {said}, in {count} of {np.sum(style_of == own)} works.",
            values.tolist(),
            [f"{value:+.1f}" for value in values],
            UNIT,
            test.effect(own, row, higher=sign > 0),
            int(np.where(corpus.labels.style == own, sign * takes[:, column], -np.inf).argmax()),
        )

    for own in range(len(corpus.styles)):
        searches = [
            Search(test, test.z[own] != 0, MOST_PER_STYLE, partial(describe, test, features, own))
            for test, features in tests.families
        ]
        found += sorted(strongest(own, searches), key=lambda contrast: not contrast.favours)
    tested = sum(len(features) for _, features in tests.families)
    return corpus, Contrasts(found, tested, np.bincount(style_of).tolist(), LEGEND)


def with_effects(
    rules: Sequence[Rule], follower: Follower, names: Sequence[str], topics: Sequence[Topic]
) -> list[Rule]:
    """Rules that are phrases of the `topics`, each with its effect in the taught takes."""
    taught = Syllabus.unpacked(follower.syllabus) if follower.syllabus else None
    if not (taught and {take.style for take in taught.takes}.issuperset(names)):
        return list(rules)
    taught = taught.select([row for row, take in enumerate(taught.takes) if take.style in names])
    takes = np.array([lesson.own.mean(axis=0, dtype=float) for lesson in taught.courses[0].lessons])
    broad = follower.windows.method.broad_columns
    claims = {
        phrase(feature.words, higher): partial(test.effect, column=row, higher=higher)
        for test, features in TakeTests(takes, taught.labels(names), topics, broad).families
        for row, feature in enumerate(features)
        for higher in (True, False)
    }
    return [
        r.with_effect(claims[r.sentence](r.style)) if r.sentence in claims else r for r in rules
    ]
