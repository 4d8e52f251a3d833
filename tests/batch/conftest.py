import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

from benchmarks.stack import wait_for
from geocore.batch import running

ESTATES = ["锦澜花园", "翠柳湾", "听荷雅苑"]  # invented
PLACES = ["浙江省杭州市西湖区", "朝阳区", "深圳南山区", "梅列区列东街", "湖南省武汉市", "青禾区", ""]


class Cluster:
    """A real scheduler and real workers on loopback, in a folder where none of the client's relative paths exist."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self._start(
            "scheduler", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file
        )
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"), what="the scheduler")
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def add_workers(self, count=1, preload=None):
        wanted, options = len(self.client.nthreads()) + count, ["--preload", preload] if preload else []
        options += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        for _ in range(count):
            self._start("worker", self.address, "--local-directory", ".", *options)
        self.client.wait_for_workers(wanted, 120)

    def kill_worker(self, pid):
        left = len(self.client.nthreads()) - 1
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: len(self.client.nthreads()) == left, what="the worker to be missed")

    def log(self, process):
        return (self.folder / f"{self.processes.index(process)}.log").read_text()

    def stop(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, program, *arguments):
        with (self.folder / f"{len(self.processes)}.log").open("wb") as log:
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host", "127.0.0.1", *arguments]
            environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
            self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    started = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        started.add_workers(2)
        yield started
    finally:
        started.stop()


@pytest.fixture
def empty_cluster(tmp_path_factory):
    started = Cluster(tmp_path_factory.mktemp("cluster"))
    yield started
    started.stop()


@pytest.fixture(autouse=True)
def no_progress(monkeypatch):
    """It would show only on a slow machine."""
    monkeypatch.setattr(running, "PROGRESS_SECONDS", 10**6)


@pytest.fixture
def partition_rows(monkeypatch):
    return lambda rows: monkeypatch.setattr(running, "PARTITION_ROWS", rows)


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Each command's arguments, on invented files in the current folder."""
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    texts = [f"{rng.choice(PLACES)}文三路{rng.randint(1, 9)}号{rng.choice([*ESTATES, ''])}" for _ in range(120)]
    rows = [{"id": n, "地址": text} | ({"省": "吉林"} if n > 60 else {}) for n, text in enumerate(texts)]
    stories = [
        {
            "id": n,
            "city": "深圳市",
            "text": f"男，{n % 40}岁，现住{text}。1月{n % 20 + 1}日到{rng.choice(ESTATES)}聚餐后发热。",
        }
        for n, text in enumerate(texts[:40] * 2)
    ]
    for name, content in ("addresses", rows), ("reports", stories):
        Path(f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in content))
    Path("estates.txt").write_text("\n".join(ESTATES), "utf-8")
    Path("units.csv").write_text("name,kind,place\n青禾区,unit,杭州市\n", "utf-8")
    return {
        "tag": ["tag", "addresses.jsonl", "--model", "address"],
        "resolve": ["resolve", "addresses.jsonl", "--units", "units.csv", "--within-column", "省", "--parts"],
        "autolabel": ["autolabel", "addresses.jsonl", "--dictionary", "estates.txt", "--set-aside", "aside.csv"],
        "sites": ["sites", "reports.jsonl", "--year", "2020"],
    }
