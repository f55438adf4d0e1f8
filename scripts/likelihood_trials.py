"""Trials on the background's own composers, and the constants of the likelihood ratio from them.

A trial sets a work, or an excerpt, against a few known works of one composer. The work is by that
composer or by another of the same collection. Neither is in the background of the trial.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

import stilema
from stilema.attribution import likelihood_ratio as model
from stilema.attribution.background import Background, Profile
from stilema.attribution.committee import Committee
from stilema.attribution.likelihood_ratio import Constants, Measures
from stilema.attribution.prepared import PreparedScore
from stilema.attribution.verifier import Verifier
from stilema.corpus.hold_out import column_values
from stilema.learn.folds import linked_groups
from stilema.learn.method import Labels
from stilema.music.excerpt import random_excerpt

FOLDS = 5
# The collections that are left out together, as a missing genre.
GENRES = (
    ("1400s", "1520s", "polish-early"),
    ("baroque",),
    ("hymns",),
    ("keyboard",),
    ("polish-classical",),
    ("polish-romantic", "piano", "quartets", "rags", "songs"),
    ("fiddle tunes", "folk songs"),
)
# A book of tunes is no author, so these teach the model but have no say in its error rates.
ANONYMOUS = GENRES[-1]
WORKS_KNOWN = (1, 2, 3, 8, 20)
LEAST_WORKS = 8
DRAWS = 4
MOVEMENTS, OWN_WORKS, STRANGERS, FOREIGNERS = 4, 12, 24, 2
EXCERPT_NOTES = (30, 480)


class Trials(NamedTuple):
    """`genre` numbers the genre that was left out, or is -1 where only composers were.

    A trial `is_usual` if it is of a whole work by a composer of the candidate's collection, and
    that genre is in the background.
    """

    measures: Measures
    same: np.ndarray
    genre: np.ndarray
    is_whole: np.ndarray
    is_usual: np.ndarray

    def log_ratios(self, constants: Constants) -> np.ndarray:
        in_genre = model.log_ratio_in_genre(self.measures, constants)
        missing = model.missing_genre(self.measures, constants)
        return model.log_ratios(in_genre[:, None], missing[:, None])[:, 0]


class Round(NamedTuple):
    """A background without some composers, or without the genre of this number."""

    genre: int
    left_out: np.ndarray
    background: Background


def rounds_of(corpus: stilema.Corpus, examples: list[PreparedScore]) -> list[Round]:
    style, collection = corpus.labels.style, column_values(corpus, "collection")
    fold = composer_folds(style, collection)
    parts = [(-1, fold == number) for number in range(FOLDS)]
    parts += [(number, np.isin(collection, names)) for number, names in enumerate(GENRES)]
    bags = np.array([example.bag for example in examples])
    return [Round(genre, out, Background.fit(bags[~out], style[~out])) for genre, out in parts]


def labels_of(corpus: stilema.Corpus) -> Labels:
    """Copies are one work here, under whatever names."""
    links = [*enumerate(corpus.labels.group.tolist()), *corpus.copies]
    return replace(corpus.labels, group=linked_groups(len(corpus.pieces), links))


def run_trials(
    corpus: stilema.Corpus, examples: list[PreparedScore], rounds: list[Round]
) -> Trials:
    labels, collection = labels_of(corpus), column_values(corpus, "collection")
    rng, rows = np.random.default_rng(0), []
    sizes = rng.permutation(np.geomspace(*EXCERPT_NOTES, len(examples), dtype=int))
    excerpts = [
        Committee().prepare(random_excerpt(example.score, size, rng)).bag
        for example, size in zip(examples, sizes, strict=True)
    ]
    for genre, left_out, background in rounds:
        unseen = np.flatnonzero(left_out).tolist()
        wholes = {row: background.profile(examples[row].bag) for row in unseen}
        parts = {row: background.profile(excerpts[row]) for row in unseen}
        for known, rivals, tested in draws(left_out, labels, collection, rng):
            verifier = Verifier.fit(
                background,
                [wholes[row] for row in known],
                Labels(0 * known, labels.group[known], np.ones((len(known), 1))),
                np.full(len(known), -1),
                [wholes[row] for row in rivals],
            )
            for pieces, chosen in ((wholes, tested), (parts, tested[::3])):
                for row in chosen:
                    same = labels.style[row] == labels.style[known[0]]
                    is_near = collection[row] == collection[known[0]] not in ANONYMOUS
                    facts = same, genre, pieces is wholes, pieces is wholes and is_near
                    rows.append([*facts, *measured(verifier, pieces[row])])
    same, genre, is_whole, is_usual, *measures = np.array(rows).T
    is_usual = (is_usual > 0) & (genre < 0)
    return Trials(Measures(*measures), same > 0, genre.astype(int), is_whole > 0, is_usual)


def measured(verifier: Verifier, piece: Profile) -> list[float]:
    return [measure.item() for measure in verifier.measures(piece)]


def composer_folds(composer: np.ndarray, collection: np.ndarray) -> np.ndarray:
    """Each collection's composers are dealt out, the most prolific first and two at a time."""
    _, first, works = np.unique(composer, return_index=True, return_counts=True)
    order = np.lexsort((-works, collection[first]))
    names = collection[first][order]
    rank = np.arange(len(order)) - np.searchsorted(names, names)
    fold = (rank // 2 + np.unique(names, return_inverse=True)[1]) % FOLDS
    return fold[np.argsort(order)][composer]


def draws(
    left_out: np.ndarray, labels: Labels, collection: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Known works of one composer, sometimes those of two rivals, and the works to put to them."""
    for name, composer in sorted({*zip(collection[left_out], labels.style[left_out], strict=True)}):
        is_near, is_own = left_out & (collection == name), labels.style == composer
        for count in WORKS_KNOWN * DRAWS:
            own, near, far = (
                rng.permutation(np.flatnonzero(chosen))
                for chosen in (is_near & is_own, is_near & ~is_own, left_out & ~is_near & ~is_own)
            )
            works = list(dict.fromkeys(labels.group[own]))
            if len(works) < max(LEAST_WORKS, count + 2) or not len(near):
                continue
            movements = rng.choice([1, MOVEMENTS])
            known = np.concatenate([own[labels.group[own] == w][:movements] for w in works[:count]])
            unknown, near = (of[~np.isin(labels.group[of], works[:count])] for of in (own, near))
            rivals = list(dict.fromkeys(labels.style[near]))[:-1][: rng.choice([0, 0, 2])]
            theirs = [row for one in rivals for row in near[labels.style[near] == one][:count]]
            strangers = near[~np.isin(labels.style[near], rivals)]
            tested = np.r_[unknown[:OWN_WORKS], strangers[:STRANGERS], far[:FOREIGNERS]]
            yield known, np.array(theirs, int), tested


def fitted_constants(trials: Trials) -> Constants:
    """First whether a genre is missing, and then the ratio that gives the least Cllr with that."""
    # Each missing genre weighs the same, and so do the same and another author.
    cell, is_missing = 2 * (trials.genre + 1) + trials.same, trials.genre >= 0
    weight = np.where(is_missing, 1 / len(GENRES), 1) / np.bincount(cell)[cell]
    # With rivals, a genre that the background lacks is not missing from the reference music.
    own = trials.same & trials.is_whole & (trials.measures.rivalry == 0)
    terms = model.missing_genre_terms(trials.measures)[own]
    regression = LogisticRegression().fit(terms, is_missing[own], weight[own] * len(weight))
    of_genre = [*regression.intercept_, *regression.coef_[0]]
    weight *= np.where(is_missing, model.MISSING_GENRE_PRIOR, 1 - model.MISSING_GENRE_PRIOR)

    def cllr(logarithms: np.ndarray) -> float:
        ratios = trials.log_ratios(Constants(*np.exp(logarithms), *of_genre))
        return np.average(np.logaddexp(0, np.where(trials.same, -ratios, ratios)), weights=weight)

    start = np.log(model.FITTED[: -len(of_genre)])
    return Constants(*np.exp(minimize(cllr, start).x), *of_genre)
