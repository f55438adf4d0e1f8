"""Our default method for scores: which of the candidates wrote a piece, and whether any did."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np

from stilema.attribution.attributor import Attributor
from stilema.attribution.likelihood_ratio import SURE_AMONG
from stilema.attribution.prepared import PreparedScore, Weighing
from stilema.attribution.repertoire import Repertoire, repertoire
from stilema.attribution.usage import PatternCounts, Usage
from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.evidence import BarPlaces, Evidence
from stilema.experts.networks import Experts, ExpertTraining
from stilema.habits.survey import HabitCounts
from stilema.learn.method import Classifier, Judgement, Labels, Method, State
from stilema.music.score import Score
from stilema.parallel.threads import one_thread
from stilema.patterns.bags import Bag
from stilema.patterns.viewpoints import Occurrences, Viewpoint, default_viewpoints
from stilema.results import counted
from stilema.theory.harmony import Harmony, analyse
from stilema.theory.weights import extractor_facts

# Of a larger background of the user's, an even sample is as good.
MOST_BACKGROUND = 3000


class Weighed(NamedTuple):
    """A judgement taken apart. Columns are the styles, or a single style and someone else.

    `weighing` has a row for each of the piece's distinct `keys`, which `found` locates.
    """

    judgement: Judgement
    evidence: Evidence
    harmony: Harmony
    found: Occurrences
    keys: np.ndarray
    weighing: Weighing


class KnownRatios(NamedTuple):
    """A style's log-ratios for its held-out works and for others', and the same in the trials."""

    own: np.ndarray
    others: np.ndarray
    own_in_trials: np.ndarray
    others_in_trials: np.ndarray


@dataclass(frozen=True, eq=False)
class CommitteeClassifier(Classifier):
    """The default classifier of scores: an `attributor`, and what explanations need beside it.

    The full experts and the usage are made when first needed: after `train` has returned, and
    never in cross-validation.
    """

    method: Committee
    attributor: Attributor
    make_experts: Callable[[], Experts]
    make_usage: Callable[[], Usage | None] = lambda: None

    @cached_property
    @one_thread()
    def experts(self) -> Experts:
        return self.make_experts()

    @cached_property
    def usage(self) -> Usage | None:
        return self.make_usage()

    @property
    def confusion(self) -> np.ndarray | None:
        return self.attributor.confusion

    @property
    def repertoire(self) -> Repertoire | None:
        """The built-in one, unless the model was trained against another release's."""
        own = self.attributor.background
        return repertoire() if own and own.notes == repertoire().background.notes else None

    def known_ratios(self, style: int) -> KnownRatios:
        (ratios, truth), trials = self.attributor.held_out, repertoire()
        own, others = ratios[truth == style, style], ratios[truth != style, style]
        return KnownRatios(own, others, trials.own_ratios, trials.other_ratios)

    @property
    def verifies(self) -> bool:
        """Whether it knows a single style, and sets that against someone else."""
        return self.confusion is not None and len(self.confusion) == 1

    def with_confusion(self, confusion: np.ndarray) -> CommitteeClassifier:
        """With the counts of a fuller test than that of its inner folds."""
        choice = replace(self.attributor.choice, confusion=confusion)
        return replace(self, attributor=replace(self.attributor, choice=choice))

    def judge(self, example: PreparedScore) -> Judgement:
        return self.attributor.judge(example)

    def weigh(self, harmony: Harmony) -> Weighed:
        """A pattern's evidence is shared among its occurrences, and lands on their last notes."""
        found = self.method.occurrences(harmony)
        bag = Bag.of(found, len(harmony.score))
        example = PreparedScore(harmony.score, bag)
        weighing = self.attributor.weigh(example)
        each = (weighing.by_pattern / bag.counts[:, None])[np.searchsorted(bag.keys, found.key)]
        beat, beats = harmony.note_beat[found.note], len(harmony.beats)
        by_beat = np.column_stack([np.bincount(beat, style, beats) for style in each.T])
        evidence = Evidence(BarPlaces(**harmony.places()), by_beat)
        return Weighed(self.judge(example), evidence, harmony, found, bag.keys, weighing)

    def state(self) -> State:
        usage = cast(Usage, self.usage).state()
        return State.nest(**self.attributor.states(), experts=self.experts.state(), usage=usage)


@dataclass(frozen=True)
class Committee(Method):
    """The default method for scores, which counts the patterns that its `viewpoints` see.

    `without` names families of them to leave out. The user's `background` joins the built-in one
    while fitting.
    """

    sure_threshold: ClassVar[float] = SURE_AMONG
    has_background = True

    viewpoints: Sequence[Viewpoint] = default_viewpoints()
    extractor_version: int = 4
    without: Sequence[str] = ()
    background: Sequence[PreparedScore] | None = field(default=None, repr=False)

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
    def used(self) -> tuple[int, ...]:
        """The numbers of the viewpoints that are not left out."""
        return tuple(n for n, v in enumerate(self.viewpoints) if v.family not in self.without)

    @property
    def extractor(self) -> dict[str, Any]:
        return extractor_facts("patterns", self.extractor_version)

    @property
    def credit(self) -> str:
        if not self.background:
            return repertoire().credit
        return f"{repertoire().credit} The user added {counted(len(self.background), 'work')}."

    def with_background(self, corpus: Corpus) -> Committee:
        _, examples = corpus.prepared(self)
        return replace(self, background=examples[:: -(-len(examples) // MOST_BACKGROUND)])

    def occurrences(self, harmony: Harmony) -> Occurrences:
        found = self._found(harmony).only(self.used)
        if not len(found.key):
            raise InputError("has no pattern of the families that are left; keep more of them")
        return found

    def _found(self, harmony: Harmony) -> Occurrences:
        return Occurrences.of(harmony, self.viewpoints)

    def prepare(self, music: Score) -> PreparedScore:
        return PreparedScore(music, Bag.of(self.occurrences(analyse(music)), len(music)))

    def fit(
        self, examples: Sequence[PreparedScore], labels: Labels, *, seed: int
    ) -> CommitteeClassifier:
        """`seed` is for the full experts, which have no part in a verdict."""
        background = repertoire(self.used).background
        attributor = Attributor.fit(examples, labels, background, self.background or ())

        def experts() -> Experts:
            pieces = [one.contexts for one in examples]
            return Experts.fit(pieces, labels, ExpertTraining(), seed=seed)

        def usage() -> Usage:
            patterns = PatternCounts.of([one.bag for one in examples], labels, self.viewpoints)
            return Usage.of(patterns, HabitCounts.of([one.score for one in examples]), labels)

        return CommitteeClassifier(self, attributor, experts, usage)

    def restore(self, state: State) -> CommitteeClassifier:
        return CommitteeClassifier(
            self,
            Attributor.restore(state),
            partial(Experts.restore, state.within("experts")),
            partial(Usage.restore, state.within("usage")),
        )

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        return {}
