"""What made a result, so that it can be cited and made again."""

from __future__ import annotations

import inspect
import os
import shlex
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import file_digest, file_of
from stilema.models.inputs import each_source
from stilema.models.model import Model, load_model

# The command's options whose names are not Python's, with dashes.
_OPTIONS = {
    "kind": "as",
    "excerpt_notes": "excerpt",
    "window_seconds": "window",
    "hop_seconds": "hop",
}
Verb = TypeVar("Verb", bound=Callable[..., Any])
_PIECES = ("source", "sources", "melody")


def cited(verb: Verb) -> Verb:
    """Give what `verb` returns its `provenance`. The verb's command has the verb's name.

    A verb that takes a `corpus` gives it back, as it was read, in its result.
    """
    signature = inspect.signature(verb)

    @wraps(verb)
    def call(*arguments: Any, **keywords: Any) -> Any:
        bound = signature.bind(*arguments, **keywords)
        if "model" in bound.arguments:
            bound.arguments["model"] = load_model(bound.arguments["model"])
        if "sources" in bound.arguments:
            bound.arguments["sources"] = tuple(each_source(bound.arguments["sources"]))
        result = verb(*bound.args, **bound.kwargs)
        bound.apply_defaults()
        given = bound.arguments
        changed = {
            name: _plain(value)
            for name, value in given.items()
            if signature.parameters[name].kind is inspect.Parameter.KEYWORD_ONLY
            and value != signature.parameters[name].default
        }
        pieces = [given[name] for name in _PIECES if name in given]
        pieces = list(pieces[0]) if "sources" in given else pieces
        corpus = result.corpus if "corpus" in given else None
        model = given.get("model")
        seed = given.get("seed", model.seed if model else None)

        def made_from(pieces: list[Any]) -> dict[str, Any]:
            return _provenance(verb.__name__, model, corpus, pieces, changed, seed)

        vars(result)["provenance"] = made_from(pieces)
        for each in result if "sources" in given else ():
            is_alone = not changed.get("together") and file_of(each.file).is_file()
            vars(each)["provenance"] = made_from([each.file]) if is_alone else result.provenance
        return result

    return cast(Verb, call)


def _provenance(
    command: str,
    model: Model | None,
    corpus: Corpus | None,
    pieces: list[Any],
    options: dict[str, Any],
    seed: int | None,
) -> dict[str, Any]:
    from importlib.metadata import version

    options = options | (corpus.selection if corpus else {})
    names = [os.fspath(piece) if isinstance(piece, str | os.PathLike) else "" for piece in pieces]
    operands = [each.source for each in (model, corpus) if each] + names
    words = ["stilema", command, *map(_near, operands), *_flags(options)]
    return {
        "files": [
            {"file": _near(name), "sha256": file_digest(file_of(name))} for name in names if name
        ],
        "corpus": corpus.identity if corpus else model and model.trained_on,
        "model": model and model.identity,
        "options": options,
        "seed": seed,
        "version": version("stilema"),
        # Music or a model that exists only in Python has no command.
        "command": shlex.join(words) if all(operands) else None,
    }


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
