"""Tells a repost, which counts once, from another case that happens to be worded alike."""

from collections.abc import Hashable, Sequence

from geocore.sites.shapes import Findings, Form, Report, Role
from geocore.sites.wording import squeezed

TELLING_LENGTH = 30  # shorter wordings, such as 武汉来蓉人员, fit many people


def find_reposts(reports: Sequence[Report], findings: Sequence[Findings]) -> dict[int, int]:
    """The position of each repost, with that of the report that it repeats."""
    first: dict[Hashable, int] = {}
    reposts: dict[int, int] = {}
    for position, (report, found) in enumerate(zip(reports, findings, strict=True)):
        original = min(first.setdefault(mark, position) for mark in _marks(report, found))
        if original < position:
            reposts[position] = reposts.get(original, original)
    return reposts


def _marks(report: Report, found: Findings) -> list[Hashable]:
    """Two reports that share any of these are the same report."""
    wording = squeezed(report.text)
    marks: list[Hashable] = [(report.id, wording, report.case, found.publisher, report.published)]
    sites = [mention for mention in found.mentions if mention.role != Role.OTHER]
    is_dated = any(mention.date for mention in sites) or any(case.onset or case.diagnosed for case in found.cases)
    # Relatives are often told in the same words, so a case's story must also say who it is about.
    names_people = all(case.person or case.label for case in found.cases)
    if len(wording) >= TELLING_LENGTH and is_dated and names_people:
        marks.append((wording, report.case, found.publisher))
    if sites and (report.form != Form.ROW or not found.cases) and len(wording) >= TELLING_LENGTH:
        # Another site wraps the same notice in its own title, menus and credits.
        told = tuple((squeezed(mention.clause), mention.date and mention.date[-5:]) for mention in sites)
        people = tuple((case.label, case.person, case.onset and case.onset[-5:]) for case in found.cases)
        marks.append((told, people, sites[0].unit, None if is_dated else report.published and wording))
    return marks
