from ml_backend.client import REMOVED, LabelStudio


def test_people_who_have_left_keep_their_names_and_stay_apart(monkeypatch):
    client = LabelStudio("http://127.0.0.1:1", "invented")
    users = [{"id": 1, "email": "a@example.org"}, {"id": 2, "email": REMOVED}, {"id": 3, "email": REMOVED}]
    monkeypatch.setattr(client, "call", lambda *_: users)
    assert [client.email(user) for user in (1, 2, 3, None)] == ["a@example.org", "user 2", "user 3", ""]
    assert [client.email(user, "known") for user in (1, 2, None)] == ["a@example.org", "known", "known"]
