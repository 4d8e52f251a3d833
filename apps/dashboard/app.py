"""What Streamlit serves: the pages, each for one role, behind the guard."""

from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware
from streamlit.navigation.page import StreamlitPage

from apps.dashboard.access.guard import Guard
from apps.dashboard.access.sidebar import show_visitor
from apps.dashboard.access.visitor import visitor
from apps.dashboard.language import choose_language, literal, t
from apps.dashboard.views import overview
from geocore.errors import InputError
from geocore.workspace.people import Role

LAPTOP_STYLE = """<style>
.stMainBlockContainer { padding: 4rem 3rem; }
.stMain h1, .stMain [data-testid="stMetricValue"] { font-size: 1.9rem; }
.stMain h3 { font-size: 1.35rem; }
</style>"""


def menu(roles: frozenset[Role]) -> dict[str, list[StreamlitPage]]:
    pages: dict[str, StreamlitPage] = {}

    def page(url: str, view: str, title: str, role: Role = Role.MANAGER) -> StreamlitPage:
        """A view is imported when it is first opened, so that the overview does not wait for the map libraries."""
        if role not in roles:
            return st.Page(lambda: _refuse(role), title=title, url_path=url, visibility="hidden")
        pages[url] = st.Page(lambda: import_module(f"apps.dashboard.views.{view}").show(), title=title, url_path=url)
        return pages[url]

    home = (
        st.Page(lambda: overview.show(pages), title=t("Overview", "总览"), url_path="overview", default=True)
        if Role.MANAGER in roles
        else st.Page(lambda: st.switch_page(pages["sites"]), title="GeoAnno", default=True, visibility="hidden")
    )
    return {
        "": [
            home,
            page("transfer", "transfer", t("Import and export", "导入与导出")),
            page("access", "access", t("Access", "访问权限")),
        ],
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
            page("sites", "sites", t("Epidemic sites", "疫情场所"), Role.ANALYST),
            page("relations", "relations", t("Spatial relations", "空间关系"), Role.ANALYST),
            page("resolve", "resolve", t("Resolve addresses", "地址解析"), Role.ANALYST),
        ],
    }


def _refuse(role: Role) -> None:
    english, chinese = ("managers", "管理人员") if role is Role.MANAGER else ("analysts", "分析人员")
    st.warning(
        t(
            f"This page is for {english}. A manager can name you on the Access page.",
            f"此页仅供{chinese}使用。管理人员可在“访问权限”页为你开通。",
        ),
        icon=":material/lock:",
    )


def show() -> None:
    st.set_page_config(page_title="GeoAnno", layout="wide")
    st.html(LAPTOP_STYLE)
    choose_language()
    show_visitor(visitor())
    try:
        st.navigation(menu(visitor().roles), expanded=True).run()
    except InputError as error:
        st.error(literal(error))


# A function and not a script, so that no file can be served without the guard.
app = st.App(show, middleware=[Middleware(Guard)])
