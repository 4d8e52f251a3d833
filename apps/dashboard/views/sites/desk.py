"""What every part of the page works on, and how it reports a change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.sites.words import column_titles, translated
from geocore.errors import InputError
from geocore.sites.fixes import Fix
from geocore.sites.maps import Look
from geocore.workspace.investigations import Investigation, Snapshot

SAMPLES = "invented samples"
MOST_ROWS = 1000


@dataclass(frozen=True)
class Desk:
    investigation: Investigation
    snapshot: Snapshot
    masked: bool

    @classmethod
    def open(cls, investigation: Investigation, masked: bool) -> "Desk":
        with st.spinner(t("Loading the investigation", "正在载入调查")):
            return cls(investigation, _snapshot(investigation.revision, investigation), masked)

    @property
    def mentions(self) -> pd.DataFrame:
        return self.snapshot.ledger.mentions

    @property
    def clause(self) -> str:
        """The column of clauses to show."""
        return "masked_clause" if self.masked else "clause"

    @property
    def sources(self) -> list[str]:
        return self.remembered("sources", lambda: list(self.snapshot.ledger.reports["source"].unique()))

    @property
    def has_samples(self) -> bool:
        return SAMPLES in self.sources

    def key(self, name: str) -> str:
        """A widget's key, so that one investigation's choices do not leak into another's."""
        return f"sites_{self.investigation.id}_{name}"

    def remembered(self, name: str, compute: Callable[[], Any]) -> Any:
        """Computed once for each revision."""
        return _remembered(self.investigation.revision, name, compute)

    def look(self, tiles: bool = False, measure: str | None = None) -> Look:
        note = t("Invented samples", "虚构样例") if self.has_samples else ""
        return Look(t("en", "zh"), tiles, self.masked, note, measure)

    def save(self, make: Callable[[], Fix]) -> None:
        with changing(t("Saved. It applies to later reports too.", "已保存，对以后的通报同样生效。")):
            self.investigation.add_fix(make())


@st.cache_resource(max_entries=2, show_spinner=False)
def _snapshot(revision: str, _investigation: Investigation) -> Snapshot:
    return _investigation.snapshot()


@st.cache_resource(max_entries=16, show_spinner=False)
def _remembered(revision: str, name: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


@contextmanager
def changing(done: str) -> Iterator[None]:
    """Shows a mistake where it was made, or else draws the page again with the change."""
    try:
        with st.spinner(t("Working", "正在处理")):
            yield
    except InputError as error:
        st.error(literal(error))
    else:
        notify(done)
        st.rerun()


def notify(done: str = "", problems: Sequence[str] = ()) -> None:
    st.session_state.setdefault("sites_notices", []).append((done, problems))


def show_notices() -> None:
    with st.container():
        for done, problems in st.session_state.pop("sites_notices", []):
            if done:
                st.success(done)
            if problems:
                show_problems(problems)


def show_problems(problems: Sequence[str]) -> None:
    more = (
        [t(f"... and {len(problems) - 20:,} more.", f"……另有 {len(problems) - 20:,} 条。")]
        if len(problems) > 20
        else []
    )
    st.warning("  \n".join([t("Not read:", "未能读取："), *map(literal, problems[:20]), *more]))


def show_table(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], most: int = MOST_ROWS, **options: Any) -> Any:
    shown = pd.DataFrame({name: _column(name, [row[name] for row in rows[:most]]) for name in columns})
    height = min(options.pop("height", 320), 38 + 35 * max(len(rows), 1))
    event = st.dataframe(shown, hide_index=True, column_config=column_titles(), height=height, **options)
    if len(rows) > most:
        st.caption(
            t(
                f"The first {most:,} rows. The exports have them all.",
                f"仅显示前 {most:,} 行，完整数据请导出。",
            )
        )
    return event


def pick_row(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], key: str, height: int = 320) -> list[int]:
    """A table to click in. Returns the number of the chosen row, if there is one. `key` must change with the rows."""
    event = show_table(rows, columns, height=height, key=key, on_select="rerun", selection_mode="single-cell")
    return [row for row, _ in event.selection.cells if row < len(rows)]


def _column(name: str, cells: list[Any]) -> list[Any]:
    """Numbers, so that they sort as numbers, or else text."""
    if all(isinstance(cell, int) for cell in cells):
        return cells
    words = {cell: "" if cell is None else str(translated(name, cell)) for cell in set(cells)}
    return [words[cell] for cell in cells]
