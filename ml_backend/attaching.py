"""Connects a Label Studio project to this backend."""

import hmac
from base64 import b64encode
from hashlib import sha256
from typing import Any, NamedTuple

from geocore.workspace.versions import PREFIX
from ml_backend.client import Json, LabelStudio, LabelStudioError
from ml_backend.unreachable import UnreachableError

USER, PROJECT_HEADER = "geoanno", "X-GeoAnno-Project"


class Address(NamedTuple):
    """Where Label Studio finds the backend, and what it must show."""

    url: str
    secret: str

    @property
    def mark(self) -> str:
        """Tells this workspace's entries from another's, even after a change of port."""
        return f"GeoAnno workspace {sha256(self.secret.encode()).hexdigest()[:8]}"

    @property
    def authorization(self) -> str:
        return f"Basic {b64encode(f'{USER}:{self.secret}'.encode()).decode()}"

    @property
    def event_authorization(self) -> str:
        """Label Studio shows a webhook's headers to every member, so these are good for nothing but events."""
        return f"Bearer {hmac.new(self.secret.encode(), b'events', sha256).hexdigest()}"


def project_id(project: Any) -> int:
    """Label Studio writes a project as "<id>.<creation time>", and in events as an object."""
    return int(str(project.get("id") if isinstance(project, dict) else project).partition(".")[0])


def attach(client: LabelStudio, project: Json, address: Address, version: str, uninvited: bool) -> bool:
    """False if the project is not ours to serve: it has another backend, or none and we wait to be invited.

    The backend's title, the project's model version and the predictions' version are one string. Only then does
    Label Studio both show stored predictions and ask for missing ones.
    """
    backends = client.call("GET", "/ml/", project=project["id"])
    ours = next((b for b in backends if b["url"].rstrip("/") == address.url or b["description"] == address.mark), None)
    if not ours and (backends or not uninvited):
        return False
    wanted = {"project": project["id"], "url": address.url, "title": version, "description": address.mark}
    credentials = {"auth_method": "BASIC_AUTH", "basic_auth_user": USER, "basic_auth_pass": address.secret}
    try:
        if not ours:
            ours = client.call("POST", "/ml/", wanted | credentials)
        elif any(ours[key] != value for key, value in wanted.items()):
            client.call("PATCH", f"/ml/{ours['id']}", wanted | credentials)
    except LabelStudioError as error:
        if error.status == 403 or "health check failed" in str(error) or "resolve hostname" in str(error):
            raise UnreachableError(address.url, error) from error
        raise

    # A manager who has chosen other stored predictions to show keeps them.
    shown = project["model_version"] or ""
    if shown != version and (shown in ("", ours["title"]) or shown.startswith(PREFIX)):
        client.call("PATCH", f"/projects/{project['id']}/", {"model_version": version})

    # Label Studio made the webhook, without credentials. Events only wake us, so they need no payload.
    headers = {"Authorization": address.event_authorization, PROJECT_HEADER: str(project["id"])}
    hook = {"url": f"{address.url}/webhook", "headers": headers, "send_payload": False}
    for webhook in client.call("GET", "/webhooks/", project=project["id"]):
        is_ours = webhook["url"] == hook["url"] or webhook["headers"] == headers
        if is_ours and any(webhook[key] != value for key, value in hook.items()):
            client.call("PATCH", f"/webhooks/{webhook['id']}/", hook)
    return True


def serve_by_score(client: LabelStudio, project_id: int) -> None:
    """Has Label Studio serve the lowest score first, unless a manager has chosen an order other than the default."""
    if client.call("GET", f"/projects/{project_id}/")["sampling"] == "Sequential sampling":
        client.call("PATCH", f"/projects/{project_id}/", {"sampling": "Uncertainty sampling"})
