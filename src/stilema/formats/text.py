"""Bytes to text, for files that people edit."""


def decode(content: bytes) -> str:
    """Text saved as UTF-8, UTF-16 or Western Windows, with or without a byte-order mark."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252"]
    return str(from_bytes(content, cp_isolation=encodings, threshold=1.0).best() or "")
