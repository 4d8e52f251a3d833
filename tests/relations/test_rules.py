"""The sentences are paper 002's examples, or invented."""

import re

import pytest

from geocore.errors import InputError
from geocore.records import Record, Relation, Span
from geocore.relations import rules
from geocore.tagging.settings import Settings


def marked(written, *relations):
    """[安吉县] is an ADM span, and [太湖 NATURE] another."""
    record = Record("", relations=[Relation(*relation) for relation in relations])
    for plain, name, label in re.findall(r"([^\[]*)(?:\[([^ \]]+) ?(\w*)\])?", written):
        record.text += plain
        if name:
            record.spans.append(Span(len(record.text), len(record.text + name), label or "ADM"))
            record.text += name
    return record


def fitted(folder, patterns=None, records=()):
    (folder / "model").mkdir()
    if patterns is not None:
        (folder / "own.txt").write_text(patterns, "utf-8")
    rules.fit(records, Settings(rules=None if patterns is None else folder / "own.txt"), folder / "model")
    return lambda record: rules.load(folder / "model")([record])[0]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[潜山县]位于[安徽省]西南部。", "1 contains 0, 1 southwest 0"),
        ("[青龙镇]位于[上海市]西部[青浦县]东北境。", "1 contains 2, 1 west 2, 2 contains 0, 2 northeast 0"),
        ("[无锡县]位于[江苏省]南部, 西南滨[太湖 NATURE]。", "1 contains 0, 1 south 0, 0 touch 2, 0 southwest 2"),
        ("[本溪市]东20公里[谢家崴子]。", "0 east 1, 0 distance 1"),
        ("[青城山 NATURE]背靠[邛崃山 NATURE]，面向[成都平原 NATURE]。", "0 behind 1, 0 front 2"),
        ("[北镇满族自治县][京沈铁路 TRANS]穿过县境。", "1 traverse 0"),
        ("[阿城市]位于[哈尔滨市]以东。", "1 east 0"),
        ("[许多湖泊 SPATIAL]围绕在[洞庭湖 NATURE]四周。", "0 surrounds 1"),
        (
            "[青溪 NATURE]（[柳河 NATURE]）流经[甲县]、[乙县]，注入[太湖 NATURE]。",
            "0 equals 1, 0 traverse 2, 0 traverse 3, 0 touch 4",
        ),
        ("[甲县]曾属[乙郡]。", ""),
    ],
)
def test_the_shipped_patterns(tmp_path, written, expected):
    found = {f"{head} {label} {tail}" for head, tail, label, *_ in fitted(tmp_path)(marked(written))}
    assert found == set(filter(None, expected.split(", ")))


def test_own_patterns_find_any_type_and_score_by_how_often_they_were_right(tmp_path):
    patterns = "kind person = PER:.*\n<A>和<B> => join B\n<A:person>住在<B> => A lives_in B\n"
    right, wrong = marked("[甲 PER]住在[乙村]", (0, 1, "lives_in")), marked("[甲 PER]住在[乙村]")
    relate = fitted(tmp_path, patterns, [right, right, wrong])
    assert relate(marked("[丙 PER]和[丁 PER]住在[戊镇]")) == [Relation(n, 2, "lives_in", 0.6) for n in (0, 1)]
    assert relate(marked("[丙厂 POI]住在[戊镇]")) == []


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("<A>在<B>", "then =>"),
        ("<A>(在<B> => A in B", "broken"),
        ("<A>在<B> => A in C", "'C' is neither"),
        ("<A>在<B> => keep C", "not understood"),
        ("<A:lake>在<B> => A in B", "no kind 'lake'"),
        ("<A>{near}<B> => A in B", "named 'near'"),
        ("<A>在<B> => A {way} B", "has no {way}"),
        ("types way = 东", "with its type"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, line, problem):
    with pytest.raises(InputError, match=f"own.txt, line 2: .*{re.escape(problem)}"):
        fitted(tmp_path, f"# mine\n{line}\n")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[甲市]东２０．５公里有[乙村]", {"value": 20.5, "unit": "km"}),
        ("[乙山]海拔1991米，位于[甲市]西约六十五公里", {"value": 65, "unit": "km"}),
        ("[乙岛]面积7平方公里，距[甲港]3～4海里", {"value": 3, "upper": 4, "unit": "nmi"}),
        ("[甲市]南5公里有丙村，北1,200米有[乙村]", {"value": 1200, "unit": "m"}),
        ("[甲市]距[乙市]1.2万公里", {"value": 12000, "unit": "km"}),
        ("[甲市]距[乙市]数十公里", None),
        ("[甲市]附近有长30公里的[乙河]", None),
    ],
)
def test_a_distance_has_its_value_and_unit(written, expected):
    assert rules.measure(marked(written), Relation(1, 0, "distance")) == expected


def test_every_member_of_a_long_list_is_related(tmp_path):
    assert (
        len(fitted(tmp_path)(marked("[甲市]辖" + "、".join(f"[第{number}镇]" for number in range(500)) + "。"))) == 500
    )
