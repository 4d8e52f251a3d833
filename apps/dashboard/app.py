"""The script that Streamlit runs: it lists the pages."""

import streamlit as st

from apps.dashboard.language import choose_language, literal, t
from apps.dashboard.views import comparison, coverage, models, overview, resolve, sites
from geocore.errors import InputError

st.set_page_config(page_title="GeoAnno", layout="wide")
choose_language()
pages = [
    st.Page(overview.show, title=t("Overview", "总览"), default=True),
    st.Page(coverage.show, title=t("Coverage", "标签覆盖率"), url_path="coverage"),
    st.Page(models.show, title=t("Model versions", "模型版本"), url_path="models"),
    st.Page(comparison.show, title=t("Model comparison", "模型对比"), url_path="comparison"),
    st.Page(sites.show, title=t("Epidemic sites", "疫情场所"), url_path="sites"),
    st.Page(resolve.show, title=t("Resolve addresses", "地址解析"), url_path="resolve"),
]
try:
    st.navigation(pages).run()
except InputError as error:
    st.error(literal(error))
