"""The investigation as files. Each is made when its button is clicked."""

from functools import partial

import streamlit as st

from apps.dashboard.language import t
from apps.dashboard.views.sites.desk import Desk
from geocore.sites.exports import export
from geocore.sites.shapes import Sheet


def show(desk: Desk) -> None:
    st.write(
        t(
            "The whole investigation, with its fixes and without the map's filters.",
            "导出整个调查：包含已做的修正，不受地图筛选影响。",
        )
    )
    if desk.masked:
        st.caption(
            t(
                "Names, plates, phone and ID numbers, and the doors of homes are masked.",
                "姓名、车牌、电话、证件号和住址门牌均已脱敏。",
            )
        )
    else:
        st.warning(
            t(
                "Personal details are shown, so the tables and the map will hold them.",
                "已开启显示个人信息，导出的表格和地图将包含这些信息。",
            )
        )
    files = [
        ("Excel", ".xlsx", None, t("Every table, a sheet each.", "全部表格，每表一页。")),
        ("CSV", ".csv", None, t("A row a mention.", "每行一条记录。")),
        (
            "GeoJSON",
            ".geojson",
            None,
            t("A feature a site. Only pinned sites have a geometry.", "每个场所一个要素，仅坐标已知的场所带几何信息。"),
        ),
        (
            "GeoPackage",
            ".gpkg",
            None,
            t("The sites, and the divisions with their counts.", "场所图层，以及带统计数的区划图层。"),
        ),
        (t("Map (HTML)", "地图（HTML）"), ".html", None, t("One file that opens offline.", "单个文件，可离线打开。")),
        (
            t("Counts only", "仅统计数"),
            ".xlsx",
            Sheet.COUNTS,
            t("For publication: no site, case or clause.", "用于公开发布：不含场所、病例和原文。"),
        ),
    ]
    for label, extension, sheet, meaning in files:
        with st.container(horizontal=True, vertical_alignment="center"):
            content = partial(export, desk.snapshot.ledger, extension, desk.look(), sheet)
            st.download_button(
                label,
                content,
                f"{desk.investigation.name}{'_counts' if sheet else ''}{extension}",
                on_click="ignore",
                width=160,
            )
            st.caption(meaning)
    st.caption(
        t(
            "Publishing a map in China needs approval and a map number (审图号).",
            "在中国公开发布地图须经审核并取得审图号。",
        )
    )
