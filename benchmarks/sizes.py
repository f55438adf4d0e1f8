"""The small and large inputs on which each interface is timed."""

import shutil
from pathlib import Path

import numpy as np

from benchmarks.generated import write_long_take, write_wav
from stilema.corpus.manifest import read_manifest
from stilema.formats.audio.reader import read_audio
from stilema.playing.simulation import write_simulated_takes

CHORALE = "chorales/questioned/bwv11.6.krn"
CREDO = "renaissance/josquin/Jos0301c-Missa_Ave_maris_stella-Credo.krn"


def files_by_style(manifest: Path) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for entry in read_manifest(manifest):
        files.setdefault(entry.style, []).append(entry.path)
    return files


def copied(files: dict[str, list[Path]], folder: Path) -> Path:
    for style, paths in files.items():
        (folder / style).mkdir(parents=True)
        for path in paths:
            shutil.copyfile(path, folder / style / path.name)
    return folder


def joined(streams: list[Path], path: Path) -> Path:
    """Streams of 50 samples a second, end to end."""
    samples = np.concatenate([np.loadtxt(one, delimiter=",", skiprows=1)[:, 1:] for one in streams])
    table = np.c_[np.arange(len(samples)) / 50, samples]
    header = streams[0].read_text().partition("\n")[0]
    np.savetxt(path, table, "%.7g", ",", header=header, comments="")
    return path


def sized_inputs(data: Path, folder: Path) -> dict[str, Path]:
    drum_takes = sorted((data / "drums").glob("*/*.mid"), key=lambda path: path.stat().st_size)
    few = {s: paths[:20] for s, paths in files_by_style(data / "bach-praetorius.csv").items()}
    singer = {
        style: [path for path in paths if path.name.startswith("singer01")]
        for style, paths in files_by_style(data / "singing.csv").items()
    }
    phrases = sorted((data / "singing").iterdir())
    sung = list(map(read_audio, phrases[::10]))
    singing = np.concatenate([block for phrase in sung for block in phrase.blocks()])
    strokes = read_manifest(data / "bowing.csv")
    violinist: dict[str, list[Path]] = {}
    for entry in strokes:
        if entry.group == strokes[0].group:
            violinist.setdefault(entry.style, []).append(entry.path)
    return {
        "a chorale": data / CHORALE,
        "a Credo": data / CREDO,
        "a drum take": drum_takes[len(drum_takes) // 2],
        "a long drum take": drum_takes[-1],
        "a sung phrase": phrases[-1],
        "10 minutes of singing": write_wav(folder / "long.wav", singing, sung[0].rate, minutes=10),
        "a bow stroke": strokes[-1].path,
        "10 minutes of bowing": joined([entry.path for entry in strokes[::5]], folder / "bow.csv"),
        "a prelude": data / "scriabin/scriabin-op74_no01.krn",
        "Scriabin": data / "scriabin.csv",
        "the Renaissance": data / "renaissance.csv",
        "one violinist": copied(violinist, folder / "violinist"),
        "the violinists": data / "bowing.csv",
        "40 chorales": copied(few, folder / "few"),
        "the chorales": data / "chorales.csv",
        "one drummer": data / "one-drummer.csv",
        "the moods": data / "moods.csv",
        "one singer": copied(singer, folder / "singer"),
        "the singers": data / "singing.csv",
        "2 minutes of playing": write_long_take(folder / "short.mid", 2),
        "50 minutes of playing": write_long_take(folder / "long.mid", 50),
        "8 takes": write_simulated_takes(folder / "8", takes=1),
        "200 takes": write_simulated_takes(folder / "200", takes=25),
    }
