"""Self-annotation, rules and maxent, and paper 003's table: python -m benchmarks.self_annotation CORPORA"""

import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.sites import NARRATIVE_COLUMNS
from geocore.bootstrap.self_annotation.annotation import Annotator
from geocore.bootstrap.self_annotation.divisions import from_gazetteer
from geocore.formats import read_records
from geocore.places.gazetteer import load_gazetteer
from geocore.quality.scores import Scores, Tally, score_relations
from geocore.records import Record, Span
from geocore.relations import maxent, rules
from geocore.relations.maxent import Classifier, labelled_pairs
from geocore.relations.pair_features import Sentence
from geocore.relations.parsing import parse
from geocore.relations.passages import passages
from geocore.relations.types import FAMILIES
from geocore.tagging.settings import Settings

FOLDS = 5
TYPES = ("province-city", "city-district", "district-township", "township-village")
ROWS = ("F0", "F0+F1", "F0+F2", "F0+F3", "F0+F1+F2+F3")

Folding = Callable[[Record, Span], int]


def agreement(annotator: Annotator, labelled: list[Record]) -> str:
    """A relation is stated if a chain of `contains` leads from exactly its head to exactly its tail."""
    found = stated = 0
    for gold, record in zip(labelled, map(annotator.annotate, labelled), strict=True):
        inside = {(gold.spans[r.head][:2], gold.spans[r.tail][:2]) for r in gold.relations if r.label == "contains"}
        while longer := {(a, d) for a, b in inside for c, d in inside if b == c} - inside:
            inside |= longer
        found += len(record.relations)
        stated += sum((record.spans[r.head][:2], record.spans[r.tail][:2]) in inside for r in record.relations)
    return f"{found} relations in {len(labelled):,} sentences, {stated / found:.1%} of them stated"


def annotated_sentences(annotator: Annotator, records: Iterable[Record]) -> list[Record]:
    """Each distinct sentence that names two places. The few relations that skip a level are left out."""
    found = {}
    for record in map(annotator.annotate, records):
        for sentence, numbers in passages(record):
            if len(numbers) > 1:
                sentence.relations = [relation for relation in sentence.relations if relation.label in TYPES]
                found[sentence.text] = sentence
    return list(found.values())


def by_name(record: Record, span: Span) -> int:
    """By the first two characters, which a name shares with its short forms and namesakes."""
    return zlib.crc32(record.text[span.start : span.start + 2].encode()) % FOLDS


def by_province(record: Record, span: Span) -> int:
    assert span.extra
    province = [*span.extra["within"], span.extra["place"]][0]
    return int(province[:2]) % FOLDS if province else by_name(record, span)


def cross_validate(sentences: list[Sentence], sets: list[str], fold_of: Folding) -> tuple[Tally, Tally, Tally]:
    """Scores with the type, without it, and with the true but unstated pairs counted as negatives too.

    A fold is tested on the relations whose child is one of its places, and trained on sentences that name none of them.
    """
    typed, untyped, harsh = Tally(), Tally(), Tally()
    folds = [[fold_of(sentence.record, span) for span in sentence.record.spans] for sentence in sentences]
    for fold in range(FOLDS):
        classifier = Classifier.train((s for s, own in zip(sentences, folds, strict=True) if fold not in own), sets)
        for sentence, own in zip(sentences, folds, strict=True):
            if fold not in own:
                continue
            gold, found = (
                {relation[:3] for relation in relations if own[relation.tail] == fold}
                for relations in (sentence.record.relations, classifier.relate(sentence))
            )
            judged = {frozenset(pair[:2]) for pair in labelled_pairs(sentence)}
            known = {triple for triple in found if frozenset(triple[:2]) in judged}
            _count(typed, gold, known)
            _count(untyped, {triple[:2] for triple in gold}, {triple[:2] for triple in known})
            _count(harsh, gold, found)
    return typed, untyped, harsh


def _count(tally: Tally, gold: set, found: set) -> None:
    tally.right += len(gold & found)
    tally.found += len(found)
    tally.gold += len(gold)


def table(title: str, records: list[Record]) -> None:
    parsed = list(map(Sentence, records, parse(records, "zh")))
    pairs = [bool(arrows) for sentence in parsed for *_, arrows in labelled_pairs(sentence)]
    print(f"\n{title}: {len(records):,} sentences, {sum(pairs):,} relations, {len(pairs) - sum(pairs):,} negatives\n")
    print("| Features | Precision | Recall | F1 | FP | FN | F1 without types | F1 with unstated pairs |")
    print("|---" * 8 + "|")
    plain = [Sentence(record, None) for record in records]
    rows: list[tuple[str, str, list[Sentence], Folding]] = [(row, row, parsed, by_name) for row in ROWS]
    rows += [("F0+F1 without spaCy", "F0+F1", plain, by_name), ("The same, by province", "F0+F1", plain, by_province)]
    for name, sets, sentences, fold_of in rows:
        typed, untyped, harsh = cross_validate(sentences, sets.split("+"), fold_of)
        shares = " | ".join(f"{100 * typed.to_dict()[score]:.1f}" for score in ("precision", "recall", "f1"))
        errors = f"{typed.found - typed.right} | {typed.gold - typed.right}"
        print(f"| {name} | {shares} | {errors} | {100 * untyped.f1:.1f} | {100 * harsh.f1:.1f} |", flush=True)


def spatial_scores(train: list[Record], dev: list[Record]) -> None:
    """The two methods on paper 002's types, with the labelled spans given."""
    print(f"\n| F1 | All | {' | '.join(FAMILIES)} |\n{'|---' * 5}|")
    for name, method, gold in ("rules, train", rules, train), ("rules, dev", rules, dev), ("maxent, dev", maxent, dev):
        with TemporaryDirectory() as folder:
            method.fit(train, Settings(), Path(folder))
            found = method.load(Path(folder))(gold)
        scores = score_relations(gold, (Record(r.text, r.spans, links) for r, links in zip(gold, found, strict=True)))
        families = (Scores({label: scores.labels[label] for label in labels}) for labels in FAMILIES.values())
        print(f"| {name} | {' | '.join(f'{100 * part.f1:.1f}' for part in (scores, *families))} |")


def main(corpora: Path) -> None:
    annotator = Annotator(from_gazetteer(load_gazetteer()))
    train, dev = (list(read_records(corpora / "spatial_relations" / f"{split}.jsonl")) for split in ("train", "dev"))
    print(f"train: {agreement(annotator, train)}\ndev: {agreement(annotator, dev)}")
    spatial_scores(train, dev)
    narratives = corpora / "outbreak" / "narratives.csv"
    prose = [*read_records(corpora / "encyclopedia" / "unlabelled.txt"), *train]
    table("The encyclopedia", annotated_sentences(annotator, prose))
    table("Case reports", annotated_sentences(annotator, read_records(narratives, NARRATIVE_COLUMNS)))


if __name__ == "__main__":
    typer.run(main)
