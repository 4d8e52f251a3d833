"""A message that outlives the rerun after a change."""

import streamlit as st

from apps.dashboard.language import literal


def finish(message: str) -> None:
    """Shows the page afresh, with its forms emptied."""
    st.session_state.update(campaign_notice=message, campaign_turn=turn() + 1)
    st.rerun()


def turn() -> int:
    """A part of each form's keys."""
    return st.session_state.get("campaign_turn", 0)


def show_notices() -> None:
    if message := st.session_state.pop("campaign_notice", None):
        st.success(literal(message))
