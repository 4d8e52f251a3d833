"""Who a page is drawn for. The guard knows, and tells Streamlit in a header."""

import json
from typing import NamedTuple

import streamlit as st

from geocore.workspace.people import Account, Role

HEADER, USER_KEY = "x-geoanno-visitor", "visitor"


class Visitor(NamedTuple):
    account: Account | None
    roles: frozenset[Role]

    @property
    def email(self) -> str:
        return self.account.email if self.account else ""

    def header(self) -> str:
        return json.dumps([self.account, sorted(self.roles)])


AT_THE_MACHINE = Visitor(None, frozenset(Role))


def visitor() -> Visitor:
    """Without the guard's word, nobody, with no role."""
    account, roles = json.loads(str(st.user.get(USER_KEY) or "[null, []]"))
    return Visitor(account and Account(*account), frozenset(map(Role, roles)))
