"""Comparisons that were started from the dashboard: a folder each, with its split, its log and its result."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from geocore.errors import InputError
from geocore.formats import read_records, write_records
from geocore.formats.output import replacing
from geocore.records import Record
from geocore.workspace import Workspace
from geocore.workspace.retraining import shortfall, split
from geocore.workspace.tables import now


@dataclass(frozen=True)
class Comparison:
    folder: Path

    @classmethod
    def create(
        cls, workspace: Workspace, title: str, project_id: int | None, records: Sequence[Record]
    ) -> "Comparison":
        """Split as retraining splits, by a hash of the text, so that a repeated text is never on both sides."""
        for record in records:
            record.check_no_overlap()
        sides = split([Record(record.text, record.spans, record.relations) for record in records])
        if shortfall(records) or not all(any(record.spans for record in side) for side in sides):
            raise InputError(f"{title}: too few labelled records to compare on. About 40 are needed.")
        folder = workspace.folder / "comparisons" / f"{now():%Y%m%d-%H%M%S-%f}"
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        with replacing(folder) as draft:
            draft.mkdir()
            for name, side in zip(("train", "dev"), sides, strict=True):
                write_records(side, draft / f"{name}.jsonl")
            about = {"title": title, "project": project_id, "started": f"{now():%Y-%m-%d %H:%M} UTC"}
            (draft / "about.json").write_text(json.dumps(about))
            (draft / "log.txt").touch()
        return cls(folder)

    @property
    def about(self) -> dict[str, Any]:
        return json.loads((self.folder / "about.json").read_bytes())

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @property
    def arguments(self) -> list[str]:
        """For `geoanno compare`."""
        train, dev, result = (str(self.folder / f"{name}.jsonl") for name in ("train", "dev", "result"))
        return [train, "--dev", dev, "--output", result, "--examples"]

    def progress(self) -> tuple[float, str]:
        """The share of the models that are trained, and the last thing said."""
        said = self.log.read_text(encoding="utf-8", errors="replace").strip()
        step, steps = ([(1, 1), *re.findall(r"^Model (\d+)/(\d+)", said, re.M)])[-1]
        return (int(step) - 1) / int(steps), said.rpartition("\n")[2]

    def rows(self) -> list[dict[str, Any]] | None:
        result = self.folder / "result.jsonl"
        return list(map(json.loads, result.read_bytes().splitlines())) if result.exists() else None

    def dev(self) -> list[Record]:
        return list(read_records(self.folder / "dev.jsonl"))


def list_comparisons(workspace: Workspace) -> list[Comparison]:
    """The newest first."""
    return [Comparison(folder) for folder in sorted(workspace.folder.glob("comparisons/[!.]*"), reverse=True)]
