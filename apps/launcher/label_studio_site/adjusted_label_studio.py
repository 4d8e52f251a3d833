"""Starts Label Studio with the settings that it has no variable for. This runs in its environment, not ours."""

import io
import json
import os
import re
import sys
from contextlib import suppress

import django
import guards
from django.conf import settings
from django.core.servers.basehttp import WSGIRequestHandler
from django.http import HttpRequest, HttpResponse, JsonResponse
from guards import View
from label_studio import server
from psycopg.conninfo import conninfo_to_dict


def without_tips(respond: View) -> View:
    """Label Studio fetches its tips from GitHub, whatever its settings say."""
    return lambda request: JsonResponse({}, status=404) if request.path.startswith("/heidi-tips") else respond(request)


def forgiving_lost_predictions(respond: View) -> View:
    """Label Studio refuses an annotation whose prediction was deleted while the task was open. Save it without."""

    def view(request: HttpRequest) -> HttpResponse:
        from tasks.models import Prediction

        is_annotation = re.fullmatch(r"/api/(tasks/\d+/annotations|annotations/\d+)/?", request.path)
        if is_annotation and request.content_type == "application/json":
            with suppress(ValueError, TypeError, KeyError):  # a bad body is for Label Studio to answer
                body = json.loads(request.body)
                if not Prediction.objects.filter(id=body["parent_prediction"]).exists():
                    request._body = json.dumps(body | {"parent_prediction": None}).encode()
                    request._stream = io.BytesIO(request._body)
        return respond(request)

    return view


def postgresql(url: str) -> dict[str, object]:
    """Label Studio's own variables have no room for options such as `sslmode`."""
    options = conninfo_to_dict(url)
    return {"ENGINE": "django.db.backends.postgresql", "NAME": options.pop("dbname"), "OPTIONS": options}


if __name__ == "__main__":
    sys.path.insert(0, server.LS_PATH)
    os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
    settings.MIDDLEWARE[:0] = ["adjusted_label_studio.without_tips", "guards.securing_cookies"]
    settings.MIDDLEWARE += [
        "guards.without_settings_page",
        "guards.limiting_guesses",
        "adjusted_label_studio.forgiving_lost_predictions",
    ]
    settings.SECURE_PROXY_SSL_HEADER = "HTTP_X_FORWARDED_PROTO", "https"
    if url := os.environ.get("GEOANNO_LABEL_STUDIO_DATABASE_URL"):
        settings.DATABASES["default"] = postgresql(url)
    else:  # By default SQLite fails a second writer instead of waiting.
        settings.DATABASES["default"]["OPTIONS"].update(
            timeout=60, transaction_mode="IMMEDIATE", init_command="PRAGMA journal_mode=WAL"
        )
    server._get_free_port = lambda port, debug: port  # or it would silently take the next one
    # Headers and body are sent apart, and each reply would wait 40 ms for an acknowledgement in between.
    WSGIRequestHandler.disable_nagle_algorithm = True
    # A line for every request would fill the disk, and hold invitation links. Failures are logged elsewhere too.
    settings.LOGGING["loggers"]["django.server"] = {"level": "CRITICAL"}
    guards.open_only_to(os.environ["GEOANNO_BACKENDS"].split())
    django.setup()
    guards.reserve_for_the_admin()
    server.main()
