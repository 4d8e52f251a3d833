"""The script that Streamlit runs: it lists the pages."""

import streamlit as st

from apps.dashboard.language import choose_language, literal, t
from geocore.errors import InputError

st.set_page_config(page_title="GeoAnno", layout="wide")
choose_language()
pages: list[st.Page] = [
]
try:
    st.navigation(pages).run()
except InputError as error:
    st.error(literal(error))
