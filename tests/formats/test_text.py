import pytest

from stilema.formats.text import decode

TEXT = '!!!OTL: “Grüße” – à Noël €\n**kern\n<?xml encoding="ISO-8859-1"?>\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [TEXT, "é", "*" * 100_000 + TEXT, "plain", ""], ids=len)
def test_text_comes_back_as_it_was_written(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_bytes_that_windows_leaves_undefined_are_still_text():
    assert decode(b"caf\xe9 \x81") == "café \x81"
