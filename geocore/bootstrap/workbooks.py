"""Shares records out among labelling workbooks, and checks the workbooks that come back."""

import io
import random
import re
import zlib
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from geocore.bootstrap.dictionary import COMMUNITY, LABELS
from geocore.bootstrap.provenance import checked, is_suggested
from geocore.errors import InputError
from geocore.formats import Source, read_records, workbook
from geocore.quality.audit import Audit
from geocore.quality.gate import Verdict
from geocore.quality.policy import Policy
from geocore.quality.submissions import Submission, by_task
from geocore.quality.wording import Wording
from geocore.records import Record


class Order(StrEnum):
    LENGTH = "length"
    SIMILARITY = "similarity"
    RANDOM = "random"


def sort_records(records: Iterable[Record], order: Order, count: int, seed: int = 0) -> list[Record]:
    """For `count` workbooks. By length each gets its share of every length: the longest alone would fail the gate."""
    if order == Order.RANDOM:
        records = list(records)
        return random.Random(seed).sample(records, len(records))
    if order == Order.SIMILARITY:
        return sorted(records, key=_likeness)
    records = sorted(records, key=lambda record: len(record.text))
    return [record for first in range(min(count, len(records))) for record in records[first::count]]


def _likeness(record: Record) -> tuple[list[str], list[int]]:
    """The community, then a MinHash: the more bigrams two texts share, the longer their sorted hashes agree."""
    text = re.sub(r"\d+", "0", record.text).encode("utf-32-le", "replace")
    communities = [record.text[span.start : span.end] for span in record.spans if span.label == COMMUNITY]
    return communities, sorted({zlib.crc32(text[i : i + 8]) for i in range(0, len(text) - 4, 4)})


def make_workbooks(records: Sequence[Record], count: int, labels: Sequence[str] = ()) -> dict[str, bytes]:
    """By file name. They hold the records in order, about as many characters each, and all have the same legend."""
    used = {span.label for record in records for span in record.spans}
    if not labels and COMMUNITY in used and used.issubset(LABELS):
        labels = LABELS  # the keys that they have in Label Studio, even if no record has a name or a phone yet
    labels = list(dict.fromkeys([*labels, *sorted(used)]))
    if count > len(records):
        raise InputError(f"There are {len(records):,} records, too few for {count} workbooks. Ask for fewer.")
    if not labels:
        raise InputError(f"{records[0].origin}: no record has a label. Name the labels with --label.")
    parts, total, read = [list[Record]()], sum(len(record.text) for record in records), 0
    for position, record in enumerate(records):
        is_full = read + len(record.text) / 2 > total * len(parts) / count
        if parts[-1] and len(parts) < count and (is_full or len(records) - position <= count - len(parts)):
            parts.append([])
        parts[-1].append(record)
        read += len(record.text)
    files = {}
    for number, part in enumerate(parts, 1):
        workbook.write(part, file := io.BytesIO(), labels)
        files[f"workbook-{number:0{len(str(count))}}.xlsx"] = file.getvalue()
    return files


class Returned(NamedTuple):
    name: str
    records: list[Record]
    verdict: Verdict
    is_untouched: bool  # its labels are all still a machine's
    problems: list[tuple[str, str, str]]  # of the kinds that fail it: the row, the kind and the words at fault
    is_collected: bool = False

    def reasons(self, say: Wording) -> list[str]:
        untouched = say("No label has been changed, so it seems unchecked", "没有任何改动，似乎尚未核对")
        return [untouched] * self.is_untouched + [say.reason(reason._asdict()) for reason in self.verdict.reasons]


def inspect(sources: Iterable[Source], labels: Sequence[str], policy: Policy, force: bool) -> list[Returned]:
    """Each file as one batch before the quality gate. Any bad cell stops them all, and all are named at once.

    `force` passes over the gate. It vouches for an untouched file only if that is given alone.
    """
    returned, faults = [], []
    for source in sources:
        try:
            returned.append(_inspect(source, labels, policy))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))

    def is_collected(file: Returned) -> bool:
        return force and len(returned) == 1 if file.is_untouched else force or file.verdict.state == "passed"

    return [file._replace(is_collected=is_collected(file)) for file in returned]


def _inspect(source: Source, labels: Sequence[str], policy: Policy) -> Returned:
    records = [record for record in read_records(source) if record.text.strip()]
    if not any(record.spans for record in records):
        raise InputError(f"{source.name}: there are no labels in it. Give a corrected workbook.")
    for record in records:
        record.check_no_overlap()
        if unknown := sorted({span.label for span in record.spans}.difference(labels)):
            raise InputError(f"{record.origin}: {', '.join(unknown)} is not among the labels, {', '.join(labels)}.")
    audit = Audit(by_task(Submission(n, "", record, source.name) for n, record in enumerate(records)), labels, policy)
    verdict = audit.verdicts[source.name]
    failed = {reason.problem for reason in verdict.reasons}
    problems = [
        (submission.record.origin, str(problem), words)
        for submission, findings in audit.findings.items()
        for problem, words in findings.items()
        if problem in failed
    ]
    return Returned(source.name, list(map(checked, records)), verdict, all(map(is_suggested, records)), problems)
