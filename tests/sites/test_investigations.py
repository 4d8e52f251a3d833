import pytest
from sqlalchemy import update

from geocore.errors import InputError
from geocore.sites import review
from geocore.sites.fixes import Change
from geocore.sites.shapes import Report
from geocore.sites.tables import first_seen_in
from geocore.workspace import Workspace
from geocore.workspace.investigation_tables import ReportRow
from geocore.workspace.investigations import create_investigation, list_investigations

HOME = "男，{}岁，现住听涛花园。1月20日到南山区惠邻超市购物。"


def add(investigation, *texts):
    investigation.add_reports([Report(text[:5], text, publisher="深圳市") for text in texts])


def mentions(investigation, words):
    table = investigation.snapshot().ledger.mentions
    return table[table["mention"].str.contains(words)]


@pytest.fixture
def investigation(tmp_path):
    made = create_investigation(Workspace(tmp_path, create=True), "一月")
    add(made, HOME.format(40))
    return made


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_fix_is_saved_holds_for_later_reports_and_can_be_undone(tmp_path, database, request, monkeypatch):
    if database == "postgresql":
        monkeypatch.setenv("GEOANNO_DATABASE_URL", request.getfixturevalue("postgresql"))
    first = create_investigation(Workspace(tmp_path, create=True), "一月")
    add(first, HOME.format(40))
    assert list(review.doubts(mentions(first, "听涛"))["doubt"]) == ["assumed"]
    first.add_fix(review.division_fix(mentions(first, "听涛"), "深圳市福田区"))

    (again,) = list_investigations(Workspace(tmp_path))
    add(again, HOME.format(41))
    assert list(mentions(again, "听涛")["district"]) == ["福田区"] * 2
    assert review.doubts(mentions(again, "听涛")).empty
    again.undo_fix(*again.snapshot().fixes)
    assert list(mentions(again, "听涛")["district"]) == [None] * 2
    again.delete()
    assert list_investigations(again.workspace) == []


def test_fixing_one_wording_of_a_division_leaves_the_others(investigation):
    add(investigation, "1月2日到浙江萧县。", "1月3日到浙江。")
    investigation.add_fix(review.division_fix(mentions(investigation, "萧县"), "安徽省萧县"))
    assert list(mentions(investigation, "浙江")["province"]) == ["安徽省", "浙江省"]


def test_a_role_for_the_whole_site_and_a_date_for_one_clause(investigation):
    shop = mentions(investigation, "惠邻")
    investigation.add_fix(review.site_fix(shop, Change.ROLE, "transit"))
    investigation.add_fix(review.mention_fix(shop.iloc[0], Change.DATE, "2020-01-19"))
    add(investigation, HOME.format(41))
    assert mentions(investigation, "惠邻")[["role", "date"]].to_numpy().tolist() == [
        ["transit", "2020-01-19"],
        ["transit", "--01-20"],
    ]


def test_merged_sites_share_an_id_and_a_point(investigation):
    add(investigation, "1月21日到南山区惠临商场购物。")
    investigation.add_fix(review.merge_fix(mentions(investigation, "惠临"), mentions(investigation, "惠邻")))
    with pytest.raises(InputError, match="outside 广东省深圳市南山区"):
        review.point_fix(mentions(investigation, "惠"), 113.3, 23.1)
    investigation.add_fix(review.point_fix(mentions(investigation, "惠邻"), 113.93, 22.53))
    both = mentions(investigation, "惠")
    assert (len(both), both["site_id"].nunique(), set(both["lon"]), set(both["site"])) == (
        2,
        1,
        {113.93},
        {"南山区惠邻超市"},
    )


def test_a_missed_site_is_found_in_old_and_new_reports(investigation):
    add(investigation, "1月22日喝了半山半水的茶。")
    assert mentions(investigation, "半山半水").empty
    reports = [saved.report for saved in investigation.snapshot().counted]
    investigation.add_fix(review.missed_site_fix("半山半水", reports))
    add(investigation, "1月23日也喝了半山半水的茶。")
    assert list(mentions(investigation, "半山半水")["date"]) == ["--01-22", "--01-23"]
    with pytest.raises(InputError, match="No report"):
        review.missed_site_fix("别处", reports)


def test_what_is_new_and_what_is_withdrawn(investigation):
    add(investigation, "女，30岁，现住青杉苑。1月20日到南山区惠邻超市购物。")
    snapshot = investigation.snapshot()
    sites, cases = first_seen_in(snapshot.ledger.mentions, 1)
    assert (list(sites["site"]), cases) == (["青杉苑"], 1)
    investigation.withdraw([snapshot.counted[1].id])
    assert mentions(investigation, "青杉").empty
    investigation.restore([snapshot.counted[1].id])
    assert len(mentions(investigation, "青杉")) == 1


def test_the_year_can_be_given_afterwards(investigation):
    investigation.set_year(2020)
    assert list(mentions(investigation, "惠邻")["date"]) == ["2020-01-20"]


def test_findings_of_an_older_format_are_made_again(investigation):
    with investigation.workspace.sessions.begin() as session:
        session.execute(update(ReportRow).values(findings=[], findings_format=0))
    assert len(mentions(investigation, "惠邻")) == 1


def test_a_name_is_used_once(investigation):
    with pytest.raises(InputError, match="already"):
        create_investigation(investigation.workspace, " 一月 ")
