"""Label Studio's ML backend protocol over HTTP.

`python -m ml_backend.server WORKSPACE LABEL_STUDIO_URL OWN_URL HOST PORT`, with its own URL as Label Studio calls it.
"""

import logging
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Header, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, BeforeValidator

from geocore.errors import InputError
from geocore.workspace import Workspace
from ml_backend.attaching import PROJECT_HEADER, Address, project_id
from ml_backend.backend import Backend
from ml_backend.client import Json, LabelStudio, LabelStudioError

ProjectId = Annotated[int, BeforeValidator(project_id)]


class Setup(BaseModel):
    project: ProjectId


class Task(BaseModel):
    data: Json


class Predict(Setup):
    tasks: list[Task]
    label_config: str | None = None


class Event(BaseModel):
    action: str = ""
    project: ProjectId | None = None


def create_app(backend: Backend) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.middleware("http")
    async def demand_secret(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        if backend.admits(request.headers.get("Authorization"), request.scope["path"]):
            return await respond(request)
        return JSONResponse({"detail": "This backend answers only with its secret."}, 401)

    @app.exception_handler(InputError)
    @app.exception_handler(LabelStudioError)
    def explain(request: Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, InputError) else 502)

    @app.get("/health")
    async def health() -> Json:
        return {"status": "UP", "training": backend.trainer.training}

    @app.post("/setup")
    def setup(body: Setup) -> Json:
        return {"model_version": backend.setup(body.project)}

    @app.post("/predict")
    def predict(body: Predict) -> Response:
        tasks = [{"data": task.data} for task in body.tasks]
        return JSONResponse({"results": backend.predict(body.project, tasks, body.label_config)})

    @app.post("/webhook")
    async def webhook(event: Event, project: Annotated[int | None, Header(alias=PROJECT_HEADER)] = None) -> Json:
        backend.notify(project or event.project or 0, event.action)
        return {}

    @app.post("/connect")
    def connect() -> Json:
        backend.connect(seconds=30)
        return {}

    @app.post("/synchronise")
    def synchronise(body: Setup) -> Json:
        return {"current": backend.synchronise(body.project, seconds=240)}

    return app


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    sys.setswitchinterval(0.0005)  # a prediction must not queue behind a thread that is mirroring
    folder, label_studio_url, own_url, host, port = sys.argv[1:]
    workspace = Workspace(Path(folder))
    client = LabelStudio.of(workspace, label_studio_url)
    backend = Backend(workspace, client, Address(own_url, workspace.secrets.backend))
    backend.start()
    uvicorn.run(create_app(backend), host=host, port=int(port), access_log=False, timeout_graceful_shutdown=2)
