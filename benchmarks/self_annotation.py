"""Self-annotation against labelled relations, and paper 003's table: python -m benchmarks.self_annotation CORPORA"""

from collections.abc import Iterable
from pathlib import Path

import typer

from benchmarks.sites import NARRATIVE_COLUMNS
from geocore.bootstrap.self_annotation.annotation import Annotator
from geocore.bootstrap.self_annotation.divisions import from_gazetteer
from geocore.formats import read_records
from geocore.places.gazetteer import load_gazetteer
from geocore.quality.scores import Tally
from geocore.records import Record, Span
from geocore.relations.maxent import Classifier, labelled_pairs
from geocore.relations.pair_features import Sentence
from geocore.relations.parsing import parse
from geocore.relations.passages import passages

FOLDS = 5
TYPES = ("province-city", "city-district", "district-township", "township-village")
ROWS = ("F0", "F0+F1", "F0+F2", "F0+F3", "F0+F1+F2+F3")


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
                sentence.spans = [
                    span._replace(extra=record.spans[number].extra)
                    for span, number in zip(sentence.spans, numbers, strict=True)
                ]
                sentence.relations = [relation for relation in sentence.relations if relation.label in TYPES]
                found[sentence.text] = sentence
    return list(found.values())


def fold_of(span: Span) -> int | None:
    """By province. Namesakes of several provinces that could not be told apart have none."""
    assert span.extra
    province = [*span.extra["within"], span.extra["place"]][0]
    return int(province[:2]) % FOLDS if province else None


def cross_validate(sentences: list[Sentence], sets: list[str]) -> tuple[Tally, Tally, Tally]:
    """Scores with the type, without it, and with the true but unstated pairs counted as negatives too.

    Each fold is tested on the pairs whose later place is in its provinces, and trained on sentences that name none.
    """
    typed, untyped, harsh = Tally(), Tally(), Tally()
    for fold in range(FOLDS):
        sides: tuple[list[Sentence], list[Sentence]] = [], []
        for sentence in sentences:
            sides[fold in map(fold_of, sentence.record.spans)].append(sentence)
        classifier = Classifier.train(sides[0], sets)
        for sentence in sides[1]:
            spans, judged = sentence.record.spans, {(a, b) for a, b, _ in labelled_pairs(sentence)}
            gold, found = (
                {relation[:3] for relation in relations if fold_of(spans[max(relation[:2])]) == fold}
                for relations in (sentence.record.relations, classifier.relate(sentence))
            )
            known = {triple for triple in found if (min(triple[:2]), max(triple[:2])) in judged}
            _count(typed, gold, known)
            _count(untyped, {triple[:2] for triple in gold}, {triple[:2] for triple in known})
            _count(harsh, gold, found)
    return typed, untyped, harsh


def _count(tally: Tally, gold: set, found: set) -> None:
    tally.right, tally.found, tally.gold = (
        tally.right + len(gold & found),
        tally.found + len(found),
        tally.gold + len(gold),
    )


def table(title: str, records: list[Record]) -> None:
    parsed = list(map(Sentence, records, parse(records, "zh")))
    pairs = [bool(arrows) for sentence in parsed for *_, arrows in labelled_pairs(sentence)]
    print(f"\n{title}: {len(records):,} sentences, {sum(pairs):,} relations, {len(pairs) - sum(pairs):,} negatives\n")
    print("| Features | Precision | Recall | F1 | FP | FN | F1 without types | F1 with unstated pairs |")
    print("|---" * 8 + "|")
    plain = [Sentence(record, None) for record in records]
    for name, sets, sentences in [*((row, row, parsed) for row in ROWS), ("F0+F1 without spaCy", "F0+F1", plain)]:
        typed, untyped, harsh = cross_validate(sentences, sets.split("+"))
        shares = " | ".join(f"{100 * typed.to_dict()[score]:.1f}" for score in ("precision", "recall", "f1"))
        errors = f"{typed.found - typed.right} | {typed.gold - typed.right}"
        print(f"| {name} | {shares} | {errors} | {100 * untyped.f1:.1f} | {100 * harsh.f1:.1f} |", flush=True)


def main(corpora: Path) -> None:
    annotator = Annotator(from_gazetteer(load_gazetteer()))
    for split in "train", "dev":
        print(f"{split}: {agreement(annotator, list(read_records(corpora / 'spatial_relations' / f'{split}.jsonl')))}")
    narratives = corpora / "outbreak" / "narratives.csv"
    prose = [*read_records(corpora / "encyclopedia" / "unlabelled.txt")]
    prose += read_records(corpora / "spatial_relations" / "train.jsonl")
    table("The encyclopedia", annotated_sentences(annotator, prose))
    table("Case reports", annotated_sentences(annotator, read_records(narratives, NARRATIVE_COLUMNS)))


if __name__ == "__main__":
    typer.run(main)
