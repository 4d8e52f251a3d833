import json
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from apps.cli.main import main
from benchmarks.stack import Stack
from tests.invented import neighbours, reports
from tests.postgresql import postgresql_server

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    return _fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped_in_ci((yield))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two processes share the work. One starts the `stack` and runs all its tests; other files go whole to either."""
    on_stack = {item.path for item in items if "stack" in item.fixturenames}
    items.sort(key=lambda item: item.path not in on_stack)
    for item in items:
        item.add_marker(pytest.mark.xdist_group("stack" if item.path in on_stack else "-".join(item.path.parts[-2:])))


def _fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI runs every test, and this one was skipped: {report.longrepr}"
    return report


@pytest.fixture
def geoanno(capsys):
    """Runs a command in this process: returns its exit code, its JSON lines and its messages."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return stopped.value.code, [json.loads(line) for line in out.split("\n") if line], err

    return run


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """A running `geoanno up`, with the real Label Studio."""
    running = Stack(tmp_path_factory.mktemp("stack") / "workspace").start()
    yield running
    running.stop()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def postgresql():
    """The URL of an empty database on a server of its own."""
    with postgresql_server("-U", "geoanno", "-A", "trust") as server:
        yield f"postgresql://geoanno@127.0.0.1:{server.port}/postgres"


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of an untrained BERT that knows the invented texts' characters."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("encoder")
    characters = sorted({c for record in reports(60) + neighbours(60) for c in record.text})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    transformers.BertTokenizer({token: i for i, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    return str(folder)
