"""The script that Streamlit runs: it lists the pages."""

import streamlit as st

from apps.dashboard.language import choose_language, literal, t
from apps.dashboard.views import resolve
from geocore.errors import InputError

st.set_page_config(page_title="GeoAnno", layout="wide")
choose_language()
pages: list[st.Page] = [
    st.Page(resolve.show, title=t("Resolve addresses", "地址解析"), url_path="resolve"),
]
try:
    st.navigation(pages).run()
except InputError as error:
    st.error(literal(error))
