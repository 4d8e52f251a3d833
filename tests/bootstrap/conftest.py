import pytest

from tests.bootstrap.invented import LISTED, deliveries


@pytest.fixture
def pile(tmp_path):
    """A file of raw records, and a list that lacks some of their communities."""
    (tmp_path / "raw.txt").write_text("".join(f"{record.text}\n" for record in deliveries(240)), "utf-8")
    (tmp_path / "names.txt").write_text("\n".join(LISTED), "utf-8")
    return tmp_path / "raw.txt", tmp_path / "names.txt"
