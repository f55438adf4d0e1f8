"""A check, and no measure of accuracy: tasks of MIDI takes, beside the same takes synthesized.

It needs FluidSynth and its default sound font.
"""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import stilema
from benchmarks.figures import Figure

TASKS = ("one-drummer", "jazz-players")


def run(data: Path) -> Iterator[Figure]:
    for task in TASKS if shutil.which("fluidsynth") else ():
        played = stilema.load_corpus(data / f"{task}.csv")
        with TemporaryDirectory() as folder:
            rows = ["path,style,group,fold"]
            for number, (_, _, entry) in enumerate(played.pieces):
                path = Path(folder, f"{number}.wav")
                options = [
                    "-niq",
                    "-r",
                    "22050",
                    "-o",
                    "synth.dynamic-sample-loading=1",
                    "-F",
                    path,
                ]
                subprocess.run(
                    ["fluidsynth", *options, entry.path], check=True, capture_output=True
                )
                rows.append(f'{path.name},"{entry.style}","{entry.group}",{entry.fold}')
            (manifest := Path(folder, "rendered.csv")).write_text("\n".join(rows), "utf-8")
            heard, midi = (stilema.evaluate(corpus).figures for corpus in (manifest, played))
        for level, key in (("files", "balanced_accuracy"), ("windows", "window_balanced_accuracy")):
            yield Figure(
                f"{task} rendered, {level}", 100 * heard[key], "%", "MIDI", 100 * midi[key]
            )
