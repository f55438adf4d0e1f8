"""Text as people save it."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decode(content: bytes) -> str:
    """Text saved as UTF-8, UTF-16 or Western Windows, with or without a byte-order mark."""
    from charset_normalizer import from_bytes

    # Without a sample to rate, the first encoding that fits wins: notation is no language.
    found = from_bytes(content, 1, 0, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    return str(found.best())
