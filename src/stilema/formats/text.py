"""Bytes to text, for files that people edit."""


def decode(content: bytes) -> str:
    """Text saved as UTF-8, UTF-16 or Western Windows, with or without a byte-order mark."""
    try:
        # Detection takes longer than reading a whole score, and most files need none.
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        best = from_bytes(content, cp_isolation=["utf_16", "cp1252"], threshold=1.0).best()
        return str(best or content.decode("latin-1"))
