"""The largest score that we read. Each limit is far above any real piece."""

from stilema.errors import InputError

MAX_BYTES = 100_000_000
MAX_TEXT_BYTES = 20_000_000  # Kern and ABC are far terser than XML.
MAX_XML_TAGS = 6_000_000
MAX_NOTES = 1_000_000
MAX_BARS = 100_000
MAX_VOICES = 1_000
MAX_NOTE_QUARTERS = 4_096
MAX_PIECE_QUARTERS = 400_000


def check_limit(amount: float, limit: int, what: str) -> None:
    if not amount <= limit:
        raise InputError(f"more than {limit:,} {what}; split the piece into movements")
