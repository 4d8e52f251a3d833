import json

from playwright.sync_api import expect

from benchmarks.pages import settle

expect.set_options(timeout=60_000)
TEXTS = ["甲某从武汉返回深圳。", "乙某在长沙停留。"]  # invented


def test_a_manager_imports_a_table_as_excel_saves_it_and_downloads_the_labels(stack, new_project, browser, tmp_path):
    project, table = new_project(), tmp_path / "病例.CSV"
    table.write_text(f"病例名单\n\n编号;文本\n007;{TEXTS[0]}\n008;{TEXTS[1]}\n", "gb18030")
    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        page = context.new_page()
        page.goto(f"{stack.dashboard}/transfer?project={stack.api('GET', f'/projects/{project}/')['title']}")
        expect(page.get_by_role("button", name="Download CSV")).to_be_disabled()
        page.locator("input[type=file]").set_input_files(table)
        expect(page.get_by_text("The columns of the text")).to_be_visible()
        for said in "Tasks added: 2. Already there: 0.", "Tasks added: 0. Already there: 2.":
            settle(page)
            page.get_by_role("button", name="Import", exact=True).click()
            expect(page.get_by_text(said)).to_be_visible()
        tasks = stack.tasks(project)
        assert [task["data"]["text"] for task in tasks] == TEXTS

        stack.submit(tasks[0]["id"], [(3, 5, "PLACE")])
        expected = stack.rows("export", project)
        page.reload()
        expect(page.get_by_text("Settled tasks: 1.")).to_be_visible()
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download JSON Lines").click()
        assert [json.loads(download.value.path().read_bytes())] == expected and expected[0]["编号"] == "007"
