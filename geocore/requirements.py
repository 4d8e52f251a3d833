"""The packages that GeoAnno needs, and the command that installs them into this environment."""

import shlex
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def is_checkout() -> bool:
    return (ROOT / "label_config").is_dir()  # in a wheel it lies beneath geocore


def extras() -> list[str]:
    return [extra for extra in metadata.metadata("geoanno").get_all("Provides-Extra", []) if extra != "dev"]


def requirements(extra: str = "") -> list[Requirement]:
    """Those that an extra adds or, without one, those that every installation has."""
    chosen = []
    for requirement in map(Requirement, metadata.requires("geoanno") or ()):
        marker, requirement.marker = requirement.marker, None
        if marker.evaluate({"extra": extra}) if marker else not extra:
            chosen.append(requirement)
    return chosen


def python_command(*arguments: object) -> str:
    """For a shell in any folder, whichever environment is active in it."""
    return shlex.join([sys.executable, "-m", *map(str, arguments)])


def install_command(extra: str) -> str:
    """It never asks an index for `geoanno`, a name that is not ours there, nor needs the wheel or the URL again."""
    wanted = ["--editable", f"{ROOT}[{extra}]"] if is_checkout() else requirements(extra)
    return python_command("pip", "install", *wanted)
