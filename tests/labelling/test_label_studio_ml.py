import importlib.util
import json
import os
import subprocess
import sys

import httpx
import pytest

from benchmarks.stack import Stack, spans_of, wait_for
from tests.invented import reports


def test_the_model_class_serves_and_learns_through_the_real_server(stack, new_project, tmp_path):
    if not importlib.util.find_spec("label_studio_ml"):
        pytest.skip("needs label-studio-ml: run `make install`")
    url, theirs = stack.spare_url, Stack(tmp_path / "theirs")
    settings = {"LABEL_STUDIO_URL": stack.url, "LABEL_STUDIO_API_KEY": stack.secrets["token"]}
    settings |= {"GEOANNO_BACKEND_URL": url, "GEOANNO_WORKSPACE": str(theirs.workspace)}

    def health():
        try:
            return httpx.get(f"{url}/health", trust_env=False).status_code
        except httpx.TransportError:
            return None

    server = subprocess.Popen([sys.executable, "-m", "ml_backend.ml_model"], env=os.environ | settings)
    try:
        assert wait_for(health) == 401
        secret = json.loads((theirs.workspace / "secrets.json").read_text())["backend"]
        credentials = {"auth_method": "BASIC_AUTH", "basic_auth_user": "geoanno", "basic_auth_pass": secret}
        project = new_project("DATE")
        [replaced] = stack.api("GET", "/ml/", project=project)
        stack.api("POST", "/ml/", {"project": project, "url": url, "title": "ours", **credentials})
        stack.api("DELETE", f"/ml/{replaced['id']}")
        records = reports(62, dates=True)
        tasks = stack.add_tasks(project, (record.text for record in records))
        places = [span.key for span in records[0].spans if span.label == "PLACE"]
        wait_for(lambda: stack.version(project) == "geoanno-v0")
        assert spans_of(wait_for(lambda: stack.api("GET", f"/projects/{project}/next/")["predictions"])[0]) == places

        for task, record in zip(tasks[:60], records, strict=False):
            stack.submit(task, (span.key for span in record.spans))
        wait_for(lambda: stack.version(project) == "geoanno-v1")
        served = stack.api("GET", f"/projects/{project}/next/")  # either open task, once the new model has a queue
        [prediction], record = served["predictions"], records[60:][tasks[60:].index(served["id"])]
        assert (prediction["model_version"], spans_of(prediction)) == ("geoanno-v1", [s.key for s in record.spans])
        assert [backend["url"] for backend in stack.api("GET", "/ml/", project=project)] == [url]
        assert len(theirs.rows("export", project)) == 60
    finally:
        server.kill()
        server.wait()
