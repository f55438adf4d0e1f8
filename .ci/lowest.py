"""Print pip constraints that hold each dependency at the lowest version that we state."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for requirements in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in requirements:
        if ">=" in requirement.partition(";")[0]:
            print(requirement.replace(">=", "==", 1))
