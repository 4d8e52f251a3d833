import random
from dataclasses import replace

import pytest
import torch

from geocore import load_model
from geocore.formats import write_records
from geocore.quality.analysis import relation_error_kinds
from geocore.quality.scores import score_relations, summarise
from geocore.records import Record, Relation, Span
from geocore.tagging import building
from geocore.tagging.distillation import distil
from geocore.tagging.examples import swap_spans
from geocore.tagging.settings import Settings
from geocore.tagging.training import train
from tests.invented import neighbours

TRAIN, DEV = neighbours(60, through="flows-by"), neighbours(15, seed=1, through="flows-by")
QUICK = Settings("pipeline", epochs=6, hidden_size=32, batch_characters=130)


def f1(model, records=DEV):
    return score_relations(records, model.predict(record.text for record in records)).f1


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(TRAIN, DEV, QUICK, tmp_path_factory.mktemp("models") / "small")


@pytest.mark.parametrize("on_bert", [False, True])
@pytest.mark.parametrize("method", ["pure", "casrel"])
def test_each_learns_any_types_and_several_on_a_pair_on_either_encoder(request, tmp_path, method, on_bert):
    settings = replace(QUICK, method=method)
    if on_bert:
        settings = replace(settings, epochs=10, learning_rate=2e-4, encoder=request.getfixturevalue("tiny_encoder"))
    model = train(TRAIN, DEV, settings, tmp_path / "m")
    assert f1(model) > 0.9
    assert model.card["dev"]["relations"]["f1"] == pytest.approx(f1(model), abs=1e-4)
    empty, long = model.predict(["", "😀\n" + DEV[0].text * 40])
    assert (empty.spans, empty.relations) == ([], [])
    assert len(long.relations) == 40 * 5 and all(0 < relation.score <= 1 for relation in long.relations)


def test_a_true_pair_that_is_not_stated_teaches_a_network_nothing(model):
    network, label = building.load(model, "markers"), model.labels[0]
    places = [{"place": "H", "within": []}, {"place": "F", "within": ["H"]}, {"place": "N", "within": []}]
    record = Record("杭州至富阳和宁波", [Span(3 * n, 3 * n + 2, label, extra=place) for n, place in enumerate(places)])
    odds = torch.zeros(1, 3, 3, len(model.relation_types), requires_grad=True)
    network.pair_loss(odds, torch.from_numpy(network.wanted(swap_spans([record], 1, random.Random(0))))).backward()
    assert odds.grad[0].any(2).tolist() == [[False, False, True], [False, False, True], [True, True, False]]


def test_onnx_relates_as_torch_does_whatever_the_batch(model):
    short = Record(DEV[0].text[:12], DEV[0].spans[:2])
    sentences = [DEV[0], short, Record(DEV[1].text + "东西都有20公里", DEV[1].spans)]
    in_torch = building.load(model, "markers").relater()
    for together, sentence in zip(model.relater(sentences), sentences, strict=True):
        [alone] = in_torch([sentence])
        assert together and [found[:3] for found in together] == [found[:3] for found in alone]
        assert [found.score for found in together] == pytest.approx([found.score for found in alone], abs=0.01)


def test_training_further_adds_a_type(tmp_path, model):
    renamed = neighbours(60, seed=2, through="waters")
    further = train(renamed, [], Settings(epochs=12), tmp_path / "m", model)
    assert further.relation_types == [*model.relation_types, "waters"]
    assert f1(further, neighbours(15, seed=1, through="waters")) > 0.9


def test_a_pupil_learns_relations_from_its_teacher(tmp_path, model):
    unlabelled = [record.text for record in neighbours(60, seed=3)]
    assert f1(distil(TRAIN[:1], unlabelled, DEV, [model], QUICK, tmp_path / "m")) > 0.9


def test_rules_go_through_the_same_commands(geoanno, tmp_path):
    write_records(TRAIN, labelled := tmp_path / "train.jsonl")
    write_records(neighbours(15, seed=1, through="traverse"), gold := tmp_path / "gold.jsonl")
    assert geoanno("train", labelled, "--method", "rules", "--epochs", 4, "-o", tmp_path / "m")[0] == 0
    assert geoanno("tag", gold, "--model", tmp_path / "m", "-o", tmp_path / "found.jsonl")[0] == 0
    [scores] = geoanno("evaluate", gold, tmp_path / "found.jsonl")[1]
    assert scores["relations"]["f1"] > 0.9 and set(scores["relations"]["families"]) == {"topological", "directional"}


def test_a_tagger_says_that_it_leaves_the_relations(tmp_path):
    said = []
    train(TRAIN[:5], [], Settings("crf"), tmp_path / "m", report=said.append)
    assert "learns only the spans" in said[0] and not load_model(tmp_path / "m").relates


def test_scores_and_kinds_of_error_match_a_worked_example():
    spans = [Span(number, number + 1, "ADM") for number in range(5)]
    gold = [(0, 1, "touch"), (0, 1, "east"), (1, 2, "contains"), (0, 2, "traverse"), (0, 3, "equals"), (0, 4, "touch")]
    found = [(1, 0, "touch"), (0, 1, "west"), (2, 1, "contains"), (0, 2, "overlaps"), (2, 3, "distance")]
    wanted = [Record("甲乙丙丁戊", spans, [Relation(*relation) for relation in gold])]
    offered = [Record("甲乙丙丁戊", spans[:4], [Relation(*relation) for relation in found])]
    scores = summarise(wanted, offered, relations=True)["relations"]
    assert (scores["precision"], scores["recall"]) == (0.2, 0.1667)
    assert {family: part["f1"] for family, part in scores["families"].items()} == {
        "topological": 0.25,
        "directional": 0,
        "distance": 0,
    }
    assert set(relation_error_kinds(wanted, offered).values()) == {1}


def test_records_without_relations_leave_what_a_model_knows_of_them(tmp_path, model):
    bare = [Record(record.text, record.spans) for record in TRAIN[:20]]
    assert f1(train(bare, [], Settings(epochs=3), tmp_path / "m", model)) > 0.9
    assert not train(bare, [], replace(QUICK, method="casrel", epochs=1), tmp_path / "joint").relates
