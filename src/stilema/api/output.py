"""Asking, before long work, whether its result may be saved under a name."""

from pathlib import Path

from stilema.formats.outputs import REPORT, check_output, model_of


def check_report_path(path: Path) -> None:
    check_output(path, REPORT)


def check_model_path(path: Path, kind: str) -> None:
    check_output(path, model_of(kind))
