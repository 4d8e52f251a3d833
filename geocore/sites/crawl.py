"""Fetches notices politely, and follows a site's links within bounds."""

import hashlib
import json
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import httpx
from lxml.html import HtmlElement
from protego import Protego
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from geocore.errors import InputError
from geocore.formats import Source, page
from geocore.formats.output import replacing
from geocore.sites.intake import Intake
from geocore.sites.public import PublicOnly

AGENT = "GeoAnno"
MOST_REDIRECTS = 5
_FILE_TYPES = {
    "text/plain": ".txt",
    "text/csv": ".csv",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    **{f"image/{kind}": f".{kind}" for kind in ("png", "jpeg", "webp", "bmp")},
}
_PAGE_TYPES = ("", "text/html", "application/xhtml+xml")
_PAGE_ENDINGS = ("", *page.EXTENSIONS, ".php", ".jsp", ".asp", ".aspx", ".do", ".jhtml")
# Several layers, or Brotli or Zstandard: a few bytes would fill the memory before their size could be checked.
_UNBOUNDED_PACKING = re.compile(r",|br|zstd", re.IGNORECASE)


@dataclass(frozen=True)
class Limits:
    depth: int = 0  # how many links to follow from each given page
    pages: int = 100  # reached by following links
    delay: float = 1.0  # seconds between requests to one site; robots.txt may ask for more
    page_bytes: int = 10_000_000
    page_seconds: float = 20
    seconds: float = 600
    attempts: int = 3


class _Reply(NamedTuple):
    status: int
    location: str
    kind: str
    encoding: str | None
    body: bytes


class _Busy(Exception):
    """The server may do better in a moment."""

    def __init__(self, response: httpx.Response) -> None:
        super().__init__(f"the server answered {response.status_code}")
        after = response.headers.get("Retry-After", "")
        self.seconds = int(after) if after.isdecimal() else 0


_FAILURES = InputError, httpx.HTTPError, httpx.InvalidURL, UnicodeError, _Busy


