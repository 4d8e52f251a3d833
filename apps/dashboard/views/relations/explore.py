"""A pasted text's spans and arrows, its graph, its map and its triples."""

from base64 import b64encode
from html import escape
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import streamlit as st

from apps.dashboard.context import projects, workspace
from apps.dashboard.language import t
from apps.dashboard.views.relations.atlas import show_places
from apps.dashboard.views.resolve import team_resolver
from geocore.bootstrap.self_annotation.proposals import propose
from geocore.formats import rows_as_bytes
from geocore.places.review import Review
from geocore.records import Record, Relation
from geocore.relations.drawing import FILLS, arrows_svg, graph_dot
from geocore.relations.locating import locate
from geocore.relations.passages import passages
from geocore.relations.triples import triples
from geocore.tagging.model import Model, load_model
from geocore.workspace.versions import version_folder, version_name

SHIPPED = "geography"
MOST_CHARACTERS, MOST_SENTENCES, MOST_EDGES = 100_000, 20, 80
EXAMPLE = (  # written for this page
    "安吉县位于浙江省西北部，东邻德清县，南接临安区。西苕溪流经安吉县，注入太湖。\n"
    "杭州市西南30公里有富阳区。安吉县章吴村有吴昌硕故居。"
)
TYPES = dict(
    pair.split(":")
    for pair in (
        "contains:包含 equals:同一地 touch:相接 overlaps:重叠 intersects:相交 traverse:穿过 disjoint:相离 "
        "surrounds:环绕 east:东 south:南 west:西 north:北 northeast:东北 southeast:东南 southwest:西南 northwest:西北 "
        "center:中部 front:前 behind:后 left:左 right:右 distance:距离"
    ).split()
)


def show() -> None:
    name = _choose_model()
    with st.form("relations_form", border=False):
        text = st.text_area(
            t("Chinese text about places", "描述地点的中文文本"),
            st.session_state.get("relations_text", EXAMPLE),  # kept here, since a hidden widget forgets
            height=120,
            max_chars=MOST_CHARACTERS,
        )
        if st.form_submit_button(t("Find relations", "提取关系"), type="primary"):
            st.session_state["relations_text"] = text
            st.rerun()
    record = _predict(name, text)
    if not record.spans:
        st.info(t("No places were found in this text.", "文本中没有找到地点。"))
        return
    fills = dict(zip(_model(name).labels, cycle(FILLS), strict=False))
    _sentences(record, fills)
    left, right = st.columns(2)
    with left:
        st.subheader(t("Graph", "关系图"))
        _graph(record, fills)
    with right:
        st.subheader(t("Map", "地图"))
        show_places([unit for unit in locate(record, team_resolver()) if unit])
    if record.relations:
        _triples(record)


def _choose_model() -> str | Path:
    """The shipped model, or what a project that draws relations has learnt since."""
    models: dict[str, str | Path] = {
        f"{name} ({version_name(project.live_version)})": folder
        for name, project in projects().items()
        if project.live_version and _model(folder := version_folder(workspace(), project, project.live_version)).relates
    }
    if not models:
        return SHIPPED
    models[t(f"{SHIPPED} (as shipped)", f"{SHIPPED}（内置）")] = SHIPPED
    return models[st.selectbox(t("Model", "模型"), list(models), width=320)]


@st.cache_resource(max_entries=12, show_spinner=False)
def _model(name: str | Path) -> Model:
    return load_model(name)


@st.cache_resource(max_entries=8, ttl="1h", show_spinner=False)
def _predict(name: str | Path, text: str) -> Record:
    return _model(name).predict([text])[0]


def _caption(relation: Relation) -> str:
    if relation.extra and "value" in relation.extra:
        ends = (f"{relation.extra[end]:g}" for end in ("value", "upper") if end in relation.extra)
        return f"{'–'.join(ends)} {relation.extra['unit']}"
    return t(relation.label, TYPES.get(relation.label, relation.label))


def _sentences(record: Record, fills: dict[str, str]) -> None:
    st.caption(
        t(
            "An arrow runs from head to tail. A direction says where the tail lies, as seen from the head.",
            "箭头从头实体指向尾实体。方位表示尾实体位于头实体的哪一侧。",
        )
    )
    shown = list(islice((sentence for sentence, numbers in passages(record) if numbers), MOST_SENTENCES + 1))
    pictures = (
        f'<div style="overflow-x:auto"><img style="max-width:none" alt="{escape(sentence.text)}" '
        f'src="data:image/svg+xml;base64,{b64encode(arrows_svg(sentence, fills, _caption).encode()).decode()}"></div>'
        for sentence in shown[:MOST_SENTENCES]
    )
    st.html("".join(pictures))
    if len(shown) > MOST_SENTENCES:
        st.caption(
            t(
                f"The first {MOST_SENTENCES} sentences are drawn. The table below has them all.",
                f"只画出前 {MOST_SENTENCES} 句，全部结果见下表。",
            )
        )


def _graph(record: Record, fills: dict[str, str]) -> None:
    if not record.relations:
        st.info(t("No relations were found between these places.", "这些地点之间没有找到关系。"))
        return
    st.graphviz_chart(graph_dot(record, fills, _caption, MOST_EDGES))
    if len(record.relations) > MOST_EDGES:
        st.caption(t(f"At most {MOST_EDGES} pairs are drawn.", f"最多画出 {MOST_EDGES} 对地点。"))


def _triples(record: Record) -> None:
    st.subheader(t("Triples", "三元组"))
    rows, review = list(triples([record])), Review(workspace().folder)
    with st.container(horizontal=True):
        label = t("Download CSV", "下载 CSV")
        st.download_button(label, lambda: rows_as_bytes(rows, ".csv"), "triples.csv", on_click="ignore")
        if new := review.unseen(propose([record], team_resolver())):
            label = t(f"Offer new places for review ({len(new):,})", f"将新地名提交审核（{len(new):,}）")
            names = "、".join(proposal.name for proposal in new[:10])
            if st.button(
                label, help=t(f"The gazetteer lacks {names}.", f"地名库中没有{names}。"), key="relations_offer"
            ):
                review.offer(new)
                st.toast(t("They are under Review new places.", "已加入“审核新地名”。"))
                st.rerun()
    titles = {
        "head": t("Head", "头实体"),
        "relation": t("Relation", "关系"),
        "tail": t("Tail", "尾实体"),
        "score": t("Confidence", "置信度"),
        "sentence": t("Sentence", "原句"),
    }
    table = pd.DataFrame(rows).assign(relation=list(map(_caption, record.relations)))
    st.dataframe(table[list(titles)].round(2).rename(columns=titles), hide_index=True)
