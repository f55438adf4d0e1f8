"""Earlier models of performances and recordings."""

import numpy as np

from stilema.learn.method import Method
from stilema.models.model_file import Arrays, Header
from stilema.playing.paper_features import LOG_OFFSET
from stilema.windows.follower import LEAST_REST_SECONDS, WEIGHT
from stilema.windows.novelty import ANY_LOG_ODDS
from stilema.windows.trial import Trial


def upgrade(header: Header, arrays: Arrays) -> type[Method] | None:
    classifier = header["settings"]["classifier"]
    if header["format_version"] == 1:
        _name_columns(header, arrays)
    if header["format_version"] < 3:
        features = classifier["features"]
        # Version 2 kept the confusion first among the figures of a rule that is gone.
        features["confusion"] = (features.pop("trial", None) or [features.get("confusion")])[0]
        features["confusion"] = features["confusion"] or [[0] * len(header["styles"])] * 2
        untried = Trial([], [], [], at_chance=False)
        facts = {"weight": WEIGHT, "rest_seconds": LEAST_REST_SECONDS, "trial": untried}
        classifier["tracker"] = facts
    for scale in ("", "moments/")[: 1 + ("moments" in classifier)]:
        _upgrade_novelty(arrays, f"classifier/{scale}outliers/")
    return None


def _name_columns(header: Header, arrays: Arrays) -> None:
    """Version 1 listed whole families, as in "outline × 14", and used every column."""
    classifier, names = header["settings"]["classifier"], []
    for name in classifier["features"].pop("names"):
        family, _, count = name.partition(" × ")
        names += [f"{family} {number}" for number in range(int(count))] if count else [name]
    header["options"]["feature_names"] = names
    arrays["classifier/outliers/columns"] = np.arange(len(LOG_OFFSET))
    if header["method"] == "ensemble":
        arrays["classifier/scorer/columns"] = np.arange(len(names))


def _upgrade_novelty(arrays: Arrays, prefix: str) -> None:
    """Some had only the distance on the paper's features, in a `unit` of each style's own."""
    if prefix + "unit" not in arrays:
        arrays[prefix + "log_offset"] = np.zeros(len(arrays[prefix + "columns"]))
        return
    mean, unit = arrays.pop(prefix + "mean"), arrays.pop(prefix + "unit")
    arrays[prefix + "log_offset"] = LOG_OFFSET
    arrays[prefix + "whitening"] = np.eye(len(LOG_OFFSET)) / unit[:, None]
    arrays[prefix + "centres"] = mean / unit
    arrays[prefix + "furthest"] = np.ones(len(mean))
    arrays[prefix + "least_log_odds"] = np.full(len(mean), ANY_LOG_ODDS)
