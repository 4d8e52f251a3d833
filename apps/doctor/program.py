"""Checks what is installed."""

import platform
import subprocess
import sys
import zlib
from importlib import import_module, metadata
from importlib.resources import files
from pathlib import Path

from packaging.specifiers import SpecifierSet

from apps.doctor.findings import Status, Verdicts, first_line
from geocore.errors import InputError
from geocore.requirements import CORE, ROOT, declared, install_command, is_checkout, python_command, unmet, version_of
from geocore.workspace import Workspace

# Compiled code can be installed and still not load.
COMPILED = "numba", "onnxruntime", "pyarrow", "shapely", "torch"
REINSTALL = "Restore the files with `git restore data`." if is_checkout() else "Install GeoAnno again."


def python() -> Verdicts:
    ours, version = metadata.metadata("geoanno"), platform.python_version()
    if not SpecifierSet(ours["Requires-Python"]).contains(version.rstrip("+"), prereleases=True):
        raise InputError(f"Python {version} is not {ours['Requires-Python']}. Install GeoAnno under one that is.")
    yield Status.OK, f"GeoAnno {ours['Version']} in {ROOT}, on Python {version} ({sys.executable})."


def dependencies() -> Verdicts:
    if fault := unmet(declared()[CORE]):
        raise InputError(fault)
    for name in COMPILED:
        try:
            import_module(name)
        except Exception as error:
            same = f"{name}=={metadata.version(name)}"
            remedy = python_command("pip", "install", "--force-reinstall", "--no-deps", same)
            raise InputError(f"{name} does not load ({first_line(error)}). Run: {remedy}") from error
    try:
        import_module("geocore.tagging.decoding")
    except RuntimeError as error:
        raise InputError("Numba can write its cache nowhere. Set NUMBA_CACHE_DIR to a folder of yours.") from error
    yield Status.OK, "All are installed, in versions that fit."


def extras() -> Verdicts:
    for extra, wanted in declared().items():
        if extra in (CORE, "dev"):
            continue
        if not all(map(version_of, wanted)):
            yield Status.NOTE, f"{extra} is not installed. If you need it, run: {install_command(extra)}"
        elif fault := unmet(wanted):
            yield Status.NOTE, f"{extra} does not fit: {fault}"
        else:
            yield Status.OK, f"{extra} is installed."


def shipped() -> Verdicts:
    from geocore.places.gazetteer import load_gazetteer, load_language
    from geocore.tagging.model import load_model

    configs = files("geocore.label_config").iterdir()
    names = sorted(config.name.removesuffix(".xml") for config in configs if config.name.endswith(".xml"))
    try:
        for name in names:
            load_model(Path(str(files("geocore.data")), "models", name))
    except InputError as error:
        raise InputError(f"The model {name} is missing or damaged. {REINSTALL}") from error
    try:
        load_gazetteer(), load_language()
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"The gazetteer is missing or damaged. {REINSTALL}") from error
    yield Status.OK, f"The gazetteer and the models match their checksums: {', '.join(names)}."


def label_studio(workspace: Workspace | None) -> Verdicts:
    from apps.launcher import installation

    home = installation.folder()
    if workspace and (theirs := workspace.attachment):
        from apps.launcher.existing import check_token

        check_token(theirs.url, theirs.token)
        yield Status.OK, f"The one at {theirs.url} answers, and takes the token."
    elif not (its_python := installation.installed_python()):
        yield Status.NOTE, f"It is not in {home} yet. `geoanno up` or `geoanno install-label-studio` installs it."
    else:
        for arguments in ["-c", "import django, label_studio"], ["-m", "pip", "check"]:
            done = subprocess.run([its_python, "-I", "-B", *arguments], capture_output=True, text=True, timeout=300)
            if done.returncode:
                reason = (done.stdout or done.stderr).strip().rpartition("\n")[2]
                raise InputError(f"{home} is damaged ({reason}). Run: geoanno install-label-studio --again")
        yield Status.OK, f"{installation.VERSION} is in {home}."
