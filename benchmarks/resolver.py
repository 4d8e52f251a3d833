"""The resolver's accuracy, beside cpca and JioNLP.

    python benchmarks/resolver.py CORPORA [--peers PYTHON]

PYTHON is the interpreter of an environment made with: pip install cpca jionlp six 'setuptools<80'
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
LEVELS = ("province", "city", "district")
PARTS = {"village": "community", "road": "road", "number": "roadno", "estate": "poi", "building": "houseno"}


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def load(name: str) -> tuple[Callable[..., Any], Callable[[Any], Any]]:
    """The call that is timed, and how to read province, city and district from its result."""
    if name == "cpca":
        import cpca

        return cpca.transform, lambda table: table[["省", "市", "区"]].to_numpy()
    if name == "jionlp":
        import jionlp

        return (
            lambda texts: [jionlp.parse_location(text, change2new=True) for text in texts],
            lambda rows: [(row["province"], row["city"], row["county"]) for row in rows],
        )
    sys.path.insert(0, str(ROOT))
    import geocore

    return geocore.resolve, lambda table: table[list(LEVELS)].to_numpy()


def work(name: str) -> None:
    """Runs in the resolver's own process: texts on standard input, a report on the last line of standard output."""
    texts = json.load(sys.stdin)
    resolve, divisions = load(name)
    resolve(["北京市朝阳区"])
    start = time.perf_counter()
    result = resolve(texts)
    seconds = time.perf_counter() - start
    answers = [[cell if isinstance(cell, str) else None for cell in row] for row in divisions(result)[:5000]]
    print(json.dumps({"seconds": seconds, "answers": answers}))


def run(python: str, name: str, texts: list[str]) -> dict[str, Any]:
    done = subprocess.run(
        [python, __file__, "--worker", name], input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


def in_our_form(province: str | None, city: str | None, district: str | None) -> list[str | None]:
    """Peers show municipalities and missing levels in their own ways, which are not errors."""
    if province and province.endswith("市"):
        city = province
    elif city in ("东莞市", "中山市", "儋州市", "嘉峪关市"):
        district = None
    elif city == district or "直辖" in (city or ""):
        city = None
    return [province, city, None if district == "市辖区" else district]


def accuracy(corpora: Path, pythons: dict[str, str]) -> None:
    for path in sorted((corpora / "resolver").glob("*.jsonl")):
        cases, scores = read_jsonl(path), []
        for name, python in pythons.items():
            answers = run(python, name, [case["text"] for case in cases])["answers"]
            answers = answers if name == "geoanno" else [in_our_form(*answer) for answer in answers]
            wrong = sum(a != [case[level] for level in LEVELS] for a, case in zip(answers, cases, strict=True))
            scores.append(f"{name} {100 - 100 * wrong / len(cases):.2f}% ({wrong} wrong)")
        print(f"{path.stem}, {len(cases):,} addresses: {', '.join(scores)}")


def parts(corpora: Path) -> None:
    """Each part against the first labelled element of its kind, to the character."""
    records = read_jsonl(corpora / "address_elements" / "dev.jsonl")
    table = load("geoanno")[0]([record["text"] for record in records], parts=True)
    for part, label in PARTS.items():
        gold = [
            next((r["text"][span["start"] : span["end"]] for span in r["spans"] if span["label"] == label), None)
            for r in records
        ]
        right = sum(ours == theirs for ours, theirs in zip(table[part], gold, strict=True) if ours)
        print(f"{part}: F1 {200 * right / (table[part].notna().sum() + sum(map(bool, gold))):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?")
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.worker:
        work(arguments.worker)
    elif arguments.corpora is None:
        parser.error("give the folder of corpora")
    else:
        peers = dict.fromkeys(("cpca", "jionlp"), arguments.peers) if arguments.peers else {}
        accuracy(arguments.corpora, {"geoanno": sys.executable} | peers)
        parts(arguments.corpora)
