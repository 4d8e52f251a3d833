"""Finds the problems that the gate tallies."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from weakref import WeakKeyDictionary

from geocore.quality.policy import Policy, Problem
from geocore.quality.submissions import Submission

Findings = dict[Problem, str]  # each with the words at fault

PHONE_LABELS = frozenset(["TEL", "tel", "PHONE", "phone", "电话"])
# Labels whose spans together name one place, and labels of which each span is an address in itself.
LEVEL_LABELS, ADDRESS_LABELS = ("prov", "province", "city", "district"), frozenset(["LOC", "PLACE"])
# A repeat of any other element is labelled `redundant`, so that label contradicts none.
CATCH_ALL = "redundant"
_DIGIT = "[0-9*xX]"  # couriers' labels mask some digits
_PHONE = re.compile(
    rf"(\+|00)?(86)?(1[3-9]{_DIGIT}{{9}}|(0\d{{2,3}})?[2-9]{_DIGIT}{{6,7}}|[48]00{_DIGIT}{{7}}|9[56]\d{{3}})"
)
_EXTENSION = re.compile(r"(转|分机|[-,#])\d{1,5}$")
_PAIRS = ("()", "（）", "[]", "【】", "《》", "“”", "‘’", "「」", '""')
_PART_OF_A_NAME = "#＃*＊%％′″'＇＂@"

# What an annotation shows by itself is worked out once.
_own_findings: WeakKeyDictionary[Submission, Findings] = WeakKeyDictionary()


def find_problems(
    submissions: Sequence[Submission], current: Sequence[Submission], policy: Policy
) -> dict[Submission, Findings]:
    """Those that have any. The `current` ones decide which label is usual for a string."""
    _inspect([submission for submission in submissions if submission not in _own_findings])
    unusual, keys, single = _unusual(current), policy.key_labels.keys(), frozenset(policy.single_labels)
    found = {}
    for submission in submissions:
        findings, names, labels = dict(_own_findings[submission]), submission.names, submission.labels
        if not keys <= labels:
            findings[Problem.MISSING_KEY] = ", ".join(sorted(keys - labels))
        if len(labels) < len(names):
            for label in single & labels:
                if len(strings := {name for name, other in names if other == label}) > 1:
                    findings[Problem.REPEATED] = f"{label}: {', '.join(sorted(strings))}"
        if not unusual.keys().isdisjoint(names):
            findings[Problem.TWO_WAYS] = "; ".join(unusual[name] for name in dict.fromkeys(names) if name in unusual)
        if findings:
            found[submission] = findings
    return found


def _inspect(submissions: Sequence[Submission]) -> None:
    addresses = [list(_addresses(submission.names)) for submission in submissions]
    contradictory = _contradictory(list(set(chain.from_iterable(addresses))))
    for submission, own_addresses in zip(submissions, addresses, strict=True):
        findings: Findings = {}
        if not contradictory.isdisjoint(own_addresses):
            findings[Problem.DIVISIONS] = "; ".join(filter(contradictory.__contains__, own_addresses))
        for name, label in submission.names:
            if not name.isalnum() and _has_loose_edge(name):
                findings[Problem.EDGE] = f"“{name}”"
            if label in PHONE_LABELS and not _is_phone_number(name):
                findings[Problem.PHONE] = name
        if submission.untyped_relations:
            findings[Problem.UNTYPED_RELATION] = str(submission.untyped_relations)
        if submission.problem:
            text, spans = submission.record.text, sorted(submission.keys)
            overlaps = [f"{text[a[0] : a[1]]} / {text[b[0] : b[1]]}" for a, b in pairwise(spans) if b[0] < a[1]]
            findings[Problem.OVERLAP if overlaps else Problem.MALFORMED] = "; ".join(overlaps) or submission.problem
        _own_findings[submission] = findings


def _addresses(names: Sequence[tuple[str, str]]) -> Iterator[str]:
    levels = []
    for name, label in names:
        if label in ADDRESS_LABELS:
            yield name
        elif label in LEVEL_LABELS:
            levels.append(name)
    if len(levels) > 1:
        yield "".join(levels)


def _contradictory(addresses: list[str]) -> set[str]:
    if not addresses:
        return set()
    from geocore.places.resolution import Status
    from geocore.places.resolver import load_resolver

    resolved = load_resolver().resolve(addresses)
    return {addresses[row] for row in resolved.doubtful() if resolved[row].status == Status.CONFLICT}


@lru_cache(maxsize=4096)
def _is_loose(character: str) -> bool:
    return unicodedata.category(character)[0] in "PZC" and character not in _PART_OF_A_NAME


def _has_loose_edge(name: str) -> bool:
    """A bracket that is closed within the span belongs to it, and so does a span of nothing but a dash."""
    edges = [edge for edge in (name[0], name[-1]) if _is_loose(edge)]
    if not edges or (not name.isspace() and all(map(_is_loose, name))):
        return False
    paired = "".join(pair for pair in _PAIRS if pair[0] in name[:-1] and pair[1] in name[name.index(pair[0]) + 1 :])
    return any(edge not in paired for edge in edges)


def _is_phone_number(name: str) -> bool:
    plain = unicodedata.normalize("NFKC", name)
    return any(_PHONE.fullmatch(re.sub(r"[-()\s]", "", form)) for form in (plain, _EXTENSION.sub("", plain)))


def _unusual(submissions: Sequence[Submission]) -> dict[tuple[str, str], str]:
    """The uses of a string under a label that it has no more often than another, each with the counts."""
    uses = Counter(chain.from_iterable(submission.names for submission in submissions))
    labels_of: dict[str, dict[str, int]] = defaultdict(dict)
    variety = Counter(name for name, label in uses if label != CATCH_ALL)
    for (name, label), count in uses.items():
        # One character (东) or a number (12号) rightly means many things.
        if variety[name] > 1 and label != CATCH_ALL and sum(map(str.isalpha, name)) > 1:
            labels_of[name][label] = count
    return {
        (name, label): f"{name}: " + ", ".join(f"{other} ×{times}" for other, times in Counter(counts).most_common())
        for name, counts in labels_of.items()
        for label, count in counts.items()
        if count <= sorted(counts.values())[-2]
    }
