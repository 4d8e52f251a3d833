import os
from contextlib import contextmanager, suppress
from uuid import uuid4

import httpx
import pytest

from benchmarks.stack import free_ports, wait_for
from ml_backend.tether import spawn

QUIET = "--server.headless=true", "--browser.gatherUsageStats=false", "--logger.hideWelcomeMessage=true"


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """Runs a dashboard of its own on a workspace, and gives the address at which this machine reaches it."""

    @contextmanager
    def serving(workspace, *arguments, module="apps.dashboard", **variables):
        port = free_ports(1)
        arguments = [*arguments, *QUIET, "--server.fileWatcherType=none", f"--server.port={port}"]
        with (tmp_path_factory.mktemp("dashboard") / "log").open("wb") as log:
            process = spawn(module, arguments, os.environ | {"GEOANNO_WORKSPACE": str(workspace)} | variables, log)

        def is_up():
            assert process.poll() is None, log.name
            with suppress(httpx.TransportError):
                return httpx.get(f"http://127.0.0.1:{port}/_stcore/health", trust_env=False).is_success

        try:
            wait_for(is_up)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()

    return serving


@pytest.fixture(scope="session")
def board(stack, serve):
    """A second dashboard beside the stack's, open to the network."""
    with serve(stack.workspace, "--server.address=0.0.0.0") as url:
        yield url


@pytest.fixture
def join(stack, geoanno):
    """Signs a new member up in Label Studio, and names them with any options given."""
    emails = []

    def joining(*roles, email=None):
        emails.append(email or f"{uuid4().hex[:8]}@example.org")
        member = stack.join(emails[-1])
        if roles:
            assert geoanno("people", "add", emails[-1], *roles, "--workspace", stack.workspace)[0] == 0
        return member

    yield joining
    for email in emails:
        geoanno("people", "remove", email, "--workspace", stack.workspace)
