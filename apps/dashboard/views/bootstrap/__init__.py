"""From raw records and a list of names to a model, a step at a time."""

import streamlit as st

from apps.dashboard.context import workspace
from apps.dashboard.language import t
from apps.dashboard.views.bootstrap import adding, correcting, labels, names, results, training
from apps.dashboard.views.bootstrap.notices import show_notices
from geocore.bootstrap.rounds import Advice, advise
from geocore.workspace.campaigns import list_campaigns


def show() -> None:
    st.title(t("Start from a list", "自动标注"))
    campaigns = list_campaigns(workspace())
    if campaigns:
        if started := st.session_state.pop("campaign_started", None):
            st.session_state["campaign"] = started
        options = [*campaigns, ""]
        chosen = st.selectbox(
            t("Campaign", "标注计划"), options, format_func=_titles(options).__getitem__, key="campaign", width=320
        )
    if not campaigns or not chosen:
        st.write(
            t(
                "Give raw addresses and a list of communities. GeoAnno labels the records that name one, trains a "
                "model on them, and finds the communities that the list lacks.",
                "提供原始地址和小区名单。GeoAnno 会自动标注含有这些小区的记录，据此训练模型，再找出名单里没有的小区。",
            )
        )
        adding.show(None)
        return
    campaign = campaigns[chosen]
    rounds = campaign.rounds()
    st.info(_advice(advise(rounds)))
    steps = {
        "labels": (t("1 Automatic labels", "1 自动标注"), labels.show),
        "correct": (t("2 Correct", "2 人工校对"), correcting.show),
        "train": (t("3 Train", "3 训练"), training.show),
        "names": (t("4 New names", "4 审核新名称"), names.show),
        "results": (t("5 Results", "5 结果"), results.show),
    }
    step = st.segmented_control(
        t("Step", "步骤"),
        list(steps),
        default="labels",
        required=True,
        format_func=lambda key: steps[key][0],
        key="campaign_step",
        label_visibility="collapsed",
    )
    show_notices()
    steps[step][1](campaign)


def _titles(options: list[str]) -> dict[str, str]:
    return {name: name or t("New campaign…", "新建标注计划…") for name in options}


def _advice(advice: Advice) -> str:
    return {
        Advice.TRAIN: t(
            "Look over the automatic labels, then **train** a first model. Correcting can wait until after that.",
            "先查看自动标注，再**训练**第一个模型。人工校对可以留到之后。",
        ),
        Advice.REVIEW: t(
            "Next, accept or reject the **new names**, and **correct** the records that the model is unsure of.",
            "下一步：**审核新名称**，并**校对**模型没有把握的记录。",
        ),
        Advice.GO_ON: t(
            "The dictionary is still growing. **Correct** some more records, and **train** another round.",
            "词典仍在增长。再**校对**一批记录，然后**训练**下一轮。",
        ),
        Advice.STOP: t(
            "**You can stop:** the last round added few names. More corrections may still improve the model.",
            "**可以停止了：**上一轮新增的名称很少。继续校对仍可能提高模型。",
        ),
    }[advice]
