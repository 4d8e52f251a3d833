"""Where each server listens, and by which names it is reached."""

import re
import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import psutil

from geocore.errors import InputError
from ml_backend.running import Addresses, Service

LOOPBACK = "127.0.0.1"
EVERYWHERE = {"0.0.0.0": LOOPBACK, "::": "::1"}  # and how such a server is reached from its own machine
ORIGIN = re.compile(r"(https?://)?([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?")


@dataclass(frozen=True)
class Layout:
    host: str = LOOPBACK
    first_port: int = 8080
    url: str | None = None
    dashboard_url: str | None = None
    backend_url: str | None = None
    other_backends: Sequence[str] = ()
    attached_url: str | None = None
    machines: Mapping[Service, str] = field(default_factory=dict)  # where each runs, if they run apart

    def port(self, service: Service) -> int:
        return self.first_port + {Service.LABEL_STUDIO: 0, Service.DASHBOARD: 1, Service.BACKEND: 2}[service]

    def bound(self, service: Service) -> str:
        """The backend leaves loopback only where Label Studio may be on another machine."""
        return LOOPBACK if service is Service.BACKEND and not (self.attached_url or self.machines) else self.host

    @property
    def addresses(self) -> Addresses:
        return Addresses(
            label_studio=self.attached_url or self._internal(Service.LABEL_STUDIO),
            dashboard=self._internal(Service.DASHBOARD),
            backend=self._internal(Service.BACKEND),
            public_label_studio=self.attached_url or self._public(Service.LABEL_STUDIO, self.url),
            public_dashboard=self._public(Service.DASHBOARD, self.dashboard_url),
        )

    @property
    def backend_for_label_studio(self) -> str:
        is_apart = self.attached_url or self.backend_url
        return self._public(Service.BACKEND, self.backend_url) if is_apart else self._internal(Service.BACKEND)

    @property
    def reachable_backends(self) -> list[str]:
        return [self.backend_for_label_studio, *(self._origin(url, Service.BACKEND) for url in self.other_backends)]

    @property
    def allowed_hosts(self) -> list[str]:
        """Against DNS rebinding. Open to a network and without --url, any name will do: both demand a sign-in."""
        if not self.url and not is_loopback(self.host):
            return ["*"]
        names = [_host(self._origin(url, Service.LABEL_STUDIO)) for url in (self.url, self.dashboard_url) if url]
        return list(dict.fromkeys([LOOPBACK, "localhost", *names, *map(_host, map(self._internal, Service))]))

    def _internal(self, service: Service) -> str:
        bound = self.bound(service)
        return f"http://{bracketed(self.machines.get(service) or EVERYWHERE.get(bound, bound))}:{self.port(service)}"

    def _public(self, service: Service, given: str | None) -> str:
        if given:
            return self._origin(given, service)
        name = self.host
        if self.url and not is_loopback(self.host):
            name = _host(self._origin(self.url, service))
        elif self.host in EVERYWHERE:
            name = _own_address(socket.AF_INET6 if ":" in self.host else socket.AF_INET) or EVERYWHERE[self.host]
        return f"http://{bracketed(name)}:{self.port(service)}"

    def _origin(self, given: str, service: Service) -> str:
        """A bare name means this server's own port, without a proxy."""
        if not (parts := ORIGIN.fullmatch(given.lower().rstrip("/"))) or int((parts[3] or ":0")[1:]) > 65535:
            raise InputError(
                "An address must be a name such as geoanno.example.org, or a URL such as https://label.example.org, "
                "with no path or password. Check --url, --dashboard-url, --backend-url and --allow-backend."
            )
        scheme, name, port = parts.groups("")
        if not scheme:
            return f"http://{name}{port or f':{self.port(service)}'}"
        return parts[0].removesuffix(":443" if scheme == "https://" else ":80")  # as a browser writes an origin


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or bool(re.fullmatch(r"127(\.\d+){3}", host))


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""


def _own_address(family: socket.AddressFamily) -> str | None:
    """That of the first network interface that is up."""
    states = psutil.net_if_stats()
    for interface, addresses in psutil.net_if_addrs().items():
        for found in addresses:
            is_local = is_loopback(found.address) or found.address.startswith(("169.254.", "fe80:"))
            if found.family == family and not is_local and interface in states and states[interface].isup:
                return found.address
    return None
