"""What the pages about projects share: the workspace, the chosen project and links into Label Studio."""

import streamlit as st

from apps.dashboard.language import t
from geocore.workspace import Workspace
from geocore.workspace.audits import last_worked_on
from geocore.workspace.projects import list_projects, project_keys
from geocore.workspace.tables import Project
from ml_backend.reviewing import project_url


@st.cache_resource(show_spinner=False)
def workspace() -> Workspace:
    return Workspace()


def projects() -> dict[str, Project]:
    with workspace().sessions() as session:
        return project_keys(list_projects(session))


def choose_project() -> Project:
    """The choice follows the reader from page to page, and `?project=NAME` makes it."""
    known = projects()
    if not known:
        st.info(t("There are no projects. Create one in Label Studio.", "还没有项目。请先在 Label Studio 中新建。"))
        st.stop()
    wanted = st.query_params.get("project") or st.session_state.get("last_project")
    if wanted not in known:
        with workspace().sessions() as session:
            latest = last_worked_on(session)
        wanted = max(known, key=lambda name: known[name].id == latest)
    # Set on every run, because the list is a new widget on each page.
    st.session_state["project"] = wanted
    name = st.selectbox(
        t("Project", "项目"),
        list(known),
        key="project",
        on_change=lambda: st.query_params.update(project=st.session_state["project"]),
        width=260,
    )
    st.session_state["last_project"] = st.query_params["project"] = name
    return known[name]


def invite_to_label(project: Project) -> None:
    st.info(
        t(
            "Nothing has been submitted in this project yet. Open it in Label Studio, press **Label All Tasks**, "
            "correct a suggestion and submit it. It will show here within seconds.",
            "这个项目还没有已提交的标注。请在 Label Studio 中打开它，点击 **Label All Tasks**，"
            "修改预标注并提交，几秒后即可在此看到。",
        )
    )
    if link := project_url(workspace(), project.id):
        st.link_button(t("Open in Label Studio", "在 Label Studio 中打开"), link, type="primary")
