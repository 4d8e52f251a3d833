"""Every report in these tests is invented."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import geocore
from geocore.sites.extraction import extract
from geocore.sites.ledger import build_ledger
from geocore.sites.shapes import Report


@pytest.fixture(scope="session")
def ledger_of():
    """Of texts or reports. Keywords other than `fixes` and `points` are the texts' fields."""
    model = geocore.load_model("outbreak")

    def build(*given, fixes=(), points=(), **fields):
        reports = [one if isinstance(one, Report) else Report(str(n), one, **fields) for n, one in enumerate(given)]
        return build_ledger(reports, extract(reports, model), fixes, points)

    return build


@pytest.fixture(scope="session")
def read(ledger_of):
    """One text's mentions, by their words."""
    return lambda text, **fields: {row["mention"]: row for row in ledger_of(text, **fields).mentions.to_dict("records")}


@pytest.fixture
def website():
    """Starts loopback servers. A route is (status, headers, body), or a function that answers the handler itself."""
    servers = []

    def start(routes, host="127.0.0.1"):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.requests.append(self.path)
                route = routes.get(self.path, (404, {}, ""))
                status, headers, body = route(self) if callable(route) else route
                if status:
                    self.send_response(status)
                    for name, value in ({"Content-Type": "text/html"} | headers).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body.encode() if isinstance(body, str) else body)

            def log_message(self, *arguments):
                pass

        server = ThreadingHTTPServer((host, 0), Handler)
        server.requests, server.url = [], f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
