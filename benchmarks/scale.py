"""Time and memory at the usual size and at ten times that, and the gain from a second core."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import stilema
from benchmarks.figures import Figure, command_cost
from benchmarks.generated import write_long_take, write_medley, write_variations

ONE_CORE = {"LOKY_MAX_CPU_COUNT": "1", "OPENBLAS_NUM_THREADS": "1"}


def run(data: Path) -> Iterator[Figure]:
    sources = sorted((data / "chorales").glob("[bp]*/*.krn"))
    scores = [stilema.read(path)[0] for path in sources[:50]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, page = folder / "model", folder / "page.html"
        for pieces, styles in ((1000, 5), (10_000, 5), (1000, 50)):
            corpus = folder / f"{pieces}-{styles}"
            write_variations(corpus, sources, pieces=pieces, styles=styles)
            size = f"{pieces:,} scores in {styles} styles"
            yield beside_one_core(f"train, {size}", "train", corpus, "-o", model)
            yield measured(f"evaluate, {size}", "evaluate", corpus)
            yield measured(f"compare, {size}", "compare", corpus)
            yield measured(f"features, {size}", "features", corpus, "-o", folder / "table.csv")
        for notes in (5000, 50_000):
            medley = write_medley(folder / f"{notes}.musicxml", scores, notes)
            for verb in ("notes", "chords"):
                yield measured(f"{verb}, {notes:,} notes", verb, medley)
            yield measured(f"classify, {notes:,} notes", "classify", "chorales", medley)
            yield measured(f"explain, {notes:,} notes", "explain", "chorales", medley, "-o", page)
        for minutes in (18, 180):
            take, size = write_long_take(folder / f"{minutes}.mid", minutes), f"{minutes} minutes"
            yield measured(f"notes, {size}", "notes", take)
            yield measured(f"classify, {size}", "classify", "drums", take)
            yield measured(f"explain, {size}", "explain", "drums", take, "-o", page)
            yield measured(f"listen, {size}", "listen", "drums", "--replay", take, "--fast")
    yield beside_one_core("evaluate, the drums", "evaluate", data / "drums.csv")


def measured(name: str, *arguments: object) -> Figure:
    cost = command_cost(*arguments)
    return Figure(name, cost.wall_seconds, "s", megabytes=cost.peak_megabytes)


def beside_one_core(name: str, *arguments: object) -> Figure:
    alone = command_cost(*arguments, environment=ONE_CORE)
    return measured(name, *arguments)._replace(
        peer_name="on one core", peer=alone.wall_seconds, peer_megabytes=alone.peak_megabytes
    )
