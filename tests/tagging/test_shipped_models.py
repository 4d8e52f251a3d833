import subprocess
import sys
from importlib.resources import files

import pytest

import geocore
from geocore.tagging.model import shipped_models
from ml_backend.importing import SHIPPED
from ml_backend.label_config import read_config


def found(model, text):
    return [(text[s.start : s.end], s.label) for s in geocore.load_model(model).predict([text])[0].spans]


@pytest.mark.parametrize(
    ("text", "name", "phone"),
    [
        ("收件人：周念慈，电话：13800000177，地址：湖北省武汉市珞喻路5号绿地首府新区3栋201室", "周念慈", "13800000177"),
        ("湖北省武汉市珞喻路5号绿地首府新区3栋201室13800000177周念慈", "周念慈", "13800000177"),
        ("027-80000177 湖北省武汉市珞喻路5号绿地首府新区3栋201室\n赵先生", "赵先生", "027-80000177"),
        (
            "１３８０００００１７７，周念慈，湖北省武汉市珞喻路5号绿地首府新区3栋201室",
            "周念慈",
            "１３８０００００１７７",
        ),
        ("周@@~138****0177~~湖北省武汉市珞喻路5号绿地首府新区3栋201室", "周@@", "138****0177"),
    ],
)
def test_delivery_reads_the_layouts_that_people_paste(text, name, phone):
    address = {("湖北省武汉市珞喻路5号", "LOC"), ("绿地首府新区", "PLT"), ("3栋201室", "INF")}
    assert set(found("delivery", text)) == {(name, "PER"), (phone, "TEL"), *address}


@pytest.mark.parametrize("gap", ["", " ", "，"])
def test_address_finds_the_elements_with_or_without_separators(gap):
    parts = ["浙江省", "杭州市", "西湖区", "文三路", "90号"]
    elements = [part for part in found("address", gap.join(parts)) if part[1] != "redundant"]
    assert elements == list(zip(parts, ["prov", "city", "district", "road", "roadno"], strict=True))


def test_outbreak_keeps_two_places_apart():
    assert found("outbreak", "患者1月20日从武汉抵达深圳。") == [("武汉", "PLACE"), ("深圳", "PLACE")]


def test_a_text_is_tagged_the_same_alone_among_others_and_at_the_end_of_a_long_one():
    model = geocore.load_model("outbreak")
    texts = files("geocore.data").joinpath("samples/outbreak.txt").read_text("utf-8").split()
    alone = [model.predict([text])[0].spans for text in texts]
    among = [record.spans for record in model.predict(texts * 20)][-len(texts) :]
    assert [[span.key for span in spans] for spans in among] == [[span.key for span in spans] for spans in alone]
    [whole] = model.predict(["".join(texts) * 40])
    assert len(whole.spans) == pytest.approx(40 * sum(map(len, alone)), rel=0.05)
    assert whole.text[whole.spans[-1].start : whole.spans[-1].end] == "宝安区人民医院"


@pytest.mark.parametrize("name", SHIPPED)
def test_each_is_small_has_a_card_and_matches_its_project(name):
    model = geocore.load_model(name)
    assert sum(path.stat().st_size for path in shipped_models()[name].rglob("*")) < 15e6
    assert {"data", "dev", "comparison"} <= model.card.keys()
    config = read_config(files("geocore.label_config").joinpath(f"{name}.xml").read_text("utf-8"))
    assert sorted(config.labels) == sorted(model.labels)


def test_tagging_never_imports_torch():
    script = (
        "import geocore, sys; geocore.load_model('geography').predict('杭州市西湖区'); exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_geography_relates_places_across_a_document_and_measures_a_distance():
    [record] = geocore.load_model("geography").predict(
        ["今天多云。\n长丰县位于安徽省北部。肥西县东北距合肥市约15公里。"]
    )
    names = [record.text[span.start : span.end] for span in record.spans]
    said = {(names[link.head], link.label, names[link.tail]): link.extra for link in record.relations}
    assert said == {
        ("安徽省", "contains", "长丰县"): None,
        ("安徽省", "north", "长丰县"): None,
        ("肥西县", "northeast", "合肥市"): None,
        ("肥西县", "distance", "合肥市"): {"value": 15, "unit": "km"},
    }
