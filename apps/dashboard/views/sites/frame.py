"""Shows a map, and hears what is clicked in it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from apps.dashboard.language import t

Click = dict[str, Any]  # {"area": code} or {"point": [lon, lat]}

# The sandbox gives the map no origin, so it can reach neither the dashboard nor its cookies.
_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector("iframe");
  if (frame.srcdoc !== data.page) frame.srcdoc = data.page;
  frame.height = data.height;
  window.removeEventListener("message", frame.hear);
  frame.hear = (event) => event.source === frame.contentWindow && setTriggerValue("click", event.data);
  window.addEventListener("message", frame.hear);
  return () => window.removeEventListener("message", frame.hear);
}
"""
_FRAME = (
    '<iframe title="Map" sandbox="allow-scripts" style="width:100%;border:0;border-radius:8px;display:block"></iframe>'
)


def show_map(page: str, key: str, height: int = 560, heard: Callable[[Click], None] = lambda click: None) -> Click:
    """Returns the click that caused this run, if one did. `heard` gets it sooner, before the page is drawn."""
    component = st.components.v2.component("site_map", html=_FRAME, js=_SCRIPT)
    data = {"page": page, "height": height}
    return component(key=key, data=data, on_click_change=lambda: heard(st.session_state[key].click or {})).click or {}


def ask_for_tiles(where: str) -> bool:
    return st.toggle(
        t("OpenStreetMap underneath (online)", "叠加 OpenStreetMap 底图（需联网）"), key=f"sites_tiles_{where}"
    )
