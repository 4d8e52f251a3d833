"""The settings that Label Studio runs with."""

import os
from ipaddress import IPv4Network
from pathlib import Path

from geocore.workspace import Workspace

MODULE = "adjusted_label_studio"
# Label Studio may call the backend on 127.0.0.1, and no other private address.
PRIVATE_NETWORKS = [
    *map(str, IPv4Network("127.0.0.0/8").address_exclude(IPv4Network("127.0.0.1/32"))),
    *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"),
    *("192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3", "::/3", "2001::/32", "2002::/16", "fc00::/6"),
]
# Label Studio reads bare names such as HOST, DEBUG and DJANGO_DB, so it inherits only what any program needs.
INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE", "LD_LIBRARY_PATH")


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
        **{name: os.environ[name] for name in (*INHERITED, "GEOANNO_LABEL_STUDIO_DATABASE_URL") if name in os.environ},
        **{f"LABEL_STUDIO_{name}": value for name, value in settings.items()},
        "PYTHONPATH": str(Path(__file__).with_name("label_studio_site")),
        "PYTHONUTF8": "1",
        "PYTHONWARNINGS": "ignore::RuntimeWarning",  # it warns of its own parsing of each date that we filter by
    }
