"""Model files of earlier formats, brought up to today's as they are opened.

No other module knows of those formats, and this one is imported only for such a file.
"""

from stilema.learn.method import Method
from stilema.models.kinds import KINDS
from stilema.models.model_file import Arrays, Header

# Version 1 did not name its extractors. These are the ones that it had.
_FIRST_NETWORKS = "1d94dc7f1700c763"
_FIRST_EXTRACTORS: dict[str, Header] = {
    "committee": {"name": "patterns", "networks": _FIRST_NETWORKS},
    "harmonet": {"name": "harmonies", "networks": _FIRST_NETWORKS},
    "ensemble": {"name": "histograms"},
    **{method: {"name": "paper"} for method in ("bayes", "linear", "cascade")},
}


def upgrade(header: Header, arrays: Arrays) -> type[Method] | None:
    """Rewrite the contents in place. If today's method cannot restore them, give one that can."""
    if header["format_version"] == 1:
        header["extractor"] = _FIRST_EXTRACTORS[header["method"]] | {"version": 1}
        header["options"]["extractor_version"] = 1
        header["trained_on"] = None
    header.setdefault("class_numbers", {})
    header["voices"] = None
    return KINDS[header["kind"]].part("upgrade")(header, arrays)
