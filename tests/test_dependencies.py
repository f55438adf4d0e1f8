"""A plain install has all that the source imports, though the tests run with every extra."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
# These say which extra to install when it is missing.
OPTIONAL = {"dask_backend.py": {"dask", "distributed"}, "audio_devices.py": {"sounddevice"}}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_import_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    installed = {
        module
        for module, names in packages_distributions().items()
        if declared & {name.lower().replace("_", "-") for name in names}
    }
    at_hand = installed | sys.stdlib_module_names | {"stilema"}
    missing = {
        (path.name, module)
        for path in (ROOT / "src").rglob("*.py")
        for module in set(imported(path)) - at_hand - OPTIONAL.get(path.name, set())
    }
    assert missing == set()
