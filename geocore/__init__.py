"""Chinese text in; labelled places and divisions out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from geocore.errors import InputError
from geocore.records import Record, Relation, Span

if TYPE_CHECKING:
    from geocore.places.table import resolve
    from geocore.tagging.model import load_model

__all__ = ["InputError", "Record", "Relation", "Span", "load_model", "resolve"]

_HEAVY = {"load_model": "geocore.tagging.model", "resolve": "geocore.places.table"}


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module 'geocore' has no attribute {name!r}")
    return getattr(import_module(_HEAVY[name]), name)
