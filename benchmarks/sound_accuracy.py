"""Styles from sound: accuracy on singing beside two peers, robustness, other sounds, and notes.

The peers are openSMILE's ComParE features and librosa's MFCC statistics, each with a ridge
classifier whose penalty is chosen in training. The transcription's peer is swift-f0.
"""

import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from sklearn.metrics import balanced_accuracy_score

import stilema
from benchmarks.figures import Figure
from stilema.formats.audio.reader import Resampler, read_audio
from stilema.learn.folds import splits
from stilema.learn.method import Labels
from stilema.models.recordings import Ensemble
from stilema.music.recording import Recording
from stilema.sound.notes import transcribe
from stilema.sound.pitch import to_hertz

RATE = 16_000
SPEECH = "Good evening. The next piece was written last winter, and we hope that you will like it."


def run(data: Path) -> Iterator[Figure]:
    yield from transcription(data / "solo-lines")
    corpus, method = stilema.load_corpus(data / "singing.csv"), Ensemble()
    corpus, examples = corpus.prepared(method)
    labels, recordings = corpus.labels, [piece.music for piece in corpus.pieces]
    tests = {
        name: [method.prepare(change(recording)) for recording in recordings]
        for name, change in CHANGES.items()
    }
    others = {
        name: np.vstack([method.prepare(sound).features for sound in sounds])
        for name, sounds in other_sounds().items()
    }
    peers = {"openSMILE ComParE": compare_features(), "librosa MFCCs": mfcc_features}
    tables = {name: np.array(list(map(peer, recordings))) for name, peer in peers.items()}
    sentence = np.array([piece.entry.columns["sentence"] for piece in corpus.pieces])
    own = [
        (np.flatnonzero(singer & (sentence == one)), np.flatnonzero(singer & (sentence != one)))
        for singer in np.unique(labels.group)[:, None] == labels.group
        for one in np.unique(sentence)
    ]
    # A singer's own takes are each a group.
    alone = Labels(labels.style, np.arange(len(sentence)), labels.ratings)
    for task, folds, known in (
        ("unheard singers", list(splits(corpus.folds(seed=0))), labels),
        ("a singer's own model", own, alone),
    ):
        found = {name: np.empty(len(sentence), int) for name in ("", *tests, *tables)}
        named: dict[str, list[np.ndarray]] = {name: [] for name in others}
        for seen, unseen in folds:
            model = method.fit([examples[row] for row in seen], known.select(seen), seed=0)
            for name, cases in ({"": examples} | tests).items():
                found[name][unseen] = [model.judge(cases[r]).probabilities.argmax() for r in unseen]
            for name, table in tables.items():
                found[name][unseen] = ridge(table[seen], labels.style[seen], table[unseen])
            for name, table in others.items():
                named[name].append(model.judge_windows(table).named(method.sure_threshold, 0))
        score = {name: 100 * balanced_accuracy_score(labels.style, found[name]) for name in found}
        for name in peers:
            yield Figure(f"singing, {task}", score[""], "%", name, score[name])
        for name in tests:
            yield Figure(f"{task}, lost to {name}", round(score[""] - score[name], 1), "points")
        for name in others:
            yield Figure(f"{task}, windows of {name} named", 100 * np.mean(named[name]), "%")
    for paper in ("bayes", "linear", "cascade"):
        accuracy = stilema.evaluate(corpus, method=paper).figures["balanced_accuracy"]
        yield Figure(f"singing, unheard singers, --method {paper}", 100 * accuracy, "%")


def samples_of(recording: Recording, rate: int) -> np.ndarray:
    return np.concatenate(list(map(Resampler(recording.rate, rate), recording.blocks())))


def louder(decibels: float, recording: Recording) -> Recording:
    """Stored in 16 bits, so what is too loud is clipped."""
    samples = samples_of(recording, RATE) * 10 ** (decibels / 20) * 2**15
    return Recording.from_samples(samples.round().clip(-(2**15), 2**15 - 1).astype(np.int16), RATE)


def at_rate(rate: int, recording: Recording) -> Recording:
    return Recording.from_samples(samples_of(recording, rate), rate)


def noisy(slope: float, recording: Recording) -> Recording:
    """All of the noise lies under 8 kHz, where it does most harm."""
    samples = samples_of(recording, RATE)
    noise = coloured_noise(len(samples), slope, np.random.default_rng(len(samples)))
    return Recording.from_samples(samples + noise * samples.std() / 10, RATE)


