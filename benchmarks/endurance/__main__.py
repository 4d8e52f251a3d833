"""Every fault at every moment, people saving at once, and ten annotators for five minutes. A JSON line each.

`python -m benchmarks.endurance [WORD…] [--disk DIR]` runs the scenarios whose names have one of the words, or all.
"""

import argparse
import json
import sys
import tempfile
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from uuid import uuid4

from benchmarks.endurance.faults import FAULTS
from benchmarks.endurance.scenarios import MOMENTS, Counts, collisions, crowd, interrupted
from benchmarks.stack import Stack


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--disk", type=Path, help="Keep the workspace here. A mount of up to 1 GB is really filled.")
    options = parser.parse_args()
    stack, failed = Stack((options.disk or Path(tempfile.mkdtemp(prefix="endurance-"))) / "workspace").start(), 0
    print(f"The workspace is {stack.workspace}.", file=sys.stderr)
    try:
        people = [stack.join(f"{uuid4().hex[:8]}@example.org") for _ in range(10)]
        scenarios: dict[str, Callable[[], Counts]] = {
            "collisions": partial(collisions, stack, people, rounds=10),
            **{f"{f}@{m}": partial(interrupted, stack, people[:2], f, m) for m in MOMENTS for f in FAULTS},
            "crowd": partial(crowd, stack, people, seconds=300),
        }
        for name in dict.fromkeys(name for word in options.words or [""] for name in scenarios if word in name):
            try:
                print(json.dumps({"scenario": name, "passed": True, **scenarios[name]()}), flush=True)
            except Exception:
                failed += 1
                print(json.dumps({"scenario": name, "passed": False}), flush=True)
                traceback.print_exc()
    finally:
        stack.stop()
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
