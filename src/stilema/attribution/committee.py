"""Our default method for scores: which of the candidates wrote a piece, and whether any did."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from stilema.attribution.attributor import Attributor
from stilema.attribution.background import Background
from stilema.attribution.contexts import Contexts, contexts_of
from stilema.attribution.experts import Experts, Training
from stilema.attribution.patterns.bags import Bag
from stilema.attribution.patterns.viewpoints import Occurrences, Viewpoint, default_viewpoints
from stilema.attribution.repertoire import repertoire
from stilema.attribution.usage import Usage
from stilema.attribution.vote import Example, Vote
from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.evidence import BarPlaces, Evidence
from stilema.learn.method import Judgement, Labels, State
from stilema.music.score import Score
from stilema.parallel.threads import one_thread
from stilema.results import counted
from stilema.theory.harmony import Harmony, analyse
from stilema.theory.weights import networks_digest

# Of a larger background, an even sample is as good.
LEAST_BACKGROUND, MOST_BACKGROUND = 20, 3000


class Weighed(NamedTuple):
    """A judgement taken apart. Columns are the styles, or a single style and someone else.

    `by_pattern` (the evidence of all occurrences) and `rates` (per thousand of a column's training
    `notes`) have a row for each of the piece's distinct `keys`.
    """

    judgement: Judgement
    evidence: Evidence
    found: Occurrences
    keys: np.ndarray
    by_pattern: np.ndarray
    rates: np.ndarray
    notes: np.ndarray


@dataclass(frozen=True, eq=False)
class CommitteeClassifier:
    """In version 1 the vote alone `decides`.

    The full experts and the usage serve explanations only, so they are made when first needed:
    after `train` has returned, and never in cross-validation.
    """

    method: Committee
    decides: Attributor | Vote
    make_experts: Callable[[], Experts]
    make_usage: Callable[[], Usage] | None

    @cached_property
    @one_thread()
    def experts(self) -> Experts:
        return self.make_experts()

    @cached_property
    def usage(self) -> Usage | None:
        return self.make_usage() if self.make_usage else None

    @property
    def confusion(self) -> np.ndarray | None:
        return self.decides.confusion if isinstance(self.decides, Attributor) else None

    @property
    def verifies(self) -> bool:
        """Whether it knows a single style, and sets that against someone else."""
        return self.confusion is not None and len(self.confusion) == 1

    def judge(self, example: Example) -> Judgement:
        return self.decides.judge(example)

    def weigh(self, harmony: Harmony, contexts: Contexts) -> Weighed:
        """A pattern's evidence is shared among its occurrences, and lands on their last notes."""
        score, beats, found = harmony.score, harmony.beats, self.method.occurrences(harmony)
        example = Example(score, bag := Bag.of(found, len(score)), contexts)
        by_pattern, by_transition, unplaced, rates, notes = self.decides.weigh(example)
        each = (by_pattern / bag.counts[:, None])[np.searchsorted(bag.keys, found.key)]
        beat = beats.index_at(score.onset_quarters)[found.note]
        by_beat = np.column_stack([np.bincount(beat, style, len(beats)) for style in each.T])
        by_beat[contexts.beat] += by_transition
        evidence = Evidence(BarPlaces(*harmony.locate_beats()), by_beat, unplaced)
        return Weighed(self.judge(example), evidence, found, bag.keys, by_pattern, rates, notes)

    def state(self) -> State:
        decides = self.decides.state()
        others = State.nest(
            experts=self.experts.state(), **({"usage": self.usage.state()} if self.usage else {})
        )
        return State(decides.arrays | others.arrays, decides.settings | others.settings)


@dataclass(frozen=True)
class Committee:
    """`without` names families of viewpoints to leave out.

    A `background` stands in for the built-in one while fitting; after that the classifier has it.
    Version 1 read voices as encoded, and had no background. Version 2 took no candidate for
    isolated.
    """

    viewpoints: Sequence[Viewpoint] = default_viewpoints()
    extractor_version: int = 3
    without: Sequence[str] = ()
    background: Background | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # A model file gives them back as plain lists.
        named = tuple(Viewpoint(f, s, tuple(a), n) for f, s, a, n in self.viewpoints)
        object.__setattr__(self, "viewpoints", named)
        families = list(dict.fromkeys(viewpoint.family for viewpoint in named))
        if unknown := [name for name in self.without if name not in families]:
            known = ", ".join(families)
            raise InputError(f"{unknown[0]!r} is no feature family; choose from {known}")
        if not self.used:
            raise InputError("no feature family is left; keep one at least")

    @property
    def sure_threshold(self) -> float:
        return 0.9 if self.extractor_version == 1 else 0.8

    @property
    def used(self) -> tuple[int, ...]:
        """The numbers of the viewpoints that are not left out."""
        return tuple(n for n, v in enumerate(self.viewpoints) if v.family not in self.without)

    @property
    def extractor(self) -> dict[str, Any]:
        return {
            "name": "patterns",
            "version": self.extractor_version,
            "networks": networks_digest(),
        }

    @property
    def chosen_background(self) -> Background:
        return self.background or repertoire(self.used).background

    @property
    def credit(self) -> str:
        if not self.background:
            return repertoire(self.used).credit
        return f"The background is the user's own, of {len(self.background.cohort):,} works."

    def with_background(self, corpus: Corpus) -> Committee:
        """The method with these works for a background. One without a style is its own author."""
        corpus, examples = corpus.prepared(self)
        if len(examples) < LEAST_BACKGROUND:
            raise InputError(
                f"{corpus.name}: has {counted(len(examples), 'work')} by others than the "
                f"candidates; a background needs {LEAST_BACKGROUND}, and better several hundred"
            )
        labels, named = corpus.labels, [bool(piece.entry.style) for piece in corpus.pieces]
        author = np.where(named, labels.style, -1 - labels.group)
        rows = slice(None, None, -(-len(examples) // MOST_BACKGROUND))
        bags = [example.bag for example in examples[rows]]
        return replace(self, background=Background.fit(bags, author[rows]))

    def occurrences(self, harmony: Harmony) -> Occurrences:
        as_encoded = self.extractor_version == 1
        found = Occurrences.of(harmony, self.viewpoints, as_encoded=as_encoded).only(self.used)
        if not len(found.key):
            raise InputError("has no pattern of the families that are left; keep more of them")
        return found

    def prepare(self, music: Score) -> Example:
        harmony = analyse(music)
        return Example(music, Bag.of(self.occurrences(harmony), len(music)), contexts_of(harmony))

    def fit(self, examples: Sequence[Example], labels: Labels, *, seed: int) -> CommitteeClassifier:
        """`seed` is for the full experts, which have no say in a verdict."""
        bags, scores = [one.bag for one in examples], [one.score for one in examples]
        usage = partial(Usage.fit, bags, scores, labels, self.viewpoints)
        return CommitteeClassifier(
            self,
            Attributor.fit(examples, labels, self.chosen_background, repertoire(self.used).weights),
            partial(Experts.fit, [one.contexts for one in examples], labels, Training(), seed=seed),
            usage,
        )

    def restore(self, state: State) -> CommitteeClassifier:
        return CommitteeClassifier(
            self,
            Vote.restore(state) if self.extractor_version == 1 else Attributor.restore(state),
            partial(Experts.restore, state.within("experts")),
            partial(Usage.restore, state.within("usage")) if "usage" in state.settings else None,
        )

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        return {}
