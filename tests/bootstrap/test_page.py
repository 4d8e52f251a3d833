"""The guided page, in Chromium."""

import zipfile

from playwright.sync_api import expect

from benchmarks.pages import dashboard, settle
from geocore.formats import Source, read_records
from geocore.workspace import Workspace
from geocore.workspace.campaigns import ACCEPTED, find_campaign
from tests.bootstrap.invented import UNLISTED, retype, unlabel_first_name


def test_from_two_files_to_a_model_and_a_longer_dictionary(browser, pile, tmp_path):
    workspace = Workspace(tmp_path / "workspace", create=True)
    with dashboard(workspace) as url, browser.new_context(locale="en") as context:
        page = context.new_page()
        page.set_default_timeout(60_000)

        def click(name):
            settle(page)
            page.get_by_text(name, exact=True).click()

        def sees(words):
            expect(page.get_by_text(words).first).to_be_visible(timeout=120_000)

        def upload(position, path):
            page.locator("input[type=file]").nth(position).set_input_files(path)
            page.get_by_role("button", name=f"Remove {path.name}").wait_for()

        def download(name):
            with page.expect_download() as started:
                click(name)
            return zipfile.ZipFile(started.value.path())

        page.goto(f"{url}/bootstrap")
        click("Label the records")
        sees("Give the records and the names first.")
        for position, path in enumerate(pile):
            upload(position, path)
        click("Label the records")
        sees("Read 240 records and 8 names.")

        click("2 Correct")
        click("Make workbooks")
        download("Download workbooks-01.zip").extractall(tmp_path)
        retype(book := tmp_path / "set-01-workbook-1.xlsx", unlabel_first_name)
        upload(0, book)
        click("Check and collect")
        sees(f"Collected {len(list(read_records(book)))} records.")

        click("3 Train")
        click("Train round 1")
        sees("Train round 2")
        click("4 New names")
        page.get_by_label("Mentions, at least").fill("5")
        page.keyboard.press("Enter")
        click("Accept all 3 listed")
        sees("The dictionary is still growing.")

        click("5 Results")
        corpus = download("Download the corpus")
        assert sum(len(list(read_records(Source(name, corpus.read(name))))) for name in corpus.namelist()) == 240
    assert {row.name for row in find_campaign(workspace, None).names(ACCEPTED)} == set(UNLISTED)
