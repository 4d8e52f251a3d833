"""The resolver's answers: one at a time, or as the columns of a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from geocore.places.gazetteer import NOWHERE, Gazetteer, Unit
from geocore.places.naming import Level, Name
from geocore.places.parts import Parts, split_detail
from geocore.places.weights import Remark

LEVELS = tuple(level.name.lower() for level in Level)


class Status(StrEnum):
    RESOLVED = "resolved"
    AMBIGUOUS = "ambiguous"
    CONFLICT = "conflict"
    ABROAD = "abroad"
    NONE = "none"


STATUS_NUMBERS = {status: number for number, status in enumerate(Status)}


class Evidence(NamedTuple):
    """The characters from `start` to `end` were read as `name`, which means `unit`."""

    start: int
    end: int
    name: Name
    unit: Unit
    remark: Remark


@dataclass(frozen=True)
class Resolution:
    """`unit` is the lowest that is certain: of an ambiguous text, the one that holds every candidate."""

    text: str
    status: Status
    unit: Unit | None
    candidates: list[Unit]
    evidence: list[Evidence]
    detail: str | None

    @property
    def dissent(self) -> list[Evidence]:
        return [evidence for evidence in self.evidence if evidence.remark == Remark.CONFLICT]

    def why(self) -> list[dict[str, Any]]:
        """Which characters gave which level; then the levels that were filled in, whose `text` is None."""
        steps: list[dict[str, Any]] = [
            {"level": LEVELS[e.unit.level], "name": e.unit.name, "text": self.text[e.start : e.end]}
            | {"start": e.start, "end": e.end, "as": e.remark.name.lower() if e.remark else e.name.kind}
            for e in self.evidence
        ]
        named = {e.unit for e in self.evidence if e.remark != Remark.CONFLICT}
        filled = [unit for unit in (self.unit.chain if self.unit else ()) if unit not in named]
        return steps + [{"level": LEVELS[u.level], "name": u.name, "text": None, "as": "filled"} for u in filled]


class Answers(NamedTuple):
    """Arrays over texts, then over candidates and evidence, both in the order of their texts."""

    status: np.ndarray  # as in STATUS_NUMBERS
    unit: np.ndarray
    detail: np.ndarray
    candidate_text: np.ndarray
    candidate_unit: np.ndarray
    evidence_text: np.ndarray
    evidence_start: np.ndarray
    evidence_end: np.ndarray
    evidence_name: np.ndarray
    evidence_unit: np.ndarray
    evidence_remark: np.ndarray


class Resolutions:
    """A `Resolution` for each text, made only when asked for."""

    def __init__(self, gazetteer: Gazetteer, texts: Sequence[str], answers: Answers) -> None:
        self._gazetteer, self._texts, self._answers = gazetteer, texts, answers

    @property
    def unit_numbers(self) -> np.ndarray:
        return self._answers.unit

    def doubtful(self) -> list[int]:
        """The rows that are ambiguous or in conflict."""
        return np.flatnonzero(
            np.isin(self._answers.status, [STATUS_NUMBERS[Status.AMBIGUOUS], STATUS_NUMBERS[Status.CONFLICT]])
        ).tolist()

    def overruled(self, choices: Mapping[int, Unit]) -> "Resolutions":
        """The same, with some rows resolved to a person's choice, unless they already lie inside it."""
        answers, rows = self._answers, np.array(list(choices), int)
        chosen = np.array([self._gazetteer.numbers[unit.code] for unit in choices.values()], int)
        status, unit, left = answers.status.copy(), answers.unit.copy(), ~np.isin(answers.candidate_text, rows)
        unit[rows] = np.where(self._gazetteer.holds(chosen, unit[rows]), unit[rows], chosen)
        status[rows] = STATUS_NUMBERS[Status.RESOLVED]
        candidates = {"candidate_text": answers.candidate_text[left], "candidate_unit": answers.candidate_unit[left]}
        return Resolutions(self._gazetteer, self._texts, answers._replace(status=status, unit=unit, **candidates))

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[Resolution]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, row: int) -> Resolution:
        row, gazetteer, answers = range(len(self))[row], self._gazetteer, self._answers
        candidates = answers.candidate_unit[slice(*answers.candidate_text.searchsorted([row, row + 1]))]
        rows = slice(*answers.evidence_text.searchsorted([row, row + 1]))
        evidence = [
            Evidence(start, end, gazetteer.name(name), gazetteer.unit(unit), Remark(remark))
            for start, end, name, unit, remark in zip(*(column[rows].tolist() for column in answers[-5:]), strict=True)
        ]
        return Resolution(
            self._texts[row],
            list(Status)[answers.status[row]],
            None if answers.unit[row] == NOWHERE else gazetteer.unit(answers.unit[row]),
            [gazetteer.unit(unit) for unit in candidates.tolist()],
            evidence,
            answers.detail[row],
        )

    def columns(self, parts: bool = False, explain: bool = False) -> dict[str, np.ndarray]:
        """Arrays of Python objects, with None for what is unknown."""
        answers, labels = self._answers, _labels(self._gazetteer)
        candidates, paths = np.empty(len(self), object), labels["path"].take(answers.candidate_unit).tolist()
        candidates.fill(())
        rows, firsts = np.unique(answers.candidate_text, return_index=True)
        candidates[rows] = _objects([tuple(paths[a:b]) for a, b in pairwise([*firsts.tolist(), len(paths)])])
        columns = {level: labels[level].take(answers.unit) for level in LEVELS} | {
            "detail": answers.detail,
            "code": labels["code"].take(answers.unit),
            "status": np.array([status.value for status in Status], object).take(answers.status),
            "candidates": candidates,
            "township_code": labels["township_code"].take(answers.unit),
            "country": labels["country"].take(answers.unit),
            **self._remarks(),
        }
        if parts:
            split = [split_detail(detail or "") for detail in answers.detail]
            columns |= {name: _objects([row[i] for row in split]) for i, name in enumerate(Parts._fields)}
        if explain:
            columns["why"] = _objects([resolution.why() for resolution in self])
        return columns

    def _remarks(self) -> dict[str, np.ndarray]:
        """`former` and `typo` as what was written beside what it means; `conflict` as written."""
        gazetteer, answers = self._gazetteer, self._answers
        columns = np.full((len(Remark), len(self)), None)
        rows = np.flatnonzero(answers.evidence_remark)
        until, conflict = gazetteer.name_columns["until"], Remark.CONFLICT.value
        for row, start, end, name, unit, remark in zip(
            *(column[rows].tolist() for column in answers[-6:]), strict=True
        ):
            note = self._texts[row][start:end]
            if remark != conflict:
                note += f"→{gazetteer.unit_names[unit]}" + (f" ({until[name]})" if until[name] else "")
            before = columns[remark, row]
            columns[remark, row] = note if before in (None, note) else f"{before}; {note}"
        return {remark.name.lower(): columns[remark] for remark in Remark if remark}


