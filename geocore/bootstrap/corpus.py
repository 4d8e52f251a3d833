"""Labelled records as a corpus: split with a seed, and the training part expanded."""

import io
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

from geocore.bootstrap.expansion import expand
from geocore.bootstrap.provenance import is_suggested
from geocore.formats import jsonl, tags
from geocore.records import Record


def make_corpus(
    records: Sequence[Record], dev: float, test: float, seed: int, copies: int = 0, names: Sequence[str] = ()
) -> dict[str, list[Record]]:
    """`dev` and `test` are shares of the distinct texts, and a text is in one part only.

    Where people have checked some of the records, only those are scored on.
    """
    by_text = defaultdict(list)
    for record in records:
        record.check_no_overlap()
        by_text[_key(record)].append(record)
    scorable = {key: people for key, same in by_text.items() if (people := [r for r in same if not is_suggested(r)])}
    scorable = scorable or by_text
    keys = sorted(scorable)
    random.Random(seed).shuffle(keys)
    first, second = round(dev * len(keys)), round((dev + test) * len(keys))
    scored = set(keys[:second])
    train = [record for record in records if _key(record) not in scored]
    return {
        "train": train + [record for record in expand(train, copies, seed, names) if _key(record) not in scored],
        "dev": [record for key in keys[:first] for record in scorable[key]],
        "test": [record for key in keys[first:second] for record in scorable[key]],
    }


def corpus_files(parts: Mapping[str, Sequence[Record]], scheme: str) -> dict[str, bytes]:
    """By file name, but for an empty part. `scheme` is one of the tag schemes, or jsonl."""
    files = {}
    for name, records in parts.items():
        if scheme == "jsonl":
            file = io.BytesIO(jsonl.encode([record.to_dict() for record in records]))
        else:
            tags.write(records, file := io.BytesIO(), scheme)
        files[f"{name}.{scheme}"] = file.getvalue()
    return {name: content for name, content in files.items() if content}


def _key(record: Record) -> str:
    return "".join(record.text.split())
