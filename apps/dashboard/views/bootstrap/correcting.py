"""Hands records out, to Label Studio or as workbooks, and takes corrected workbooks back."""

import streamlit as st

from apps.dashboard.context import workspace
from apps.dashboard.language import literal, t
from apps.dashboard.views.bootstrap.notices import finish, turn
from geocore.bootstrap.dictionary import LABELS
from geocore.bootstrap.workbooks import Order, Returned, make_workbooks, sort_records
from geocore.formats import Source
from geocore.formats.table import EXCEL
from geocore.quality.wording import Wording
from geocore.workspace.campaigns import Campaign
from ml_backend.collecting import collect_for_campaign
from ml_backend.importing import import_records
from ml_backend.reviewing import project_url


def show(campaign: Campaign) -> None:
    corrected = len(campaign.corrected())
    st.write(
        t(
            f"{corrected:,} records are corrected. After a round, those that teach the model most go out first.",
            f"已校对 {corrected:,} 条。训练过一轮之后，会优先分发对模型最有帮助的记录。",
        )
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(t("Hand out", "分发"))
        _hand_out(campaign)
    with right:
        st.subheader(t("Take back", "回收"))
        _take_back(campaign)


def _hand_out(campaign: Campaign) -> None:
    orders = {
        Order.LENGTH: t("Length", "长度"),
        Order.SIMILARITY: t("Similarity", "相似度"),
        Order.RANDOM: t("At random", "随机"),
    }
    with st.container(horizontal=True):
        count = st.number_input(t("Records", "记录数"), 1, 20_000, 200, 50)
        files = st.number_input(t("Workbooks", "工作簿数"), 1, 100, 2)
        order = st.selectbox(t("Sorted by", "排序方式"), list(orders), format_func=orders.__getitem__)
    with st.container(horizontal=True):
        as_workbooks = st.button(t("Make workbooks", "生成工作簿"), type="primary")
        to_project = campaign.project_id and st.button(t("Send to Label Studio", "发送到 Label Studio"))
        if campaign.project_id and (link := project_url(workspace(), campaign.project_id)):
            st.link_button(t("Open the project", "打开项目"), link, type="tertiary")
    if as_workbooks or to_project:
        with st.spinner(t("Choosing records", "正在挑选记录")), campaign.handing_out(count) as records:
            if to_project:
                import_records(workspace(), str(campaign.project_id), records, campaign.name)
            else:
                campaign.keep_workbooks(
                    make_workbooks(sort_records(records, order, files), min(files, len(records)), LABELS)
                )
        finish(t(f"Handed out {len(records):,} records.", f"已分发 {len(records):,} 条记录。"))
    for path in campaign.workbook_sets():
        title = t(f"Download {path.name}", f"下载 {path.name}")
        st.download_button(title, path.read_bytes, path.name, on_click="ignore", icon=":material/download:")


def _take_back(campaign: Campaign) -> None:
    uploads = st.file_uploader(
        t("Corrected workbooks", "校对后的工作簿"), EXCEL, accept_multiple_files=True, key=f"campaign_back_{turn()}"
    )
    force = st.checkbox(
        t("Take in those that fail too, or one alone that is untouched", "未通过验收的也回收；没有改动的须单独上传")
    )
    if st.button(t("Check and collect", "验收并回收"), disabled=not uploads):
        with st.spinner(t("Checking", "正在验收")):
            returned = collect_for_campaign(campaign, [Source(file.name, file.getvalue()) for file in uploads], force)
        if all(file.is_collected for file in returned):
            count = sum(len(file.records) for file in returned)
            finish(t(f"Collected {count:,} records.", f"已回收 {count:,} 条记录。"))
        for file in returned:
            _show_verdict(file)


def _show_verdict(file: Returned) -> None:
    wording = Wording(t("en", "zh"))
    if file.is_collected:
        st.success(literal(t(f"{file.name} is collected.", f"{file.name} 已回收。")))
        return
    st.error(literal(f"{file.name}: " + t("; ", "；").join(file.reasons(wording))))
    headings = t("Where", "位置"), t("Problem", "问题"), t("Words", "内容")
    if rows := [(origin, wording.term(problem), words) for origin, problem, words in file.problems]:
        st.dataframe([dict(zip(headings, row, strict=True)) for row in rows])
