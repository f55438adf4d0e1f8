"""What another edition, a trip through MIDI, or a splice of two composers does to a verdict."""

import tempfile
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

import stilema
from benchmarks.blind import blind_splits
from benchmarks.figures import Figure
from benchmarks.score_doubt import part
from stilema.formats.midi.writer import write_midi
from stilema.formats.musicxml.writer import write_musicxml
from stilema.formats.notation.bars import BarMarks, Metre
from stilema.learn.metrics import balanced_accuracy
from stilema.music.score import NOTE_COLUMNS, Score
from stilema.theory.harmony import analyse

SPLICES_PER_PAIR = 3
LEAST_BARS = 3


def doubled(score):
    bars = replace(
        score.bars,
        start_quarters=2 * score.bars.start_quarters,
        downbeat_quarters=2 * score.bars.downbeat_quarters,
        metre_unit=score.bars.metre_unit / 2,
    )
    times = {name: 2 * getattr(score, name) for name in ("onset_quarters", "duration_quarters")}
    return replace(score, bars=bars, **times)


def through(write, path, score):
    path.write_bytes(write(score))
    return stilema.read(path, kind="score")[0]


def on_two_staves(score):
    """As in a hymnal: two voices in unison are one note, and neither keeps its name."""
    staff = (score.staff > score.staff.max() / 2).astype(int)
    notes = np.c_[score.onset_quarters, score.duration_quarters, score.pitch, staff]
    return replace(score, voice=staff, staff=staff).select(
        np.unique(notes, axis=0, return_index=True)[1]
    )


def in_one_voice(score):
    return replace(score, voice=0 * score.voice, staff=0 * score.staff)


def in_common_time(score):
    """The piece on C with a crotchet pulse, starting on a stress, and whether it is minor."""
    harmony = analyse(score)
    beats = harmony.beats
    stresses = beats.onset_quarters[beats.stressed]
    pulse = beats.length_quarters[0]
    if len(stresses) < 4 * LEAST_BARS + 2 or not np.allclose(np.diff(stresses), 2 * pulse):
        return None
    score = score.transposed((6 - harmony.key.tonic) % 12 - 6)
    score = score.select(score.onset_quarters >= stresses[0])
    onset = (score.onset_quarters - stresses[0]) / pulse
    score = replace(score, onset_quarters=onset, duration_quarters=score.duration_quarters / pulse)
    return score, harmony.key.minor


def spliced(first, second, rng):
    """The opening bars of one piece and the closing bars of another, and the first bar of those."""
    cuts = [
        4 * rng.integers(LEAST_BARS, s.end_quarters // 4 - LEAST_BARS + 1) for s in (first, second)
    ]
    head = first.select(first.onset_quarters < cuts[0])
    head = replace(
        head, duration_quarters=np.minimum(head.release_quarters, cuts[0]) - head.onset_quarters
    )
    tail = second.select(second.onset_quarters >= cuts[1])
    tail = replace(tail, onset_quarters=tail.onset_quarters - cuts[1] + cuts[0])
    columns = {name: np.r_[getattr(head, name), getattr(tail, name)] for name in NOTE_COLUMNS}
    barlines = {4.0 * bar: bar + 1 for bar in range(int(tail.end_quarters // 4) + 1)}
    bars = BarMarks(barlines, {0.0: Metre(4, 4)}).build(tail.end_quarters)
    return Score(**columns, bars=bars), cuts[0] // 4 + 1


def seam_errors(model, pieces, rng):
    """How many bars the strongest change of style lies from each seam."""
    pools = {}
    for piece in pieces:
        if found := in_common_time(piece.music):
            pools.setdefault((piece.entry.style, found[1]), []).append(found[0])
    for one, other in permutations(pools, 2):
        for _ in range(SPLICES_PER_PAIR * (one[1] == other[1])):
            halves = (pools[key][rng.integers(len(pools[key]))] for key in (one, other))
            score, seam = spliced(*halves, rng)
            found = stilema.explain(model, score).to_json()["strongest_change"]
            yield abs(found["bar"] + (found["beat"] - 1) / 4 - seam) if found else np.inf


def run(data: Path) -> list[Figure]:
    figures, errors = [], []
    with tempfile.TemporaryDirectory() as folder:
        editions = {
            "as given": lambda score: score,
            "transposed": lambda score: score.transposed(3),
            "doubled": doubled,
            "through MusicXML": lambda s: through(write_musicxml, Path(folder, "a.musicxml"), s),
            "through MIDI": lambda s: through(write_midi, Path(folder, "a.mid"), s),
            "in one MIDI track": lambda s: editions["through MIDI"](in_one_voice(s)),
            "with staves reversed": lambda s: replace(
                s, voice=s.voice.max() - s.voice, staff=s.staff.max() - s.staff
            ),
            "on two staves": on_two_staves,
        }
        for task in ("chorales", "sonatas"):
            corpus = stilema.load_corpus(data / f"{task}.csv")
            found = {name: np.zeros(corpus.labels.ratings.shape) for name in editions}
            verdicts = {name: np.empty(len(corpus.pieces), object) for name in editions}
            for training, test in blind_splits(data, corpus):
                model, pieces = (
                    stilema.train(part(corpus, training)),
                    [corpus.pieces[r] for r in test],
                )
                for name, edition in editions.items():
                    results = stilema.classify(model, *(edition(piece.music) for piece in pieces))
                    found[name][test] = [list(one.probabilities.values()) for one in results]
                    verdicts[name][test] = [one.style or one.verdict for one in results]
                if task == "chorales":
                    errors += seam_errors(model, pieces, np.random.default_rng(test[0]))
            for name, probabilities in found.items():
                accuracy = balanced_accuracy(corpus.labels.style, probabilities)
                changed = (probabilities.argmax(1) != found["as given"].argmax(1)).sum()
                figures.append(Figure(f"{task} {name} ({changed} changed)", 100 * accuracy, "%"))
                same = 100 * np.mean(verdicts[name] == verdicts["as given"])
                figures.append(Figure("of them, with the same verdict", same, "%"))
    near = 100 * np.mean(np.array(errors) <= 2)
    return [
        *figures,
        Figure(f"seams of {len(errors)} chorale splices found within 2 bars", near, "%"),
    ]
