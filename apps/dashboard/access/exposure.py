"""Whether a request can only have come from this machine, and whether one of our own pages sent it."""

from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from streamlit import config

from apps.dashboard.context import workspace
from apps.launcher.layout import is_loopback
from ml_backend.running import saved_addresses

PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def _are_loopback(*hosts: str | None) -> bool:
    return all(is_loopback(host or "") for host in hosts)


def is_served_to_others() -> bool:
    """Streamlit listens everywhere unless it is given an address. A public name among the hosts means a proxy."""
    return not _are_loopback(config.get_option("server.address"), *config.get_option("server.allowedHosts"))


def is_from_this_machine(request: HTTPConnection) -> bool:
    """A proxy that nobody declared shows in its headers, and a rebound name in the Host."""
    asked_for = urlsplit(f"//{request.headers.get('host')}").hostname
    hosts = asked_for, request.client and request.client.host, request.scope["server"][0]
    return _are_loopback(*hosts) and not any(name.startswith(PROXY_HEADERS) for name in request.headers)


def is_from_another_site(request: HTTPConnection) -> bool:
    """Cookies and Streamlit both ignore the port, and the next port is Label Studio, where any member adds content."""
    headers = request.headers
    if not (origin := headers.get("origin")) or headers.get("sec-fetch-site") == "same-origin":
        return False
    if origin.partition("://")[2] in (headers.get("host"), headers.get("x-forwarded-host")):
        return False
    addresses = saved_addresses(workspace())
    return not (addresses and f"{addresses.public_dashboard}/".startswith(f"{origin}/"))
