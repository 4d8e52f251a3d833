"""What is new, the reports themselves, and the investigation's own settings."""

from datetime import UTC, datetime, time

import streamlit as st

from apps.dashboard.language import literal, t
from apps.dashboard.views.sites.desk import MOST_ROWS, Desk, changing, notify, pick_row, show_table
from apps.dashboard.views.sites.editing import choose_datum
from geocore.formats import Source
from geocore.formats.table import EXTENSIONS
from geocore.sites.ledger import POINT
from geocore.sites.points import read_points
from geocore.sites.tables import first_seen_in, site_table, total


def show(desk: Desk) -> None:
    if desk.snapshot.counted:
        _news(desk)
        _reports(desk)
    else:
        st.info(t("There are no reports. Add some under Add reports.", "还没有通报，请在“添加通报”中添加。"))
    _withdrawn(desk)
    _points(desk)
    with st.container(horizontal=True):
        meaning = t(
            "After annotators have improved the tagger. Fixes are kept.", "适用于模型重新训练之后；已做的修正会保留。"
        )
        if st.button(t("Read all reports again", "重新读取全部通报"), help=meaning):
            with changing(t("The reports have been read again.", "已重新读取。")):
                desk.investigation.read_again()
        with st.popover(t("Delete the investigation", "删除调查")):
            st.write(t("Its reports and fixes cannot be brought back.", "其中的通报和修正将无法恢复。"))
            if st.button(t("Delete for good", "永久删除"), type="primary"):
                with changing(t("Deleted: ", "已删除：") + literal(desk.investigation.name)):
                    desk.investigation.delete()


def _news(desk: Desk) -> None:
    st.subheader(t("What is new", "新增情况"))
    counted = desk.snapshot.counted
    midnight = datetime.combine(datetime.now(), time()).astimezone(UTC).replace(tzinfo=None)
    additions = sorted({saved.added_at for saved in counted}, reverse=True)[:30]
    moments = {midnight: t("Since yesterday", "今天新增")} | {
        moment: t("From the addition of {}", "自 {} 添加起").format(
            f"{moment.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M:%S}"
        )
        for moment in additions
    }
    since = st.selectbox(t("Added", "添加时间"), moments, format_func=moments.__getitem__, width=400)
    first = next((position for position, saved in enumerate(counted) if saved.added_at >= since), len(counted))
    new_sites, new_cases = first_seen_in(desk.mentions, first)
    with st.container(horizontal=True):
        st.metric(t("New reports", "新增通报"), int(desk.snapshot.ledger.reports["merged_into"][first:].isna().sum()))
        st.metric(t("New cases with a site", "新增病例（有场所）"), new_cases)
        st.metric(t("New sites", "新增场所"), total(new_sites).sites)
    if len(new_sites):
        rows = site_table(new_sites, MOST_ROWS + 1)
        show_table(
            rows,
            ["site", "province", "city", "district", "cases", "first_date", "roles"],
            height=250,
        )


def _reports(desk: Desk) -> None:
    st.subheader(t("Reports", "通报"))
    counted, table = desk.snapshot.counted, desk.snapshot.ledger.reports
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(t("Find a report", "查找通报"), width=400).strip()
        reposts = table["merged_into"].notna()
        only_reposts = st.toggle(
            t(f"Only merged reposts ({reposts.sum():,})", f"仅看已合并的重复通报（{reposts.sum():,}）")
        )
    positions = [
        position
        for position, saved in reversed(list(enumerate(counted)))
        if (search in saved.report.id or search in saved.report.source or search in saved.findings.masked_text)
        and (not only_reposts or reposts.iat[position])
    ]
    rows = table.iloc[positions[: MOST_ROWS + 1]].to_dict("records")
    key = desk.key(f"reports_{search}_{only_reposts}_{desk.investigation.revision}")
    columns = ["report", "title", "published", "publisher", "cases", "mentions", "merged_into", "source"]
    for row in pick_row(rows, columns, key):
        saved = counted[positions[row]]
        with st.container(border=True, height=220 if len(saved.report.text) > 600 else "content"):
            st.text(saved.findings.masked_text if desk.masked else saved.report.text)
        # Or a repost would count in its place.
        ids = [
            saved.id,
            *(counted[repost].id for repost, first in desk.snapshot.ledger.reposts.items() if first == positions[row]),
        ]
        batch = [
            other.id
            for other in counted
            if (other.added_at, other.report.source) == (saved.added_at, saved.report.source)
        ]
        with st.container(horizontal=True):
            one = st.button(t("Withdraw this report", "撤回此通报"))
            many = len(batch) > 1 and st.button(
                t(f"Withdraw all {len(batch):,} added with it", f"撤回同批添加的 {len(batch):,} 份")
            )
        if one or many:
            with changing(t("Withdrawn. It can be restored below.", "已撤回，可在下方恢复。")):
                desk.investigation.withdraw(ids if one else batch)


def _withdrawn(desk: Desk) -> None:
    groups: dict[datetime | None, list[int]] = {}
    names: dict[datetime | None, str] = {}
    for saved in desk.snapshot.withdrawn:
        groups.setdefault(saved.withdrawn_at, []).append(saved.id)
        names.setdefault(saved.withdrawn_at, saved.report.id)
    if groups:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            moment = st.selectbox(
                t("Withdrawn", "已撤回"),
                groups,
                format_func=lambda moment: f"{names[moment]} ({len(groups[moment]):,})",
            )
            if st.button(t("Restore", "恢复")):
                with changing(t("Restored.", "已恢复。")):
                    desk.investigation.restore(groups[moment])


def _points(desk: Desk) -> None:
    pinned = desk.mentions["site_id"][desk.mentions["precision"] == POINT].nunique()
    title = t(
        f"Table of points: {desk.snapshot.points:,} rows, {pinned:,} sites pinned",
        f"坐标表：{desk.snapshot.points:,} 行，已定位 {pinned:,} 个场所",
    )
    with st.expander(title):
        upload = st.file_uploader(
            t("Columns: name, lon, lat", "列：名称、经度、纬度"), EXTENSIONS, key=desk.key("points")
        )
        datum = choose_datum()
        if st.button(t("Use these points", "使用此坐标表"), disabled=not (upload and datum)) and upload and datum:
            with changing(t("The points are saved.", "坐标表已保存。")):
                points, problems = read_points(Source(upload.name, upload.getvalue()), datum)
                desk.investigation.set_points(points)
                notify(problems=problems)
