"""Community names from web pages, picked out by a CSS selector."""

from collections.abc import Iterator

from cssselect import SelectorError
from lxml.cssselect import CSSSelector
from lxml.html import HtmlElement

from geocore.errors import InputError
from geocore.formats import Source, page
from geocore.sites.crawl import Crawler


def crawl_names(url: str, selector: str, next_selector: str | None, crawler: Crawler) -> Iterator[str]:
    """`next_selector` picks the links to the list's other pages."""
    names, links = _compiled(selector), _compiled(next_selector) if next_selector else None

    def onward(root: HtmlElement) -> list[str]:
        return [href for link in (links(root) if links else ()) for href in link.xpath("descendant-or-self::a/@href")]

    pages = crawler.walk(url, onward)
    yield from _some_names(next(pages), names, url)
    for root in pages:
        yield from _names(root, names)


def saved_page_names(source: Source, selector: str) -> list[str]:
    return _some_names(page.parse(source), _compiled(selector), source.name)


def _compiled(selector: str) -> CSSSelector:
    try:
        return CSSSelector(selector, translator="html")
    except SelectorError as error:
        raise InputError(f"{selector!r} is not a CSS selector ({error}). Give one such as '.list .name'.") from error


def _names(root: HtmlElement, selector: CSSSelector) -> list[str]:
    """A list cuts a long name short on the page, and keeps the whole of it in the title."""
    texts = ((" ".join(element.text_content().split()), element.get("title")) for element in selector(root))
    return [title if title and text.endswith(("…", "...")) else text for text, title in texts if text]


def _some_names(root: HtmlElement, selector: CSSSelector, origin: str) -> list[str]:
    if names := _names(root, selector):
        return names
    raise InputError(
        f"{origin}: nothing matches {selector.css!r}. Check the selector. "
        "If scripts build the page, save it from a browser and give the file."
    )
