"""Reaches the servers that `geoanno up` runs for a workspace."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import httpx

from geocore.errors import InputError
from geocore.workspace import Workspace
from ml_backend.attaching import Address
from ml_backend.client import LabelStudio, trust

RUNNING = "running.json"
ADDRESSES = "GEOANNO_ADDRESSES"  # the same, for the dashboard: the file goes when the backend's container stops


class Service(StrEnum):
    LABEL_STUDIO = "label-studio"
    BACKEND = "backend"
    DASHBOARD = "dashboard"


@dataclass(frozen=True)
class Addresses:
    """The first three are as GeoAnno's own processes reach them, and the public ones as people type them."""

    label_studio: str
    dashboard: str
    backend: str
    public_label_studio: str
    public_dashboard: str


def saved_addresses(workspace: Workspace) -> Addresses | None:
    try:
        return Addresses(**json.loads((workspace.folder / RUNNING).read_bytes()))
    except FileNotFoundError:
        return None


def answers(url: str) -> bool:
    try:
        return httpx.get(url, trust_env=False, verify=trust(), timeout=30).is_success
    except httpx.TransportError:
        return False


class NotRunningError(InputError):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(f"GeoAnno is not running in {workspace.folder}, or is still starting. Run `geoanno up`.")


class Servers:
    def __init__(self, workspace: Workspace, addresses: Addresses) -> None:
        self.workspace, self.addresses = workspace, addresses
        self.label_studio = LabelStudio.of(workspace, addresses.label_studio)
        authorization = Address(addresses.backend, workspace.secrets.backend).authorization
        # The backend closes a connection that idles, and might do so just as a request goes out on it.
        headers = {"Authorization": authorization, "Connection": "close"}
        self._http = httpx.Client(headers=headers, timeout=300, trust_env=False)

    @classmethod
    def find(cls, workspace: Workspace) -> "Servers":
        if not (addresses := saved_addresses(workspace)):
            raise NotRunningError(workspace)
        servers = cls(workspace, addresses)
        servers.backend("/health")  # the file outlives a launcher that was killed
        return servers

    def backend(self, path: str, body: Any = None) -> Any:
        try:
            response = self._http.request("GET" if body is None else "POST", self.addresses.backend + path, json=body)
        except httpx.TransportError:
            raise NotRunningError(self.workspace) from None
        if response.status_code in (400, 502):
            raise InputError(response.json()["detail"])
        if not response.is_success:
            raise NotRunningError(self.workspace)
        return response.json()

    def synchronise(self, project_id: int) -> None:
        if self.workspace.follows(project_id) and not self.backend("/synchronise", {"project": project_id})["current"]:
            raise InputError(
                f"The backend cannot catch up with Label Studio. See {self.workspace.logs / 'backend.log'}."
            )

    def is_up(self, service: Service) -> bool:
        if service is Service.LABEL_STUDIO:
            return answers(f"{self.addresses.label_studio}/health")
        if service is Service.DASHBOARD:
            return answers(f"{self.addresses.dashboard}/_stcore/health")
        try:
            return bool(self.backend("/health"))
        except InputError:
            return False

    def are_up(self) -> bool:
        return all(map(self.is_up, Service))
