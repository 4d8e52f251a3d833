"""The three things most worth doing, and each project's progress, gate and model."""

from collections.abc import Mapping

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from apps.dashboard.context import projects, workspace
from apps.dashboard.language import literal, t
from apps.dashboard.views.deletions import announce
from apps.dashboard.views.quality.frame import servers, study, warn_if_down, wording
from geocore.quality.advice import Advice, Need
from geocore.workspace.deletions import waiting_deletions
from geocore.workspace.studies import Studies
from geocore.workspace.versions import list_versions
from ml_backend.reviewing import project_url

Pages = Mapping[str, StreamlitPage]


def show(pages: Pages) -> None:
    st.title("GeoAnno", anchor=False)
    warn_if_down()
    with workspace().sessions() as session:
        deletions = waiting_deletions(session)
    for deletion in deletions:
        announce(deletion)
    studies = {name: study(project) for name, project in projects().items()}
    if not studies:
        st.info(t("There are no projects. Create one in Label Studio.", "还没有项目。请先在 Label Studio 中新建。"))
        return
    progress = {name: one.progress() for name, one in studies.items()}
    st.subheader(t("Worth doing next", "当前最值得做的事"), anchor=False)
    if any(one.audit.submitted for one in studies.values()):
        advice = [(found, name) for name, one in studies.items() for found in one.advice(progress[name]["open"])]
        _advice(sorted(advice, key=lambda pair: pair[0].rank)[:3], studies, pages)
    else:
        _first_steps()
    st.subheader(t("Projects", "项目"), anchor=False)
    for name in sorted(studies, key=lambda name: not studies[name].audit.submitted):
        with st.container(border=True):
            _project(name, studies[name], progress[name], pages)


def _url(one: Studies) -> str | None:
    return project_url(workspace(), one.project.id) if servers() else None


def _first_steps() -> None:
    steps = (
        t(
            "**Try a project.** Open one below and press **Label All Tasks**.",
            "**试标几条。** 打开下面任一项目，点击 **Label All Tasks**。",
        ),
        t("**Add your texts** on the **Import and export** page.", "**导入文本：** 打开**导入与导出**页。"),
        t(
            "**Invite annotators** with the link on the **Access** page.",
            "**邀请标注员：** 邀请链接在**访问权限**页。",
        ),
    )
    for column, step in zip(st.columns(3, border=True), steps, strict=True):
        column.markdown(step)


def _advice(advice: list[tuple[Advice, str]], studies: Mapping[str, Studies], pages: Pages) -> None:
    if not advice:
        st.success(t("Nothing needs your attention.", "目前没有需要处理的事。"))
    for column, (found, name) in zip(st.columns(len(advice), border=True) if advice else [], advice, strict=True):
        page, sentence = _say(found)
        column.markdown(f"**{literal(name)}** · {sentence}")
        if page:
            column.page_link(pages[page], icon=":material/arrow_forward:", query_params={"project": name})
        elif url := _url(studies[name]):
            column.page_link(url, label="Label Studio", icon=":material/open_in_new:")


def _say(advice: Advice) -> tuple[str | None, str]:
    """The page on which it is done, and what to do."""
    n, who = f"{advice.size:,}", literal(wording().batch(advice.subject))
    page, english, chinese = {
        Need.TRAINING_FAILED: ("models", "The last training failed. See why.", "上次训练失败，请查看原因。"),
        Need.FAILED_BATCH: (
            "coverage",
            f"Fix or accept the batch {who}: it fails the gate, which keeps its annotations ({n}) out of training.",
            f"批次 {who} 未通过验收，{n} 条标注暂不能用于训练。请修改或放行。",
        ),
        Need.CARELESS: (
            "people",
            f"Talk to {who}, who accepted {n} suggestions that are known to be wrong.",
            f"{who} 照收了 {n} 份已知有误的预标注，请与其沟通。",
        ),
        Need.DISPUTES: (
            "adjudication",
            f"Settle the tasks on which annotators differ ({n}).",
            f"裁定 {n} 个有分歧的任务。",
        ),
        Need.SET_ASIDE: (
            "coverage",
            f"Send back the annotations that overlap or cannot be read ({n}).",
            f"退回 {n} 条重叠或无法读取的标注。",
        ),
        Need.NO_OPEN_TASKS: (None, "Every task is done. Import more texts.", "任务已全部完成，请导入新的文本。"),
        Need.OVERLAP: (
            "agreement",
            f"Have some tasks labelled twice: too few are ({n}) to measure agreement.",
            f"只有 {n} 个任务由多人标注，无法衡量一致性。请设置重复标注。",
        ),
        Need.SUSPECTS: (
            "suspects",
            f"Review the most suspect of its {n} annotations.",
            f"复核 {n} 条标注中最可疑的部分。",
        ),
    }[advice.need]
    return page, t(english, chinese)


def _project(name: str, one: Studies, progress: dict, pages: Pages) -> None:
    title, bar, gate, model = st.columns([3, 4, 3, 3], vertical_alignment="center")
    title.markdown(f"**[{literal(name)}]({url})**" if (url := _url(one)) else f"**{literal(name)}**")
    done, tasks = progress["done"], progress["tasks"]
    finish = t(f" · finish by {progress['finish']}", f" · 预计 {progress['finish']} 完成") if progress["finish"] else ""
    bar.progress(done / (tasks or 1), t(f"{done:,} / {tasks:,} done", f"已完成 {done:,} / {tasks:,}") + finish)
    failed, batches = len(one.audit.failed), len(one.audit.batches)
    verdict = (
        t(f":red-badge[Gate: {failed} of {batches} fail]", f":red-badge[验收：{failed} / {batches} 批未通过]")
        if failed
        else t(":green-badge[Gate: passed]", ":green-badge[验收：通过]")
        if batches
        else t(":gray-badge[Nothing submitted]", ":gray-badge[尚无标注]")
    )
    gate.page_link(pages["coverage"], label=verdict, query_params={"project": name})
    model.page_link(pages["models"], label=_model(one), query_params={"project": name})


def _model(one: Studies) -> str:
    project = one.project
    if project.paused:
        return t(":red-badge[Retraining paused]", ":red-badge[重新训练已暂停]")
    if not project.live_version:
        return t("Shipped model", "内置模型") if project.base_model else t("No model yet", "尚无模型")
    with workspace().sessions() as session:
        live = next(version for version in list_versions(session, project) if version.number == project.live_version)
    blind = t(", blind", "（盲标）") if live.judged_on == "blind" else ""
    return f"{t('Model', '模型')} v{live.number} · F1 {live.scores['f1']:.1%}{blind}"
