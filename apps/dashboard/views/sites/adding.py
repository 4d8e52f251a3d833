"""Adds reports from files, pasted text and URLs."""

from datetime import datetime
from importlib.resources import files

import streamlit as st

from apps.dashboard.access.visitor import visitor
from apps.dashboard.context import workspace
from apps.dashboard.language import literal, t
from apps.dashboard.views.sites.desk import SAMPLES, changing, notify, show_problems
from geocore.errors import InputError
from geocore.formats import Source
from geocore.sites.crawl import Crawler, Limits
from geocore.sites.intake import EXTENSIONS, Intake, survey_columns
from geocore.workspace.investigations import Investigation, create_investigation, list_investigations

CRAWL_SECONDS = 180


def offer_samples() -> None:
    if st.button(t("Try the invented samples", "试用虚构样例")):
        with changing(""):
            investigation = next((one for one in list_investigations(workspace()) if one.name == SAMPLES), None)
            if investigation is None:
                intake = Intake(year=2020)
                intake.add_text(SAMPLES, (files("geocore.data") / "samples" / "outbreak.txt").read_text("utf-8"))
                investigation = create_investigation(workspace(), SAMPLES)
                investigation.add_reports(intake.reports)
            st.session_state.update(sites_next=str(investigation.id), sites_next_view="map")


def show(investigation: Investigation | None) -> None:
    turn = st.session_state.setdefault("sites_additions", 0)  # new keys empty the form after each addition
    name = (
        "" if investigation else st.text_input(t("Name of the investigation", "调查名称"), placeholder=_default_name())
    )
    left, right = st.columns(2)
    uploads = left.file_uploader(
        t("Text, tables, saved pages or screenshots", "文本、表格、网页或截图"),
        EXTENSIONS,
        accept_multiple_files=True,
        key=f"sites_files_{turn}",
    )
    hint = t("A notice, or links, one a line", "整篇通报，或每行一个链接")
    pasted = right.text_area(
        t("Or paste text or links", "或粘贴文本、链接"), placeholder=hint, height=130, key=f"sites_text_{turn}"
    )
    sources = [Source(upload.name, upload.getvalue()) for upload in uploads]
    chosen = [(source, *_columns(source, f"{turn}_{number}")) for number, source in enumerate(sources)]
    st.caption(t("For reports that do not say so themselves:", "通报未写明时使用："))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        publisher = st.text_input(t("Publisher's place", "发布地"), placeholder=t("such as 深圳市", "如：深圳市"))
        published = st.date_input(t("Date of the report", "通报日期"), None, "2000-01-01", format="YYYY-MM-DD")
        year = st.number_input(t("Or its year", "或年份"), 1900, 2200, None)
        depth = st.number_input(t("Links to follow on the same site", "站内链接抓取层数"), 0, 3, 0)
    if not st.button(t("Read the reports", "读取通报"), type="primary"):
        return
    try:
        intake = Intake(publisher=publisher.strip(), published=published.isoformat() if published else None, year=year)
    except InputError as error:
        st.error(literal(error))
        return
    with st.spinner(t("Reading", "正在读取")):
        for source, intake.columns, intake.case_column in chosen:
            intake.add_file(source)
        if pasted.strip():
            intake.add_text(f"{t('Pasted', '粘贴')} {datetime.now():%Y-%m-%d %H:%M:%S}", pasted)
        if intake.urls:
            _fetch(intake, depth)
    if intake.reports:
        _save(intake, investigation, name or _default_name())
    elif intake.problems:
        show_problems(intake.problems)
    else:
        st.info(t("Choose a file or paste a report first.", "请先选择文件或粘贴通报。"))


def _default_name() -> str:
    return t("Investigation", "调查") + f" {datetime.now():%Y-%m-%d %H:%M}"


def _columns(source: Source, key: str) -> tuple[list[str], str | None]:
    """Of a table: the columns of text, and the one that names the case."""
    header, likely = _survey(source.name, source.data)
    if not header:
        return [], None
    left, right = st.columns(2)
    label = literal(source.name) + t(": columns of text", "：正文所在的列")
    columns = left.multiselect(label, header, likely, key=f"sites_columns_{key}")
    label, each_row = (
        t("Column that names the case", "病例编号所在的列"),
        t("None: a row is a case", "无：每行一个病例"),
    )
    return columns, right.selectbox(label, header, None, placeholder=each_row, key=f"sites_case_{key}")


@st.cache_data(max_entries=32, ttl="1h", show_spinner=False)
def _survey(name: str, data: bytes) -> tuple[list[str], list[str]]:
    return survey_columns(Source(name, data))


def _fetch(intake: Intake, depth: int) -> None:
    progress = st.empty()
    # Each analyst's own, or one would be given another's old pages, and clear what that one resumes from.
    store = workspace().folder / "fetching" / str(account.id if (account := visitor().account) else 0)
    crawler = Crawler.for_public_sites(Limits(depth=depth, seconds=CRAWL_SECONDS), store)
    if crawler.fetch_into(intake, progress.text):
        crawler.forget()  # tomorrow the same address may hold another notice
    else:
        intake.problems.append(t("Add the same links again to go on from there.", "再次添加相同的链接即可继续抓取。"))
    progress.empty()


def _save(intake: Intake, investigation: Investigation | None, name: str) -> None:
    with changing(t(f"Reports added: {len(intake.reports):,}.", f"已添加 {len(intake.reports):,} 份通报。")):
        investigation = investigation or create_investigation(workspace(), name)
        investigation.add_reports(intake.reports)
        notify(problems=intake.problems)
        st.session_state.update(
            sites_next=str(investigation.id),
            sites_next_view="map",
            sites_additions=st.session_state["sites_additions"] + 1,
        )
