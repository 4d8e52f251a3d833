import pytest

from geocore import Record, Relation, Span
from geocore.quality.audit import Audit
from geocore.quality.policy import Policy
from geocore.quality.submissions import Submission, by_task


@pytest.fixture
def note():
    """An annotation of an invented text, written as 到[武汉:PLACE]."""

    def make(marked, task=1, by="an", relations=(), **more):
        record = Record("", relations=[Relation(*relation) for relation in relations])
        for number, piece in enumerate(marked.replace("]", "[").split("[")):
            if number % 2:
                piece, _, label = piece.rpartition(":")
                record.spans.append(Span(len(record.text), len(record.text) + len(piece), label))
            record.text += piece
        return Submission(task, by, record, **more)

    return make


@pytest.fixture
def audit():
    def make(submissions, **chosen):
        labels = sorted({label for submission in submissions for label in submission.labels})
        return Audit(by_task(submissions), labels, Policy.of(labels, chosen))

    return make
