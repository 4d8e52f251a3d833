import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from geocore import InputError, Record, Span, load_model
from geocore.quality.scores import score_records
from geocore.tagging.distillation import distil
from geocore.tagging.features import Features
from geocore.tagging.network import RecurrentNetwork
from geocore.tagging.settings import Settings
from geocore.tagging.training import train
from tests.invented import reports

TRAIN, DEV = reports(60), reports(20, seed=1)
QUICK = Settings(epochs=3)


def f1(model, records=DEV):
    return score_records(records, model.predict(record.text for record in records)).f1


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(TRAIN, DEV, QUICK, tmp_path_factory.mktemp("models") / "small")


@pytest.mark.parametrize("method", ["crf", "lstm", "bilstm", "bilstm-crf", "bert-crf"])
def test_every_method_learns_and_has_the_same_interface(request, tmp_path, method):
    settings = replace(QUICK, method=method)
    if method == "bert-crf":
        settings = replace(settings, epochs=6, learning_rate=2e-3, encoder=request.getfixturevalue("tiny_encoder"))
    train(TRAIN, DEV, settings, tmp_path / "m")
    model = load_model(tmp_path / "m")
    assert f1(model) > 0.9
    assert model.card["dev"]["f1"] == pytest.approx(f1(model), abs=1e-4)
    empty, odd, long = model.predict(["", "😀\0\ud800𠀀 " + DEV[0].text, DEV[0].text * 60])
    assert empty.spans == [] and odd.spans[-1].end == DEV[0].spans[-1].end + 5
    assert long.spans[-1].end > len(long.text) - len(DEV[0].text)
    assert all(0 <= span.score <= 1 for span in odd.spans + long.spans)


def test_onnx_scores_as_torch_does_whatever_the_padding(model):
    network = RecurrentNetwork(model.labels, Settings(**model.settings), Features.load(model.folder))
    network.load_weights(model.folder)
    texts = [DEV[0].text, "武汉", DEV[1].text[:9]]
    together = model.tagger.emissions(network.encode(texts), np.cumsum([0, *map(len, texts)]))
    alone = [network.tagger().emissions(network.encode([text]), np.array([0, len(text)])) for text in texts]
    assert together == pytest.approx(np.concatenate(alone), abs=0.05)


def test_an_interrupted_run_resumes_to_the_same_model(tmp_path, model):
    def stop_in_the_second_epoch(message):
        if message.startswith("Epoch 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(TRAIN, DEV, QUICK, tmp_path / "m", report=stop_in_the_second_epoch)
    assert not (tmp_path / "m").exists()
    said = []
    resumed = train(TRAIN, DEV, QUICK, tmp_path / "m", report=said.append)
    assert said[0] == "Resuming after epoch 1."
    assert len({(m.folder / "weights.safetensors").read_bytes() for m in (resumed, model)}) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_a_shipped_model_learns_a_new_label(tmp_path):
    further = train(reports(40, dates=True), [], Settings(), tmp_path / "m", load_model("outbreak"))
    assert further.labels == ["PLACE", "DATE"]
    assert f1(further, reports(20, seed=1, dates=True)) > 0.95


def test_a_shipped_model_takes_a_new_convention_and_keeps_what_the_annotations_do_not_touch(tmp_path):
    def whole(city, road, number):
        text = f"{city}{road}{number}号"
        return Record(text, [Span(0, 3, "LOC"), Span(3, len(text), "LOC")])

    roads = ["中山路", "解放路", "人民路", "建设大道", "和平街", "文化路"]
    apart = [
        whole(city, road, 7 * i + 3)
        for i, road in enumerate(roads)
        for city in ["杭州市", "南京市", "武汉市", "成都市"] * 2
    ]
    further = train(apart, [], Settings(), tmp_path / "m", load_model("delivery"))
    address, contact = further.predict(["长沙市五一路88号", "收件人：林晚舟，电话：13800000199"])
    assert [span.key for span in address.spans] == [(0, 3, "LOC"), (3, 9, "LOC")]
    assert [span.key for span in contact.spans] == [(4, 7, "PER"), (11, 22, "TEL")]


def test_a_pupil_learns_from_its_teachers_labels(tmp_path, model):
    unlabelled = [record.text for record in reports(80, seed=2) + DEV]
    pupil = distil(TRAIN[:2], unlabelled, DEV, [model], QUICK, tmp_path / "m")
    assert f1(pupil) > 0.95
    assert 80 <= pupil.card["model_labelled"]["records"] <= 80 + 3 * 2


@pytest.mark.parametrize("file", ["weights.safetensors", "encoder.onnx", "model.json"])
def test_a_damaged_file_is_named(tmp_path, model, file):
    shutil.copytree(model.folder, tmp_path / "m")
    (tmp_path / "m" / file).write_bytes((model.folder / file).read_bytes()[:50])
    with pytest.raises(InputError, match=f"{file} is .*damaged"):
        load_model(tmp_path / "m")


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer GeoAnno"):
        load_model(tmp_path)


def test_a_folder_that_is_not_a_model_is_never_replaced(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(InputError, match="is not a model"):
        train(TRAIN, DEV, QUICK, tmp_path)
    assert (tmp_path / "thesis.txt").exists()


def test_a_users_word_vectors_take_the_place_of_the_base_ones(tmp_path):
    (tmp_path / "vectors.txt").write_text("3 2\n的 1 1\n武汉 1 0\n蓝鲸湾 0 -2\n", "utf-8")
    model = train(TRAIN, DEV, replace(QUICK, word_vectors=tmp_path / "vectors.txt"), tmp_path / "m")
    features = Features.load(model.folder)
    starting = features.lexicon.word_vectors[features(["蓝鲸湾", "武汉", "深圳"])[[0, 3, 5], 3]]
    assert np.sign(starting).tolist() == [[0, -1], [1, 0], [0, 0]] and f1(model) > 0.9
    (tmp_path / "vectors.txt").write_text("武汉 1 0\n深圳 1\n", "utf-8")
    with pytest.raises(InputError, match="line 2: expected a word and 2 numbers"):
        train(TRAIN, DEV, replace(QUICK, word_vectors=tmp_path / "vectors.txt"), tmp_path / "m")
