"""The part of Label Studio's HTTP API that GeoAnno uses."""

import json
from collections.abc import Callable, Generator, Iterator, Sequence
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx

from geocore.workspace import Workspace

Json = dict[str, Any]
PAGE = 500
STAMP = ("updated_at", "is_labeled", "total_annotations", "total_predictions")
# Label Studio applies the list to the annotations inside a task too. Leaving out the rest makes it twice as fast.
TASK_FIELDS = (
    *("id", "data", "meta", "file_upload", "annotations", "predictions", *STAMP),
    *("result", "completed_by", "was_cancelled", "ground_truth", "lead_time", "created_at", "last_action"),
    "import_id",
)
RULING = "fixed_and_accepted"  # the `last_action` of an annotation that an adjudication wrote
REMOVED = "Deleted"  # what Label Studio gives as the email of someone who has left the organization


class LabelStudioError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@cache
def trust() -> SSLContext:
    """Honours $SSL_CERT_FILE, for an agency's own authority. httpx ignores it when told to ignore proxies."""
    return httpx.create_ssl_context()


def where(field: str, operator: str, kind: str, value: Any) -> Json:
    return {"filter": f"filter:tasks:{field}", "operator": operator, "type": kind, "value": value}


class Token(httpx.Auth):
    """A legacy token is sent as it is. A personal access token is traded for one that lasts five minutes."""

    def __init__(self, api: str, token: str) -> None:
        self._refresh = httpx.Request("POST", f"{api}/token/refresh/", json={"refresh": token})
        self._is_personal = "." in token  # it is a JSON Web Token
        self.header = "" if self._is_personal else f"Token {token}"

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        if self.header:
            request.headers["Authorization"] = self.header
            if (yield request).status_code != 401 or not self._is_personal:
                return
        self._refresh.extensions = request.extensions  # its time-outs
        reply = yield self._refresh
        if reply.is_success:
            request.headers["Authorization"] = self.header = f"Bearer {json.loads(reply.read())['access']}"
            yield request


class LabelStudio:
    def __init__(self, url: str, token: str, follows: Callable[[int], bool] = lambda project: True) -> None:
        """A project that it does not follow is never listed."""
        api = f"{url.rstrip('/')}/api"
        self._token, self.follows = Token(api, token), follows
        self._http = httpx.Client(base_url=api, auth=self._token, timeout=300, trust_env=False, verify=trust())
        self._emails: dict[int | None, str] = {None: ""}

    @classmethod
    def of(cls, workspace: Workspace, url: str) -> "LabelStudio":
        theirs = workspace.attachment
        return cls(url, theirs.token if theirs else workspace.secrets.token, workspace.follows)

    def authorization(self) -> str:
        """A value for that header, which works now."""
        self.call("GET", "/current-user/whoami")
        return self._token.header

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        response = self._send(method, path, body, query)
        return response.json() if response.content else None

    def _send(self, method: str, path: str, body: Any, query: Json) -> httpx.Response:
        try:
            response = self._http.request(method, path, json=body, params=query)
        except httpx.TransportError as error:
            raise LabelStudioError(f"Label Studio does not answer ({error}).") from error
        if response.status_code == 401:
            raise LabelStudioError(f"Label Studio refuses GeoAnno's token: {response.text[:400]}", 401)
        if not response.is_success:
            message = f"Label Studio refused {method} {path} with {response.status_code}: {response.text[:400]}"
            raise LabelStudioError(message, response.status_code)
        return response

    def projects(self) -> list[Json]:
        found: list[Json] = []
        page = 1
        while True:
            fields = "id,title,label_config,model_version,created_at"
            reply = self.call("GET", "/projects/", include=fields, page=page, page_size=100)
            found += (row for row in reply["results"] if self.follows(row["id"]))
            if not reply["next"]:
                return found
            page += 1

    def email(self, user: int | None, known: str | None = None) -> str:
        """Someone who has left keeps the name that they were `known` by."""
        if user not in self._emails:
            members = {row["id"]: row["email"] for row in self.call("GET", "/users/") if row["email"] != REMOVED}
            self._emails |= {user: ""} | members
        return self._emails[user] or known or (f"user {user}" if user else "")

    def totals(self, project: int, *filters: Json) -> tuple[int, int, int]:
        """How many tasks there are, and how many annotations and predictions they have."""
        reply = self._tasks(project, ["id"], filters, 1).json()
        return reply["total"], reply["total_annotations"], reply["total_predictions"]

    def stamps(self, project: int, since: datetime | None) -> tuple[dict[int, list[Any]], datetime]:
        """The STAMP of each task that changed after `since`, and the time on the server's clock when asked."""
        changed = [where("updated_at", "greater", "Datetime", f"{since:%Y-%m-%dT%H:%M:%S.%fZ}")] if since else []
        stamps: dict[int, list[Any]] = {}
        asked = None
        while True:  # by id and not by page number, which would skip tasks if some were deleted meanwhile
            after = where("id", "greater", "Number", max(stamps, default=0))
            response = self._tasks(project, ["id", *STAMP], [*changed, after], 10 * PAGE)
            asked = asked or parsedate_to_datetime(response.headers["Date"]) - response.elapsed
            reply = response.json()
            stamps |= {task["id"]: [task[field] for field in STAMP] for task in reply["tasks"]}
            if len(reply["tasks"]) >= reply["total"] or not reply["tasks"]:
                return stamps, asked

    def tasks(self, project: int, ids: Sequence[int]) -> Iterator[list[Json]]:
        """A page at a time, with annotations and predictions."""
        for start in range(0, len(ids), PAGE):
            chosen = {"selectedItems": {"all": False, "included": ids[start : start + PAGE]}}
            yield self._tasks(project, TASK_FIELDS, [], PAGE, chosen).json()["tasks"]

    def _tasks(
        self, project: int, fields: Sequence[str], filters: Sequence[Json], size: int, more: Json | None = None
    ) -> httpx.Response:
        query = {"filters": {"conjunction": "and", "items": filters}, "ordering": ["tasks:id"], **(more or {})}
        options = {"project": project, "page_size": size, "include": ",".join(fields), "resolve_uri": "false"}
        whole = {"fields": "all"} if "annotations" in fields else {}
        return self._send("GET", "/tasks/", None, options | whole | {"query": json.dumps(query)})
