"""Managers name other managers and analysts, and fetch the invitation link."""

import streamlit as st

from apps.dashboard.access.visitor import visitor
from apps.dashboard.context import workspace
from apps.dashboard.language import literal, t
from geocore.errors import InputError
from geocore.workspace.people import Account, Role, grant, revoke
from ml_backend.accounts import Accounts
from ml_backend.client import LabelStudioError
from ml_backend.running import NotRunningError


def show() -> None:
    st.title(t("Access", "访问权限"), anchor=False)
    try:
        accounts = Accounts(workspace())
        _people(accounts)
        _invitation(accounts)
    except (NotRunningError, LabelStudioError):
        st.warning(
            t(
                "Label Studio is not answering, so its accounts cannot be listed. `geoanno people remove` still works.",
                "Label Studio 没有响应，无法列出账号。`geoanno people remove` 仍可使用。",
            ),
            icon=":material/cloud_off:",
        )


def _titles() -> dict[Role, str]:
    return {Role.MANAGER: t("Manager", "管理人员"), Role.ANALYST: t("Analyst", "分析人员")}


def _people(accounts: Accounts) -> None:
    st.caption(
        t(
            "Managers open the overview, quality, models and this page. Analysts open the analysis pages. "
            "Both sign in with their Label Studio account.",
            "管理人员可打开总览、标注质量、模型和本页；分析人员可打开分析页面。均使用 Label Studio 账号登录。",
        )
    )
    admin, people = accounts.admin(), accounts.people()
    with st.container(border=True, width=720):
        for account, roles in people.items():
            name, *columns = st.columns([2, 1, 1], vertical_alignment="center")
            name.text(account.email)
            for column, role in zip(columns, Role, strict=True):
                with column:
                    _switch(account, role, role in roles, is_fixed=(account, role) == (admin, Role.MANAGER))
    st.subheader(t("Name someone", "添加人员"), anchor=False)
    st.caption(
        t(
            "Label Studio does not check emails. Ask the person whether they made the account themselves.",
            "Label Studio 不验证邮箱。请先向本人确认账号是其自己注册的。",
        )
    )
    others = {account.email: account for account in accounts.members() if account not in people}
    with st.container(horizontal=True, vertical_alignment="bottom", width=720):
        email = st.selectbox(t("Account", "账号"), sorted(others), None, placeholder=t("Choose", "请选择"))
        for role, label in zip(
            Role, (t("Make manager", "设为管理人员"), t("Make analyst", "设为分析人员")), strict=True
        ):
            st.button(label, disabled=not email, on_click=_set, args=(others.get(email or ""), role, True))


def _switch(account: Account, role: Role, is_held: bool, is_fixed: bool) -> None:
    # Set on every run, because another manager may have changed it.
    st.session_state[key := f"access_{account.id}_{role}"] = is_held
    st.toggle(
        _titles()[role],
        key=key,
        disabled=is_fixed,
        help=t("The admin is always a manager.", "系统管理员始终是管理人员。") if is_fixed else None,
        on_change=_set,
        args=(account, role, not is_held),
    )


def _set(account: Account, role: Role, is_held: bool) -> None:
    by = visitor().email or "the dashboard on this machine"
    try:
        if is_held:
            grant(workspace(), account, [role], by)
        else:
            revoke(workspace(), account.email, [role], by)
    except InputError as error:
        st.error(literal(error))


def _invitation(accounts: Accounts) -> None:
    st.subheader(t("Invite people", "邀请人员"), anchor=False)
    st.caption(
        t(
            "Anybody who has the link can sign up in Label Studio and read every project there, so send it privately. "
            "It does not open the dashboard.",
            "任何人都能凭此链接在 Label Studio 注册并查看其中的全部项目，请私下发送。链接不能用于打开本看板。",
        )
    )
    if st.button(t("Show the invitation link", "显示邀请链接")):
        st.code(accounts.invitation(), None, wrap_lines=True, width=720)