def coloured_noise(count: int, slope: float, rng: np.random.Generator) -> np.ndarray:
    size = 1 << count.bit_length()
    hertz = np.maximum(np.fft.rfftfreq(size, 1 / RATE), 20)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(size)) / hertz ** (slope / 2))[:count]
    return noise / noise.std()


def as_mp3(recording: Recording) -> Recording:
    frame = av.AudioFrame.from_ndarray(samples_of(recording, 22_050)[None], "flt", "mono")
    frame.sample_rate, frame.pts = 22_050, 0
    with TemporaryDirectory() as folder:
        with av.open(str(path := Path(folder, "take.mp3")), "w") as file:
            stream = file.add_stream("libmp3lame", 22_050, layout="mono", bit_rate=32_000)
            file.mux([*stream.encode(frame), *stream.encode(None)])
        return at_rate(22_050, read_audio(path))


CHANGES = {
    "12 dB less": partial(louder, -12),
    "12 dB more": partial(louder, 12),
    "a rate of 8 kHz": partial(at_rate, 8000),
    "MP3 at 22 kHz and 32 kbit/s": as_mp3,
    "white noise 20 dB below": partial(noisy, 0),
    "pink noise 20 dB below": partial(noisy, 1),
}


def other_sounds() -> dict[str, list[Recording]]:
    """Made otherwise than those that training sees. Speech needs the program espeak-ng."""
    rng, time = np.random.default_rng(0), np.arange(10 * RATE) / RATE
    clap = coloured_noise(400, 1, rng) * np.exp(-np.arange(400) / 80)
    signals = {
        "applause": [
            np.convolve((rng.random(len(time)) < rate / RATE) * rng.random(len(time)), clap) / 20
            for rate in (4, 15, 60, 400)
        ],
        "hum": [
            sum(np.sin(2 * np.pi * hertz * n * time) / n for n in range(1, 8)) / 20
            + rng.normal(0, 1e-3, len(time))
            for hertz in (50, 60, 100, 120)
        ],
    }
    sounds = {
        name: [Recording.from_samples(s, RATE) for s in some] for name, some in signals.items()
    }
    if shutil.which("espeak-ng"):
        with TemporaryDirectory() as folder:
            path, sounds["speech"] = Path(folder, "speech.wav"), []
            for voice in ("en", "en+f3", "en-us+m3", "de+f2", "en+f5", "it"):
                subprocess.run(["espeak-ng", "-v", voice, "-w", path, SPEECH * 2], check=True)
                sounds["speech"].append(at_rate(RATE, read_audio(path)))
    return sounds


def compare_features() -> Callable[[Recording], np.ndarray]:
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.ComParE_2016, opensmile.FeatureLevel.Functionals)
    return lambda recording: smile(samples_of(recording, RATE), RATE).ravel()


def mfcc_features(recording: Recording) -> np.ndarray:
    import librosa

    mfccs = librosa.feature.mfcc(y=samples_of(recording, RATE), sr=RATE, n_fft=512, hop_length=160)
    tracks = np.vstack((mfccs, librosa.feature.delta(mfccs)))
    return np.concatenate((tracks.mean(axis=1), tracks.std(axis=1)))


def ridge(known: np.ndarray, styles: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    classifier = RidgeClassifierCV(np.logspace(-1, 5, 13), class_weight="balanced")
    return make_pipeline(StandardScaler(), classifier).fit(known, styles).predict(unknown)


def transcription(folder: Path) -> Iterator[Figure]:
    """Onsets within 50 ms, and pitches within half a semitone."""
    from swift_f0 import SwiftF0, segment_notes

    detector, ours, peers = SwiftF0(), [], []
    for path in sorted(folder.glob("*.opus")):
        truth = np.loadtxt(path.with_suffix(".csv"), delimiter=",", skiprows=1)
        notes = transcribe(recording := read_audio(path))
        ours.append(note_f1(truth, notes.onset_seconds, to_hertz(notes.pitch)))
        found = segment_notes(detector.detect(samples_of(recording, RATE), RATE))
        peers.append(note_f1(truth, [n.start for n in found], [n.pitch_hz for n in found]))
    yield Figure("solo lines, note F1", 100 * np.mean(ours), "%", "swift-f0", 100 * np.mean(peers))


def note_f1(truth: np.ndarray, onsets: Sequence[float], hertz: Sequence[float]) -> float:
    from mir_eval.transcription import precision_recall_f1_overlap

    def notes(onset: Sequence[float], pitch: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        return np.add.outer(onset, (0, 0.1)), np.asarray(pitch, float)

    right, found = notes(truth[:, 0], to_hertz(truth[:, 2])), notes(onsets, hertz)
    return precision_recall_f1_overlap(*right, *found, offset_ratio=None)[2]
