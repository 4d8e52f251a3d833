"""Label Studio's program: its own environment in the user's cache folder, and the settings that it runs with."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from ipaddress import IPv4Network
from pathlib import Path

import platformdirs
from filelock import FileLock

from geocore.errors import InputError
from geocore.workspace import Workspace

VERSION, MODULE = "1.23.2", "adjusted_label_studio"
# Label Studio may call the backend on 127.0.0.1, and no other private address.
PRIVATE_NETWORKS = [
    *map(str, IPv4Network("127.0.0.0/8").address_exclude(IPv4Network("127.0.0.1/32"))),
    *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"),
    *("192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3", "::/3", "2001::/32", "2002::/16", "fc00::/6"),
]
# Label Studio reads bare names such as HOST, DEBUG and DJANGO_DB, so it inherits only what any program needs.
INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE", "LD_LIBRARY_PATH")


def install(say: Callable[[str], None]) -> Path:
    """Its Python. It cannot share ours, because its pins clash."""
    home = platformdirs.user_cache_path("geoanno", ensure_exists=True) / f"label-studio-{VERSION}"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    finished, log = home / "installed", Path(f"{home}.log")
    with FileLock(f"{home}.lock"):
        if not (finished.exists() and python.exists()):
            say(f"Installing Label Studio {VERSION} (750 MB) into {home}. This happens once, and takes a few minutes.")
            log.write_text("")
            _run([sys.executable, "-m", "venv", "--clear", str(home)], log, say)
            _run([str(python), "-m", "pip", "install", f"label-studio=={VERSION}"], log, say)
            finished.touch()
    return python


def _run(command: list[str], log: Path, say: Callable[[str], None]) -> None:
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with (
        log.open("a") as file,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=clean) as process,
    ):
        packages, said = 0, time.monotonic()
        try:
            for line in process.stdout or ():
                file.write(line)
                packages += line.startswith("Collecting")
                if line.startswith("Installing collected"):
                    say(f"  unpacking {packages} packages")
                elif line.startswith("Collecting") and time.monotonic() - said > 5:
                    say(f"  fetching package {packages}: {line.split()[1]}")
                    said = time.monotonic()
        except KeyboardInterrupt:
            process.kill()
            raise
    if process.returncode:
        raise InputError(f"Label Studio could not be installed. See {log}, check the network, and start again.")


def arguments(port: int) -> list[str]:
    return ["start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]


def environment(workspace: Workspace) -> dict[str, str]:
    settings = {
        "BASE_DATA_DIR": str(workspace.label_studio),
        "USERNAME": workspace.secrets.email,
        "PASSWORD": workspace.secrets.password,
        "USER_TOKEN": workspace.secrets.token,
        "ENABLE_LEGACY_API_TOKEN": "true",
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        "ALLOWED_HOSTS": "127.0.0.1,localhost",
        "CORS_ALLOW_ALL_ORIGINS": "false",
        "USE_DEFAULT_BANNED_SUBNETS": "false",
        "USER_ADDITIONAL_BANNED_SUBNETS": ",".join(PRIVATE_NETWORKS),
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **{f"LABEL_STUDIO_{name}": value for name, value in settings.items()},
        "PYTHONPATH": str(Path(__file__).with_name("label_studio_site")),
        "PYTHONUTF8": "1",
        "PYTHONWARNINGS": "ignore::RuntimeWarning",  # it warns of its own parsing of each date that we filter by
    }
