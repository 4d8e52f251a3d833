"""Attaches a workspace to a Label Studio that somebody else runs."""

import re
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

import httpx

from geocore.errors import InputError
from geocore.workspace import Attachment, Workspace
from ml_backend.client import Json, LabelStudio, LabelStudioError, trust
from ml_backend.label_config import read_config
from ml_backend.running import Servers

HEALTH_CHECKS = 5  # each listing of models makes one, and waits a second, which a busy machine can miss


def attach(workspace: Workspace, url: str, token: str, names: Sequence[str]) -> list[Json]:
    """Saves the choice, and returns the projects. Nothing in Label Studio changes until `geoanno up`."""
    before = workspace.attachment
    if not before and any(workspace.label_studio.iterdir()):
        raise InputError(f"{workspace.folder} has a Label Studio of its own. Choose another --workspace.")
    listings = check_token(url, token)
    made = {str(listing["id"]): listing["created_at"] for listing in listings}
    if before and before.url != url and not before.projects.items() & made.items():  # its ids mean other projects
        raise InputError(f"{workspace.folder} is attached to {before.url}. Choose another --workspace.")
    chosen = [_find(listings, name) for name in names]
    projects = {str(listing["id"]): listing["created_at"] for listing in chosen}
    for project, created in projects.items():
        if before and before.projects.get(project, created) != created:
            raise InputError(f"{workspace.folder} holds another project {project}. Choose another --workspace.")
    workspace.attach(Attachment(url, token, projects))
    return chosen


def check_token(url: str, token: str) -> list[Json]:
    """The projects that the token opens. It is sent only once the address has answered as Label Studio does."""
    _check_url(url)
    remedy = "Copy one from Account & Settings in Label Studio, and give it to `geoanno attach`."
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise InputError(f"That is not a token. {remedy}")
    try:
        return LabelStudio(url, token).projects()
    except LabelStudioError as error:
        if error.status not in (400, 401):
            raise InputError(f"{url}: {error}") from error
        if "legacy token authentication has been disabled" in str(error):
            raise InputError(f"{url} takes only personal access tokens. {remedy}") from error
        raise InputError(f"{url} refuses the token: it is wrong, revoked or expired. {remedy}") from error


def check_projects(servers: Servers, backend_url: str, say: Callable[[str], None]) -> None:
    """Tells of each chosen project that will get no suggestions."""
    theirs = servers.workspace.attachment
    assert theirs
    listings = {str(listing["id"]): listing for listing in servers.label_studio.projects()}
    for project in theirs.projects:
        if project not in listings:
            say(f"Project {project} is no longer in Label Studio. Choose the projects again with `geoanno attach`.")
            continue
        for _ in range(HEALTH_CHECKS):
            states = {row["url"]: row["state"] for row in servers.label_studio.call("GET", "/ml/", project=project)}
            if states.get(backend_url) in (None, "CO"):
                break
        if not states:
            say(f"Project {project} has no model yet, so it gets no suggestions. See the backend's log.")
        elif backend_url not in states:
            say(f"Project {project} has another model. Remove that in its settings to get GeoAnno's suggestions.")
        elif states[backend_url] != "CO":
            say(f"Project {project}: Label Studio cannot reach {backend_url} now. Check --host and --backend-url.")


def _check_url(url: str) -> None:
    remedy = "Give the address of Label Studio's first page, such as https://label.example.org."
    if not re.fullmatch(r"https?://[^\s@?#]+", url):  # not repeated, since it may hold a secret
        raise InputError(f"That is not a plain URL. {remedy}")
    try:
        reply = httpx.get(f"{url}/api/projects/", trust_env=False, verify=trust(), timeout=30)
    except (httpx.TransportError, httpx.InvalidURL, ValueError) as error:
        raise InputError(f"{url} does not answer ({error}). {remedy}") from error
    if reply.has_redirect_location and urlsplit(reply.headers["Location"]).scheme == "https" != urlsplit(url).scheme:
        raise InputError(f"{url} has moved to HTTPS. Give the address with https://.")
    if reply.status_code != 401 or '"version"' not in reply.text:
        raise InputError(f"{url} is not a Label Studio (it answered {reply.status_code}). {remedy}")


def _find(listings: Sequence[Json], name: str) -> Json:
    found = [row for row in listings if str(row["id"]) == name] or [row for row in listings if row["title"] == name]
    if len(found) != 1:
        known = ", ".join(f"{row['id']} ({row['title']})" for row in (found or listings)[:30]) or "none"
        raise InputError(f"There is {'more than one' if found else 'no'} project {name}. Choose an id from: {known}.")
    if not read_config(found[0]["label_config"] or ""):
        raise InputError(f"Project {name} has no <Labels> over a <Text>. Add them to its interface, or leave it out.")
    return found[0]
