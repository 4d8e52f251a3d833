import csv
import json

import pytest

from geocore.errors import InputError
from geocore.formats import Source, read_records

# Table 3 of paper 002.
SAMPLE = {
    "_id": "J20211214202647",
    "text": "北镇满族自治县京沈铁路穿过县境。",
    "entities": [
        {"entityId": "E34", "content": "京沈铁路", "indices": [7, 10], "label": "TRANS"},
        {"entityId": "E29", "content": "北镇满族自治县", "indices": [0, 6], "label": "ADM"},
    ],
    "relations": [{"relationId": "R44", "subjectId": "E34", "objectId": "E29", "relationType": "traverse"}],
}
RECORD = {
    "id": "J20211214202647",
    "text": "北镇满族自治县京沈铁路穿过县境。",
    "spans": [{"start": 0, "end": 7, "label": "ADM"}, {"start": 7, "end": 11, "label": "TRANS"}],
    "relations": [{"head": 1, "tail": 0, "label": "traverse"}],
}


def read(written, name="corpus.json", encoding="utf-8"):
    return [record.to_dict() for record in read_records(Source(name, written.encode(encoding)))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_a_list_an_object_or_lines_are_read_with_the_end_included(encoding):
    line = json.dumps(SAMPLE, ensure_ascii=False)
    assert read(f"[{line}]", encoding=encoding) == read(json.dumps(SAMPLE, indent=2), encoding=encoding) == [RECORD]
    assert read(f"{line}\r\n{line}\r\n", "corpus.jsonl", encoding) == [RECORD, RECORD]


@pytest.mark.parametrize(("written", "label"), [("south west", "southwest"), ("Touches", "touch"), ("Feeds", "Feeds")])
def test_the_papers_spellings_of_types_are_understood(written, label):
    assert read(json.dumps(SAMPLE).replace("traverse", written))[0]["relations"][0]["label"] == label


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("[7, 10]", "[7, 11]", "the indices .* the last.$"),
        ('"objectId": "E29"', '"objectId": "E1"', "E1"),
        ("E29", "E34", "same"),
    ],
)
def test_a_mistake_names_its_record(old, new, problem):
    with pytest.raises(InputError, match=f"corpus.json, record 1: .*{problem}"):
        read(json.dumps([SAMPLE]).replace(old, new))


def test_records_go_there_and_back(geoanno, tmp_path):
    records = [RECORD | {"source": "paper"}, {"id": 2, "text": "没有地点", "spans": []}]
    records[0]["relations"] = [*RECORD["relations"], {"head": 0, "tail": 1, "label": "distance", "value": 2}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    geoanno("convert", tmp_path / "in.jsonl", tmp_path / "out.paper.json")
    written = json.loads((tmp_path / "out.paper.json").read_bytes())
    assert [entity["indices"] for entity in written[0]["entities"]] == [[0, 6], [7, 10]]
    assert written[0]["relations"][0]["subject"] == "京沈铁路"
    assert geoanno("convert", tmp_path / "out.paper.json", "-")[1] == records


def test_triples_are_a_table_with_their_sentence(geoanno, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(SAMPLE | {"text": SAMPLE["text"] + "第二句。"}))
    geoanno("triples", tmp_path / "in.json", "-o", tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["head"], row["relation"], row["tail"]) == ("京沈铁路", "traverse", "北镇满族自治县")
    assert (row["record"], row["sentence"]) == (SAMPLE["_id"], SAMPLE["text"])
