"""The wall time and peak memory of every command and of its Python call, on small and large input.

A command is a whole process. A call is timed the second time that it runs in its process, whose
peak memory is given, and not at all where the command is so long that its start does not count.
Where music21 has the same verb, its script is the command's peer.
"""

import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import Figure, command_cost, process_cost
from benchmarks.sizes import sized_inputs

LONG_SECONDS = 6
_CALL = """
import sys, time
from stilema import *
given, out, singing, bowing, years, credo = sys.argv[1:]
for _ in range(2):
    start = time.perf_counter()
    {call}
print(time.perf_counter() - start)
"""
_MUSIC21 = """
import sys
from music21 import converter, roman
score = converter.parse(sys.argv[1], forceSource=True, storePickle=False)
{work}
"""
_PEERS = {
    "notes": "print([(n.offset, n.quarterLength, n.pitches) for n in score.flatten().notes])",
    "chords": "key = score.analyze('key')\n"
    "print([roman.romanNumeralFromChord(c, key).figure for c in score.chordify().flatten().notes])",
}


class Verb(NamedTuple):
    """In `command` and `call`, ``given`` is each input in turn and ``out`` a stem for output.

    ``singing``, ``bowing`` and ``years`` are models of sound, of streams and of a value.
    """

    command: str
    call: str
    inputs: tuple[str, ...] = ("",)


_PIECES = ("a chorale", "a Credo", "a drum take", "a long drum take")
_SCORE_CORPORA, _PLAYED = ("40 chorales", "the chorales"), ("one drummer", "the moods")
_SOUNDS, _SUNG = ("a sung phrase", "10 minutes of singing"), ("one singer", "the singers")
_STREAMS, _BOWED = ("a bow stroke", "10 minutes of bowing"), ("one violinist", "the violinists")
_CORPORA, _TAKES = (*_SCORE_CORPORA, *_PLAYED, *_SUNG, *_BOWED), ("8 takes", "200 takes")
_LEARNED = (*_CORPORA, "Scriabin")
_SEARCHED = (*_SCORE_CORPORA, "the Renaissance")
_MODELS = {"singing": "one singer", "bowing": "one violinist", "years": "Scriabin"}
_PAGE = ".save(out + '.html')"
VERBS = [
    Verb("--help", ""),
    Verb("demo -o out.html", f"demo(){_PAGE}"),
    Verb("demo live --fast", ""),
    Verb("info chorales", "load_model('chorales')"),
    Verb("corpus list", "public_corpora().to_json()"),
    Verb("ports", "ports()"),
    Verb("patches out", "copy_patches(out + str(_))"),
    Verb("notes given", "notes(given)", (*_PIECES, *_SOUNDS)),
    Verb("chords given", "chords(given)", _PIECES[:2]),
    Verb("classify chorales given", "classify('chorales', given)", _PIECES[:2]),
    Verb("classify drums given", "classify('drums', given)", _PIECES[2:]),
    Verb("classify singing given", "classify(singing, given)", _SOUNDS),
    Verb("classify bowing given", "classify(bowing, given)", _STREAMS),
    Verb("classify years given", "classify(years, given)", ("a prelude",)),
    Verb("explain years given -o out.html", f"explain(years, given){_PAGE}", ("a prelude",)),
    Verb("explain bowing given -o out.html", f"explain(bowing, given){_PAGE}", _STREAMS),
    Verb("explain chorales given -o out.html", f"explain('chorales', given){_PAGE}", _PIECES[:2]),
    Verb("explain drums given -o out.html", f"explain('drums', given){_PAGE}", _PIECES[2:]),
    Verb("explain singing given -o out.html", f"explain(singing, given){_PAGE}", _SOUNDS),
    Verb(
        "harmonize chorales given --style bach -o out.html",
        f"harmonize('chorales', given, style='bach'){_PAGE}",
        _PIECES[:2],
    ),
    Verb("train given -o out.stilema", "train(given).save(out + '.stilema')", _LEARNED),
    Verb("evaluate given", "evaluate(given).figures", _LEARNED),
    Verb("audit given -o out.html", f"audit(given){_PAGE}", _CORPORA),
    Verb("explore given -o out.html", f"explore(given){_PAGE}", _CORPORA),
    Verb("groups given", "groups(given).to_json()", _CORPORA),
    Verb("compare given -o out.html", f"compare(given){_PAGE}", _CORPORA),
    Verb("features given -o out.csv", "features(given).save(out + '.csv')", _CORPORA),
    Verb(
        "features given --habits -o out.csv",
        "features(given, habits=True).save(out + '.csv')",
        _SCORE_CORPORA,
    ),
    Verb(
        "search given G2ABc2d2B2A2G4 -o out.html",
        f"search(given, 'G2ABc2d2B2A2G4'){_PAGE}",
        _SEARCHED,
    ),
    Verb("borrowings given credo -o out.html", f"borrowings(given, credo){_PAGE}", _SEARCHED),
    Verb(
        "listen bowing --replay given --fast",
        "listen(bowing, id, replay=given, fast=True)",
        _STREAMS,
    ),
    Verb(
        "listen drums --replay given --fast",
        "listen('drums', id, replay=given, fast=True)",
        _PIECES[2:],
    ),
    Verb(
        "listen singing --replay given --fast",
        "listen(singing, id, replay=given, fast=True)",
        _SOUNDS,
    ),
    Verb(
        "record out --replay given --fast --rounds 50",
        "record(out + str(_), replay=given, fast=True, rounds=50)",
        ("2 minutes of playing", "50 minutes of playing"),
    ),
    # Nobody answers, so it ends at the first question.
    Verb("rate given --osc port", "takes_to_rate(TakeFolder(given))", _TAKES),
]


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, _synthesizer() as port:
        inputs = sized_inputs(data, Path(folder))
        models = {name: Path(folder, f"{name}.stilema") for name in _MODELS}
        for name, corpus in _MODELS.items():
            command_cost("train", inputs[corpus], "-o", models[name])
        named = models | {"credo": inputs["a Credo"], "port": port}
        for verb in VERBS:
            for size in verb.inputs:
                places = named | {"given": inputs.get(size, "")}
                yield from _measured(verb, size, places, tempfile.mkdtemp(dir=folder))


def _measured(verb: Verb, size: str, places: dict[str, object], folder: str) -> Iterator[Figure]:
    words, given = verb.command.split(), places["given"]
    title = "habits" if "--habits" in words else words[0]
    name = f"{title}, {size}" if size else verb.command
    places |= {word: Path(folder, word) for word in words if word.startswith("out")}
    cost = command_cost(*(places.get(word, word) for word in words))
    figure = Figure(f"{name}: command", cost.wall_seconds, "s", megabytes=cost.peak_megabytes)
    if words[0] in _PEERS and str(given).endswith(".krn"):
        peer = process_cost("-c", _MUSIC21.format(work=_PEERS[words[0]]), given)
        figure = figure._replace(
            peer_name="music21", peer=peer.wall_seconds, peer_megabytes=peer.peak_megabytes
        )
    yield figure
    if verb.call and cost.wall_seconds < LONG_SECONDS:
        script = _CALL.format(call=verb.call)
        others = (places[name] for name in (*_MODELS, "credo"))
        cost = process_cost("-c", script, given, Path(folder, "call"), *others)
        yield Figure(f"{name}: Python", float(cost.output), "s", megabytes=cost.peak_megabytes)


@contextmanager
def _synthesizer() -> Iterator[int]:
    """A port of our own on this computer, for ``rate`` to play to."""
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        yield receiver.getsockname()[1]
