"""The `maxent` method: paper 003's maximum entropy classifier, one for each type and direction."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from sys import intern

import numpy as np
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array
from scipy.special import expit

from geocore.errors import InputError
from geocore.records import Record, Relation
from geocore.relations.pair_features import NEED_PARSE, SETS, Sentence, read_sets
from geocore.relations.parsing import parse
from geocore.relations.passages import nested
from geocore.relations.types import SYMMETRIC
from geocore.tagging.settings import Settings

DESCRIPTION, WEIGHTS = "maxent.json", "maxent.safetensors"
STRENGTH = 0.5  # the inverse of the L2 penalty
EAGERNESS = 0.7  # added to each logit: F1 is best well short of even odds

Arrow = tuple[str, bool]  # a type, and whether its head is the earlier span
ANY = ""  # a type that every related pair has, so that doubt about the type does not hide the relation


@dataclass
class Classifier:
    """`weights` is (features and a last row of biases, arrows). `outcomes` are the arrows seen together on a pair."""

    sets: list[str]
    features: dict[str, int]
    arrows: list[Arrow]
    outcomes: list[list[int]]
    weights: np.ndarray

    @classmethod
    def train(cls, sentences: Iterable[Sentence], sets: list[str], seed: int = 0) -> "Classifier":
        from sklearn.linear_model import LogisticRegression

        examples = [
            (_describe(sentence, a, b, sets), arrows | {(ANY, forward) for _, forward in arrows})
            for sentence in sentences
            for a, b, arrows in labelled_pairs(sentence)
        ]
        arrows = sorted({arrow for _, labels in examples for arrow in labels})
        if not arrows:
            raise InputError("No two spans of one sentence are related. Train on records that have relations.")
        counts = Counter(name for names, _ in examples for name in names)
        related = {name for names, labels in examples if labels for name in names}
        kept = [name for name, count in counts.items() if count >= (2 if name in related else 5)] or list(counts)
        features = {name: number for number, name in enumerate(kept)}
        matrix = _matrix((names for names, _ in examples), features)
        weights = np.zeros((len(features) + 1, len(arrows)), np.float16)
        for column, arrow in enumerate(arrows):
            wanted = [arrow in labels for _, labels in examples]
            if all(wanted):
                weights[-1, column] = np.log(len(wanted) + 1)
            else:
                fitted = LogisticRegression(
                    C=STRENGTH, solver="liblinear", dual=True, tol=0.1, max_iter=2000, random_state=seed
                )
                fitted.fit(matrix, wanted)
                weights[:, column] = [*fitted.coef_[0], *fitted.intercept_]
        outcomes = {(), *(tuple(sorted(map(arrows.index, labels))) for _, labels in examples)}
        return cls(sets, features, arrows, [list(outcome) for outcome in sorted(outcomes)], weights.astype(np.float32))

    def relate(self, sentence: Sentence) -> list[Relation]:
        pairs = list(sentence.pairs())
        matrix = _matrix((_describe(sentence, a, b, self.sets) for a, b in pairs), self.features)
        logits = matrix @ self.weights[:-1] + self.weights[-1]
        best = ((logits + EAGERNESS) @ self._members).argmax(axis=1)
        return [
            Relation(*(pair if forward else pair[::-1]), label, round(float(expit(logits[row, column])), 4))
            for row, pair in enumerate(pairs)
            for column in self.outcomes[best[row]]
            for label, forward in [self.arrows[column]]
            if label != ANY
        ]

    @cached_property
    def _members(self) -> np.ndarray:
        """(arrows, outcomes)"""
        return np.array([[arrow in outcome for outcome in self.outcomes] for arrow in range(len(self.arrows))], float)


def check(settings: Settings) -> None:
    """Finds a mistake in the settings, or a missing spaCy model, before the tagger is trained."""
    list(_sentences([Record("甲")], read_sets(settings.features), settings.language))


def fit(records: Sequence[Record], settings: Settings, folder: Path) -> None:
    sets = read_sets(settings.features)
    paired = [record for record in records if len(record.spans) > 1]
    found = Classifier.train(_sentences(paired, sets, settings.language), sets, settings.seed)
    description = {"language": settings.language, "sets": sets, "arrows": found.arrows, "outcomes": found.outcomes}
    text = json.dumps(description | {"features": list(found.features)}, ensure_ascii=False)
    (folder / DESCRIPTION).write_text(text, "utf-8")
    (folder / WEIGHTS).write_bytes(save({"weights": found.weights.astype(np.float16)}))


def load(folder: Path) -> Callable[[Sequence[Record]], list[list[Relation]]]:
    saved = json.loads((folder / DESCRIPTION).read_text("utf-8"))
    features = {name: number for number, name in enumerate(saved["features"])}
    weights = load_file(folder / WEIGHTS)["weights"].astype(np.float32)
    classifier = Classifier(saved["sets"], features, saved["arrows"], saved["outcomes"], weights)

    def relate(records: Sequence[Record]) -> list[list[Relation]]:
        sentences = _sentences([r for r in records if len(r.spans) > 1], classifier.sets, saved["language"])
        return [classifier.relate(next(sentences)) if len(record.spans) > 1 else [] for record in records]

    return relate


def labelled_pairs(sentence: Sentence) -> Iterator[tuple[int, int, set[Arrow]]]:
    """The pairs to learn from. Of self-annotated ones, that leaves out those that are true but not stated."""
    spans, labelled = sentence.record.spans, defaultdict(set)
    for head, tail, label, *_ in sentence.record.relations:
        labelled[min(head, tail), max(head, tail)].add((label, head < tail or label in SYMMETRIC))
    for a, b in sentence.pairs():
        if labelled[a, b] or not nested(spans[a], spans[b]):
            yield a, b, labelled[a, b]


def _sentences(records: Sequence[Record], sets: list[str], language: str) -> Iterator[Sentence]:
    if NEED_PARSE.isdisjoint(sets):
        return (Sentence(record, None) for record in records)
    return map(Sentence, records, parse(records, language))


def _describe(sentence: Sentence, a: int, b: int, sets: list[str]) -> list[str]:
    return list(dict.fromkeys(intern(name) for chosen in sets for name in SETS[chosen](sentence, a, b)))


def _matrix(rows: Iterable[list[str]], features: dict[str, int]) -> csr_array:
    columns, ends = array("i"), array("i", [0])
    for names in rows:
        columns.extend([features[name] for name in names if name in features])
        ends.append(len(columns))
    return csr_array((np.ones(len(columns), np.float32), columns, ends), (len(ends) - 1, len(features)))
