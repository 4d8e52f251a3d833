"""The packages that GeoAnno needs, and the command that installs them into this environment."""

import shlex
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def is_checkout() -> bool:
    return (ROOT / "label_config").is_dir()  # in a wheel it lies beneath geocore


def extras() -> list[str]:
    return [extra for extra in metadata.metadata("geoanno").get_all("Provides-Extra", []) if extra != "dev"]


def requirements(extra: str = "", of: str = "geoanno") -> list[Requirement]:
    """Those that an extra adds or, without one, those that every installation has."""

    def applies(requirement: Requirement, extra: str) -> bool:
        return not requirement.marker or requirement.marker.evaluate({"extra": extra})

    stated = map(Requirement, metadata.requires(of) or ())
    chosen = [one for one in stated if applies(one, extra) and not (extra and applies(one, ""))]
    for requirement in chosen:
        requirement.marker = None
    return chosen


def version_of(requirement: Requirement) -> str | None:
    try:
        return metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return None


def with_dependencies(wanted: Iterable[Requirement]) -> list[Requirement]:
    """Also what those that are installed need in turn."""
    found, seen = list(wanted), set()
    for requirement in found:
        for extra in "", *requirement.extras:
            if (requirement.name, extra) not in seen and version_of(requirement):
                seen.add((requirement.name, extra))
                found += requirements(extra, requirement.name)
    return found


def python_command(*arguments: object) -> str:
    """For a shell in any folder, whichever environment is active in it."""
    return shlex.join([sys.executable, "-m", *map(str, arguments)])


def install_command(extra: str) -> str:
    """It never asks an index for `geoanno`, a name that is not ours there, nor needs the wheel or the URL again."""
    wanted = ["--editable", f"{ROOT}[{extra}]"] if is_checkout() else requirements(extra)
    return python_command("pip", "install", *wanted)
