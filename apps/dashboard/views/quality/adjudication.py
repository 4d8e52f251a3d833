"""Differing annotations side by side, for a manager to choose the ground truth."""

from collections.abc import Sequence

import streamlit as st

from apps.dashboard import marks
from apps.dashboard.language import t
from apps.dashboard.views.quality.frame import Desk, metrics, open_desk
from apps.dashboard.views.quality.grids import send_back
from geocore.quality.adjudication import majority
from geocore.quality.submissions import LabelledTask
from geocore.records import Record

PAGE, ACROSS = 5, 4


def show() -> None:
    desk = open_desk(t("Adjudication", "裁定分歧"))
    # Those with no majority come first: until they are settled, nothing is learned from them.
    disputes = sorted(desk.audit.disputes.items(), key=lambda item: item[1].settled is not None)
    metrics(
        {
            t("Disputed tasks", "有分歧的任务"): len(disputes),
            t("With no majority", "没有多数意见"): sum(not task.settled for _, task in disputes),
            t("With a ground truth", "已有标准答案"): sum(submission.ground_truth for submission in desk.audit.settled),
        }
    )
    if not disputes:
        st.success(t("No task has annotations that differ.", "没有标注不一致的任务。"))
        return
    st.caption(
        t(
            "Your choice is added to the task as its ground truth, and training uses it. Nobody's annotation changes.",
            "所选结果将作为标准答案添加到任务中并用于训练，任何人的标注都不会被改动。",
        )
    )
    for task_id, task in paged(desk, "disputes", disputes):
        with st.container(border=True):
            _dispute(desk, task_id, task)


def paged(desk: Desk, name: str, items: Sequence) -> Sequence:
    pages = -(-len(items) // PAGE)
    if pages == 1:
        return items
    page = st.number_input(t(f"Page, of {pages:,}", f"页码（共 {pages:,} 页）"), 1, key=desk.key(name), width=160)
    return items[(min(page, pages) - 1) * PAGE :][:PAGE]


def task_heading(desk: Desk, task_id: int, note: str) -> None:
    name = t(f"Task {task_id}", f"任务 {task_id}")
    st.markdown((f"**[{name}]({desk.link(task_id)})**" if desk.url else f"**{name}**") + f" · {note}")


def choice(desk: Desk, task_id: int, record: Record, label: str, key: str, **options: str) -> None:
    done = t(f"Task {task_id} has its ground truth.", f"任务 {task_id} 已设定标准答案。")
    desk.button(label, lambda reviewer: reviewer.rule(task_id, record), done, key=key, **options)


def _dispute(desk: Desk, task_id: int, task: LabelledTask) -> None:
    votes = [submission for submission in task.current if not submission.problem]
    meanwhile = (
        t("its majority counts for now", "暂以多数意见为准") if task.settled else t("not trained on", "暂不用于训练")
    )
    task_heading(desk, task_id, meanwhile)
    sides = [(vote.annotator, vote.record, t("Choose this", "采用"), id(vote)) for vote in votes]
    if len(votes) > 2:
        most = majority([vote.record for vote in votes])
        sides.append(
            (t("Majority, span by span", "逐个实体取多数"), most, t("Choose the majority", "采用多数"), id(task))
        )
    common = marks.shared([vote.record for vote in votes])
    for start in range(0, len(sides), ACROSS):
        for column, side in zip(st.columns(min(len(sides), ACROSS)), sides[start:], strict=False):
            name, record, label, key = side
            with column:
                st.text(name)
                marks.draw(record, common)
                choice(desk, task_id, record, label, desk.key("choose", key))
    with st.popover(t("Neither: send it back", "都不对，退回"), type="tertiary"):
        send_back(desk, desk.key("dispute", task_id), [task.settled or votes[0]])
