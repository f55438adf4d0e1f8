"""Make the built-in background repertoire: ``python -m scripts.train_background DATA``.

``DATA/background.csv`` is a manifest with a ``collection`` column, which gathers composers of one
time and kind. This also prints the constants of ``attribution/likelihood_ratio.py``, which must be
copied there. It takes about ten minutes.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import stilema
from scripts.likelihood_trials import Trials, fitted_constants, rounds_of, run_trials
from stilema.attribution.background import Background
from stilema.attribution.committee import Committee
from stilema.attribution.prepared import PreparedScore
from stilema.attribution.repertoire import Repertoire
from stilema.corpus.pieces import Piece
from stilema.music.fingerprint import Fingerprints

CREDIT = (
    "The background repertoire was learned from encodings by the Josquin Research Project (Jesse "
    "Rodin, Craig Sapp and others; CC BY-NC), the 1520s Project (Benjamin Ory; CC BY-NC 4.0), "
    "OpenScore Lieder and String Quartets (Mark Gotham, Peter Jonas and the OpenScore "
    "transcribers; CC0), the Fryderyk Chopin Institute (CC BY 4.0), Craig Stuart Sapp "
    "(CC BY-NC-SA 4.0), the DCML at EPFL (Johannes Hentschel, Martin Rohrmeier and others; "
    "CC BY-NC-SA 4.0), MusiCAU at Kiel University (CC BY-SA 4.0) and the Open Hymnal Project "
    "(Brian Dumont); and from the tune books and the Essen folk songs (Helmut Schaffrath, Ewa "
    "Dahlig-Turek, Seymour Shlien; non-commercial) in music21's corpus."
)
# The folk tunes of music21's corpus. A book or a region stands for an author.
FOLK_BOOKS = {
    "fiddle tunes": "airdsAirs oneills1850 ryansMammoth miscFolk/americanfifeopus "
    "miscFolk/northumbrianminstrelsyopus",
    "folk songs": "essenFolksong/altdeu10 essenFolksong/ballad40 essenFolksong/erk10 "
    "essenFolksong/han1 essenFolksong/irl essenFolksong/kinder0 essenFolksong/lot "
    "essenFolksong/lux",
}
TUNES_PER_BOOK = {"fiddle tunes": 40, "folk songs": 24}
# Enough to know a whole piece again.
HASHES_PER_WORK = 16
QUANTILES = 1000


def background_corpus(data: Path) -> stilema.Corpus:
    corpus = stilema.load_corpus(data / "background.csv")
    pieces = list(corpus.pieces)
    for collection, books in FOLK_BOOKS.items():
        for book in books.split():
            tunes = stilema.load_corpus(f"music21:{book}").pieces
            for row in np.linspace(0, len(tunes) - 2, TUNES_PER_BOOK[collection], dtype=int):
                name, music, entry = tunes[row]
                entry = replace(entry, group=name, columns={"collection": collection})
                pieces.append(Piece(name, music, entry))
    return replace(corpus, pieces=pieces)


def write(corpus: stilema.Corpus, examples: list[PreparedScore], trials: Trials) -> None:
    constants = fitted_constants(trials)
    for name, value in constants._asdict().items():
        print(f"{name}: float = {value:.3g}")
    ratios, usual = trials.log_ratios(constants), trials.is_usual
    steps = (np.arange(QUANTILES) + 0.5) / QUANTILES
    Repertoire(
        Background.fit([example.bag for example in examples], corpus.labels.style),
        CREDIT,
        [f"{piece.entry.style}: {Path(piece.name).name}" for piece in corpus.pieces],
        Fingerprints.of([hashes[:HASHES_PER_WORK] for hashes in corpus.hashes]),
        *(np.quantile(ratios[usual & (trials.same == same)], steps) for same in (True, False)),
    ).save()


if __name__ == "__main__":
    corpus, examples = background_corpus(Path(sys.argv[1])).prepared(Committee())
    write(corpus, examples, run_trials(corpus, examples, rounds_of(corpus, examples)))
