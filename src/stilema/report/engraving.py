"""MusicXML to SVG pictures that can stand inside an HTML page."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence

from stilema.errors import InputError
from stilema.parallel.workers import worker_command

PAGE_WIDTH = 2400
_START_SECONDS = 60
_SECONDS_PER_MEGABYTE = 60


def engrave(documents: Sequence[bytes], widths: Sequence[int] = ()) -> list[list[str]]:
    """For each MusicXML document, one SVG per system.

    A picture scales to the width of its container, and its document's width (in tenths of a
    millimetre, with staves 7.2 mm high) sets how much music fills that. Notes keep their ids, as
    ``<g class="note" id=...>``, and each has a hidden ``halo`` behind its head. Whatever has no
    colour of its own is drawn in the page's text colour. Labels have the class ``harm``.

    Verovio aborts the process on some input, so it runs in a child, one for each call.
    """
    if not documents:
        return []
    widths = widths or [PAGE_WIDTH] * len(documents)
    request = {"documents": [document.decode() for document in documents], "widths": widths}
    seconds = _START_SECONDS + _SECONDS_PER_MEGABYTE * sum(map(len, documents)) / 1e6
    try:
        child = subprocess.run(
            worker_command("stilema.report.engraving_child"),
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=seconds,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"engraving took over {seconds:.0f} s; try a shorter piece") from None
    except subprocess.CalledProcessError as error:
        lines = error.stderr.decode(errors="replace").strip().splitlines()
        reason = lines[-1][:200] if lines else f"status {error.returncode}"
        raise InputError(
            f"the score could not be engraved ({reason}); check its notation"
        ) from None
    return json.loads(child.stdout.splitlines()[-1])
