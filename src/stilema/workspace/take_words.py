"""Messages about takes for those who see sets and takes, and never folders or files."""

import re
from pathlib import Path

_TAKE = r"take-\d{8}-(\d\d)(\d\d)(\d\d)-[0-9a-f]{8}\.\w+"
_WORDINGS = (
    (rf"(?:[\w-]+[/\\])?{_TAKE}", r"the take of \1:\2:\3"),
    (r"(?:models[/\\])?model-\d{8}-[\d-]+[0-9a-f]{4}(?:\.stilema)?", "the model"),
    (r"(use|with|into) another (?:model or )?folder", r"\1 another set"),
)


def time_of_take(name: str) -> str:
    return re.sub(_TAKE, r"\1:\2:\3", name)


def in_players_words(message: str, shelf: Path) -> str:
    """A recorded take is called by its time, as on its card. `shelf` holds the sets."""
    message = re.sub(rf"{re.escape(str(shelf))}[/\\][^/\\:]+[/\\](added[/\\])?", "", message)
    for pattern, words in _WORDINGS:
        message = re.sub(pattern, words, message)
    return message
