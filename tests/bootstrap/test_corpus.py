import random
import re

import pytest

from geocore import Record, Span
from geocore.bootstrap.corpus import make_corpus
from geocore.bootstrap.expansion import expand, mistype
from geocore.bootstrap.provenance import is_suggested, suggested
from geocore.formats import read_records, write_records
from tests.bootstrap.invented import LISTED, UNLISTED, deliveries, labels


def test_variants_keep_their_labels_right(monkeypatch):
    monkeypatch.setattr("geocore.bootstrap.expansion.TYPO", 0)
    shapes = {
        "PER": "[王李张刘陈]..",
        "TEL": r"138\d{8}",
        "LOC": r"(.+区)?(..路\d+号)?",
        "PLT": "|".join([*LISTED, *UNLISTED, "别处花园"]),
        "INF": r"\d+幢\d+室",
    }
    variants = expand(deliveries(50), 6, 0, ["别处花园"])
    for record in variants:
        record.check_no_overlap()
        assert all(re.fullmatch(shapes[label], name) for name, label in labels(record))
        assert sum(map(str.isalnum, record.text)) == sum(len(name) for name, _ in labels(record))
    orders = {tuple(label for _, label in labels(record)) for record in variants}
    assert {("PER", "TEL", "LOC", "PLT", "LOC", "INF"), ("PER", "TEL", "LOC", "INF")} <= orders
    assert any("别处花园" in r.text for r in variants) and any("~" in r.text for r in variants)
    assert variants == expand(deliveries(50), 6, 0, ["别处花园"])


def test_two_neighbours_of_one_label_stay_two():
    record = Record("锦澜花园翠柳湾", [Span(0, 4, "PLT"), Span(4, 7, "PLT")])
    assert {len(variant.spans) for variant in expand([record], 30, 0)} == {2}


def test_typos_sound_or_look_alike():
    rng = random.Random(0)
    typed = {mistype(Record("杭州3"), 1, rng).text for _ in range(200)}
    assert "航洲3" in typed and {text[2:] for text in typed} == {"3"}


@pytest.mark.parametrize("scheme", ["bio", "bios", "bioes", "bmes"])
def test_only_the_training_part_is_expanded(geoanno, tmp_path, scheme):
    write_records(deliveries(50) * 2, tmp_path / "a.jsonl")
    for folder, copies in ("plain", 0), ("more", 2):
        geoanno("corpus", tmp_path / "a.jsonl", "-o", tmp_path / folder, "--scheme", scheme, "--expand", copies)

    def texts(folder, part):
        return [record.text for record in read_records(tmp_path / folder / f"{part}.{scheme}")]

    assert [len(texts("plain", part)) for part in ("train", "dev", "test")] == [80, 10, 10]
    assert texts("more", "dev") == texts("plain", "dev") and len(texts("more", "train")) > 150
    assert set(texts("more", "train")).isdisjoint(texts("more", "dev") + texts("more", "test"))
    assert "not empty" in geoanno("corpus", tmp_path / "a.jsonl", "-o", tmp_path / "plain")[2]


def test_weak_labels_are_never_scored_on_beside_peoples():
    records = deliveries(20) + [suggested(Record(r.text), r.spans, "dictionary") for r in deliveries(60)]
    parts = make_corpus(records, 0.25, 0.25, seed=1)
    assert len(parts["dev"]) == 5 and not any(map(is_suggested, parts["dev"] + parts["test"]))
    assert {r.text for r in parts["train"]}.isdisjoint(r.text for r in parts["dev"])
    assert parts["dev"] != make_corpus(records, 0.25, 0.25, seed=2)["dev"]
