"""The calls of the public API that run in a worker. Each yields its results as it has them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import ZipFile

import stilema
from stilema.corpus.manifest import MANIFEST_NAME, read_manifest
from stilema.corpus.pieces import with_notes
from stilema.errors import InputError
from stilema.evidence import shown_name
from stilema.models.inputs import read_named
from stilema.models.kinds import KINDS
from stilema.models.model import EXTENSION, Model
from stilema.parallel.progress import track
from stilema.workspace.collection import TABLE_NAMES
from stilema.workspace.contents import content_of, grouped

Results = Iterator[dict[str, Any]]
_FIGURES = ("balanced_accuracy", "balanced_accuracy_interval", "styles", "confusion", "values")


class Question(NamedTuple):
    """What is asked of a model about some scores. `piece` counts from 1, in a book of tunes.

    `contents` tell it from the same question about files that have since changed. A `notice`
    warns of the model, at the top of the page.
    """

    model: str | Path
    scores: tuple[Path, ...]
    contents: tuple[str, ...] = ()
    notice: str = ""
    piece: int = 1
    bars: str | None = None
    seed: int = 0


def check_files(paths: tuple[Path, ...]) -> Iterator[list[str]]:
    """For each score, model or table, the reason why it cannot be used, or nothing."""

    def reason(path: Path) -> str:
        try:
            if path.name.lower() in TABLE_NAMES:
                read_manifest(path, labelled=path.name.lower() != MANIFEST_NAME)
            elif path.suffix.lower() != EXTENSION:
                with_notes(max(read_named(path, "score"), key=lambda piece: len(piece.music)))
            elif KINDS[_model(path).kind].is_played:
                return "judges playing, not scores; use it with stilema listen"
        except InputError as error:
            return str(error)
        return ""

    yield list(map(reason, paths))


def describe_model(source: str | Path) -> Results:
    from stilema.api.harmonize import four_part_styles

    model = _model(source)
    yield {
        "is_played": KINDS[model.kind].is_played,
        "shown_styles": list(map(shown_name, model.styles)),
        "values": model.value_names,
        "harmonizes": bool(four_part_styles(model)),
        "outdated": model.is_outdated,
    }


def explain(question: Question) -> Results:
    source, pieces = _piece(question)
    explanation = stilema.explain(_model(question.model), source, bars=question.bars)
    title = f"{explanation.classification.file_stem} report"
    yield {"page": explanation.html(), "title": title, "pieces": pieces}


def together(question: Question) -> Results:
    found = stilema.classify(_model(question.model), *question.scores, together=True)
    yield {
        "page": found.html(),
        "title": f"{found[0].file_stem} together",
        "json": found.cited_json(),
    }


def harmonize(question: Question) -> Results:
    source, pieces = _piece(question)
    settings = stilema.harmonize_in_each_style(_model(question.model), source, seed=question.seed)
    title = f"{Path(source).stem} in each style"
    yield {"page": settings.html(), "title": title, "pieces": pieces}


def learn(
    folder: Path, without: list[str] | None = None, background: Path | None = None
) -> Results:
    """The model, with its record and its test."""
    from stilema.api.audit import corpus_warnings
    from stilema.api.evaluate import train_and_evaluate

    corpus = _corpus(folder)
    for each in track([corpus], "Learning", 1):
        model, evaluate = train_and_evaluate(each, without=without, background=background)
    try:
        tested, untested = evaluate().to_json(), None
    except InputError as error:
        tested, untested = {}, _why_untestable(corpus) or str(error)
    with TemporaryDirectory() as drafts:
        model.save(draft := Path(drafts, f"model{EXTENSION}"))
        yield {
            "model": draft.read_bytes(),
            "pieces": model.piece_counts or {"values": len(corpus.pieces)},
            "skipped": tested.get("skipped", corpus.skipped),
            "evaluation": {name: tested[name] for name in _FIGURES if name in tested} or None,
            "groups": grouped(
                zip((p.name for p in corpus.pieces), corpus.group_names, strict=True)
            ),
            "warnings": corpus_warnings(corpus),
            "untested": untested,
        }


def audit(folder: Path) -> Results:
    yield {"page": stilema.audit(_corpus(folder)).html()}


def compare(folder: Path) -> Results:
    yield {"page": stilema.compare(_corpus(folder)).html()}


def hold_out(folder: Path, column: str, without: list[str] | None) -> Results:
    evaluation = stilema.evaluate(_corpus(folder), hold_out=column, without=without)
    yield {"page": evaluation.html(), "column": column, "without": without}


def explore(folder: Path, without: list[str] | None) -> Results:
    from stilema.api.explore import MOST_WORKS

    corpus = stilema.load_corpus(folder, kind="score", labelled=False, most_pieces=MOST_WORKS)
    yield {"page": stilema.explore(corpus, without=without).html(), "without": without}


def habits(folder: Path, _version: str) -> Iterator[bytes]:
    """An archive of the table of habits and of their definitions."""
    corpus = stilema.load_corpus(folder.relative_to(Path.cwd()), kind="score", labelled=False)
    with TemporaryDirectory() as drafts, ZipFile(buffer := BytesIO(), "w") as archive:
        for path in stilema.features(corpus, habits=True).save(Path(drafts, "habits.csv")):
            archive.write(path, path.name)
    yield buffer.getvalue()


def groups(folder: Path, _version: str) -> Iterator[list[dict[str, Any]]]:
    yield stilema.groups(_corpus(folder)).to_json()


def _corpus(folder: Path) -> stilema.Corpus:
    return stilema.load_corpus(folder, kind="score")


def _why_untestable(corpus: stilema.Corpus) -> str | None:
    """Each style needs a work to learn from while another is held out."""
    if len(corpus.styles) == 1:
        return "With one style there is no other to test it against."
    groups = set(zip(corpus.labels.style.tolist(), corpus.labels.group.tolist(), strict=True))
    works = Counter(corpus.styles[style] for style, _ in groups)
    if few := sorted(style for style, count in works.items() if count < 2):
        return f"A test needs two different works of each style. There is one of {', '.join(few)}."
    return None


def _piece(question: Question) -> tuple[str, int]:
    """How to name a piece of a file, and how many the file has: a tune book has many."""
    (score,) = question.scores
    pieces = len(stilema.read(score, kind="score"))
    return f"{score}#{question.piece}" if pieces > 1 else str(score), pieces


def _model(source: str | Path) -> Model:
    return _loaded(source, content_of(source))


@lru_cache(maxsize=3)
def _loaded(source: str | Path, _content: str) -> Model:
    return stilema.load_model(source)
