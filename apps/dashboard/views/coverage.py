"""Coverage and the gate."""

from apps.dashboard.context import choose_project, invite_to_label


def show() -> None:
    invite_to_label(choose_project())
