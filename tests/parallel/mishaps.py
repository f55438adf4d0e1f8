"""Tasks for a worker, which must be able to import them."""

import os
import time

import stilema
from stilema.corpus.listing import music21_folder
from stilema.parallel.progress import track


def counting(total):
    yield from track(range(total), "Counting", total)


def dying():
    yield os._exit(1)


def sleeping():
    yield "asleep"
    time.sleep(600)


def explaining_with_a_crashing_engraver(folder):
    (folder / "verovio.py").write_text("import os; os._exit(134)")
    os.environ["PYTHONPATH"] = str(folder)
    yield stilema.explain("chorales", music21_folder() / "bach/bwv43.11.mxl").html()
