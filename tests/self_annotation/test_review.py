"""From a relation that the gazetteer lacks to the resolver. 柳浪镇, 白鹭滩村 and the sentences are invented."""

import json

from geocore.bootstrap.self_annotation.proposals import propose
from geocore.places.additions import ACCEPTED
from geocore.places.resolver import load_resolver
from geocore.places.review import REJECTED, Review
from geocore.records import Record, Relation, Span
from geocore.workspace import Workspace


def chain(*names):
    starts = [len("".join(names[:number])) for number in range(len(names))]
    spans = [Span(start, start + len(name), "ADM") for start, name in zip(starts, names, strict=True)]
    return Record("".join(names), spans, [Relation(at, at + 1, "contains", 0.9) for at in range(len(names) - 1)])


def test_only_new_names_inside_known_units_are_proposed():
    records = [
        chain("杭州市", "富阳县", "新登镇", "白鹭滩村"),
        chain("长春市", "朝阳区", "柳浪镇"),
        chain("朝阳区", "松涛坞村"),  # which one?
        chain("杭州市", "安吉县"),  # a mistake, and no new place
        chain("富阳区", "新登镇", "白鹭滩村"),
    ]
    assert {(each.name, each.kind, each.within) for each in propose(records, load_resolver())} == {
        ("白鹭滩村", "zone", "浙江省杭州市富阳区新登镇"),
        ("柳浪镇", "unit", "吉林省长春市朝阳区"),
    }


def test_accepted_places_extend_the_resolver_and_self_annotation(geoanno, tmp_path):
    folder = Workspace(tmp_path / "team", create=True).folder
    review, records = Review(folder), [chain("富阳区", "新登镇", "白鹭滩村"), chain("安吉县", "柳浪镇")]
    village, town = review.offer(propose(records, load_resolver()))

    def township(address):
        return geoanno("resolve", address, "--workspace", folder)[1][0]["township"]

    assert township("富阳区白鹭滩村3号") is None
    review.decide(village, ACCEPTED)
    review.decide(town, REJECTED)
    assert (township("富阳区白鹭滩村3号"), township("安吉县柳浪镇")) == ("新登镇", None)
    assert review.offer(propose(records, load_resolver())) == []
    review.decide(town, ACCEPTED)
    assert township("安吉县柳浪镇") == "柳浪镇"

    (tmp_path / "text.txt").write_text("新登镇白鹭滩村", "utf-8")
    (row,) = geoanno("self-annotate", tmp_path / "text.txt", "--workspace", folder)[1]
    assert row["relations"] == [{"head": 0, "tail": 1, "label": "township-village"}]


def test_maxent_trained_on_self_annotation_proposes_what_the_gazetteer_lacks(geoanno, tmp_path):
    gazetteer = load_resolver().gazetteer
    towns = [town for county in gazetteer.children(gazetteer["330500"]) for town in gazetteer.children(county)]
    lines = [f"他住在{town.parent.name}{town.name}。" for town in towns]
    lines += [f"从{town.name}到{other.name}很近。" for town, other in zip(towns, reversed(towns), strict=True)]
    (tmp_path / "raw.txt").write_text("\n".join(lines), "utf-8")
    geoanno("self-annotate", tmp_path / "raw.txt", "-o", tmp_path / "labelled.jsonl")
    geoanno("train", tmp_path / "labelled.jsonl", "--method", "maxent", "--epochs", 1, "-o", tmp_path / "model")

    spans = [{"start": 3, "end": 6, "label": "ADM"}, {"start": 6, "end": 9, "label": "ADM"}]
    (tmp_path / "new.jsonl").write_text(json.dumps({"text": "他住在桐庐县柳浪镇。", "spans": spans}))
    arguments = "propose", tmp_path / "new.jsonl", "--workspace", tmp_path / "team", "--model"
    _, rows, _ = geoanno(*arguments, tmp_path / "model")
    assert [(row["name"], row["place"], row["verdict"]) for row in rows] == [("柳浪镇", "330122", "waiting")]
    assert "does not find what lies in what" in geoanno(*arguments, "address")[2]
