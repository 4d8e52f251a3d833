import ast
import re
import shlex
import sys
import threading
import zipfile
from base64 import b64encode
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from apps.launcher import installation
from geocore import requirements
from geocore.errors import missing_extra
from geocore.requirements import ROOT, declared, with_dependencies

PACKAGES = "apps", "geocore", "ml_backend"


def names(stated):
    return {canonicalize_name(Requirement(str(requirement)).name) for requirement in stated}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_import_is_declared():
    """Also those inside functions, and those that another dependency happens to bring."""
    packages = names(one for extra, stated in declared().items() if extra != "dev" for one in stated)
    records = (metadata.distribution(name).read_text("RECORD") for name in {*packages, "distributed"})
    provided = {top for record in records for top in re.findall(r"^\w+(?=[/.])", record, re.MULTILINE)}
    files = [file for package in PACKAGES for file in (ROOT / package).rglob("*.py")]
    ours = [file for file in files if file.name != "ml_model.py" and file.parent.name != "label_studio_site"]
    imported = {name for file in ours for name in imports_of(file)}
    assert not imported - provided - sys.stdlib_module_names - set(PACKAGES)


def test_everything_that_make_installs_is_pinned():
    stated = (one for stated in declared().values() for one in stated)
    assert not names(with_dependencies(stated)) - names((ROOT / "constraints.txt").read_text().splitlines()[1:])


@pytest.mark.parametrize(
    ("is_checkout", "wanted"),
    [(True, ["--editable", f"{ROOT}[postgresql]"]), (False, list(map(str, declared()["postgresql"])))],
)
def test_a_missing_extra_names_a_command_for_this_installation(monkeypatch, is_checkout, wanted):
    monkeypatch.setattr(requirements, "is_checkout", lambda: is_checkout)
    command = str(missing_extra("PostgreSQL", "postgresql")).partition("Run: ")[2]
    assert shlex.split(command) == [sys.executable, "-m", "pip", "install", *wanted]


class PrivateMirror(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {b64encode(b'agency:hunter2').decode()}":
            return super().do_GET()
        self.send_error(401)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path):
    """The address of an index that demands a password, and has an empty stand-in for Label Studio."""
    (folder := tmp_path / "index" / "label-studio").mkdir(parents=True)
    name = f"label_studio-{installation.VERSION}"
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("label_studio.py", "")
        wheel.writestr(f"{name}.dist-info/RECORD", "")
        wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        described = f"Metadata-Version: 2.1\nName: label-studio\nVersion: {installation.VERSION}\n"
        wheel.writestr(f"{name}.dist-info/METADATA", described)
    with HTTPServer(("127.0.0.1", 0), partial(PrivateMirror, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_label_studio_comes_from_the_mirror_of_our_environment_and_no_password_stays(
    geoanno, mirror, tmp_path, monkeypatch
):
    for name in "INDEX_URL", "EXTRA_INDEX_URL", "FIND_LINKS", "NO_INDEX", "CONFIG_FILE":
        monkeypatch.delenv(f"PIP_{name}", raising=False)
    index = f"http://agency:hunter2@{mirror}"
    settings = f"index-url = {index}\nextra-index-url = {index}\nfind-links = http://{mirror}/?token=hunter2\n"
    (tmp_path / "pip.conf").write_text(f"[install]\nuser = true\n{settings}")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("GEOANNO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    code, _, said = geoanno("install-label-studio")
    assert code == 0 and installation.installed_python().is_relative_to(tmp_path)
    log = Path(f"{installation.folder()}.log").read_text()
    assert mirror in log and "hunter2" not in log + said and not (installation.folder() / "pip.conf").exists()
    assert "Installing" not in geoanno("install-label-studio")[2]
