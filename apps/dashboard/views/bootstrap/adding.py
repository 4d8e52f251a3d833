"""Begins a campaign, or adds records and names to one."""

from datetime import date

import streamlit as st

from apps.dashboard.context import projects, workspace
from apps.dashboard.language import literal, t
from apps.dashboard.uploads import TEXT_FILES, choose_columns, source_of
from apps.dashboard.views.bootstrap.notices import finish, turn
from geocore.bootstrap.dictionary import LABELS, NAME_COLUMNS, read_names
from geocore.bootstrap.name_lists import crawl_names, saved_page_names
from geocore.errors import InputError
from geocore.formats import page, read_records
from geocore.formats.columns import TEXT_NAMES
from geocore.sites.crawl import Crawler, Limits
from geocore.workspace.campaigns import Campaign, start_campaign


def show(campaign: Campaign | None) -> None:
    left, right = st.columns(2)
    with left:
        raw = source_of(st.file_uploader(t("Raw records", "原始记录"), TEXT_FILES, key=f"campaign_records_{turn()}"))
        columns = choose_columns(raw, TEXT_NAMES, t("The columns of the text", "文本所在的列"))
    with right:
        kinds = [*TEXT_FILES, *page.EXTENSIONS]
        listed = source_of(st.file_uploader(t("Community names", "小区名单"), kinds, key=f"campaign_names_{turn()}"))
        name_columns = choose_columns(listed, NAME_COLUMNS, t("The column of the names", "名称所在的列"), most=1)
        is_page = bool(listed and listed.extension in page.EXTENSIONS)
        with st.expander(t("Or take the names from a web page", "或从网页抓取名称"), is_page):
            url = st.text_input(t("Address", "网址"), placeholder="https://", key=f"campaign_url_{turn()}").strip()
            selector = st.text_input(t("CSS selector of the names", "名称的 CSS 选择器"), placeholder=".list .name")
            onward = st.text_input(t("CSS selector of “next page”", "“下一页”的 CSS 选择器"), placeholder="a.next")
    name, project = (campaign.name, None) if campaign else _name_and_project()
    if not st.button(t("Add", "添加") if campaign else t("Label the records", "开始自动标注"), type="primary"):
        return
    try:
        if (url or is_page) and not selector.strip():
            raise InputError(t("Give the CSS selector of the names.", "请填写名称的 CSS 选择器。"))
        with st.spinner(t("Reading", "正在读取")):
            records, names = list(read_records(raw, columns)) if raw else [], list[str]()
            if listed:
                names += saved_page_names(listed, selector) if is_page else read_names(listed, *name_columns)
            if url:
                names += crawl_names(url, selector, onward.strip(), Crawler.for_public_sites(Limits(pages=300)))
            if not (records or names) or not (campaign or (records and names)):
                raise InputError(t("Give the records and the names first.", "请先提供原始记录和小区名单。"))
            start_campaign(workspace(), name, records, names, project)
    except InputError as error:
        st.error(literal(error))
        return
    st.session_state["campaign_started"] = name
    finish(
        t(
            f"Read {len(records):,} records and {len(names):,} names.",
            f"已读取 {len(records):,} 条记录、{len(names):,} 个名称。",
        )
    )


def _name_and_project() -> tuple[str, str | None]:
    fitting = [name for name, project in projects().items() if set(project.labels) == set(LABELS)]
    titles = {name: f"Label Studio · {name}" for name in fitting} | {"": t("In this campaign only", "仅保存在本计划中")}
    with st.container(horizontal=True):
        name = st.text_input(t("Name of the campaign", "计划名称"), placeholder=str(date.today()))
        project = st.selectbox(t("Keep corrections", "校对结果保存在"), list(titles), format_func=titles.__getitem__)
    return name.strip() or str(date.today()), project or None
