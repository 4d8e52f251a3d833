"""The CRF layer and the decoder against pytorch-crf and against every possible tag sequence."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from torchcrf import CRF

from geocore import Span
from geocore.tagging.crf_layer import ConstrainedCRF
from geocore.tagging.decoding import Decoder
from geocore.tagging.schemes import SCHEMES, spans_to_tags, tag_names, tags_to_spans

LABELS = ["A", "B"]
NAMES = tag_names(LABELS)


def random_layer(seed):
    torch.manual_seed(seed)
    layer = ConstrainedCRF(len(LABELS))
    for weights in layer.parameters():
        torch.nn.init.normal_(weights)
    return layer


def legal_paths(layer, emissions):
    """Each sequence that spells some spans, with its probability."""
    first, moves, last = layer.chain()
    scores = {}
    for path in product(range(len(NAMES)), repeat=len(emissions)):
        tags = [NAMES[tag] for tag in path]
        if spans_to_tags(len(tags), tags_to_spans(tags)) == tags:
            emitted = sum(float(row[tag]) for row, tag in zip(emissions, path, strict=True))
            scores[path] = (
                float(first[path[0]] + sum(moves[step] for step in pairwise(path)) + last[path[-1]]) + emitted
            )
    total = np.logaddexp.reduce(list(scores.values()))
    return {path: np.exp(score - total) for path, score in scores.items()}


def spans_of(path):
    return [span.key for span in tags_to_spans([NAMES[tag] for tag in path])]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_tags_spell_their_spans(scheme):
    spans = [Span(0, 3, "LOC"), Span(3, 6, "LOC"), Span(6, 7, "LOC"), Span(8, 10, "PLT")]
    assert tags_to_spans(spans_to_tags(11, spans, scheme)) == spans


@pytest.mark.parametrize(("seed", "length", "sharpness"), list(product(range(3), [1, 2, 4], [1, 10])))
def test_spans_and_their_confidence_match_exhaustive_search(seed, length, sharpness):
    layer = random_layer(seed)
    emissions = (sharpness * torch.randn(length, len(NAMES))).numpy()
    paths = legal_paths(layer, emissions)
    rows, confidences = Decoder(layer.chain())(emissions, np.array([0, length]))
    found = [(start, end, LABELS[label]) for _, start, end, label in rows.tolist()]
    assert found == spans_of(max(paths, key=paths.get))
    expected = [sum(chance for path, chance in paths.items() if span in spans_of(path)) for span in found]
    assert confidences == pytest.approx(expected, abs=1e-4)


def test_no_score_can_buy_an_illegal_sequence():
    layer, emissions = random_layer(0), torch.zeros(1, 4, len(NAMES))
    emissions[0, :, NAMES.index("I-A")] = 1e6
    assert [NAMES[tag] for tag in layer.decode(emissions)[0]] == ["B-A", "I-A", "I-A", "E-A"]
    rows, confidences = Decoder(layer.chain())(emissions[0].numpy(), np.array([0, 4]))
    assert rows.tolist() == [[0, 0, 4, 0]] and 0 <= confidences[0] <= 1


def test_likelihood_gradient_and_path_match_pytorch_crf():
    layer, plain = random_layer(1), CRF(len(NAMES), batch_first=True)
    for name in "start_transitions", "transitions", "end_transitions":
        getattr(plain, name).data = getattr(layer, name).detach().clamp(min=-1e4)
    emissions = (3 * torch.randn(3, 200, len(NAMES))).requires_grad_()
    mask = torch.arange(200) < torch.tensor([[200], [1], [57]])
    paths = plain.decode(emissions, mask)
    tags = torch.tensor([path + [0] * (200 - len(path)) for path in paths])
    ours, theirs = (crf(emissions, tags, mask) for crf in (layer, plain))
    assert ours.item() == pytest.approx(theirs.item(), rel=1e-4)
    assert torch.allclose(*(torch.autograd.grad(value, emissions)[0] for value in (ours, theirs)), atol=2e-3)
    rows, _ = Decoder(layer.chain())(emissions.detach()[mask].numpy(), np.array([0, 200, 201, 258]))
    assert [(t, s, e, LABELS[label]) for t, s, e, label in rows.tolist()] == [
        (text, *span) for text, path in enumerate(paths) for span in spans_of(path)
    ]


def test_open_tags_sum_over_every_sequence_that_agrees():
    layer, emissions = random_layer(2), torch.randn(1, 4, len(NAMES))
    expected = sum(chance for path, chance in legal_paths(layer, emissions[0]).items() if path[1:3] == (1, 3))
    found = layer.partly_known(emissions, torch.tensor([[-1, 1, 3, -1]]), torch.ones(1, 4, dtype=torch.bool))
    assert found.exp().item() == pytest.approx(expected, rel=1e-4)
