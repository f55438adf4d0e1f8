"""The wall time and peak memory of every command and of its Python call, on small and large input.

A command is a whole process. A call is timed the second time that it runs in its process, whose
peak memory is given. Where music21 has the same verb, its script is the command's peer.
"""

import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import Figure, command_cost, process_cost
from benchmarks.sizes import sized_inputs

_CALL = """
import sys, time
from stilema import *
given, out, singing = sys.argv[1:]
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

    ``singing`` is a model of sound.
    """

    command: str
    call: str
    inputs: tuple[str, ...] = ("",)


_PIECES = ("a chorale", "a Credo", "a drum take", "a long drum take")
_SCORE_CORPORA, _PLAYED = ("40 chorales", "the chorales"), ("one drummer", "the moods")
_SOUNDS, _SUNG = ("a sung phrase", "10 minutes of singing"), ("one singer", "the singers")
_CORPORA, _TAKES = (*_SCORE_CORPORA, *_PLAYED, *_SUNG), ("8 takes", "200 takes")
_PAGE = ".save(out + '.html')"
VERBS = [
    Verb("--help", ""),
    Verb("demo -o out.html", f"demo(){_PAGE}"),
    Verb("demo live --fast", ""),
    Verb("info chorales", "load_model('chorales')"),
    Verb("corpus list", "public_corpora().to_json()"),
    Verb("ports", "ports()"),
    Verb("notes given", "notes(given)", (*_PIECES, *_SOUNDS)),
    Verb("chords given", "chords(given)", _PIECES[:2]),
    Verb("classify chorales given", "classify('chorales', given)", _PIECES[:2]),
    Verb("classify drums given", "classify('drums', given)", _PIECES[2:]),
    Verb("classify singing given", "classify(singing, given)", _SOUNDS),
    Verb("explain chorales given -o out.html", f"explain('chorales', given){_PAGE}", _PIECES[:2]),
    Verb("explain drums given -o out.html", f"explain('drums', given){_PAGE}", _PIECES[2:]),
    Verb("explain singing given -o out.html", f"explain(singing, given){_PAGE}", _SOUNDS),
    Verb(
        "harmonize chorales given --style bach -o out.html",
        f"harmonize('chorales', given, style='bach'){_PAGE}",
        _PIECES[:2],
    ),
    Verb("train given -o out.stilema", "train(given).save(out + '.stilema')", _CORPORA),
    Verb("evaluate given", "evaluate(given).figures", _CORPORA),
    Verb("audit given -o out.html", f"audit(given){_PAGE}", _CORPORA),
    Verb("explore given -o out.html", f"explore(given){_PAGE}", _CORPORA),
    Verb("groups given", "groups(given).to_json()", _CORPORA),
    Verb("compare given -o out.html", f"compare(given){_PAGE}", _CORPORA),
    Verb("features given -o out.csv", "features(given).save(out + '.csv')", _CORPORA),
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
        command_cost("train", inputs["one singer"], "-o", singing := Path(folder, "singing"))
        for verb in VERBS:
            for size in verb.inputs:
                places = {"given": inputs.get(size, ""), "singing": singing, "port": port}
                yield from _measured(verb, size, places, tempfile.mkdtemp(dir=folder))


def _measured(verb: Verb, size: str, places: dict[str, object], folder: str) -> Iterator[Figure]:
    words, given = verb.command.split(), places["given"]
    name = ", ".join(filter(None, [words[0] if size else verb.command, size]))
    places |= {word: Path(folder, word) for word in words if word.startswith("out")}
    cost = command_cost(*(places.get(word, word) for word in words))
    figure = Figure(f"{name}: command", cost.wall_seconds, "s", megabytes=cost.peak_megabytes)
    if words[0] in _PEERS and str(given).endswith(".krn"):
        peer = process_cost("-c", _MUSIC21.format(work=_PEERS[words[0]]), given)
        figure = figure._replace(
            peer_name="music21", peer=peer.wall_seconds, peer_megabytes=peer.peak_megabytes
        )
    yield figure
    if verb.call:
        script = _CALL.format(call=verb.call)
        cost = process_cost("-c", script, given, Path(folder, "call"), places["singing"])
        yield Figure(f"{name}: Python", float(cost.output), "s", megabytes=cost.peak_megabytes)


@contextmanager
def _synthesizer() -> Iterator[int]:
    """A port of our own on this computer, for ``rate`` to play to."""
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        yield receiver.getsockname()[1]
