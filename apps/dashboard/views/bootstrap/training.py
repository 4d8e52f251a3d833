"""Runs a round in the background."""

import os
import subprocess

import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.bootstrap import results
from geocore.workspace.campaigns import Campaign
from ml_backend.tether import spawn


@st.cache_resource
def _processes() -> dict[int, subprocess.Popen[bytes]]:
    """By campaign, for all readers."""
    return {}


def show(campaign: Campaign) -> None:
    st.write(
        t(
            "A round labels the records with today's dictionary, adds the corrections, expands both, and trains a "
            "model. That model then reads the records that the dictionary missed, and proposes new names.",
            "每一轮先用当前词典自动标注，加入校对结果并扩充语料，训练模型；再由模型阅读词典未匹配的记录，提出新名称。",
        )
    )
    process, rounds = _processes().get(campaign.id), campaign.rounds()
    if process and process.poll() is None:
        _progress(campaign, process)
        return
    if process and process.returncode:
        st.error(t("The last round did not finish. ", "上一轮没有完成。") + literal(_last_words(campaign)))
    shipped = st.checkbox(t("Start from the shipped delivery model", "在内置的 delivery 模型上继续训练"))
    number = len(rounds) + 1
    if st.button(t(f"Train round {number}", f"训练第 {number} 轮"), type="primary"):
        where = f"--campaign={campaign.name}", f"--workspace={campaign.workspace.folder}"
        arguments = ["bootstrap", "round", *where, *["--from=delivery"] * shipped]
        with (campaign.folder / "log.txt").open("wb") as log:
            environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONUTF8": "1"}
            _processes()[campaign.id] = spawn("apps.cli", arguments, environment, log)
        st.rerun()
    if rounds:
        results.show_table(rounds)


@st.fragment(run_every=1)
def _progress(campaign: Campaign, process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        st.rerun()
    st.status(t("Training. You can leave this page.", "正在训练，可以离开此页。"))
    st.caption(literal(_last_words(campaign)))
    if st.button(t("Stop", "停止")):
        process.terminate()


def _last_words(campaign: Campaign) -> str:
    return (campaign.folder / "log.txt").read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