def _objects(values: list) -> np.ndarray:
    return np.fromiter(values, object, len(values))


@lru_cache(maxsize=4)
def _labels(gazetteer: Gazetteer) -> dict[str, np.ndarray]:
    """What each column shows for each unit, and for NOWHERE."""
    names, codes = (_objects([*column, None]) for column in (gazetteer.unit_names, gazetteer.codes))
    lineage = np.where(gazetteer.abroad[:, None], NOWHERE, gazetteer.lineage)
    path = np.where(gazetteer.lineage == NOWHERE, "", names[gazetteer.lineage]).sum(axis=1)
    lineage[:, Level.CITY] = np.where(gazetteer.in_municipality, lineage[:, Level.PROVINCE], lineage[:, Level.CITY])
    # Parents come first, so the greatest number is the lowest unit. Hong Kong's districts have only its code.
    lowest, rows = np.unique(lineage[:, : Level.TOWNSHIP].max(axis=1), return_inverse=True)
    return {level: names[lineage[:, number]] for number, level in enumerate(LEVELS)} | {
        "code": _objects([code and code.partition("-")[0] for code in codes[lowest]])[rows],
        "township_code": codes[lineage[:, Level.TOWNSHIP]],
        "country": names[np.where(gazetteer.abroad, gazetteer.lineage[:, Level.PROVINCE], NOWHERE)],
        "path": path,
    }
