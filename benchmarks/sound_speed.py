"""What sound costs: features beside openSMILE's, a live decision, and the memory for an hour."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import stilema
from benchmarks.figures import Figure, command_cost, cpu_seconds
from benchmarks.generated import write_wav
from benchmarks.sound_accuracy import RATE, at_rate, compare_features, samples_of
from stilema.formats.audio.reader import read_audio
from stilema.models.recordings import Ensemble
from stilema.session.recognition import recognizer

LIVE_RATE, LIVE_BLOCK, LIVE_SECONDS = 48_000, 480, 200


def run(data: Path) -> Iterator[Figure]:
    paths = sorted((data / "singing").glob("*.opus"))[::10]
    solos = sorted((data / "solo-lines").glob("*.opus"))[:8]
    ours, peer = Ensemble().prepare, compare_features()
    for name, recordings in {
        "sung phrases, from samples": [at_rate(RATE, read_audio(path)) for path in paths],
        "sung phrases, from Opus files": list(map(read_audio, paths)),
        "solos with a window every second, from samples": [
            at_rate(RATE, read_audio(path)) for path in solos
        ],
    }.items():
        seconds = sum(len(recording) / recording.rate for recording in recordings)
        own, other = (
            1000 * cpu_seconds(lambda: list(map(work, recordings)), repeats=2) / seconds  # noqa: B023
            for work in (ours, peer)
        )
        yield Figure(f"features of a second of {name}", own, "ms", "openSMILE ComParE", other)
    model = stilema.train(data / "singing.csv")
    singing = np.concatenate([samples_of(read_audio(path), LIVE_RATE) for path in paths])
    yield from live(model, singing[: LIVE_SECONDS * LIVE_RATE])
    with TemporaryDirectory() as folder:
        model.save(stored := Path(folder, "singing.stilema"))
        for minutes in (1, 60):
            path = write_wav(Path(folder, "long.wav"), singing, LIVE_RATE, minutes=minutes)
            cost = command_cost("classify", stored, path)
            name = f"classify {minutes} min of WAV, CPU"
            yield Figure(name, cost.cpu_seconds, "s", megabytes=cost.peak_megabytes)


def live(model: stilema.Model, samples: np.ndarray) -> Iterator[Figure]:
    """Each decision comes after a pause, with cold caches, and pays for analysing its sound."""
    listener, spent = recognizer(model), []
    hop = listener.hop_seconds
    for step, part in enumerate(samples.reshape(-1, round(LIVE_RATE * hop))):
        time.sleep(0.05)
        began = time.process_time()
        for block in np.array_split(part, len(part) // LIVE_BLOCK):
            listener.feed(step * hop, (block, LIVE_RATE))
        listener.decide((step + 1) * hop)
        spent.append(1000 * (time.process_time() - began))
    yield Figure("a live decision with its analysis, median, CPU", np.median(spent), "ms")
    yield Figure("the same, 99th percentile", np.quantile(spent, 0.99), "ms")
    yield Figure("share of a core", np.mean(spent) / 10 / hop, "%")
