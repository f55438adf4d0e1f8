"""How the held-out takes fared with the tracker, and what that says to do next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stilema.results import Table, percent
from stilema.windows.replay import STRETCH_SECONDS, Cues, HeldOutTake
from stilema.windows.tracker import USUAL_THRESHOLD

# A style is confused with another that is the cue for this share of its time.
CONFUSED_SHARE = 0.1
MOST_LISTED = 5
ENOUGH_TAKES = 3
# A take is suspect when another style gets this much more of it than of its style's other takes.
SUSPECT_SHARE = 0.35
# From so many takes on, a model must beat guessing by a whole standard error. Fewer show less than
# the model can do, since it is tested without a good part of what it learned from.
TAKES_FOR_A_TEST = 20
AT_CHANCE = (
    "It tells its own takes apart no better than chance, so it names nothing. Record more takes, "
    "in styles that differ more, and check their labels."
)
UNTRIED = "Train it again to have quicker cues, and to see how they will fare."


class DoubtfulTake(NamedTuple):
    """A take of one `style` of which a large `share` is `taken_for` another."""

    take: str
    style: int
    taken_for: int
    share: float


class Trial(NamedTuple):
    """The outcome of a model's test of itself.

    `group_counts` are each style's takes that do not belong together. An untried model has no
    `cues`.
    """

    cues: list[Cues]
    group_counts: list[int]
    suspects: list[DoubtfulTake]
    at_chance: bool

    @classmethod
    def of(
        cls,
        cues: list[Cues],
        takes: Sequence[HeldOutTake],
        names: Sequence[str],
        group_counts: list[int],
    ) -> Trial:
        style, each = np.array([take.style for take in takes]), np.eye(len(group_counts))
        shares = np.array([each[take.logits.argmax(axis=1)].mean(axis=0) for take in takes])
        at_chance = _is_guesswork(shares[np.arange(len(style)), style], style)
        suspects = []
        for row, take in enumerate(() if at_chance else takes):
            siblings = shares[(style == take.style) & (np.arange(len(style)) != row)]
            # Where a style's takes are seldom recognized, one that is not says nothing.
            if len(siblings) and (usual := np.median(siblings, axis=0))[take.style] > 0.5:
                excess = (shares[row] - usual) * (1 - each[take.style])
                if excess.max() >= SUSPECT_SHARE:
                    other = int(excess.argmax())
                    share = round(float(shares[row, other]), 3)
                    suspects.append(DoubtfulTake(names[take.number], take.style, other, share))
        suspects.sort(key=lambda suspect: -suspect.share)
        return cls(cues, group_counts, suspects[:MOST_LISTED], at_chance)

    @classmethod
    def restore(cls, stored: Sequence[Any]) -> Trial:
        cues, group_counts, suspects, at_chance = stored
        return cls(
            [Cues(*c) for c in cues], group_counts, [DoubtfulTake(*s) for s in suspects], at_chance
        )

    def figures(self, styles: Sequence[str]) -> dict[str, Any]:
        """`cues` are those at the usual threshold."""
        return {
            "threshold": USUAL_THRESHOLD,
            "at_chance": self.at_chance,
            "cues": self._by_style(self._usual, styles),
            "cues_by_threshold": [
                {"threshold": cues.threshold, "cues": self._by_style(cues, styles)}
                for cues in self.cues
            ],
            "confusions": self._confusions(styles),
            "suspects": [
                {"take": take, "style": styles[own], "taken_for": styles[other], "share": share}
                for take, own, other, share in self.suspects
            ],
            "advice": self.advice(styles),
        }

    def tables(self, styles: Sequence[str]) -> list[Table]:
        if self.at_chance or not self.cues:
            return [Table("", (), [], self.advice(styles))]
        columns = ("style", "cue right", "follows in", "false cues a minute", "taken for")
        rows = [
            (
                cue["style"],
                percent(cue["right"]),
                f"{cue['following_seconds']:.1f} s"
                + (" or more" if cue["following_seconds"] == STRETCH_SECONDS else ""),
                f"{cue['false_cues_a_minute']:.1f}",
                cue["taken_for"] or "",
            )
            for cue in self._by_style(self._usual, styles)
        ]
        title = f"Held-out takes, each played for {STRETCH_SECONDS} s after another style"
        tables = [Table(title, columns, rows, self.advice(styles))]
        if self.suspects:
            rows_of_takes = [
                (take, styles[own], f"{styles[other]}, for {percent(share)} of it")
                for take, own, other, share in self.suspects
            ]
            note = "Delete or relabel any that is mixed or wrong; keep one that is only unusual."
            headings = ("take", "filed under", "sounds like")
            tables.append(Table("Takes to listen to again", headings, rows_of_takes, note))
        return tables

    def advice(self, styles: Sequence[str]) -> str:
        """What to record next."""
        if self.at_chance or not self.cues:
            return AT_CHANCE if self.at_chance else UNTRIED
        counts = dict(zip(styles, self.group_counts, strict=True))
        if confusions := self._confusions(styles):
            pair = confusions[0]["style"], confusions[0]["taken_for"]
            scarcer, other = sorted(pair, key=counts.__getitem__)
            return (
                f"Record {scarcer} next, with new material and as unlike {other} as you would "
                "play it. If the two stay confused, make them one style."
            )
        scarcest = min(styles, key=counts.__getitem__)
        if counts[scarcest] < ENOUGH_TAKES:
            return (
                f"Record {scarcest} next, with new material. Under {ENOUGH_TAKES} takes a style, "
                "these figures are only a rough guide to the stage."
            )
        return "No styles are confused, and none is short of takes."

    @property
    def _usual(self) -> Cues:
        none = Cues(USUAL_THRESHOLD, [], [], [])
        return min(self.cues, key=lambda cues: abs(cues.threshold - USUAL_THRESHOLD), default=none)

    def _by_style(self, cues: Cues, styles: Sequence[str]) -> list[dict[str, Any]]:
        found = []
        for own, (style, shares) in enumerate(zip(styles, cues.shares, strict=False)):
            share, other = max((s, styles[n]) for n, s in enumerate(shares) if n != own)
            found.append(
                {
                    "style": style,
                    "right": 0.0 if self.at_chance else shares[own],
                    "following_seconds": cues.following_seconds[own],
                    "false_cues_a_minute": cues.false_cues_a_minute[own],
                    "taken_for": other if share > CONFUSED_SHARE else None,
                }
            )
        return found

    def _confusions(self, styles: Sequence[str]) -> list[dict[str, Any]]:
        """Each `style` of which a large `share` is `taken_for` another, the worst first."""
        found = [
            (share, style, other)
            for style, shares in zip(styles, self._usual.shares, strict=False)
            for other, share in zip(styles, shares, strict=True)
            if other != style and share > CONFUSED_SHARE
        ]
        return [
            {"style": style, "taken_for": other, "share": share}
            for share, style, other in sorted(found, reverse=True)[:MOST_LISTED]
        ]


def _is_guesswork(right: np.ndarray, style: np.ndarray) -> bool:
    """Given the share of each take's windows that are `right`."""
    counts = np.bincount(style)
    weights = 1 / (counts[style] * np.count_nonzero(counts))
    accuracy = weights @ right
    error = np.linalg.norm(weights * (right - accuracy)) * min(len(right) / TAKES_FOR_A_TEST, 1)
    return bool(accuracy - error <= 1 / max(np.count_nonzero(counts), 2))
