"""English and Chinese, side by side where each sentence is used."""

import re

import streamlit as st

LANGUAGES = {"en": "English", "zh": "中文"}
LANGUAGE_COOKIE = "geoanno_language"


def choose_language() -> None:
    """Starts in the language that was chosen at the sign-in, or else in the browser's."""
    wanted = st.context.cookies.get(LANGUAGE_COOKIE) or st.context.locale or ""
    st.session_state.setdefault("language", "zh" if wanted.startswith("zh") else "en")
    st.sidebar.radio("Language / 语言", LANGUAGES, format_func=LANGUAGES.__getitem__, key="language", horizontal=True)


def t(english: str, chinese: str) -> str:
    return chinese if st.session_state.get("language") == "zh" else english


def literal(text: object) -> str:
    """Users' text for anything that Streamlit reads as Markdown: messages, captions, labels."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
