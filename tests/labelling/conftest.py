from importlib.resources import files

import pytest

from benchmarks.stack import wait_for


@pytest.fixture
def new_project(stack, request):
    """Makes a project with `outbreak`'s labels and any more, and waits for the backend to attach itself."""
    made = []

    def make(*labels, config=None):
        config = config or files("geocore.label_config").joinpath("outbreak.xml").read_text("utf-8")
        config = config.replace("</Labels>", "".join(f'<Label value="{label}"/>' for label in labels) + "</Labels>")
        made.append(stack.api("POST", "/projects/", {"title": request.node.name[:50], "label_config": config})["id"])
        wait_for(lambda: stack.api("GET", "/webhooks/", project=made[-1]) and stack.rows("export", made[-1]) == [])
        return made[-1]

    yield make
    for project in made:
        stack.http.delete(f"/projects/{project}/")
