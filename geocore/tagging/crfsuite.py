"""The plain CRF: characters, words and parts of speech in a window of two."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from geocore.records import Record, Span
from geocore.tagging.schemes import spans_to_tags, tags_to_spans

ITERATIONS_AN_EPOCH, EPOCHS = 10, 10


def fit(train: Sequence[Record], epochs: int, folder: Path) -> None:
    import sklearn_crfsuite

    crf = sklearn_crfsuite.CRF(
        c1=0.05, c2=0.05, max_iterations=epochs * ITERATIONS_AN_EPOCH, model_filename=str(folder / "crf.bin")
    )
    crf.fit(
        (features(record.text) for record in train),
        (spans_to_tags(len(record.text), record.spans, "bio") for record in train),
    )


def load(folder: Path) -> Callable[[Sequence[str]], list[list[Span]]]:
    import pycrfsuite  # what sklearn-crfsuite wraps; tagging through it saves importing scikit-learn

    def tag(texts: Sequence[str]) -> list[list[Span]]:
        tagger = pycrfsuite.Tagger()  # one a call: it keeps the text that it is working on
        with tagger.open(str(folder / "crf.bin")):
            return [spans_of(tagger, text) if text else [] for text in texts]

    def spans_of(tagger: pycrfsuite.Tagger, text: str) -> list[Span]:
        tags = tagger.tag(features(text))
        return [
            span._replace(score=round(min(tagger.marginal(tags[i], i) for i in range(span.start, span.end)), 4))
            for span in tags_to_spans(tags)
        ]

    return tag


def features(text: str) -> list[list[str]]:
    import jieba
    import jieba.posseg

    jieba.setLogLevel(logging.WARNING)
    text = text.encode(errors="replace").decode().replace("\0", " ")  # CRFsuite takes C strings
    words = [("^", "^")] * 2 + [tuple(pair) for pair in jieba.posseg.cut(text, HMM=False)] + [("$", "$")] * 2
    padded, rows = f"^^{text}$$", list[list[str]]()
    for w in range(2, len(words) - 2):
        word, part = words[w]
        around = [f"w{d}={words[w + d][0]}" for d in (-2, -1, 1, 2)] + [
            f"p{d}={words[w + d][1]}" for d in (-2, -1, 1, 2)
        ]
        for place in spans_to_tags(len(word), [Span(0, len(word), "")]):
            i = len(rows)
            characters = [f"u{d}={padded[i + d]}" for d in range(5)] + [
                f"b{d}={padded[i + d : i + d + 2]}" for d in range(4)
            ]
            rows.append([*characters, place, f"{place}{word}", f"{place}/{part}", *around])
    return rows
