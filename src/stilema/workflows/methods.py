"""The methods by kind of music and name. The first of each kind is the default."""

from pkgutil import resolve_name
from typing import Any

from stilema.errors import InputError
from stilema.learn.method import Method

METHODS = {
    "score": {
        "committee": "stilema.attribution.committee:Committee",
        "harmonet": "stilema.attribution.harmonet:Harmonet",
    },
    "performance": {
        "ensemble": "stilema.live.methods:Ensemble",
        "bayes": "stilema.live.methods:Bayes",
        "linear": "stilema.live.methods:Linear",
        "cascade": "stilema.live.methods:Cascade",
    },
}


def choose_method(kind: str, name: str | None, **options: Any) -> tuple[str, Method]:
    """The method's name and the method, with those options that are not None."""
    names = METHODS[kind]
    name = next(iter(names)) if name in (None, "default") else str(name).lower()
    if name not in names:
        cure = ", or read MIDI files with --as score" if name in METHODS["score"] else ""
        raise InputError(f"{name!r} is no method for {kind}s; choose {', '.join(names)}{cure}")
    given = {option: value for option, value in options.items() if value is not None}
    if kind == "score" and given.keys() & {"window_seconds", "hop_seconds"}:
        raise InputError("a window and a hop apply to performances only; leave them out")
    return name, resolve_name(names[name])(**given)
