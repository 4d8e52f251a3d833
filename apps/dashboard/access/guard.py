"""Stands before all that Streamlit serves: pages, the websocket, uploads, downloads and media."""

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import config
from streamlit.url_util import make_url_path

from apps.dashboard.access import sign_in
from apps.dashboard.access.exposure import is_from_another_site, is_from_this_machine, is_served_to_others
from apps.dashboard.access.visitor import AT_THE_MACHINE, HEADER, USER_KEY, Visitor
from apps.dashboard.access.visits import Visits

FORBIDDEN = 1008  # as a websocket says it
ANOTHER_SITE = "This came from another site. Behind a proxy, give `geoanno up` the address with --dashboard-url."


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._visits = app, Visits()
        # Once: Streamlit reads its settings again when their file changes, but stays bound where it was.
        self._is_shared = is_served_to_others()
        self._health = make_url_path(config.get_option("server.baseUrlPath"), "_stcore/health")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == self._health:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._websocket(HTTPConnection(scope), receive, send)
        else:
            answer = await self._answer(Request(scope, receive))
            await answer(scope, receive, _privately(scope["path"], send))

    def _visitor(self, request: HTTPConnection) -> Visitor | None:
        if not self._is_shared and is_from_this_machine(request):
            return AT_THE_MACHINE
        return self._visits.visitor(sign_in.token(request))

    async def _answer(self, request: Request) -> ASGIApp | Response:
        path, visitor = request.scope["path"], self._visitor(request)
        if is_from_another_site(request):
            return PlainTextResponse(ANOTHER_SITE, 403)
        if request.method == "POST" and path.endswith("/sign-out"):
            return sign_in.sign_out(request, self._visits)
        if request.method == "POST" and "/_stcore/" not in path:
            return await sign_in.sign_in(request, self._visits)
        if not visitor:
            return sign_in.form(request)
        if path.endswith("/roles"):
            return PlainTextResponse(" ".join(sorted(visitor.roles)))
        _vouch(request.scope, visitor)
        return self._app

    async def _websocket(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        visitor = self._visitor(request)
        if not visitor or is_from_another_site(request):
            await WebSocketClose(FORBIDDEN)(request.scope, receive, send)
            return

        async def receive_while_entitled() -> Message:
            """Here and not in the page's script, because a button's callback runs before that, and a fragment alone."""
            message = await receive()
            if message["type"] == "websocket.receive" and self._visitor(request) != visitor:
                await WebSocketClose(FORBIDDEN)(request.scope, receive, send)
                return {"type": "websocket.disconnect", "code": FORBIDDEN}
            return message

        scope = dict(request.scope)
        _vouch(scope, visitor)
        # Streamlit would judge it again and, behind a proxy, ask a public service for this machine's address to do so.
        del MutableHeaders(scope=scope)["origin"]
        await self._app(scope, receive_while_entitled, send)


def _vouch(scope: Scope, visitor: Visitor) -> None:
    """Streamlit resumes a session only for the same `st.user`, so its state never passes to other people or roles."""
    MutableHeaders(scope=scope)[HEADER] = visitor.header()
    config.set_option("server.trustedUserHeaders", {HEADER: USER_KEY})
    config.set_option("client.showErrorDetails", "none")  # a traceback, with any data in it, goes to the log alone


def _privately(path: str, send: Send) -> Send:
    async def send_privately(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["X-Frame-Options"] = "SAMEORIGIN"
            if "/static/" not in path or message["status"] >= 400:  # only Streamlit's own scripts may be kept
                headers["Cache-Control"] = "no-store"
        await send(message)

    return send_privately
