"""Label Studio's accounts, which the dashboard signs people in with."""

import json
import os
from collections.abc import Mapping

import httpx

from geocore.errors import InputError
from geocore.workspace import Workspace
from geocore.workspace.people import Account, People, Role, named_people
from ml_backend.client import REMOVED, Json, LabelStudioError, trust
from ml_backend.running import ADDRESSES, Addresses, Servers

WHO_AM_I = "/current-user/whoami"


class Accounts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, given = workspace, os.environ.get(ADDRESSES)  # with these, the backend need not be up
        self._servers = Servers(workspace, Addresses(**json.loads(given))) if given else Servers.find(workspace)

    def admin(self) -> Account:
        """The one whose token GeoAnno works with."""
        return _account(self._servers.label_studio.call("GET", WHO_AM_I))

    def members(self) -> list[Account]:
        return [
            _account(user) for user in self._servers.label_studio.call("GET", "/users/") if user["email"] != REMOVED
        ]

    def find(self, email: str) -> Account:
        email = email.strip().lower()  # as Label Studio signs people up and in
        if found := next((account for account in self.members() if account.email == email), None):
            return found
        raise InputError(
            f"Label Studio has no account {email}. They sign up first, with the link from `geoanno people invite`."
        )

    def people(self) -> People:
        """Everybody who may sign in, the admin first."""
        admin, named = self.admin(), named_people(self._workspace)
        return {admin: frozenset[Role]()} | named | {admin: named.get(admin, frozenset()) | {Role.MANAGER}}

    def invitation(self) -> str:
        path = self._servers.label_studio.call("GET", "/invite")["invite_url"]
        return self._servers.addresses.public_label_studio + path

    def check(self, email: str, password: str) -> Account | None:
        """Whose email and password these are. Label Studio has no call for that, so this fills in its form."""
        url = self._servers.addresses.label_studio
        try:
            with httpx.Client(
                base_url=url, headers={"Referer": f"{url}/"}, timeout=30, trust_env=False, verify=trust()
            ) as http:
                blank = http.get("/user/login/").raise_for_status()
                form = {"email": email, "password": password, "csrfmiddlewaretoken": blank.cookies.get("csrftoken")}
                reply = http.post("/user/login/", data=form, headers=_sending(blank.cookies))
                if reply.status_code == 200:  # the form again
                    return None
                if not reply.is_redirect:
                    reply.raise_for_status()
                return _account(http.get(f"/api{WHO_AM_I}", headers=_sending(reply.cookies)).raise_for_status().json())
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            raise LabelStudioError(f"Label Studio answered a sign-in with {status}.", status) from error
        except httpx.TransportError as error:
            raise LabelStudioError(f"Label Studio does not answer ({error}).") from error


def _account(user: Json) -> Account:
    return Account(user["id"], user["email"])


def _sending(cookies: Mapping[str, str]) -> dict[str, str]:
    """Behind a proxy that adds TLS they are marked secure, and httpx would not send them to the inner address."""
    return {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}
