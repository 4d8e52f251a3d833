"""Tells a manager of a deleted project or a mass deletion, and offers to undo or to confirm it."""

from datetime import UTC

import streamlit as st

from apps.dashboard.context import workspace
from apps.dashboard.language import literal, t
from apps.dashboard.views.quality.frame import servers
from geocore.errors import InputError
from geocore.workspace.deletions import Deletion, confirm
from ml_backend.running import Servers
from ml_backend.undeleting import undelete


def announce(deletion: Deletion) -> None:
    """The buttons act in callbacks, and so on the deletion that was shown."""
    project = deletion.project
    with st.container(border=True):
        st.error(_what_happened(deletion), icon=":material/delete_history:")
        with st.container(horizontal=True):
            restore = t("Restore", "恢复"), f"restore-{project.id}"
            st.button(*restore, on_click=_restore, args=[deletion], type="primary", disabled=not servers())
            meant = t("It was meant: keep it deleted", "确认是有意删除"), f"confirm-{project.id}"
            st.button(*meant, on_click=_confirm, args=[deletion])


def _what_happened(deletion: Deletion) -> str:
    project, tasks, annotations, at = deletion
    name, when = f"**{literal(project.name)}**", f"{at.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M}"
    event = (
        t(
            f"The project {name} was deleted in Label Studio ({when}).",
            f"项目 {name} 已在 Label Studio 中被删除（{when}）。",
        )
        if project.deleted_at
        else t(f"Much of {name} was deleted in Label Studio ({when}).", f"{name} 发生了大量删除（{when}）。")
    )
    kept = t(
        f" GeoAnno has a copy of the tasks ({tasks:,}) and annotations ({annotations:,}) that went.",
        f"GeoAnno 保留了被删除的 {tasks:,} 个任务和 {annotations:,} 条标注。",
    )
    paused = t(" Retraining is paused until you decide.", "在你决定之前，重新训练已暂停。")
    return event + kept + paused * (project.paused and not project.deleted_at)


def _restore(deletion: Deletion) -> None:
    try:
        with st.spinner(t("Restoring", "正在恢复")):
            _, tasks, annotations, redone = undelete(Servers.find(workspace()), deletion.project.id)
    except InputError as error:
        st.error(literal(error))
        return
    done = t(
        f"Restored: tasks ({tasks:,}) and annotations ({annotations:,}).",
        f"已恢复 {tasks:,} 个任务和 {annotations:,} 条标注。",
    )
    left_out = t(
        f" Those that their authors have redone since ({redone:,}) stay deleted.",
        f"另有 {redone:,} 条已由原标注员重做，未恢复。",
    )
    st.success(done + left_out * bool(redone))


def _confirm(deletion: Deletion) -> None:
    with workspace().sessions.begin() as session:
        confirm(session, deletion)
