"""On invented sentences."""

import sys

import pytest

from geocore.errors import InputError
from geocore.records import Record, Relation, Span
from geocore.relations import maxent, parsing
from geocore.relations.pair_features import Sentence
from geocore.relations.passages import passages
from geocore.tagging.settings import Settings

WORDINGS = {
    ("位于", "东部。"): [(1, 0, "contains"), (1, 0, "east")],
    ("与", "相邻。"): [(1, 0, "touch")],
    ("向", "供水。"): [(0, 1, "supplies")],
    ("比", "更热。"): [],
}


def sentences(*pairs):
    return [
        Record(
            f"{first}{between}{second}{after}",
            [Span(0, 3, "ADM"), Span(3 + len(between), 6 + len(between), "ADM")],
            [Relation(*relation) for relation in relations],
        )
        for first, second in pairs
        for (between, after), relations in WORDINGS.items()
    ]


TRAINING = sentences(("青禾县", "柳浪市"), ("松涛县", "白鹭市"), ("云杉县", "石桥市"))


@pytest.mark.parametrize("features", ["F0+F1", "f0+f2", "F0+F3"])
def test_it_learns_any_types_their_direction_and_several_on_a_pair(tmp_path, features):
    if features != "F0+F1":
        pytest.importorskip("zh_core_web_sm")
    maxent.fit(TRAINING * 3, Settings(features=features), tmp_path)
    unseen = [Record("没有地点。"), *sentences(("芦花县", "枫林市"))]
    found = maxent.load(tmp_path)(unseen)
    assert [Record(r.text, r.spans, links).triples() for r, links in zip(unseen, found, strict=True)] == [
        record.triples() for record in unseen
    ]
    assert all(0.5 < relation.score <= 1 for relations in found for relation in relations)


def test_the_default_needs_no_spacy_and_the_others_say_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    parsing.load_parser.cache_clear()
    maxent.fit(TRAINING, Settings(), tmp_path)
    with pytest.raises(InputError, match=r"pip install .*\[spacy\]"):
        maxent.fit(TRAINING, Settings(features="F3"), tmp_path)


def test_a_missing_model_names_its_command(tmp_path):
    pytest.importorskip("spacy")
    with pytest.raises(InputError, match="spacy download sl_core_news_sm"):
        maxent.fit(TRAINING, Settings(features="F3", language="sl"), tmp_path)


def test_unknown_feature_sets_are_refused(tmp_path):
    with pytest.raises(InputError, match="F0, F1, F2, F3"):
        maxent.fit(TRAINING, Settings(features="F0+F9"), tmp_path)


def test_a_true_pair_that_is_not_stated_is_no_negative():
    places = [("hangzhou", []), ("fuyang", ["hangzhou"]), ("ningbo", [])]
    spans = [Span(3 * n, 3 * n + 2, "ADM", extra={"place": p, "within": w}) for n, (p, w) in enumerate(places)]
    (passage,) = passages(Record("杭州至富阳和宁波", spans))  # as training hands it over
    pairs = maxent.labelled_pairs(Sentence(passage.record, None))
    assert list(pairs) == [(0, 2, set()), (1, 2, set())]


def test_pairs_grow_in_step_with_a_list_and_reach_its_owner():
    spans = [Span(4 * number, 4 * number + 3, "ADM") for number in range(500)]
    pairs = set(Sentence(Record("柳浪市辖" + "青禾镇、" * 499, spans), None).pairs())
    assert (0, 499) in pairs
    assert len(pairs) < 10 * 500
