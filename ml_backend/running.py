"""Reaches the servers that `geoanno up` runs for a workspace."""

import json
from dataclasses import dataclass
from typing import Any

import httpx

from geocore.errors import InputError
from geocore.workspace import Workspace
from ml_backend.attaching import Address
from ml_backend.client import LabelStudio

RUNNING = "running.json"


@dataclass(frozen=True)
class Ports:
    label_studio: int

    @property
    def dashboard(self) -> int:
        return self.label_studio + 1

    @property
    def backend(self) -> int:
        return self.label_studio + 2

    @property
    def label_studio_url(self) -> str:
        return f"http://127.0.0.1:{self.label_studio}"

    @property
    def dashboard_url(self) -> str:
        return f"http://127.0.0.1:{self.dashboard}"

    @property
    def backend_url(self) -> str:
        return f"http://127.0.0.1:{self.backend}"


def saved_ports(workspace: Workspace) -> Ports | None:
    try:
        return Ports(json.loads((workspace.folder / RUNNING).read_bytes())["port"])
    except FileNotFoundError:
        return None


class NotRunningError(InputError):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(f"GeoAnno is not running in {workspace.folder}, or is still starting. Run `geoanno up`.")


class Servers:
    def __init__(self, workspace: Workspace, ports: Ports) -> None:
        self.workspace, self.ports = workspace, ports
        self.label_studio = LabelStudio(ports.label_studio_url, workspace.secrets.token)
        authorization = Address(ports.backend_url, workspace.secrets.backend).authorization
        self._http = httpx.Client(headers={"Authorization": authorization}, timeout=300, trust_env=False)

    @classmethod
    def find(cls, workspace: Workspace) -> "Servers":
        if not (ports := saved_ports(workspace)):
            raise NotRunningError(workspace)
        servers = cls(workspace, ports)
        servers.backend("/health")  # the file outlives a launcher that was killed
        return servers

    @property
    def label_studio_url(self) -> str:
        """As this process reaches it."""
        return self.ports.label_studio_url

    def backend(self, path: str, body: Any = None) -> Any:
        try:
            response = self._http.request("GET" if body is None else "POST", self.ports.backend_url + path, json=body)
        except httpx.TransportError:
            raise NotRunningError(self.workspace) from None
        if response.status_code in (400, 502):
            raise InputError(response.json()["detail"])
        if not response.is_success:
            raise NotRunningError(self.workspace)
        return response.json()

    def synchronise(self, project_id: int) -> None:
        if not self.backend("/synchronise", {"project": project_id})["current"]:
            raise InputError(
                f"The backend cannot catch up with Label Studio. See {self.workspace.logs / 'backend.log'}."
            )

    def are_up(self) -> bool:
        try:
            self.backend("/health")
            checks = f"{self.ports.label_studio_url}/health", f"{self.ports.dashboard_url}/_stcore/health"
            return all(httpx.get(url, trust_env=False).is_success for url in checks)
        except (InputError, httpx.TransportError):
            return False
