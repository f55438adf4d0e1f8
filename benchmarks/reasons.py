"""Whether what `compare` says of a dozen works a style holds in other works, and of fugues."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from benchmarks.figures import Figure
from benchmarks.score_doubt import part
from stilema.attribution.committee import Committee
from stilema.patterns.bags import common_keys, count_matrix
from stilema.patterns.words import pattern_name

TASKS = ("sonatas", "renaissance", "chorales")
DRAWS, WORKS, OTHER_PIECES = 3, 12, 30


def drawn(corpus: stilema.Corpus, rng: np.random.Generator) -> tuple[list[int], list[int]]:
    """One piece from each of a dozen groups a style, and pieces of the other groups."""
    labels, seen, unseen = corpus.labels, [], []
    for style in range(labels.style_count):
        rows = rng.permutation(np.flatnonzero(labels.style == style))
        firsts = np.unique(labels.group[rows], return_index=True)[1]
        own = rng.permutation(rows[firsts])[:WORKS]
        seen += list(own)
        unseen += list(rows[~np.isin(labels.group[rows], labels.group[own])][:OTHER_PIECES])
    return seen, unseen


def rates(corpus: stilema.Corpus, wanted: set[str]) -> dict[str, np.ndarray]:
    """Each piece's rate of the habits and patterns with these names."""
    method, habits = Committee(), stilema.features(corpus, habits=True)
    bags = [method.prepare(piece.music).bag for piece in corpus.pieces]
    keys = {pattern_name(key, method.viewpoints): key for key in common_keys(bags).tolist()}
    keys = {name: key for name, key in keys.items() if name in wanted}
    counts = count_matrix(bags, np.array(list(keys.values()))).toarray().T
    patterns = dict(zip(keys, counts / [bag.notes for bag in bags], strict=True))
    return dict(zip(habits.names, habits.values.T, strict=True)) | patterns


def outcomes(corpus: stilema.Corpus, rng: np.random.Generator) -> Iterator[tuple[bool, bool]]:
    """For each rule, whether it is beyond chance, and whether the other works differ its way."""
    seen, unseen = (part(corpus, np.array(rows)) for rows in drawn(corpus, rng))
    rules = stilema.compare(seen).rules
    found = rates(unseen, {rule["rule"] for rule in rules})
    for rule in rules:
        is_own = unseen.labels.style == unseen.styles.index(rule["style"])
        rate = np.nan_to_num(found.get(rule["rule"], 0 * is_own))
        lead = rate[is_own].mean() - rate[~is_own].mean()
        yield rule["beyond_chance"], lead > 0 if rule["favours"] else lead < 0


def is_fooled(corpus: stilema.Corpus, rng: np.random.Generator) -> bool:
    """Whether anything is beyond chance once the labels are shuffled."""
    seen = part(corpus, np.array(drawn(corpus, rng)[0]))
    styles = rng.permutation([piece.entry.style for piece in seen.pieces]).tolist()
    pieces = [
        piece._replace(entry=replace(piece.entry, style=style))
        for piece, style in zip(seen.pieces, styles, strict=True)
    ]
    return any(
        rule["beyond_chance"] for rule in stilema.compare(replace(seen, pieces=pieces)).rules
    )


def run(data: Path) -> Iterator[Figure]:
    rng, fooled, found = np.random.default_rng(0), [], []
    for task in TASKS:
        corpus = stilema.load_corpus(data / f"{task}.csv")
        own = [pair for _ in range(DRAWS) for pair in outcomes(corpus, rng)]
        sure = f"{sum(is_sure for is_sure, _ in own) / DRAWS:.0f} of them beyond chance"
        yield Figure(f"{task}: rules, {sure}", len(own) / DRAWS, "rules")
        found += own
        fooled += [is_fooled(corpus, rng) for _ in range(DRAWS)]
    is_sure, holds = np.array(found).T
    for name, rows in (("findings beyond chance", is_sure), ("tendencies", ~is_sure)):
        yield Figure(f"of {rows.sum()} {name}, hold in other works", 100 * holds[rows].mean(), "%")
    yield Figure(f"of {len(fooled)} shuffled corpora, have a finding", sum(fooled), "corpora")
    organ = stilema.load_corpus(data / "repertoire" / "frescobaldi-girolamo", labelled=False)
    table = stilema.features(organ, habits=True)
    is_fugal = [
        any(word in p.name for word in ("recercar-", "canzon")) for p in table.corpus.pieces
    ]
    answers = table.values[is_fugal, table.names.index("imitations at the fourth or fifth")]
    yield Figure("Frescobaldi's fugal pieces: entries at the fourth or fifth", answers.mean(), "%")
