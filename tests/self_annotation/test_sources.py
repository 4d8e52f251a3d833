"""Other gazetteers, and paper 003's German setting. All places and sentences here are invented."""

import zipfile
from pathlib import Path

import pytest

from geocore.formats import read_records
from geocore.records import Record, Span
from geocore.relations import maxent
from geocore.tagging.settings import Settings

ARTICLES = Path(__file__).with_name("articles.xml")


def links(rows):
    def name(row, number):
        return row["text"][row["spans"][number]["start"] : row["spans"][number]["end"]].replace("\xa0", " ")

    return [
        f"{name(row, link['head'])} {link['label']} {name(row, link['tail'])}"
        for row in rows
        for link in row.get("relations", ())
    ]


@pytest.fixture
def annotate(geoanno, tmp_path):
    def run(text, name, content=None):
        (tmp_path / "text.txt").write_text(text, "utf-8")
        if content is not None:
            (tmp_path / name).write_text(content, "utf-8")
        code, rows, message = geoanno("self-annotate", tmp_path / "text.txt", "--gazetteer", tmp_path / name)
        return message if code == 2 else links(rows)

    return run


def test_an_export_gives_the_prose_of_its_latest_articles():
    texts = [record.text for record in read_records(ARTICLES)]
    assert texts[0] == "Erlenroth ist eine Ortsgemeinde im Landkreis Bad\xa0Tannach in Rheinland-Pfalz (Deutschland)."
    assert len(texts) == 6


def test_an_export_is_annotated_from_its_own_infoboxes(geoanno):
    _, rows, _ = geoanno("self-annotate", ARTICLES)
    assert links(rows) == [
        "Landkreis Bad Tannach county-municipality Erlenroth",
        "Rheinland-Pfalz state-county Landkreis Bad Tannach",
        "Erlenroth municipality-suburb Kleinbach",
        "Erlenroth municipality-suburb Moosheim",
        "Erlenroth municipality-suburb Kleinbach",
        "Landkreis Bad Tannach county-municipality Erlenroth",
        "Erlenroths municipality-suburb Moosheim",
        "Landkreises Lindau-Aue county-municipality Grossweiden",
        "Großweiden municipality-suburb Kleinbach",
    ]
    assert [rows[at]["spans"][0]["place"].split("/")[-2] for at in (2, 5)] == ["Erlenroth", "Großweiden"]


def test_maxent_learns_german_from_the_export(geoanno, tmp_path):
    pytest.importorskip("de_core_news_sm")
    records = [Record.from_dict(row) for row in geoanno("self-annotate", ARTICLES)[1]]
    maxent.fit(records * 3, Settings(features="F0+F1+F2+F3", language="de"), tmp_path)
    text = "Auwinkel ist eine Ortsgemeinde im Landkreis Sonnfeld in Bayern."
    spans = [Span(0, 8, "ADM"), Span(34, 52, "ADM"), Span(56, 62, "ADM")]
    (found,) = maxent.load(tmp_path)([Record(text, spans)])
    assert {relation[:3] for relation in found} == {(1, 0, "county-municipality"), (2, 1, "state-county")}


def geonames(*features):
    lines = (
        f"{number}|{name}|{name}|{others}|49.9|7.7|{kind}|DE||{codes}|0||330|Europe/Berlin|2024-01-01\n"
        for number, (name, others, kind, codes) in enumerate(features, 1)
    )
    return "".join(lines).replace("|", "\t")


DUMP = geonames(
    ("Kleinbach", "", "P|PPLX", "08|00|07133|07133001"),
    ("Erlenroth", "", "P|PPLA4", "08|00|07133|07133001"),
    ("Erlenroth", "Erlenrode,ERL", "A|ADM4", "08|00|07133|07133001"),
    ("Landkreis Bad Tannach", "", "A|ADM3", "08|00|07133|"),
    ("Rheinland-Pfalz", "", "A|ADM1", "08|||"),
    ('Tannach "Bach"', "", "H|STM", "08|00|07133|"),
)


def test_a_geonames_dump_is_read_plain_or_zipped(annotate, tmp_path):
    text = "Erlenroth liegt im Kreis Bad Tannach in Rheinland-Pfalz.\nKleinbach ist ein Ortsteil von Erlenrode."
    expected = [
        "Kreis Bad Tannach ADM3-ADM4 Erlenroth",
        "Rheinland-Pfalz ADM1-ADM3 Kreis Bad Tannach",
        "Erlenrode ADM4-PPL Kleinbach",
    ]
    with zipfile.ZipFile(tmp_path / "DE.zip", "w") as archive:
        archive.writestr("readme.txt", "Readme")
        archive.writestr("DE.txt", DUMP)
    assert annotate(text, "DE.txt", DUMP) == annotate(text, "DE.zip") == expected


@pytest.mark.parametrize(
    "table",
    [
        "区县,乡镇,村,人口\n青禾县,柳浪镇,白鹭村民委员会,900\n青禾县,松涛镇,白鹭村民委员会,700\n",
        "区县,乡镇,村\n青禾县,松涛镇,云杉村\n,柳浪镇,芦花村\n,,白鹭村\n",
        "名称;上级;级别\n白鹭村;柳浪镇;村\n柳浪镇;青禾县;乡镇\n青禾县;;区县\n",
        "id,name,parent,level\n1,青禾县,,district\n2,柳浪镇,1,township\n3,白鹭村,2.0,village\n4,白鹭村,1,village\n",
    ],
)
def test_a_table_has_a_column_a_level_or_a_parent_a_row(annotate, table):
    expected = ["青禾 district-township 柳浪镇", "柳浪镇 township-village 白鹭村"]
    assert annotate("他家在青禾柳浪镇白鹭村。", "places.csv", table) == expected


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("g.csv", "name,parent\n甲县,\n乙镇,丙县\n", "line 3: the parent '丙县' has no row"),
        ("g.csv", "name,parent\n甲县,乙镇\n乙镇,甲县\n", "line 2: 甲县 lies under itself"),
        ("g.csv", "name,parent\n甲县,\n甲县,\n乙镇,甲县\n", "line 4: the parent '甲县' is on several rows"),
        ("g.csv", "name,kind\n甲县,unit\n", "no column parent"),
        ("g.csv", "省,市,备注\n甲省,乙市,待核实\n", "备注 may be a level of places, or only remarks"),
        ("g.csv", "", "no place in it lies under another"),
        ("g.txt", DUMP + "7\tOnly\n", "line 7: there are 2 fields"),
        ("g.zip", "text", "not a zip"),
        ("g.xml", "<mediawiki>\n<page>", "line 2: this is not whole XML"),
        ("g.xml", "<View/>", "not a MediaWiki export"),
        ("g.pdf", "", "must end in one of"),
    ],
)
def test_a_bad_gazetteer_is_named(annotate, name, content, problem):
    assert problem in annotate("甲县乙镇", name, content)
