"""Jobs and partitions as bytes that need nothing from the sender's disk."""

import hashlib
import io
import json
import pickle
import tempfile
import weakref
from dataclasses import fields
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from operator import attrgetter
from pathlib import Path
from typing import Any

from geocore.records import Record
from geocore.tagging.model import DESCRIBED, MANIFEST, Model

_record_fields = attrgetter(*(field.name for field in fields(Record)))


def pack(value: object) -> bytes:
    """A model takes its folder along."""
    pickler = pickle.Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        Model: _packed_model,
        Record: lambda record: (Record, _record_fields(record)),  # pickle's own way with slots is slower
    }
    pickler.dump(value)
    return file.getvalue()


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


@cache
def build() -> str:
    """The version, and a digest of the code and gazetteer: two checkouts may differ under one version number."""
    code, data = Path(__file__).parents[1], Path(str(files("geocore.data")))
    paths = [*code.rglob("*.py"), *(data / "gazetteer").glob("*.gz")]
    contents = sorted(path.read_bytes() for path in paths if path.name != "__init__.py")
    return f"{version('geoanno')}+{digest(*contents)[:8]}"


def _packed_model(model: Model) -> tuple[Any, ...]:
    names = json.loads((model.folder / MANIFEST).read_bytes())["files"]
    contents = {name: (model.folder / name).read_bytes() for name in names}
    return _unpacked_model, (contents, attrgetter(*DESCRIBED)(model))


def _unpacked_model(contents: dict[str, bytes], described: tuple[Any, ...]) -> Model:
    from distributed import get_worker

    folder = tempfile.TemporaryDirectory(prefix="geoanno-model-", dir=get_worker().local_directory)
    for name, content in contents.items():
        path = Path(folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    model = Model(Path(folder.name), *described)
    weakref.finalize(model, folder.cleanup)
    return model
