"""What Label Studio needs before a team shares it. It has no roles, and by default trusts each member with all."""

import threading
import time
from collections.abc import Callable, Collection
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from urllib3.util import parse_url

View = Callable[[HttpRequest], HttpResponse]
MOST_GUESSES, GUESSING_SECONDS = 20, 15 * 60
SECRET_VIEWS = {"WebhookListAPI", "WebhookAPI", "OrganizationInviteAPI", "OrganizationAPI"}
# A new ML backend is sent the admin's token, and a change to the others can lock GeoAnno or the admin out.
READ_ONLY_VIEWS = {
    *("MLBackendListAPI", "MLBackendDetailAPI"),
    *("JWTSettingsAPI", "OrganizationResetTokenAPI", "SessionTimeoutPolicyView", "UserAPI"),
}


def open_only_to(urls: Collection[str]) -> None:
    """Exempts these hosts and ports from the guard against private addresses, whose settings know only subnets."""
    from core.utils import io

    def place(url: str) -> tuple[str, int]:
        parts = parse_url(url)
        return (parts.host or "").strip("[]"), parts.port or (443 if parts.scheme == "https" else 80)

    places, guarded = set(map(place, urls)), io._SsrfGuardedConnectionMixin
    validate, connect = io.validate_url_for_ssrf, guarded._new_conn

    def validate_url(url: str, block_local_urls: bool = True) -> None:
        validate(url, block_local_urls=False)  # that it is a URL at all
        if block_local_urls and place(url) not in places:
            validate(url, block_local_urls=True)

    def new_connection(self: Any) -> Any:
        return super(guarded, self)._new_conn() if (self.host, self.port) in places else connect(self)

    io.validate_url_for_ssrf, guarded._new_conn = validate_url, new_connection


def reserve_for_the_admin() -> None:
    """In the API's views, because a middleware does not yet know whose token a request has."""
    from rest_framework.exceptions import PermissionDenied
    from rest_framework.views import APIView

    check = APIView.check_permissions

    def check_permissions(self: Any, request: Any) -> None:
        check(self, request)
        view, is_reading = type(self).__name__, request.method in ("GET", "HEAD", "OPTIONS")
        is_own_account = view == "UserAPI" and self.kwargs.get("pk") == str(request.user.pk)
        is_reserved = view in SECRET_VIEWS or (view in READ_ONLY_VIEWS and not is_reading and not is_own_account)
        if is_reserved and not request.user.is_superuser:
            raise PermissionDenied("Only the administrator may do this. 只有管理员可以执行此操作。")

    APIView.check_permissions = check_permissions


def without_settings_page(respond: View) -> View:
    """It shows the admin every setting, the database's password and the key that signs sessions among them."""
    return lambda request: HttpResponseRedirect("/api/version/") if request.path == "/version/" else respond(request)


def securing_cookies(respond: View) -> View:
    """Only over HTTPS. Label Studio's own setting would also lock out the dashboard, which signs in without."""

    def view(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        for cookie in response.cookies.values():
            cookie["secure"] = request.is_secure()
        return response

    return view


def limiting_guesses(respond: View) -> View:
    """By account, since behind a proxy everybody has one address."""
    guesses: list[tuple[float, str]] = []
    lock = threading.Lock()

    def view(request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or not request.path.rstrip("/").endswith("/login"):
            return respond(request)
        field = "email" if request.path.startswith("/user/") else "username"  # Django has sign-in pages of its own
        guess = now, account = time.monotonic(), request.POST.get(field, "").strip().casefold()[:254]
        with lock:
            guesses[:] = (earlier for earlier in guesses if earlier[0] > now - GUESSING_SECONDS)
            if sum(name == account for _, name in guesses) >= MOST_GUESSES:
                return HttpResponse(
                    "Too many attempts. Try again in 15 minutes. 尝试次数过多，请 15 分钟后再试。", status=429
                )
            guesses.append(guess)
        response = respond(request)
        if response.status_code == 302:
            with lock:
                guesses.remove(guess)
        return response

    return view
