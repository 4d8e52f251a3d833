"""Runs `geoanno quality` for the figures that take a training, in a process of its own."""

import os
import subprocess
from pathlib import Path

import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.quality.frame import Desk
from ml_backend.tether import spawn


@st.cache_resource(show_spinner=False)
def _processes() -> dict[Path, subprocess.Popen[bytes]]:
    return {}


def offer(desk: Desk, study: str, label: str, *options: str, disabled: bool = False) -> None:
    """A button that starts the study or, while it runs, its progress."""
    log = desk.studies.path(f"{study}.log")
    process = _processes().get(log)
    if process and process.poll() is None:
        _progress(process, log)
        return
    if process and process.returncode:
        st.error(t("That did not finish. ", "没有完成。") + literal(_last_line(log)))
    if st.button(label, type="secondary" if desk.studies.saved(study) else "primary", disabled=disabled):
        arguments = ["quality", str(desk.project.id), *options]
        with log.open("wb") as file:
            environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONUTF8": "1"}
            _processes()[log] = spawn("apps.cli", arguments, environment, file)
        st.rerun()


@st.fragment(run_every=1)
def _progress(process: subprocess.Popen[bytes], log: Path) -> None:
    if process.poll() is not None:
        st.rerun()
    st.info(t("Working. You can leave this page. ", "正在计算，可以离开此页。") + literal(_last_line(log)))


def _last_line(log: Path) -> str:
    return log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
