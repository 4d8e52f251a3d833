import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from geocore.workspace import Workspace
from geocore.workspace.people import FILE, Account, Role, grant, named_people


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace", create=True)


def test_the_commands_name_list_and_invite(stack, join, geoanno):
    email, where = join("--analyst").secrets["email"], ("--workspace", stack.workspace)
    assert geoanno("people", "add", email, *where)[0] == 2
    assert geoanno("people", "add", email.upper(), "--manager", *where)[0] == 0
    admin, *named = geoanno("people", "list", *where)[1]
    assert admin == {"email": stack.secrets["email"], "roles": ["manager"]}
    assert {"email": email, "roles": ["analyst", "manager"]} in named
    assert stack.run("people", "invite").stdout.strip() == stack.url + stack.api("GET", "/invite")["invite_url"]


def test_people_are_listed_and_removed_while_nothing_runs(workspace, geoanno):
    grant(workspace, Account(7, "li@example.org"), list(Role), "a test")
    where = "--workspace", workspace.folder
    assert geoanno("people", "remove", "Li@example.org", "--manager", *where)[0] == 0
    assert geoanno("people", "remove", "li@example.org", "--manager", *where)[0] == 2
    assert geoanno("people", "list", *where)[1] == [{"email": "li@example.org", "roles": ["analyst"]}]
    assert geoanno("people", "remove", "li@example.org", *where)[0] == 0
    assert named_people(workspace) == {}


def test_managers_who_name_people_at_once_lose_nobody(workspace):
    accounts = [Account(number, f"{number}@example.org") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda account: grant(workspace, account, [Role.ANALYST], "a test"), accounts))
    assert sorted(named_people(workspace)) == accounts


@pytest.mark.parametrize(("saved", "cause"), [("{", "damaged"), (json.dumps({"format": 2}), "newer GeoAnno")])
def test_a_file_that_cannot_be_read_is_reported_and_kept(workspace, geoanno, saved, cause):
    (workspace.folder / FILE).write_text(saved)
    code, _, message = geoanno("people", "remove", "li@example.org", "--workspace", workspace.folder)
    assert (code, cause in message, (workspace.folder / FILE).read_text()) == (2, True, saved)
