"""Builds the wheel, installs it, and runs `up` and every command from outside the checkout: `make wheel-check`.

The environment is new, and GeoAnno comes from the wheel alone. To save minutes, the declared dependencies, and no
other packages, are linked from the environment that runs this. With an argument, the folder of an environment that
has GeoAnno and no extras, that one is checked instead.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import typer.main
from PIL import Image

from apps.cli.main import app
from benchmarks.stack import free_ports, wait_for
from geocore.requirements import CORE, ROOT, declared, with_dependencies
from geocore.workspace import Workspace

PLAN = tomllib.loads(Path(__file__).with_name("commands.toml").read_text(encoding="utf-8"))
PLACES = {"data": "geocore/data", "label_config": "geocore/label_config"}
NOT_INHERITED = re.compile("PYTHON|GEOANNO_(?!CACHE)")  # such as the URL of a real database
SHIPPED = "apps", "geocore", "ml_backend", *PLACES
# A page's module is imported only when someone opens it. These others belong in other environments, or are scripts.
IMPORT_ALL = """
import contextlib, geocore, importlib, pkgutil
for package in "apps", "geocore", "ml_backend":
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        if not module.name.endswith(("__main__", "dashboard.app", "ml_model")):
            with contextlib.suppress(geocore.InputError):  # it names a missing extra
                importlib.import_module(module.name)
"""


def command_names(group, prefix=""):
    for name, command in group.commands.items():
        yield from command_names(command, f"{prefix}{name} ") if hasattr(command, "commands") else [prefix + name]


def untried_commands():
    lines = ["up", *PLAN["on_files"], *PLAN["alone"], *(line for lines in PLAN["workspace"].values() for line in lines)]
    names = command_names(typer.main.get_command(app))
    return [name for name in names if not any(f"{line} ".startswith(f"{name} ") for line in lines)]


def build_wheel(folder):
    """From a copy, because setuptools would add whatever an earlier build has left in build/."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, encoding="utf-8").split("\0")
    names = [name for name in names if (ROOT / name).is_file()]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    pip("wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, folder)
    [wheel] = folder.glob("*.whl")
    parts = (name.partition("/") for name in names)
    expected = {f"{PLACES.get(top, top)}/{rest}" for top, _, rest in parts if top in SHIPPED}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == expected, f"The wheel lacks {expected - packed}, and should not have {packed - expected}."
    return wheel


def install(wheel, environment):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    needed = {requirement.name for requirement in with_dependencies(declared()[CORE])}
    ours = Path(sysconfig.get_path("purelib"))
    for entry in {file.parts[0] for name in needed for file in metadata.files(name)} - {"..", "__pycache__"}:
        (environment / ours.relative_to(sys.prefix) / entry).symlink_to(ours / entry)
    pip("--python", environment, "install", "--no-index", "--no-compile", wheel)


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


class User:
    """Works in a folder of samples that also has programs of their own, named as ours are."""

    def __init__(self, environment, folder):
        self.programs, self.folder, self.workspace = environment / "bin", folder, folder / "工作 区"
        self.variables = {name: value for name, value in os.environ.items() if not NOT_INHERITED.match(name)}
        self.variables |= {"GEOANNO_WORKSPACE": str(self.workspace), "OMP_NUM_THREADS": "1"}
        shutil.copytree(ROOT / "data/samples", folder)
        (folder / "estates.txt").write_text("听荷雅苑\n梧桐里公寓\n绿岸首府新区\n", encoding="utf-8")
        Image.new("RGB", (50, 50)).save(folder / "notice.png")
        for name in "apps", "geocore", "ml_backend", "label_studio", "pip", "venv":
            (folder / name).mkdir()
            (folder / name / "__init__.py").write_text(f"raise SystemExit('The working folder\\'s {name} ran.')")

    def run(self, program, *arguments, code=0, **variables):
        command, variables = [self.programs / program, *arguments], self.variables | variables
        done = subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True, timeout=900)
        assert done.returncode == code, f"{arguments} gave {done.returncode}:\n{done.stdout[-3000:]}{done.stderr}"
        return done.stderr

    def geoanno(self, lines, **variables):
        for line in lines:
            started = time.monotonic()
            self.run("geoanno", *shlex.split(line), **variables)
            print(f"{time.monotonic() - started:5.1f} s  geoanno {line}", flush=True)

    def work_on_files(self):
        no_workspace = {"GEOANNO_WORKSPACE": "", "XDG_DATA_HOME": str(self.folder)}
        self.geoanno(PLAN["on_files"], **no_workspace)
        for line, package in PLAN["without_extras"].items():
            said = self.run("geoanno", *shlex.split(line), code=2, **no_workspace)
            assert f"{self.programs}/python" in said and f" -m pip install '{package}" in said, said
        self.run("python", "-I", "-c", IMPORT_ALL)

    def work_alone(self):
        self.geoanno(PLAN["alone"], GEOANNO_WORKSPACE="", XDG_DATA_HOME=str(self.folder / "alone"))

    def work_with_servers(self):
        self.geoanno(PLAN["workspace"]["before_up"])
        self.variables["GEOANNO_PORT"] = port = str(free_ports())
        log, command = self.folder / "up.log", [self.programs / "geoanno", "up"]
        with (
            log.open("w") as file,
            subprocess.Popen(command, cwd=self.folder, env=self.variables, stderr=file) as up,
        ):
            try:
                wait_for(lambda: "is ready" in log.read_text() or up.poll() is not None, 900, "geoanno up")
                assert up.poll() is None, log.read_text()
                token = Workspace(self.workspace).secrets.token
                lines = (line.format(port=port) for line in PLAN["workspace"]["while_up"])
                self.geoanno(lines, LABEL_STUDIO_API_KEY=token)
            finally:
                up.terminate()
        assert up.returncode == 0, log.read_text()
        self.geoanno(PLAN["workspace"]["after_up"])


def check(folder, environment=None):
    assert not (untried := untried_commands()), f"Add {untried} to tests/wheel/commands.toml."
    if not environment:
        install(build_wheel(folder / "source"), environment := folder / "environment")
    user = User(Path(environment).absolute(), folder / "work")
    with ThreadPoolExecutor() as pool:
        runs = list(map(pool.submit, [user.work_with_servers, user.work_on_files, user.work_alone]))
    if failures := [run.exception() for run in runs if run.exception()]:
        raise ExceptionGroup("GeoAnno does not work as installed.", failures)
    print("GeoAnno works as installed.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        check(Path(temporary), *sys.argv[1:])
