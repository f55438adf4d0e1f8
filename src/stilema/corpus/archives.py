"""Files out of a repository's archive, chosen by what they hold and not by where they lie."""

from __future__ import annotations

import tarfile
import zlib
from collections.abc import Container
from pathlib import Path
from tempfile import TemporaryDirectory

from stilema.corpus.registry import checksum
from stilema.errors import InputError, blaming
from stilema.formats.limits import MAX_TEXT_BYTES

SILENCE_SECONDS, ASKING_SECONDS = 60, 5


def fetch_members(url: str, checksums: Container[str]) -> dict[str, bytes]:
    """The files with these checksums in the .tar.gz at `url`. No name in it reaches the disk."""
    found = {}
    with blaming(url), TemporaryDirectory(prefix="stilema-") as folder:
        try:
            with tarfile.open(_download(url, Path(folder)), "r|gz") as archive:
                for member in archive:
                    is_candidate = member.isfile() and member.size <= MAX_TEXT_BYTES
                    if is_candidate and (file := archive.extractfile(member)):
                        content = file.read()
                        if (its_checksum := checksum(content)) in checksums:
                            found[its_checksum] = content
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise InputError("what arrived is not a whole archive; try again") from error
    return found


def announced_bytes(url: str) -> int | None:
    """The size of the file at `url`, if its server tells that in advance."""
    import requests

    try:
        answer = requests.head(url, allow_redirects=True, timeout=ASKING_SECONDS)
        answer.raise_for_status()
        return int(answer.headers["Content-Length"]) or None
    except (requests.RequestException, KeyError, ValueError):
        return None


def _download(url: str, folder: Path) -> str:
    import pooch
    import requests

    # GitHub does not promise the same bytes for an archive twice, so it has no checksum itself,
    # and pooch's advice to record one would mislead.
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=SILENCE_SECONDS, chunk_size=2**20)
    try:
        return pooch.retrieve(url, None, "archive.tar.gz", folder, downloader=downloader)
    except requests.RequestException as error:
        if error.response is not None:
            answer = f"{error.response.status_code} {error.response.reason}"
            raise InputError(f"the server says {answer}; try later, or give a --mirror") from error
        raise InputError(
            "the download failed; check the connection and run again, which resumes here"
        ) from error
