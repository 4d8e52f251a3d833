"""Who is signed in. It is kept in memory, so that signing out is final and there is no key to steal."""

import logging
import secrets
import time
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

import anyio
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from apps.dashboard.access.visitor import Visitor
from apps.dashboard.context import workspace
from geocore.errors import InputError
from geocore.workspace.people import Account, Role, log_access, named_people
from ml_backend.accounts import Accounts
from ml_backend.client import LabelStudioError

VISIT_SECONDS, ANSWER_SECONDS = 12 * 3600, 30
# Wrong passwords in 15 minutes. One computer reaches its own limit long before it can lock somebody else out.
BY_BOTH, BY_EMAIL, BY_ADDRESS = (RateLimitItemPerMinute(most, 15) for most in (5, 20, 50))


class Reason(Enum):
    WRONG = 401
    NOT_NAMED = 403
    TOO_MANY = 429
    TOKEN = 502
    DOWN = 503


class RefusedError(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class _Visit(NamedTuple):
    account: Account
    is_admin: bool
    ends: float

    def roles(self) -> frozenset[Role]:
        """Read each time, so that a removal holds at once."""
        named = frozenset[Role]()
        with suppress(InputError):  # a damaged file names nobody, and the admin is told on the Access page
            named = named_people(workspace()).get(self.account, named)
        return named | {Role.MANAGER} if self.is_admin else named


class Visits:
    def __init__(self) -> None:
        self._by_token: dict[str, _Visit] = {}
        self._failures = MovingWindowRateLimiter(MemoryStorage())
        self._turn = anyio.Lock()  # or many guesses at once would all pass before the first was counted

    def visitor(self, token: str) -> Visitor | None:
        visit = self._by_token.get(token)
        if visit and time.time() < visit.ends and (roles := visit.roles()):
            return Visitor(visit.account, roles)
        self._by_token.pop(token, None)
        return None

    async def begin(self, email: str, password: str, address: str) -> str:
        """The token for the cookie."""
        email = email.strip().lower()
        counters = (BY_BOTH, address, email), (BY_EMAIL, email), (BY_ADDRESS, address)
        async with self._turn:
            if not all(self._failures.test(*counter) for counter in counters):
                raise RefusedError(Reason.TOO_MANY)
            if not (visit := await _ask_label_studio(email, password)):
                for counter in counters:
                    self._failures.hit(*counter)
                log_access(workspace(), f"a wrong email or password came from {address}")  # either may be a password
                raise RefusedError(Reason.WRONG)
        if not visit.roles():
            log_access(workspace(), f"{visit.account.email} was refused from {address}: not named")
            raise RefusedError(Reason.NOT_NAMED)
        log_access(workspace(), f"{visit.account.email} signed in from {address}")
        self._by_token = {token: other for token, other in self._by_token.items() if time.time() < other.ends}
        self._by_token[token := secrets.token_urlsafe()] = visit
        return token

    def end(self, token: str) -> None:
        if visit := self._by_token.pop(token, None):
            log_access(workspace(), f"{visit.account.email} signed out")


async def _ask_label_studio(email: str, password: str) -> _Visit | None:
    def ask() -> _Visit | None:
        account = (accounts := Accounts(workspace())).check(email, password)
        return account and _Visit(account, account == accounts.admin(), time.time() + VISIT_SECONDS)

    try:
        with anyio.fail_after(ANSWER_SECONDS):
            return await anyio.to_thread.run_sync(ask, abandon_on_cancel=True)
    except (InputError, LabelStudioError, TimeoutError) as error:
        logging.warning("A password could not be checked: %r", error)
        reasons = {401: Reason.TOKEN, 429: Reason.TOO_MANY}
        raise RefusedError(reasons.get(getattr(error, "status", 0), Reason.DOWN)) from error
