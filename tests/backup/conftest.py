import pytest

from geocore.workspace import Workspace
from geocore.workspace.investigations import create_investigation


@pytest.fixture
def workspace(tmp_path):
    """A stopped one, with a row, a model, an upload and a file that no code knows of."""
    made = Workspace(tmp_path / "workspace", create=True)
    create_investigation(made, "一月")
    for name in "models/project-1/v1/weights", "label-studio/media/upload/1/病例.txt", "future/state.json":
        (made.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (made.folder / name).write_text(name)
    return made


@pytest.fixture
def backup(geoanno, workspace, tmp_path):
    code, [row], _ = geoanno("backup", tmp_path, "--workspace", workspace.folder)
    assert code == 0
    return tmp_path / row["file"]
