"""The sign-in form. It appears at whatever address was asked for, so that a link leads where it should afterwards."""

from importlib.resources import files
from urllib.parse import quote

from jinja2 import Template
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from streamlit import config

from apps.dashboard.access.visits import Reason, RefusedError, Visits
from apps.dashboard.language import LANGUAGE_COOKIE, LANGUAGES

PAGE = Template(files(__package__).joinpath("sign_in.html").read_text("utf-8"), autoescape=True)
POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'"


def token(request: HTTPConnection) -> str:
    return request.cookies.get(_cookie(), "")


def form(request: Request, reason: Reason | None = None, email: str = "", language: str = "") -> Response:
    language = language or request.cookies.get(LANGUAGE_COOKIE) or request.headers.get("accept-language", "")
    page = PAGE.render(reason=reason and reason.name, email=email, chinese=language.startswith("zh"))
    return HTMLResponse(page, reason.value if reason else 401, {"Content-Security-Policy": POLICY})


async def sign_in(request: Request, visits: Visits) -> Response:
    try:
        fields = await request.form(max_files=0, max_fields=3, max_part_size=4096)
    except HTTPException:
        return form(request, Reason.WRONG)
    email, password, language = (str(fields.get(name, "")) for name in ("email", "password", "language"))
    try:
        fresh = await visits.begin(email, password, request.client.host if request.client else "")
    except RefusedError as refused:
        return form(request, refused.reason, email, language)
    visits.end(token(request))
    # Relative, so that it holds behind any proxy and can never lead to another site.
    page, query = quote(request.scope["path"].rpartition("/")[2]), request.url.query
    response = RedirectResponse(f"./{page}?{query}" if query else f"./{page}", 303)
    is_https = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(_cookie(), fresh, httponly=True, secure=is_https)
    if language in LANGUAGES:
        response.set_cookie(LANGUAGE_COOKIE, language)
    return response


def sign_out(request: Request, visits: Visits) -> Response:
    visits.end(token(request))
    response = RedirectResponse("./", 303)
    response.delete_cookie(_cookie())
    return response


def _cookie() -> str:
    """Two dashboards on one machine get each other's cookies."""
    return f"geoanno_{config.get_option('server.port')}"
