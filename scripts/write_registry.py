"""Record the public collections' checksums and folds: ``python -m scripts.write_registry DATA``."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from stilema.corpus.manifest import read_manifest
from stilema.corpus.registry import COLLECTIONS, REGISTRY_PATH, checksum
from stilema.formats.atomic import write_atomically

TASKS = ("chorales", "bach-praetorius", "renaissance", "sonatas")


def registry_text(data: Path) -> str:
    """JSON with a line for each file. Groups count from 1; a file of no task has group 0."""
    numbers, groups, folds = {}, defaultdict(int), defaultdict(dict)
    for task in TASKS:
        for entry in read_manifest(data / f"{task}.csv"):
            groups[entry.path] = numbers.setdefault(entry.group, len(numbers) + 1)
            folds[entry.path][task] = int(entry.fold)
    sources = [source for collection in COLLECTIONS.values() for source in collection.sources]
    blocks = []
    for folder in (folder for source in sources for folder in source.folders):
        lines = []
        for file in sorted((data / folder).iterdir()):
            facts = [checksum(file.read_bytes()), groups[file], folds[file]]
            lines.append(f"{json.dumps(file.name)}:{json.dumps(facts, separators=(',', ':'))}")
        blocks.append(f'"{folder}":{{\n' + ",\n".join(lines) + "\n}")
    return "{\n" + ",\n".join(blocks) + "\n}\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    write_atomically(REGISTRY_PATH, registry_text(parser.parse_args().data).encode())
