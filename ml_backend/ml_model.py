"""The same backend, for teams that serve models through `label-studio-ml`: `python -m ml_backend.ml_model`.

It reads LABEL_STUDIO_URL, LABEL_STUDIO_API_KEY (either kind of token), GEOANNO_BACKEND_URL and GEOANNO_WORKSPACE.
"""

import os
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, jsonify, request
from label_studio_ml.api import init_app
from label_studio_ml.model import LabelStudioMLBase

from geocore.errors import InputError
from geocore.workspace import Workspace
from ml_backend.attaching import PROJECT_HEADER, Address, project_id
from ml_backend.backend import Backend
from ml_backend.client import Json, LabelStudio


@cache
def workspace() -> Workspace:
    return Workspace(create=True)


@cache
def backend() -> Backend:
    """One for the process: label-studio-ml builds a new model object for every task that is opened."""
    if not (token := os.environ.get("LABEL_STUDIO_API_KEY")):
        raise InputError("Set LABEL_STUDIO_API_KEY to a token from Label Studio's Account & Settings.")
    client = LabelStudio(os.environ.get("LABEL_STUDIO_URL", "http://127.0.0.1:8080"), token)
    url = os.environ.get("GEOANNO_BACKEND_URL", "http://127.0.0.1:9090").rstrip("/")
    started = Backend(workspace(), client, Address(url, workspace().secrets.backend), uninvited=False)
    started.start()
    return started


class GeoAnnoModel(LabelStudioMLBase):
    def predict(self, tasks: list[Json], **kwargs: Any) -> list[Json]:
        # The library keeps one model object for all projects, so only the request says which is meant.
        body = request.get_json()
        return backend().predict(project_id(body["project"]), tasks, body.get("label_config"))

    def fit(self, tasks: Any, workdir: str | None = None, **kwargs: Any) -> Json:
        """The library passes no tasks. The backend fetches them, and trains in a worker of its own."""
        backend().notify(project_id(kwargs["data"]["project"]), kwargs["event"])
        return {}


def create_app() -> Flask:
    app, _ = init_app(GeoAnnoModel, model_dir=str(workspace().folder / "label-studio-ml")), backend()

    @app.before_request
    def admit_and_take_events() -> tuple[Response, int] | None:
        if not backend().admits(request.headers.get("Authorization"), request.path):
            return jsonify(detail="This backend answers only with its secret."), 401
        if request.path != "/webhook":
            return None
        # Left to the library, each event would start a process, where the backend's threads are out of reach.
        body = request.get_json()
        project = request.headers.get(PROJECT_HEADER) or body.get("project") or 0
        return jsonify(GeoAnnoModel().fit((), event=body.get("action", ""), data={"project": project})), 200

    @app.after_request
    def name_the_version(response: Response) -> Response:
        if request.path != "/setup" or response.status_code != 200:
            return response
        return jsonify(model_version=backend().setup(project_id(request.get_json()["project"])))

    return app


if __name__ == "__main__":
    try:
        where = urlsplit(backend().address.url)
    except InputError as error:
        raise SystemExit(str(error)) from None
    print(f'Add {where.geturl()} as a model, as user "geoanno" with the "backend" secret in {workspace().secrets_file}')
    create_app().run(host=where.hostname, port=where.port)
