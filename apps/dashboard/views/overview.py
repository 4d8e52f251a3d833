"""Each project's progress and model, and what happens next."""

import streamlit as st

from apps.dashboard.context import label_studio_link, projects, workspace
from apps.dashboard.language import literal, t
from apps.dashboard.views.models import next_step
from geocore.quality.submissions import settled
from geocore.workspace.projects import count_tasks, submissions


def show() -> None:
    st.title("GeoAnno")
    known = projects()
    if not known:
        st.info(t("There are no projects. Create one in Label Studio.", "还没有项目。请先在 Label Studio 中新建。"))
    for name, project in known.items():
        with workspace().sessions() as session:
            submitted, (tasks, still_open) = submissions(session, project.id), count_tasks(session, project.id)
        with st.container(border=True):
            title, *figures = st.columns([4, 5, 2, 2, 2], vertical_alignment="center")
            title.subheader(literal(name), anchor=False)
            if link := label_studio_link(project.id):
                title.markdown(f"[{t('Open in Label Studio', '在 Label Studio 中打开')}]({link})")
            model = f"v{project.live_version}" if project.live_version or project.base_model else "–"
            figures[0].metric(t("Tasks done", "已完成任务"), f"{tasks - still_open:,} / {tasks:,}")
            figures[1].metric(t("Annotators", "标注员"), len({submission.annotator for submission in submitted}))
            figures[2].metric(t("Set aside", "已搁置"), sum(bool(submission.problem) for submission in submitted))
            figures[3].metric(t("Model", "模型"), model)
            if tasks:
                st.caption(
                    next_step(project, [submission.record for _, submission in sorted(settled(submitted).items())])
                )
            else:
                st.caption(
                    t(
                        "No tasks yet. Add texts with **Import** in Label Studio.",
                        "还没有任务。请在 Label Studio 中点击 **Import** 导入文本。",
                    )
                )
