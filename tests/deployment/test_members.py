"""What a stranger and an invited annotator can do in Label Studio."""

import socket
from base64 import b64encode

import httpx
import pytest

from benchmarks.stack import wait_for


@pytest.fixture(scope="module")
def member(stack):
    return stack.join("curious.member@example.org")


@pytest.fixture
def project(stack):
    project = stack.status()["projects"]["delivery"]["id"]
    wait_for(lambda: stack.api("GET", "/webhooks/", project=project)[0]["headers"])
    return project


@pytest.mark.parametrize("page", ["/user/signup/", "/user/signup/?token=guessed"])
def test_nobody_signs_up_without_the_invitation(stack, member, page):
    assert stack.signed_in("stranger@example.org", page).http.get("/projects/").status_code == 401
    assert member.api("GET", "/current-user/whoami")["email"] == "curious.member@example.org"
    assert "stranger@example.org" not in [user["email"] for user in stack.api("GET", "/users/")]


def test_a_member_reads_no_secret(stack, member, project):
    [backend], [webhook] = (stack.api("GET", path, project=project) for path in ("/ml/", "/webhooks/"))
    basic = b64encode(f"geoanno:{stack.secrets['backend']}".encode()).decode()
    secrets = [basic, webhook["headers"]["Authorization"], stack.api("GET", "/invite")["token"]]
    secrets += [stack.secrets[name] for name in ("password", "token", "backend")]
    paths = f"""
        /api/webhooks/?project={project} /api/webhooks/{webhook["id"]}/ /api/ml/?project={project}
        /api/ml/{backend["id"]} /api/invite /api/organizations/ /api/organizations/1
        /api/organizations/1/memberships /api/users/
        /api/projects/{project}/ /api/current-user/token /version/ /admin/authtoken/tokenproxy/ /user/account/
    """.split()
    shown = {path: member.http.get(stack.url + path, follow_redirects=True).text for path in paths}
    assert not [path for path, text in shown.items() if any(secret in text for secret in secrets)]
    assert backend["url"] in shown[f"/api/ml/?project={project}"]  # the labelling page asks for this


def test_only_the_admin_changes_models_invitations_and_other_accounts(stack, member, project):
    [backend] = stack.api("GET", "/ml/", project=project)
    admin, own = (someone.api("GET", "/current-user/whoami")["id"] for someone in (stack, member))
    by_token = {"Authorization": f"Token {member.api('GET', '/current-user/token')['token']}"}
    for method, path in [
        ("POST", "/ml/"),
        ("PATCH", f"/ml/{backend['id']}"),
        ("POST", "/webhooks/"),
        ("POST", "/jwt/settings"),
        ("PATCH", "/session-policy/"),
        ("POST", "/invite/reset-token"),
        ("POST", "/users/"),
        ("PATCH", f"/users/{admin}/"),
    ]:
        for headers in {}, by_token:
            assert "Only the administrator" in member.http.request(method, path, json={}, headers=headers).text, path
    assert member.api("PATCH", f"/users/{own}/", {"first_name": "Curious"})["first_name"] == "Curious"


def test_a_webhooks_headers_open_nothing_else_in_the_backend(stack, project):
    [webhook] = stack.api("GET", "/webhooks/", project=project)
    with httpx.Client(
        base_url=stack.backend.base_url, headers=webhook["headers"], trust_env=False, timeout=60
    ) as holder:
        assert holder.post("/webhook", json={}).status_code == 200
        assert holder.post("/predict", json={"project": project, "tasks": []}).status_code == 401


def test_label_studio_calls_no_other_port_of_the_backends_host(stack, project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        replies = [
            stack.http.post("/ml/", json={"project": project, "url": url, "title": "other"}),
            stack.http.post("/webhooks/", json={"project": project, "url": url}),
            stack.http.post(f"/projects/{project}/import", data={"url": f"{url}/tasks.json"}),
        ]
        assert all(reply.is_client_error and "reserved network address" in reply.text for reply in replies)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_guessing_a_password_is_cut_short_for_that_account_alone(stack, member):
    with httpx.Client(base_url=stack.url, trust_env=False, timeout=60) as visitor:
        form = {"email": "Guessed@example.org", "csrfmiddlewaretoken": visitor.get("/user/login/").cookies["csrftoken"]}
        assert [visitor.post("/user/login/", data=form).status_code for _ in range(21)] == [200] * 20 + [429]
    assert stack.signed_in(member.secrets["email"]).http.get("/projects/").is_success
