"""What gets through, as seen by a plain client of real dashboards. Passwords are checked by the real Label Studio."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from importlib.resources import files
from types import SimpleNamespace

import anyio
import httpx
import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from apps.dashboard.access import visits
from apps.dashboard.access.exposure import is_served_to_others
from benchmarks.stack import free_ports
from geocore.workspace import Workspace
from ml_backend.running import ADDRESSES, saved_addresses

APP = str(files("apps.dashboard") / "app.py")
ALL = "analyst manager"


def client(url, **headers):
    return httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60)


def sign_in(http, member, path="/", **wrong):
    return http.post(path, data={name: member.secrets[name] for name in ("email", "password")} | wrong)


def websocket(http, resuming=None, **headers):
    cookies = "; ".join(f"{name}={value}" for name, value in http.cookies.items())
    url = http.base_url.copy_with(scheme="ws", path="/_stcore/stream")
    protocols = ["streamlit", "none", *[resuming] * bool(resuming)]
    return connect(str(url), additional_headers={"Cookie": cookies} | headers, subprotocols=protocols, proxy=None)


def open_page(stream, name):
    """The id of the session, and all that the page sent."""
    asking, sent = BackMsg(), []
    asking.rerun_script.page_name = name
    stream.send(asking.SerializeToString())
    while not sent or sent[-1].WhichOneof("type") != "script_finished":
        sent.append(ForwardMsg.FromString(stream.recv(60)))
    session = next(one.new_session.initialize.session_id for one in sent if one.HasField("new_session"))
    return session, "".join(str(one.delta) for one in sent)


@pytest.mark.parametrize(
    ("address", "hosts", "shared"),
    [
        (None, [], True),
        ("0.0.0.0", ["localhost"], True),
        ("::", [], True),
        ("192.0.2.7", [], True),
        ("127.0.0.1", ["127.0.0.1", "board.example.org"], True),
        ("127.0.0.1", ["*"], True),
        ("127.0.0.1", ["127.0.0.1", "localhost"], False),
        ("::1", [], False),
        ("localhost", [], False),
    ],
)
def test_which_settings_serve_other_people(address, hosts, shared, monkeypatch):
    """Settings are only classified here."""
    monkeypatch.setattr("streamlit.config.get_option", {"server.address": address, "server.allowedHosts": hosts}.get)
    assert is_served_to_others() == shared


def test_streamlit_run_by_itself_demands_the_sign_in_and_says_when_label_studio_is_down(serve, tmp_path):
    workspace = Workspace(tmp_path / "workspace", create=True)
    with serve(workspace.folder, "run", APP, module="streamlit") as url, client(url) as http:
        assert http.get("/").status_code == 401
        with pytest.raises(InvalidStatus):
            websocket(http)
        for _ in range(6):  # these are no wrong guesses
            reply = http.post("/", data={"email": workspace.secrets.email, "password": workspace.secrets.password})
            assert (reply.status_code, "Label Studio is not answering" in reply.text) == (503, True)


def test_loopback_is_open_only_to_this_machine(stack):
    with client(stack.dashboard) as http:
        assert http.get("/roles").text == ALL
        for header in "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Forwarded", "Via", "Host":
            assert http.get("/roles", headers={header: "a_proxy.example.org"}).status_code == 401
        with pytest.raises(InvalidStatus):
            websocket(http, **{"X-Forwarded-For": "192.0.2.7"})


def test_nothing_but_health_is_served_without_signing_in(board):
    claim = {"X-GeoAnno-Visitor": '[[1, "admin@geoanno.local"], ["manager"]]'}
    with client(board, **claim) as http:
        assert http.get("/_stcore/health").text == "ok"
        for path in "/", "/sites", "/media/a.xlsx", "/media/_stcore/health", "/_stcore/metrics", "/_stcore/host-config":
            assert http.get(path).status_code == 401
        for method in "PUT", "POST", "DELETE":
            assert http.request(method, "/_stcore/upload_file/a/b").status_code == 401
        with pytest.raises(InvalidStatus):
            websocket(http, **claim)


def test_only_the_named_get_in_and_only_to_their_own_pages(stack, board, join):
    annotator, analyst = join(), join("--analyst")
    with client(board) as http:
        assert sign_in(http, annotator).status_code == 403
        assert not http.cookies
        reply = sign_in(http, analyst, "/agreement?project=x", email=analyst.secrets["email"].upper())
        assert (reply.status_code, reply.headers["Location"]) == (303, "./agreement?project=x")
        assert "HttpOnly" in reply.headers["Set-Cookie"]
        assert http.get("/").headers["Cache-Control"] == "no-store"
        with websocket(http, **{"X-GeoAnno-Visitor": '[null, ["manager"]]'}) as stream:
            for page in "access coverage agreement adjudication suspects people bootstrap models comparison".split():
                assert "This page is for managers" in open_page(stream, page)[1]
        with pytest.raises(InvalidStatus):  # a page of Label Studio's has the cookie sent for it too
            websocket(http, Origin=stack.url)
        with websocket(http, Origin="https://board.example.org", **{"X-Forwarded-Host": "board.example.org"}) as stream:
            assert "Resolve addresses" in open_page(stream, "resolve")[1]
        assert http.post("/sign-out", headers={"Origin": stack.url}).status_code == 403

        copied = dict(http.cookies)
        http.post("/sign-out")
        http.cookies.update(copied)
        assert http.get("/").status_code == 401
    log = (stack.workspace / "logs" / "access.log").read_text()
    assert f"{analyst.secrets['email']} signed in from 127.0.0.1" in log
    assert stack.secrets["password"] not in log


def test_losing_a_role_ends_the_open_page_which_cannot_be_resumed(stack, board, join, geoanno):
    both = join("--manager", "--analyst")
    remove = "people", "remove", both.secrets["email"], "--workspace", stack.workspace
    with client(board) as http:
        sign_in(http, both)
        with websocket(http) as stream:
            session, shown = open_page(stream, "access")
            assert "Name someone" in shown
        with websocket(http, session) as stream:
            assert open_page(stream, "access")[0] == session
            geoanno(*remove, "--manager")
            with pytest.raises(ConnectionClosed):
                open_page(stream, "access")
        with websocket(http, session) as stream:
            fresh, shown = open_page(stream, "access")
            assert (fresh != session, "This page is for managers" in shown) == (True, True)
        geoanno(*remove)
        assert http.get("/").status_code == 401


def test_a_name_belongs_to_the_account_and_not_to_its_email(stack, board, join, geoanno):
    first = join("--manager")
    email = first.secrets["email"]
    stack.api("DELETE", f"/users/{first.api('GET', '/current-user/whoami')['id']}/")
    code, _, message = geoanno("people", "add", email, "--analyst", "--workspace", stack.workspace)
    assert (code, "no account" in message) == (2, True)
    with client(board) as http:
        assert sign_in(http, join(email=email)).status_code == 403


def test_guessing_is_cut_off_without_locking_out_other_computers(board, join):
    manager = join("--manager")
    with client(board, **{"X-Forwarded-For": "192.0.2.1"}) as http:
        replies = [sign_in(http, manager, password=f"guess {number}").status_code for number in range(6)]
        assert replies == [401] * 5 + [429]
        assert sign_in(http, manager).status_code == 429
        assert '"><b>' not in sign_in(http, manager, email='"><b>').text
    with client(board, **{"X-Forwarded-For": "192.0.2.2"}) as http:
        assert sign_in(http, manager).status_code == 303


def test_a_sign_in_needs_no_backend_and_a_refused_token_has_its_own_reason(stack, monkeypatch, tmp_path):
    def begin(workspace):
        monkeypatch.setattr(visits, "workspace", lambda: workspace)
        with ThreadPoolExecutor() as pool:
            credentials = stack.secrets["email"], stack.secrets["password"], ""
            return pool.submit(anyio.run, visits.Visits().begin, *credentials).result()

    ours = Workspace(stack.workspace)
    addresses = replace(saved_addresses(ours), backend=f"http://127.0.0.1:{free_ports(1)}")
    monkeypatch.setenv(ADDRESSES, json.dumps(asdict(addresses)))
    assert begin(ours)
    with pytest.raises(visits.RefusedError) as refused:
        begin(Workspace(tmp_path / "with another token", create=True))
    assert refused.value.reason is visits.Reason.TOKEN


def test_a_visit_expires(stack, monkeypatch):
    monkeypatch.setattr(visits, "workspace", lambda: Workspace(stack.workspace))
    signed_in = visits.Visits()
    with ThreadPoolExecutor() as pool:  # Playwright keeps an event loop running in this thread
        token = pool.submit(anyio.run, signed_in.begin, stack.secrets["email"], stack.secrets["password"], "").result()
    assert signed_in.visitor(token).roles == {"manager"}
    monkeypatch.setattr(visits, "time", SimpleNamespace(time=lambda: time.time() + 12 * 3600))
    assert signed_in.visitor(token) is None
