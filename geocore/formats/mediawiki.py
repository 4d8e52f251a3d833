"""MediaWiki's XML export (Special:Export): the paragraphs of each article, and its infobox."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from geocore.errors import InputError
from geocore.formats.source import Source
from geocore.records import Record

if TYPE_CHECKING:
    from mwparserfromhell.nodes import Node
    from mwparserfromhell.wikicode import Wikicode

_NOT_PROSE_TAGS = ("ref", "references", "table", "gallery", "math", "timeline", "imagemap")
_NOT_PROSE = re.compile(r"\s*(file|image|category|datei|bild|kategorie|文件|图像|分类)\s*:", re.IGNORECASE)


class Article(NamedTuple):
    title: str
    code: "Wikicode"
    origin: str

    @property
    def infobox(self) -> dict[str, str]:
        """The filled fields of the first, as plain text, under their names in lower case."""
        for template in self.code.ifilter_templates(recursive=False):
            if str(template.name).strip().casefold().startswith("infobox"):
                fields = {str(field.name).strip().casefold(): _prose(field.value).strip() for field in template.params}
                return {name: value for name, value in fields.items() if value}
        return {}


def read(source: Source, columns: Sequence[str]) -> Iterator[Record]:
    if columns:
        raise InputError(f"{source.name}: a MediaWiki export has no columns. Leave out --column.")
    for article in read_articles(source):
        for paragraph in filter(None, map(str.strip, _prose(article.code).split("\n"))):
            yield Record(paragraph, extra={"title": article.title}, origin=article.origin)


def read_articles(source: Source) -> Iterator[Article]:
    """The latest revision of each page of the main namespace that is no redirect."""
    import mwparserfromhell
    from lxml import etree

    try:
        for page in _pages(source):
            revisions = page.findall("{*}revision")
            if revisions and page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None:
                latest = max(reversed(revisions), key=lambda revision: revision.findtext("{*}timestamp", ""))
                code = mwparserfromhell.parse(latest.findtext("{*}text", ""))
                yield Article(page.findtext("{*}title", ""), code, source.at(page.sourceline))
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{source.at(error.lineno or 1)}: this is not whole XML, or is beyond a limit ({error.msg}). "
            "Export it again."
        ) from error


def _pages(source: Source) -> Iterator[Any]:
    from lxml import etree

    with source.stream() as file:
        pages = etree.iterparse(file, tag="{*}page", resolve_entities=False)
        for _, page in pages:
            yield page
            page.clear()
            while page.getprevious() is not None:
                del page.getparent()[0]
    if etree.QName(pages.root).localname != "mediawiki":
        raise InputError(f"{source.name}: this is not a MediaWiki export. Save the pages with Special:Export.")


def _prose(code: "Wikicode") -> str:
    """Without templates, headings, footnotes, tables, pictures and categories."""
    return "".join(map(_shown, code.nodes))


def _shown(node: "Node") -> str:
    from mwparserfromhell.nodes import Heading, Tag, Wikilink

    if isinstance(node, Heading) or (isinstance(node, Wikilink) and _NOT_PROSE.match(str(node.title))):
        return ""
    if isinstance(node, Tag):
        name = str(node.tag).lower()
        return "" if name in _NOT_PROSE_TAGS else " " if name == "br" else _prose(node.contents)
    return str(node.__strip__(normalize=True) or "")
