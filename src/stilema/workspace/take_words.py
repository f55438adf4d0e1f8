"""Messages about takes for those who see sets and takes, and never folders or files."""

import re
from pathlib import Path

_WORDINGS = (
    (r"(?:[\w-]+[/\\])?take-\d{8}-(\d\d)(\d\d)(\d\d)-[0-9a-f]{8}\.\w+", r"the take of \1:\2:\3"),
    (r"(?:models[/\\])?model-\d{8}-[\d-]+[0-9a-f]{4}(?:\.stilema)?", "the model"),
    (r"(use|with|into) another (?:model or )?folder", r"\1 another set"),
)


def in_players_words(message: str, shelf: Path) -> str:
    """A recorded take is called by its time, as on its card. `shelf` holds the sets."""
    message = re.sub(rf"{re.escape(str(shelf))}[/\\][^/\\:]+[/\\](added[/\\])?", "", message)
    for pattern, words in _WORDINGS:
        message = re.sub(pattern, words, message)
    return message