class Crawler:
    """What is fetched is kept in `store`, if given, and never fetched again: that is how a crawl resumes."""

    def __init__(self, limits: Limits, store: Path | None = None, transport: httpx.BaseTransport | None = None) -> None:
        self._limits, self._store, self._transport = limits, store, transport
        self._robots: dict[str, Protego] = {}
        self._next_turn: dict[str, float] = {}
        self._used: set[Path] = set()

    @classmethod
    def for_public_sites(cls, limits: Limits, store: Path | None = None) -> "Crawler":
        """For addresses typed by someone other than the machine's owner."""
        return cls(limits, store, PublicOnly())

    def fetch_into(self, intake: Intake, progress: Callable[[str], object] = lambda url: None) -> bool:
        """Fetches the intake's URLs. False if a limit stopped it with pages still to go."""
        queue = deque((url, 0) for url in dict.fromkeys(intake.urls))
        seen, followed = set(intake.urls), 0
        with self._connected():
            while queue and time.monotonic() < self._deadline and (queue[0][1] == 0 or followed < self._limits.pages):
                url, depth = queue.popleft()
                followed += depth > 0 and not self._is_stored(url)
                progress(url)
                try:
                    links = self._read(url, intake, same_site=depth > 0)
                except _FAILURES as error:
                    intake.problems.append(_problem(url, error))
                    continue
                fresh = [link for link in dict.fromkeys(links) if link not in seen and depth < self._limits.depth]
                seen.update(fresh)
                queue.extend((link, depth + 1) for link in fresh)
        if queue:
            intake.problems.append(
                f"{queue[0][0]}: not fetched, nor {len(queue) - 1:,} more: the limit of pages or time was reached."
            )
        return not queue

    def walk(self, url: str, onward: Callable[[HtmlElement], Iterable[str]]) -> Iterator[HtmlElement]:
        """The page at `url`, and those on its site that `onward` finds links to. A failure or a limit is an error."""
        queue, seen = deque([url]), {url}
        with self._connected():
            for number in range(self._limits.pages):
                if not queue:
                    return
                try:
                    address, reply = self._fetch(url := queue.popleft(), same_site=number > 0)
                except _FAILURES as error:
                    raise InputError(_problem(url, error)) from error
                yield (root := page.parse(Source(url, reply.body), reply.encoding))
                fresh = [link for link in dict.fromkeys(_same_site_pages(address, onward(root))) if link not in seen]
                seen.update(fresh)
                queue.extend(fresh)
        if queue:
            raise InputError(f"{queue[0]}: not fetched, since the limit of {self._limits.pages} pages was reached.")

    def forget(self) -> None:
        """Removes from the store the pages that this crawler has used."""
        for path in self._used:
            path.unlink(missing_ok=True)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        self._deadline = time.monotonic() + self._limits.seconds
        headers = {"User-Agent": AGENT, "Accept-Encoding": "identity"}
        with httpx.Client(
            transport=self._transport, headers=headers, timeout=self._limits.page_seconds
        ) as self._client:
            yield

    def _fetch(self, url: str, same_site: bool) -> tuple[httpx.URL, _Reply]:
        address, reply = self._follow(httpx.URL(url), same_site=same_site)
        if reply.status != 200:
            raise InputError(f"the server answered {reply.status}")
        return address, reply

    def _read(self, url: str, intake: Intake, same_site: bool) -> list[str]:
        """Adds the page's report, and returns its links to the same site."""
        address, reply = self._fetch(url, same_site)
        if reply.kind in _FILE_TYPES:
            extension = _FILE_TYPES[reply.kind]
            intake.add_file(Source(url if url.endswith(extension) else f"{url}#{extension}", reply.body))
            return []
        if reply.kind not in _PAGE_TYPES:
            raise InputError(f"this is {reply.kind}, not a page, a table or an image")
        read = page.read_page(Source(url, reply.body), reply.encoding)
        links = list(_same_site_pages(address, read.links))
        if read.text or not (links and self._limits.depth):  # an index has only links
            intake.add_page(url, read)
        return links

    def _follow(self, url: httpx.URL, same_site: bool = False, obey_robots: bool = True) -> tuple[httpx.URL, _Reply]:
        for _ in range(MOST_REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise InputError("only http and https addresses are fetched")
            reply = self._stored(url) if obey_robots else None
            if reply is None:
                if obey_robots and not self._rules(url).can_fetch(str(url), AGENT):
                    raise InputError("the site's robots.txt does not allow fetching it")
                reply = self._with_retries(url)
                if obey_robots and reply.status < 400:
                    self._keep(url, reply)
            if not reply.location:
                return url, reply
            if same_site and url.join(reply.location).host != url.host:
                raise InputError("it leads to another site")
            url = url.join(reply.location)
        raise InputError(f"it redirects more than {MOST_REDIRECTS} times")

    def _rules(self, url: httpx.URL) -> Protego:
        """As RFC 9309 has it: no robots.txt allows everything, and one that cannot be reached allows nothing."""
        if _site(url) not in self._robots:
            _, reply = self._follow(url.join("/robots.txt"), obey_robots=False)
            self._robots[_site(url)] = Protego.parse(
                reply.body.decode("utf-8-sig", "replace") if reply.status == 200 else ""
            )
            self._book_turn(url)
        return self._robots[_site(url)]

    def _with_retries(self, url: httpx.URL) -> _Reply:
        def back_off(state: RetryCallState) -> float:
            asked = getattr(state.outcome and state.outcome.exception(), "seconds", 0)
            return max(asked, self._limits.delay * 2**state.attempt_number)

        return Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, _Busy | httpx.TransportError)),
            stop=stop_after_attempt(self._limits.attempts),
            wait=back_off,
            sleep=self._wait,
            reraise=True,
        )(self._get, url)

    def _get(self, url: httpx.URL) -> _Reply:
        self._wait(self._next_turn.get(_site(url), 0) - time.monotonic())
        deadline, body = min(time.monotonic() + self._limits.page_seconds, self._deadline), bytearray()
        try:
            with self._client.stream("GET", url) as response:
                if response.status_code == 429 or response.is_server_error:
                    raise _Busy(response)
                if _UNBOUNDED_PACKING.search(response.headers.get("Content-Encoding", "")):
                    raise InputError("it is compressed in a way that was not asked for")
                for chunk in response.iter_bytes() if response.status_code == 200 else ():
                    body += chunk
                    if len(body) > self._limits.page_bytes:
                        raise InputError(f"it is larger than {self._limits.page_bytes:,} bytes")
                    if time.monotonic() > deadline:
                        raise InputError("it takes too long to arrive")
        finally:
            self._book_turn(url)
        kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        location = response.headers["Location"] if response.has_redirect_location else ""
        return _Reply(response.status_code, location, kind, response.charset_encoding, bytes(body))

    def _book_turn(self, url: httpx.URL) -> None:
        rules = self._robots.get(_site(url))
        self._next_turn[_site(url)] = time.monotonic() + max(
            self._limits.delay, (rules and rules.crawl_delay(AGENT)) or 0
        )

    def _wait(self, seconds: float) -> None:
        if time.monotonic() + seconds > self._deadline:
            raise InputError("the site asks for a longer wait than the time limit allows")
        time.sleep(max(0, seconds))

    def _path(self, url: httpx.URL | str) -> Path | None:
        return self._store and self._store / hashlib.sha256(str(url).encode()).hexdigest()[:32]

    def _is_stored(self, url: str) -> bool:
        path = self._path(url)
        return path is not None and path.exists()

    def _stored(self, url: httpx.URL) -> _Reply | None:
        path = self._path(url)
        if path is None or not path.exists():
            return None
        self._used.add(path)
        head, _, body = path.read_bytes().partition(b"\n")
        return _Reply._make([*json.loads(head), body])

    def _keep(self, url: httpx.URL, reply: _Reply) -> None:
        if path := self._path(url):
            self._used.add(path)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(json.dumps(reply[:-1]).encode() + b"\n" + reply.body)


def _problem(url: str, error: Exception) -> str:
    return f"{url}: {str(error).rstrip('.') or type(error).__name__}."


def _site(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _same_site_pages(base: httpx.URL, links: Iterable[str]) -> Iterable[str]:
    for link in links:
        try:
            url = base.join(link.strip()).copy_with(fragment=None)
        except (httpx.InvalidURL, ValueError):
            continue
        if (
            url.scheme in ("http", "https")
            and url.netloc == base.netloc
            and PurePosixPath(url.path).suffix.lower() in _PAGE_ENDINGS
        ):
            yield str(url)
