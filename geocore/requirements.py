"""The packages that GeoAnno needs, and the command that installs them into this environment."""

import shlex
import sys
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
CORE = ""  # in place of an extra's name: what every installation has


def is_checkout() -> bool:
    return (ROOT / "label_config").is_dir()  # in a wheel it lies beneath geocore


def declared() -> dict[str, list[Requirement]]:
    """By extra. A checkout may have moved on since it was installed, so there pyproject.toml decides."""
    if is_checkout():
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        stated = {CORE: project["dependencies"]} | project["optional-dependencies"]
        return {extra: list(map(Requirement, lines)) for extra, lines in stated.items()}
    extras = CORE, *metadata.metadata("geoanno").get_all("Provides-Extra", [])
    return {extra: _needs("geoanno", extra) for extra in extras}


def _needs(package: str, extra: str) -> list[Requirement]:
    """What this extra adds, on this machine."""

    def applies(requirement: Requirement, extra: str) -> bool:
        return not requirement.marker or requirement.marker.evaluate({"extra": extra})

    stated = map(Requirement, metadata.requires(package) or ())
    chosen = [one for one in stated if applies(one, extra) and not (extra and applies(one, CORE))]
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
        for extra in CORE, *requirement.extras:
            if (requirement.name, extra) not in seen and version_of(requirement):
                seen.add((requirement.name, extra))
                found += _needs(requirement.name, extra)
    return found


def unmet(wanted: Iterable[Requirement]) -> str | None:
    """Which are missing or of the wrong version, and the remedy."""
    faults = {
        str(requirement): f"{requirement.name} is {version or 'missing'}"
        for requirement in with_dependencies(wanted)
        if not (version := version_of(requirement)) or not requirement.specifier.contains(version, prereleases=True)
    }
    found = ", ".join(dict.fromkeys(faults.values()))
    return f"{found}. Run: {python_command('pip', 'install', *faults)}" if faults else None


def python_command(*arguments: object) -> str:
    """For a shell in any folder, whichever environment is active in it."""
    return shlex.join([sys.executable, "-m", *map(str, arguments)])


def install_command(extra: str) -> str:
    """It never asks an index for `geoanno`, a name that is not ours there, nor needs the wheel or the URL again."""
    if is_checkout():
        return python_command("pip", "install", "--editable", f"{ROOT}[{extra}]")
    return python_command("pip", "install", *declared()[extra])
