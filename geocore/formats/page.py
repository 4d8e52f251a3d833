"""A web page as its reader sees it: a line for each visible block."""

import re
from contextlib import suppress
from typing import NamedTuple

import lxml.html
from lxml import etree

from geocore.errors import InputError
from geocore.formats.limits import PAGE_BYTES
from geocore.formats.source import Source

EXTENSIONS = (".html", ".htm", ".shtml", ".xhtml")

_BLOCKS = (
    "address article blockquote br caption dd div dl dt figcaption h1 h2 h3 h4 h5 h6 header hr li main ol p pre "
    "section table tr ul"
)
_UNSEEN = (
    "//head | //script | //style | //template | //noscript | //nav | //footer | //select | //button | //*[@hidden]"
    " | //*[contains(translate(@style, ' ', ''), 'display:none')]"
)
_NEW_LINE, _NEW_CELL = "\ue000", "\ue001"  # the source's own line breaks are only spaces


class Page(NamedTuple):
    title: str
    published: str  # as the page writes it
    publisher: str
    text: str
    links: list[str]


def read_page(source: Source, encoding: str | None = None) -> Page:
    """`encoding` is the one that a server declared."""
    root = parse(source, encoding)

    def first(*paths: str) -> str:
        return next(filter(None, (" ".join(root.xpath(f"string({path})").split()) for path in paths)), "")

    def meta(name: str) -> str:
        return f"//meta[@name='{name}' or @name='{name.lower()}' or @property='{name}']/@content"

    title = first(meta("ArticleTitle"), meta("og:title"), "//title", "//h1")
    published = first(meta("PubDate"), meta("article:published_time"), "//*[@id='publish_time']", "//time/@datetime")
    publisher = first(meta("ContentSource"), meta("SiteName"), "//*[@id='js_name']")
    links = [str(link) for link in root.xpath("//a/@href")]
    return Page(title, published, publisher, _visible_text(root), links)


def parse(source: Source, encoding: str | None = None) -> lxml.html.HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    source.check_size(PAGE_BYTES)
    try:
        root = lxml.html.document_fromstring(_decoded(source, encoding).encode(), parser)
    except etree.ParserError:  # nothing but spaces or comments
        return lxml.html.document_fromstring("<html></html>")
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):  # the rest has been dropped
        raise InputError(f"{source.name}: the page is nested more than 2,048 deep. Copy its text into a .txt file.")
    return root


def _decoded(source: Source, encoding: str | None) -> str:
    """A browser that saves a page may change its bytes and keep its declaration, so UTF-8 is tried first."""
    data = source.data
    declared = re.search(rb"charset=[\"']?([\w-]+)", data[:4096])
    for name in filter(None, ["utf-8-sig", encoding, declared and declared[1].decode()]):
        with suppress(LookupError, UnicodeError):
            return data.decode(name)
    try:
        return source.text()
    except InputError:
        raise InputError(f"{source.name}: this is not a web page in a known encoding. Save it again.") from None


def _visible_text(root: lxml.html.HtmlElement) -> str:
    for element in root.xpath(_UNSEEN):
        if element.getparent() is not None:
            element.drop_tree()
    # Menus and "related news" are blocks of nothing but links.
    for block in root.xpath(
        "//a[@href]/parent::*[not(self::body)][not(text()[normalize-space()])][not(*[not(self::a or self::span)])]"
    ):
        if not block.xpath("span[string-length(normalize-space()) > 12]") and block.tag != "span":
            block.drop_tree()
    marks = dict.fromkeys(_BLOCKS.split(), _NEW_LINE) | {"td": _NEW_CELL, "th": _NEW_CELL}
    pieces = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        words = (element.text if event == "start" else element.tail) or ""
        pieces += [marks.get(element.tag, ""), words.replace("\n", _NEW_LINE) if element.tag == "pre" else words]
    lines = (" ".join(line.replace(_NEW_CELL, " ").split()) for line in "".join(pieces).split(_NEW_LINE))
    return "\n".join(filter(None, lines))
