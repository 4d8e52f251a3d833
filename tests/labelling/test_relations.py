"""Relations in the real Label Studio."""

import re
from importlib.resources import files

from playwright.sync_api import expect

from benchmarks.pages import sign_in
from benchmarks.stack import region, wait_for
from geocore.formats import write_records
from geocore.formats.label_studio import from_result
from geocore.quality.scores import score_relations
from tests.invented import neighbours

CONFIG = files("geocore.label_config").joinpath("geography.xml").read_text("utf-8")


def said(row):
    names = [row["text"][span["start"] : span["end"]] for span in row["spans"]]
    return {(names[link["head"]], link["label"], names[link["tail"]]) for link in row.get("relations", [])}


def test_predicted_arrows_are_drawn_with_their_types_and_survive_submitting(stack, browser, new_project):
    project = new_project(config=CONFIG)
    stack.add_tasks(project, ["长丰县位于安徽省北部，东邻定远县。"])
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        sign_in(page := context.new_page(), stack)
        page.goto(f"{stack.url}/projects/{project}/data")
        page.get_by_role("button", name="Label All Tasks").click()
        expect(page.locator(".relations-overlay text")).to_have_text(["east, touch", "contains, north"], timeout=60_000)
        page.get_by_role("button", name=re.compile("^submit", re.I)).first.click()
        [row] = wait_for(lambda: stack.rows("export", project))
    inside = {("安徽省", "contains", "长丰县"), ("安徽省", "north", "长丰县")}
    assert said(row) == {*inside, ("长丰县", "east", "定远县"), ("长丰县", "touch", "定远县")}


def test_flipped_two_way_and_untyped_arrows(stack, new_project):
    project = new_project(config=CONFIG)
    [task] = stack.add_tasks(project, ["甲县乙省丙市"])
    places = [region(start, start + 2, "ADM") for start in (0, 2, 4)]

    def arrow(first, second, direction, **types):
        ends = {"from_id": places[first]["id"], "to_id": places[second]["id"]}
        return {"type": "relation", **ends, "direction": direction, **types}

    arrows = [arrow(0, 1, "left", labels=["contains"]), arrow(0, 2, "bi", labels=["touch", "surrounds"])]
    stack.api("POST", f"/tasks/{task}/annotations/", {"result": [*places, *arrows, arrow(1, 2, "right")]})
    [row] = stack.rows("export", project)
    both_ways = {("甲县", "surrounds", "丙市"), ("丙市", "surrounds", "甲县")}
    assert said(row) == {("乙省", "contains", "甲县"), ("甲县", "touch", "丙市"), *both_ways}


def test_a_new_type_of_relation_is_learned_and_promoted(stack, new_project, tmp_path):
    project = new_project(config=CONFIG.replace("</Relations>", '<Relation value="waters"/></Relations>'))
    wanted = neighbours(20, seed=1, through="waters")
    tasks = stack.add_tasks(project, [record.text for record in wanted])
    write_records(neighbours(80, through="waters"), tmp_path / "labelled.jsonl")
    assert stack.run("import", project, tmp_path / "labelled.jsonl", "--annotations").returncode == 0

    def relearned():
        predictions = {task["id"]: task["predictions"] for task in stack.tasks(project)}
        shown = [(record, p) for record, task in zip(wanted, tasks, strict=True) for p in predictions[task]]
        fresh = [
            (record, from_result(record.text, p["result"], ""))
            for record, p in shown
            if p["model_version"] != "geoanno-v0"
        ]
        return len(fresh) > 12 and fresh

    scores = score_relations(*zip(*wait_for(relearned), strict=True))
    assert scores.labels["waters"].f1 > 0.9 and scores.f1 > 0.9
