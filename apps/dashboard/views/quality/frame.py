"""What every quality page starts from: the project, its audit, the reports, and a way to act in Label Studio."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from apps.dashboard.access.visitor import visitor
from apps.dashboard.context import choose_project, invite_to_label, workspace
from apps.dashboard.language import literal, t
from geocore.errors import InputError
from geocore.quality.audit import Audit
from geocore.quality.documents import to_excel, to_html
from geocore.quality.wording import Wording
from geocore.workspace.audits import current_audit
from geocore.workspace.projects import project_to_change
from geocore.workspace.studies import Studies
from geocore.workspace.tables import Project
from ml_backend.client import LabelStudioError
from ml_backend.reviewing import Reviewer, answering, project_url
from ml_backend.running import Servers


@st.cache_resource(show_spinner=False, ttl=3)
def servers() -> Servers | None:
    return answering(workspace())


def study(project: Project) -> Studies:
    return Studies(workspace(), project, current_audit(workspace(), project))


def wording() -> Wording:
    return Wording(t("en", "zh"))


def warn_if_down() -> None:
    if not servers():
        st.warning(
            t(
                "Label Studio is not answering. These are the figures as they last stood, and nothing can be sent back "
                "or adjudicated until `geoanno up` runs again.",
                "Label Studio 没有响应。以下是最后一次同步的数据；重新运行 `geoanno up` 之前无法退回或裁定任务。",
            ),
            icon=":material/cloud_off:",
        )


@dataclass(frozen=True)
class Desk:
    studies: Studies
    url: str | None  # the project's, in Label Studio

    @property
    def project(self) -> Project:
        return self.studies.project

    @property
    def audit(self) -> Audit:
        return self.studies.audit

    def key(self, *parts: object) -> str:
        """For a widget whose state must not follow the reader into another project."""
        return "-".join(map(str, (*parts, self.project.id)))

    def link(self, task_id: int) -> str | None:
        return self.url and f"{self.url}?task={task_id}"

    def button(self, label: str, act: Callable[[Reviewer], object], done: str, **options: Any) -> None:
        """Acts in a callback, and so on what the manager was looking at, even if the figures have moved on since."""

        def on_click() -> None:
            try:
                manager = visitor().account
                act(Reviewer(Servers.find(workspace()), self.project, manager and manager.id))
                st.toast(done, icon=":material/check:")
            except (InputError, LabelStudioError) as error:
                st.error(literal(error))

        disabled = options.pop("disabled", False) or not servers()
        st.button(label, on_click=on_click, disabled=disabled, **options)

    def change(self, edit: Callable[[Project], object]) -> None:
        with workspace().sessions.begin() as session:
            edit(project_to_change(session, self.project.id))


def open_desk(title: str, needs_work: bool = True) -> Desk:
    """Draws the head of the page. Where nothing has been submitted, that is all there is to draw."""
    heading, choice = st.columns([2, 3], vertical_alignment="bottom")
    heading.title(title, anchor=False)
    with choice.container(horizontal=True, horizontal_alignment="right", vertical_alignment="bottom"):
        project = choose_project()
        desk, say = Desk(study(project), project_url(workspace(), project.id) if servers() else None), wording()
        for label, extension, write in ("Excel", "xlsx", to_excel), ("HTML", "html", to_html):
            st.download_button(
                label,
                partial(_report, desk, write, say),
                f"{project.name}-quality.{extension}",
                help=t("The whole quality report", "完整的质量报告"),
                on_click="ignore",
                icon=":material/download:",
                disabled=not desk.audit.submitted,
            )
    warn_if_down()
    if needs_work and not desk.audit.submitted:
        invite_to_label(project)
        st.stop()
    return desk


def _report(desk: Desk, write: Callable[..., bytes], say: Wording) -> bytes:
    return write(desk.studies.report(desk.studies.suspects(), desk.url), say)


def metrics(figures: dict[str, object]) -> None:
    for column, (name, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(name, "–" if figure is None else f"{figure:,}" if isinstance(figure, int) else str(figure))


def section(table: str, caption: str = "") -> None:
    st.subheader(wording().title(table), anchor=False)
    if caption:
        st.caption(caption)
