"""How a task is put before an annotator: blind, with a suggestion, or with the labels that were sent back."""

from contextlib import suppress

from geocore.errors import InputError
from geocore.quality.submissions import Mode
from geocore.records import Record
from geocore.tagging.splitting import is_held_back
from geocore.workspace.projects import OWN_KEYS
from ml_backend.client import Json

# Drawn by the hash that holds back one text in five, so every blind task is one that models are judged on.
BLIND_ONE_IN = 10
# The keys of a task's data that say why it was sent back, and {"task", "text", "spans", "relations"} of the original.
COMMENT, RETURNED = f"{OWN_KEYS}comment", f"{OWN_KEYS}returned"


def mode_of(text: str, data: Json) -> Mode:
    """The shipped samples are there to show suggestions, so none of them is blind."""
    if returned_record(text, data):
        return Mode.RETURNED
    return Mode.BLIND if is_held_back(text, BLIND_ONE_IN) and data.get("sample") is not True else Mode.ASSISTED


def returned_record(text: str, data: Json) -> Record | None:
    """The labels that this task was made to correct, with their task's id as `extra["task"]`."""
    with suppress(InputError):  # anyone can edit a task's data
        if isinstance(returned := data.get(RETURNED), dict) and isinstance(returned.get("task"), int):
            record = Record.from_dict(returned)
            return record if record.text == text else None
    return None
