"""Who is signed in, and the way out."""

from html import escape

import streamlit as st

from apps.dashboard.access.visitor import Visitor
from apps.dashboard.language import t

# The guard stops a page from working once its reader has lost it. This also takes it off the screen.
WATCH = """<script>
clearInterval(window.watchingRoles);
window.watchingRoles = setInterval(async () => {
  const reply = await fetch("roles");
  if (reply.status === 401 || (reply.ok && (await reply.text()) !== "%s")) location.reload();
}, 3000);
</script>"""
BUTTON = "padding: .25rem .75rem; border: 1px solid #80808080; border-radius: .5rem; background: none; color: inherit"


def show_visitor(visitor: Visitor) -> None:
    if visitor.account:
        form = f"""<form method="post" action="sign-out" style="font-size: .875rem; overflow-wrap: anywhere">
            <p style="font-size: inherit; margin: 0 0 .5rem">{escape(visitor.email)}</p>
            <button style="{BUTTON}">{t("Sign out", "退出登录")}</button></form>"""
        st.sidebar.html(form + WATCH % " ".join(sorted(visitor.roles)), unsafe_allow_javascript=True)
