"""Earlier models of performances and recordings."""

from stilema.learn.method import Method
from stilema.models.model_file import Arrays, Header


def upgrade(header: Header, arrays: Arrays) -> type[Method] | None:
    classifier = header["settings"]["classifier"]
    if header["format_version"] == 1 and (features := classifier.pop("features", None)):
        # The default method listed whole families, as in "outline × 14".
        names = []
        for name in features["names"]:
            family, _, count = name.partition(" × ")
            names += [f"{family} {n}" for n in range(int(count))] if count else [name]
        header["options"]["feature_names"] = names
        classifier["features"] = {}
    # Version 2 kept the confusion first among the figures of a rule that is gone.
    if trial := classifier.get("features", {}).pop("trial", None):
        classifier["features"]["confusion"] = trial[0]
    return None
