"""What the resolver makes of a name, and of a report's publisher."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from geocore.places.gazetteer import Unit, load_gazetteer
from geocore.places.resolution import Status
from geocore.places.resolver import Resolver, load_resolver
from geocore.sites.divisions import unit_of
from geocore.sites.shapes import Basis, Form, Report
from geocore.sites.wording import HAN

_AUTHORITY = re.compile(
    rf"({HAN}{{2,14}}?)(?:卫生健康[委局]|卫健[委局]|疾控中心|疾病预防控制中心|人民政府|发布(?!会|时间|日期))"
)


class Placement(NamedTuple):
    unit: Unit | None
    detail: str | None
    status: Status
    candidates: tuple[str, ...] = ()
    basis: Basis | None = None


class Lookup:
    """The resolver, asked once for each name and context, and in bulk where the questions are known beforehand."""

    def __init__(self, resolver: Resolver | None = None) -> None:
        self._resolver = resolver or load_resolver()
        self._answers: dict[tuple[str, str | None], Placement] = {}

    def prepare(self, questions: Iterable[tuple[str, Unit | None]]) -> None:
        asked = dict.fromkeys((name, within.code if within else None) for name, within in questions)
        new = [question for question in asked if question not in self._answers]
        found = self._resolver.resolve([name for name, _ in new], [within for _, within in new])
        columns, gazetteer, shipped = found.columns(), self._resolver.gazetteer, load_gazetteer()
        answers = zip(
            found.unit_numbers.tolist(), columns["detail"], columns["status"], columns["candidates"], strict=True
        )
        for question, (number, detail, status, candidates) in zip(new, answers, strict=True):
            code = gazetteer.codes[number] if number >= 0 else None
            # Tables and maps know only the shipped units, so an added one is a place inside its parent.
            while code and code not in shipped and (added := gazetteer[code]).parent:
                code, detail = added.parent.code, added.name + (detail or "")
            unit = unit_of(code) if code else None
            self._answers[question] = Placement(unit, detail, Status(status), candidates, Basis.TEXT if unit else None)

    def __call__(self, name: str, within: Unit | None = None) -> Placement:
        question = name, within.code if within else None
        if question not in self._answers:
            self.prepare([(name, within)])
        return self._answers[question]

    def certain(self, name: str, within: Unit | None = None) -> Unit | None:
        found = self(name, within)
        return found.unit if found.status == Status.RESOLVED else None


def find_publishers(reports: Sequence[Report], lookup: Lookup) -> list[Unit | None]:
    """The place that the input gives. Else a notice's first health authority, if all are of one province."""
    named = [
        [] if report.form == Form.ROW else _AUTHORITY.findall(f"{report.title}\n{report.text}") for report in reports
    ]
    lookup.prepare(
        (name, None) for report, names in zip(reports, named, strict=True) for name in (report.publisher, *names)
    )
    publishers = []
    for report, names in zip(reports, named, strict=True):
        units = [*filter(None, map(lookup.certain, names))]
        inferred = units[0] if len({unit.chain[0] for unit in units}) == 1 else None
        publishers.append(lookup(report.publisher).unit or inferred)
    return publishers
