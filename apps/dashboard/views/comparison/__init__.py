"""Which model should we use? Shows the shipped comparisons, and runs new ones in the background."""

import os
import subprocess
from pathlib import Path

import streamlit as st

from apps.dashboard.context import projects, workspace
from apps.dashboard.language import literal, t
from apps.dashboard.views.comparison import differences, results
from geocore.formats import READERS, Source, read_records
from geocore.records import Record
from geocore.tagging.comparison import usual_methods, winner
from geocore.tagging.model import load_model, shipped_models
from geocore.tagging.settings import METHODS, RELATION_METHODS
from geocore.workspace.comparisons import Comparison, list_comparisons
from geocore.workspace.projects import labelled_records
from geocore.workspace.tables import Project
from ml_backend.tether import spawn


@st.cache_resource
def _processes() -> dict[Path, subprocess.Popen[bytes]]:
    """Shared by all readers: one comparison runs at a time."""
    return {}


def _is_running(folder: Path) -> bool:
    return folder in _processes() and _processes()[folder].poll() is None


def show() -> None:
    st.title(t("Model comparison", "模型对比"))
    _start_form()
    runs = {run.folder.name: run for run in list_comparisons(workspace())}
    titles = {key: "{title} · {started}".format(**run.about) for key, run in runs.items()}
    titles |= {name: t(f"{name} · shipped, on its corpus", f"{name} · 内置模型的语料") for name in shipped_models()}
    chosen = st.selectbox(t("Comparison", "对比结果"), list(titles), format_func=titles.__getitem__, width=480)
    if chosen not in runs:
        card = load_model(chosen).card
        sources = "{name} ({labelled_by})".format(**card["data"][0])
        st.caption(t("Each method trained from nothing on: ", "各方法均从零开始训练，语料：") + literal(sources))
        results.show(card["comparison"])
    elif rows := (run := runs[chosen]).rows():
        _adopt(run, winner(rows)["name"])
        results.show(rows)
        differences.show(rows, run.dev())
    elif _is_running(run.folder):
        _progress(run)
    else:
        st.error(
            t("This comparison did not finish. Start it again. ", "这次对比没有完成，请重新开始。")
            + literal(run.progress()[1])
        )


def _start_form() -> None:
    with st.expander(t("Compare on your own annotations, or on a corpus", "用自己的标注或语料进行对比")):
        known = projects()
        source, choices = st.columns(2)
        name = source.selectbox(t("A project's annotations", "项目的标注"), list(known))
        upload = source.file_uploader(t("Or a labelled file", "或上传已标注的文件"), list(READERS))
        relating = bool(name and not upload and known[name].relation_types)
        methods = choices.multiselect(
            t("Methods; a tagger runs with AGG off and on", "方法（实体识别方法各含关闭、开启 AGG）"),
            (*METHODS, *RELATION_METHODS),
            usual_methods(relating),
        )
        curve = choices.checkbox(t("Learning curves (takes twice as long)", "学习曲线（耗时约两倍）"), True)
        busy = any(map(_is_running, _processes()))
        if not st.button(t("Start", "开始"), type="primary", disabled=busy or not methods or not (name or upload)):
            return
        options = [f"--method={method}" for method in methods] + ["--curve"] * curve
        if upload:
            _start(upload.name, None, list(read_records(Source(upload.name, upload.getvalue()))), options)
        elif name:
            project = known[name]
            with workspace().sessions() as session:
                records = labelled_records(session, project.id)
            _start(name, project.id, records, options + [f"--from={project.base_model}"] * bool(project.base_model))


def _start(title: str, project_id: int | None, records: list[Record], options: list[str]) -> None:
    run = Comparison.create(workspace(), title, project_id, records)
    with run.log.open("ab") as log:
        environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONUTF8": "1"}
        _processes()[run.folder] = spawn("apps.cli", ["compare", *run.arguments, *options], environment, log)
    st.rerun()


@st.fragment(run_every=1)
def _progress(run: Comparison) -> None:
    if not _is_running(run.folder):
        st.rerun()
    share, said = run.progress()
    st.progress(share, literal(said) or t("Starting…", "正在开始…"))
    st.caption(t("You can leave this page. The comparison goes on.", "可以离开此页，对比会继续进行。"))
    if st.button(t("Stop", "停止")):
        _processes()[run.folder].terminate()


def _adopt(run: Comparison, method: str) -> None:
    for name, project in projects().items():
        if project.id != run.about["project"]:
            continue
        if project.method == method:
            st.caption(
                literal(t(f"{name} retrains with the winner, {method}.", f"{name} 正在使用胜出的方法 {method}。"))
            )
        elif st.button(literal(t(f"Retrain {name} with {method}", f"让 {name} 改用 {method}")), type="primary"):
            with workspace().sessions.begin() as session:
                session.get_one(Project, project.id).method = method
            st.rerun()
