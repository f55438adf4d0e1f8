"""Every score, turned into MEI by Verovio and into MusicXML by music21, against its original.

Converting takes hours, so the results are kept in the folder that STILEMA_CONVERSIONS names, or
else in the user's cache, and a later run goes on where the last one stopped. The files that fall
short are listed there in `differences.csv`. To convert now and compare later, or to compare only
what is converted so far, run this module itself.
"""

import argparse
import csv
import json
import multiprocessing
import os
import random
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import platformdirs
import verovio
from music21 import converter

from benchmarks.figures import Figure
from stilema.errors import InputError
from stilema.formats.extensions import NOTATION_EXTENSIONS
from stilema.formats.files import read_scores, score_from_stream
from stilema.music.score import Score

CACHE = Path(
    os.environ.get("STILEMA_CONVERSIONS") or platformdirs.user_cache_path("stilema-conversions")
)
FORMS = {"mei": "MEI by Verovio", "musicxml": "MusicXML by music21"}
ENOUGH = 0.99
PATIENCE_SECONDS = 600
# Kern spells out the notes under these; Verovio writes tremolo, cue and repeat signs for them.
_KERN_ABBREVIATIONS = re.compile(rb"\*X?(tremolo|cue|rep)\b")

Notes = Counter[tuple[float, float, int]]


def run(data: Path, *, convert: bool = True) -> list[Figure]:
    figures, differences = [], []
    for form, name in FORMS.items():
        outcomes: Counter[str] = Counter()
        for source in _scores_in(data):
            target = _place(data, source, form)
            if not convert and not target.exists() and not target.with_suffix(".failed").exists():
                continue
            outcome, share = _compare(data, source, form)
            outcomes[outcome] += 1
            if outcome != "agrees":
                differences.append((form, source.relative_to(data), f"{share:.3f}", outcome))
        left_out = {kind: outcomes.pop(kind, 0) for kind in ("not converted", "original refused")}
        if compared := outcomes.total():
            share = 100 * outcomes.pop("agrees", 0) / compared
            figures.append(Figure(f"{name}: 99% of the notes, of {compared:,} files", share, "%"))
        for kind, count in (*outcomes.most_common(), *left_out.items()):
            figures.append(Figure(f"{name}: {kind}", count, "files"))
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "differences.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("format", "file", "share", "cause"), *differences])
    return figures


def _compare(data: Path, source: Path, form: str) -> tuple[str, float]:
    """What became of a score, and the share of notes that kept their onset, length and pitch."""
    if (original := _read(source)) is None:
        return "original refused", 0.0
    if (target := _converted(data, source, form)) is None:
        return "not converted", 0.0
    notes = _read(target)
    if (share := _share(original, notes)) >= ENOUGH:
        return "agrees", share
    if form == "mei" and _KERN_ABBREVIATIONS.search(source.read_bytes()):
        spelled = _made(CACHE / "spelled-out" / target.relative_to(CACHE), _to_full_mei, source)
        if spelled and _share(original, _read(spelled)) >= ENOUGH:
            return "agrees if Verovio keeps the notes under tremolo, cue and repeat signs", share
    if form == "musicxml":
        reread = _made(CACHE / "reread" / f"{target.relative_to(CACHE)}.json", _reread, target)
        theirs = reread and Counter(map(tuple, json.loads(reread.read_text())))
        if _share(original, theirs) < ENOUGH:
            return "music21 does not get the original back from its own file either", share
    return "conversion refused" if notes is None else "differs otherwise", share


def _read(path: Path) -> Notes | None:
    try:
        return _notes(read_scores(path))
    except InputError:
        return None


def _notes(scores: list[Score]) -> Notes:
    notes: Notes = Counter()
    for score in scores:
        # The nudge keeps a time such as 1/16, which ends in 5, off the edge of rounding.
        times = ((t + 1e-6).round(3) for t in (score.onset_quarters, score.duration_quarters))
        notes.update(zip(*(column.tolist() for column in (*times, score.pitch)), strict=True))
    return notes


def _share(original: Notes, other: Notes | None) -> float:
    if other is None:
        return 0.0
    most = max(original.total(), other.total())
    return (original & other).total() / most if most else 1.0


def _to_mei(source: Path, target: Path) -> None:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "xmlIdSeed": 1, "expandNever": True})
    if not toolkit.loadFile(str(source)):
        sys.exit(1)
    target.write_text(toolkit.getMEI(), encoding="utf-8")


def _to_full_mei(source: Path, target: Path) -> None:
    target.write_bytes(_KERN_ABBREVIATIONS.sub(b"*", source.read_bytes()))
    _to_mei(target, target)


def _to_musicxml(source: Path, target: Path) -> None:
    converter.parse(source, forceSource=True, storePickle=False).write("musicxml", target)


def _reread(source: Path, target: Path) -> None:
    score = score_from_stream(converter.parse(source, forceSource=True, storePickle=False))
    target.write_text(json.dumps(list(_notes([score]).elements())))


def _scores_in(folder: Path) -> list[Path]:
    """Shuffled, so that what is converted at any moment is a fair sample."""
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in NOTATION_EXTENSIONS)
    return random.Random(0).sample(paths, len(paths))


def _place(data: Path, source: Path, form: str) -> Path:
    return CACHE / form / f"{source.relative_to(data)}.{form}"


def _converted(data: Path, source: Path, form: str) -> Path | None:
    return _made(_place(data, source, form), _to_mei if form == "mei" else _to_musicxml, source)


def _made(target: Path, make: Callable[[Path, Path], None], source: Path) -> Path | None:
    """The target, made now if it was never tried; None if making it fails."""
    failure = target.with_suffix(".failed")
    if not target.exists() and not failure.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = CACHE / f"draft-{os.getpid()}{target.suffix}"
        # Verovio can abort the process that it runs in, and music21 can run for ever.
        child = multiprocessing.Process(target=_quietly, args=(make, source, draft), daemon=True)
        child.start()
        child.join(PATIENCE_SECONDS)
        if child.exitcode == 0 and draft.exists():
            draft.replace(target)
        else:
            child.kill()
            failure.touch()
    return target if target.exists() else None


def _quietly(make: Callable[[Path, Path], None], source: Path, target: Path) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    with warnings.catch_warnings(action="ignore"):
        make(source, target)


def main() -> None:
    parser = argparse.ArgumentParser(description="Convert the scores, and compare nothing yet.")
    parser.add_argument("data", type=Path)
    parser.add_argument("first", nargs="*", help="subfolders to convert before the rest")
    parser.add_argument("--so-far", action="store_true", help="only compare what is converted")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    if arguments.so_far:
        for figure in run(data, convert=False):
            print(f"{figure.name}: {figure.ours:.4g} {figure.unit}")
        return
    for folder in (*arguments.first, ""):
        for form in FORMS:
            for source in _scores_in(data / folder):
                _converted(data, source, form)


if __name__ == "__main__":
    main()
