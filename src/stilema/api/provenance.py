"""What made a result, so that it can be cited and made again."""

from __future__ import annotations

import inspect
import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import file_digest, file_of
from stilema.models.inputs import each_source
from stilema.models.model import load_model

# The command's options whose names are not Python's, with dashes.
_OPTIONS = {
    "kind": "as",
    "excerpt_notes": "excerpt",
    "window_seconds": "window",
    "hop_seconds": "hop",
}
Verb = TypeVar("Verb", bound=Callable[..., Any])
_PIECES = ("source", "melody", "pattern")


def cited(verb: Verb) -> Verb:
    """Give what `verb` returns its `provenance`. Its command is the first word of its name.

    A verb that takes a `corpus` gives it back, as it was read, in its result.
    """
    signature = inspect.signature(verb)

    @wraps(verb)
    def call(*arguments: Any, **keywords: Any) -> Any:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        given = bound.arguments
        if "model" in given:
            given["model"] = load_model(given["model"])
        if "sources" in given:
            given["sources"] = tuple(each_source(given["sources"]))
        result = verb(*bound.args, **bound.kwargs)
        changed = {
            name: given[name]
            for name, parameter in signature.parameters.items()
            if parameter.kind is parameter.KEYWORD_ONLY and given[name] != parameter.default
        }
        return cite(result, verb.__name__.partition("_")[0], given, changed)

    return cast(Verb, call)


def cite(result: Any, command: str, given: Mapping[str, Any], changed: Mapping[str, Any]) -> Any:
    """The result, made by a verb that was `given` these arguments and `changed` these options."""
    from importlib.metadata import version

    corpus, model = result.corpus if "corpus" in given else None, given.get("model")
    options = {name: _plain(value) for name, value in changed.items()}
    options |= corpus.selection if corpus else {}
    shared = {
        "corpus": corpus.identity if corpus else model and model.trained_on,
        "model": model and model.identity,
        "options": options,
        "seed": given.get("seed", model.seed if model else None),
        "version": version("stilema"),
    }
    digest = cache(file_digest)

    def made_from(pieces: Any) -> dict[str, Any]:
        names = [os.fspath(one) if isinstance(one, str | os.PathLike) else "" for one in pieces]
        operands = [each.source for each in (model, corpus) if each] + names
        words = ["stilema", command, *map(_near, operands), *_flags(options)]
        files = [{"file": _near(name), "sha256": digest(file_of(name))} for name in names]
        # Music or a model that exists only in Python has no command.
        typed = shlex.join(words) if all(operands) else None
        return {"files": [file for file in files if file["sha256"]], **shared, "command": typed}

    pieces = [given[name] for name in _PIECES if name in given]
    vars(result)["provenance"] = made_from([*pieces, *given.get("sources", ())])
    for each in result if "sources" in given else ():
        is_alone = not changed.get("together") and digest(file_of(each.file))
        vars(each)["provenance"] = made_from([each.file]) if is_alone else result.provenance
    return result


def _flags(options: dict[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + _OPTIONS.get(name, name).replace("_", "-")
        if name == "bars" and isinstance(value, list):
            value = "-".join(map(str, value))
        if isinstance(value, list):
            value = ",".join(f'"{item}"' if "," in str(item) else str(item) for item in value)
        yield from [flag] if value is True else [flag, str(value)]


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        return list(map(_plain, value))
    if isinstance(value, Corpus):
        return _near(value.source)
    return value if isinstance(value, bool | int | float | str) else _near(str(value))


def _near(name: str) -> str:
    """A result gets passed on, and need not show the folders above the one that it was made in."""
    path = Path(name)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else name
