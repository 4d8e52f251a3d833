"""Tables in which a click on any figure lists the tasks behind it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.quality.frame import Desk, wording
from geocore.quality.submissions import Submission
from geocore.quality.tables import Column, Row
from geocore.quality.wording import is_share, spelled

MOST_LISTED, ROW_PIXELS, TALLEST = 1000, 35, 12
BARS = ("coverage", "acceptance")


def grid(
    rows: Sequence[Mapping[str, Any]], hide: Collection[str] = (), shade: bool = False, **options: Any
) -> tuple[Any, list[Column]]:
    """Returns what `st.dataframe` does, and the columns. Those go by position, since a label may have any name."""
    columns = {column: values for column, values in wording().grid(rows).items() if column[0] not in hide}
    table = pd.DataFrame({str(position): values for position, values in enumerate(columns.values())})
    shares = [str(position) for position, column in enumerate(columns) if is_share(column)]
    table[shares] = table[shares].astype(float) * 100
    config = {str(position): _configured(column) for position, column in enumerate(columns)}
    if any(part for _, part in columns):  # a column a label makes a wide table
        config["0"]["pinned"] = True
    options.setdefault("height", int(ROW_PIXELS * (min(len(rows), TALLEST + 0.5) + 1)) + 3)
    options.update(hide_index=True, column_config=config, placeholder="")
    return st.dataframe(_shaded(table) if shade else table, **options), list(columns)


def _configured(column: Column) -> Any:
    heading = wording().heading(column)
    if column == ("link", None):
        return st.column_config.LinkColumn(t("Task", "任务"), display_text=r"task=(\d+)", width=70)
    if column[0] in BARS and not column[1]:
        return st.column_config.ProgressColumn(heading, format="%.1f%%", min_value=0, max_value=100, color="blue")
    if is_share(column):
        return st.column_config.NumberColumn(heading, format="%.1f%%")
    if column[0] in ("kappa", "alpha"):
        return st.column_config.NumberColumn(heading, format="%.3f")
    return st.column_config.Column(heading)


def _shaded(matrix: pd.DataFrame) -> Any:
    """A confusion matrix, redder where two labels are confused more. The first column names the rows."""
    counts = matrix.iloc[:, 1:].to_numpy(float, copy=True)
    counts[range(len(counts)), range(len(counts))] = 0
    colours = [
        [f"background-color: rgba(224, 49, 49, {0.6 * x:.2f})" for x in row] for row in counts / counts.max(initial=1)
    ]
    return matrix.style.apply(
        lambda _: pd.DataFrame([["", *row] for row in colours], columns=matrix.columns), axis=None
    )


def figures(desk: Desk, name: str, rows: Sequence[Row], **options: Any) -> None:
    # A selection is a position, so it is dropped when other rows come to stand there.
    key = desk.key(name, hash(tuple(str(list(row.values())[:1]) for row in rows)))
    event, columns = grid(rows, key=key, on_select="rerun", selection_mode="single-cell", **options)
    for position, column in event.selection.cells:
        if int(column) < len(columns):
            subject = next(iter(wording().grid([rows[position]]).values()))[0]
            title = f"{subject} · {wording().heading(columns[int(column)])}"
            listing(desk, name, title, rows[position].behind(*columns[int(column)]))


def listing(desk: Desk, name: str, title: str, submissions: Sequence[Submission]) -> None:
    """The annotations with links to their tasks, and a way to send some of them back."""
    shown, say = submissions[:MOST_LISTED], wording()
    with st.container(border=True):
        count = f"{len(shown):,} / {len(submissions):,}" if len(shown) < len(submissions) else f"{len(shown):,}"
        st.markdown(f"**{literal(title)}** · " + t(f"annotations: {count}", f"{count} 条标注"))
        if not shown:
            return
        rows = [
            ({"link": desk.link(s.task_id)} if desk.url else {"task": s.task_id})
            | {"annotator": s.annotator, "sent_back": s.sent_back}
            | {"detail": "; ".join(f"{say.term(p)}: {words}" for p, words in desk.audit.findings.get(s, {}).items())}
            | {"labels": spelled(s.record), "text": s.record.text}
            for s in shown
        ]
        key = desk.key(name, "tasks", hash(tuple(map(id, shown))))
        event, _ = grid(rows, key=key, on_select="rerun", selection_mode="multi-row")
        if chosen := [shown[row] for row in event.selection.rows]:
            send_back(desk, key, chosen)
        else:
            st.caption(t("Tick tasks to send them back with a comment.", "勾选任务即可附言退回。"))


def send_back(desk: Desk, key: str, chosen: Sequence[Submission]) -> None:
    tasks, comment = len({submission.task_id for submission in chosen}), f"{key}-comment"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(t("Comment for the annotator", "给标注员的留言"), key=comment)
        desk.button(
            t("Send back", "退回") + (f" ({tasks:,})" if tasks > 1 else ""),
            lambda reviewer: reviewer.send_back(chosen, st.session_state[comment]),
            t("Back in the queue, with your comment.", "已附言退回队列。"),
            key=f"{key}-send",
            icon=":material/undo:",
        )
