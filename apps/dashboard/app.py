"""The script that Streamlit runs: it lists the pages."""

from importlib import import_module

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from apps.dashboard.language import choose_language, literal, t
from apps.dashboard.views import overview
from geocore.errors import InputError

LAPTOP_STYLE = """<style>
.stMainBlockContainer { padding: 4rem 3rem; }
.stMain h1, .stMain [data-testid="stMetricValue"] { font-size: 1.9rem; }
.stMain h3 { font-size: 1.35rem; }
</style>"""
pages: dict[str, StreamlitPage] = {}


def page(url: str, view: str, title: str) -> StreamlitPage:
    """A view is imported when it is first opened, so that the overview does not wait for the map libraries."""
    pages[url] = st.Page(lambda: import_module(f"apps.dashboard.views.{view}").show(), title=title, url_path=url)
    return pages[url]


st.set_page_config(page_title="GeoAnno", layout="wide")
st.html(LAPTOP_STYLE)
choose_language()
menu = {
    "": [st.Page(lambda: overview.show(pages), title=t("Overview", "总览"), url_path="overview", default=True)],
    t("Quality", "标注质量"): [
        page("coverage", "quality.gate", t("Gate and coverage", "验收与覆盖率")),
        page("agreement", "quality.agreement", t("Agreement", "一致性")),
        page("adjudication", "quality.adjudication", t("Adjudication", "裁定分歧")),
        page("suspects", "quality.suspects", t("Suspect labels", "可疑标注")),
        page("people", "quality.people", t("People and progress", "人员与进度")),
    ],
    t("Models", "模型"): [
        page("bootstrap", "bootstrap", t("Start from a list", "自动标注")),
        page("models", "models", t("Model versions", "模型版本")),
        page("comparison", "comparison", t("Model comparison", "模型对比")),
    ],
    t("Analysis", "分析"): [
        page("sites", "sites", t("Epidemic sites", "疫情场所")),
        page("relations", "relations", t("Spatial relations", "空间关系")),
        page("resolve", "resolve", t("Resolve addresses", "地址解析")),
    ],
}
try:
    st.navigation(menu, expanded=True).run()
except InputError as error:
    st.error(literal(error))
