import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.stack import wait_for
from geocore import InputError, Record, load_model
from geocore.batch import cluster as cluster_module
from geocore.batch.jobs import Tag
from geocore.batch.running import run

ROOT = Path(__file__).parents[2]


def written(*names):
    return [Path(name).read_bytes() for name in names if Path(name).exists()]


@pytest.mark.parametrize(
    ("name", "output"), [("tag", "a.jsonl"), ("resolve", "a.parquet"), ("autolabel", "a.bio"), ("sites", "a.csv")]
)
def test_a_cluster_writes_the_same_bytes(geoanno, commands, partition_rows, cluster, name, output):
    partition_rows(7)
    assert geoanno(*commands[name], "-o", output)[0] == 0
    alone, files = written(output, "aside.csv"), set(Path().iterdir())
    for path in output, "aside.csv":
        Path(path).unlink(missing_ok=True)
    assert geoanno(*commands[name], "-o", output, "--scheduler", cluster.address)[0] == 0
    assert written(output, "aside.csv") == alone and set(Path().iterdir()) == files


def test_a_users_model_travels_and_loads_once_a_worker(geoanno, commands, partition_rows, cluster):
    def loads():
        return [cluster.log(process).count("GeoAnno is loading") for process in cluster.processes]

    partition_rows(3)
    shutil.copytree(load_model("delivery").folder, "mine")
    command, before = ["tag", "addresses.jsonl", "--model", "mine", "--min-score", "0.9"], loads()
    assert geoanno(*command, "--scheduler", cluster.address)[:2] == geoanno(*command)[:2]
    assert max(now - then for now, then in zip(loads(), before, strict=True)) == 1


def test_a_few_partitions_are_in_flight_and_a_killed_worker_loses_none(cluster, partition_rows):
    partition_rows(1)
    job, records = Tag(load_model("address"), None), [Record(f"文三路{n}号") for n in range(40)]
    rows, results, pids = iter(records), [], cluster.client.run(os.getpid)
    with run(job, rows, print, cluster.address) as blocks:
        results += [next(blocks) for _ in range(10)]
        assert rows.__length_hint__() >= 20
        holders = wait_for(lambda: [at for at, keys in cluster.client.has_what().items() if len(keys) > 1])
        cluster.kill_worker(pids[holders[0]])  # with results that have not been fetched
        results += blocks
    cluster.add_workers()
    assert results == [job([record]) for record in records]


def test_a_killed_client_goes_on_from_its_finished_partitions(geoanno, commands, partition_rows, cluster):
    command, kept = [*commands["tag"], "-o", "out.jsonl", "--scheduler", cluster.address], Path(".out.jsonl.partitions")
    # It halts after its twentieth partition, so that it cannot finish before it is killed.
    halting = (
        "import signal; from geocore.batch import running; running.PARTITION_ROWS, running.PROGRESS_SECONDS = 2, 0\n"
        "from apps.cli import main, tagging; tagging.say = lambda said: said.startswith('40 ') and signal.pause()\n"
        "main.main()"
    )
    before = set(Path().iterdir())
    with subprocess.Popen([sys.executable, "-c", halting, *command], env=os.environ | {"PYTHONPATH": ROOT}) as client:
        try:
            wait_for(lambda: len(list(kept.glob("[!.]*"))) == 20 or client.poll())
        finally:
            client.kill()
    assert set(Path().iterdir()) == before | {kept} and kept.stat().st_mode & 0o777 == 0o700
    partition_rows(2)
    code, _, said = geoanno(*command)
    assert code == 0 and "reused from an earlier run: 20." in said and not kept.exists()
    geoanno(*commands["tag"], "-o", "alone.jsonl")
    assert written("out.jsonl") == written("alone.jsonl")


@pytest.mark.parametrize(("option", "edit", "reused"), [([], "朝阳区", 11), (["--min-score", "0.99"], "", 0)])
def test_only_the_same_rows_and_options_are_reused(geoanno, commands, partition_rows, cluster, option, edit, reused):
    partition_rows(10)
    given, remote = Path("addresses.jsonl"), ["-o", "out.jsonl", "--scheduler", cluster.address]
    good = given.read_text()
    given.write_text(f'{good}{{"text": ""}}\n{{\n')
    code, _, said = geoanno(*commands["tag"], *remote)
    assert code == 2 and "line 122" in said and "Run the same command again" in said
    given.write_text(good.replace('": "', f'": "{edit}', 1), "utf-8")
    said = geoanno(*commands["tag"], *option, *remote)[2]
    assert f"earlier run: {reused}." in said if reused else "earlier run" not in said
    geoanno(*commands["tag"], *option, "-o", "alone.jsonl")
    assert written("out.jsonl") == written("alone.jsonl")


def test_partitions_that_others_could_have_written_are_refused(geoanno, commands, cluster):
    (folder := Path(".out.jsonl.partitions")).mkdir()
    folder.chmod(0o777)
    code, _, said = geoanno(*commands["tag"], "-o", "out.jsonl", "--scheduler", cluster.address)
    assert code == 2 and "not yours alone" in said and folder.exists()


def test_a_bad_rows_message_survives_the_trip_and_stays_out_of_the_logs(cluster):
    job, rows = Tag(load_model("address"), None), [Record(b"secret")]
    with (
        pytest.raises(InputError, match="is b'secret', not a string"),
        run(job, rows, print, cluster.address) as blocks,
    ):
        list(blocks)
    assert not any("secret" in cluster.log(process) for process in cluster.processes)


def test_a_cluster_that_cannot_work_says_why(geoanno, commands, empty_cluster, monkeypatch):
    def complaint():
        code, _, said = geoanno(*commands["tag"], "--scheduler", empty_cluster.address)
        assert code == 2 and len(said.splitlines()) == 1
        return said

    with monkeypatch.context() as patch:
        patch.setattr(cluster_module, "WORKER_SECONDS", 0.1)
        assert "it has no workers" in complaint()
    empty_cluster.add_workers(preload="import sys; sys.modules['geocore'] = None")
    assert "cannot run GeoAnno" in complaint()
    empty_cluster.client.run(lambda: __import__("sys").modules.pop("geocore"))
    monkeypatch.setattr(cluster_module, "build", lambda: "0.0.1")
    assert "and this is 0.0.1" in complaint()

    def rows():
        empty_cluster.stop()
        yield Record("文三路")

    with (
        pytest.raises(InputError, match="connection was lost"),
        run(len, rows(), print, empty_cluster.address) as sizes,
    ):
        list(sizes)


def test_an_unreachable_scheduler_is_named(geoanno, commands, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for address in f"tcp://127.0.0.1:{unheard.getsockname()[1]}", "tcp://127.0.0.1:port", "tpc://127.0.0.1":
            code, _, said = geoanno(*commands["tag"], "-o", "out.jsonl", "--scheduler", address)
            assert code == 2 and f"{address}: no Dask scheduler answers" in said and not list(Path().glob("*out*"))


def test_a_missing_extra_names_its_install_command(geoanno, commands, monkeypatch):
    monkeypatch.delitem(sys.modules, cluster_module.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    code, _, said = geoanno(*commands["tag"], "--scheduler", "tcp://127.0.0.1:1")
    assert code == 2 and "[dask]" in said
