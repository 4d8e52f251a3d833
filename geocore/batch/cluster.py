"""Sends partitions to a Dask cluster, a few ahead of the one whose result is awaited."""

import pickle
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError
from contextlib import contextmanager
from threading import Event
from typing import Any, NamedTuple

from geocore.batch.finished import Finished
from geocore.batch.parcels import build, digest, pack
from geocore.errors import InputError, missing_extra

try:
    import dask.config
    from distributed import Client, Future, KilledWorker
    from distributed.exceptions import WorkerStartTimeoutError
except ImportError as error:
    raise missing_extra("--scheduler", "dask") from error

PARTITIONS_A_THREAD = 3  # over two, or Dask would keep them all on the first worker that has the job
CONNECT_SECONDS, WORKER_SECONDS = 10, 20
_SETTINGS = {
    # A model is meant to travel in the graph: unlike scattered data, it then outlives the worker that held it.
    "distributed.admin.large-graph-warning-threshold": "1 TB",
    "distributed.admin.low-level-log-length": 0,  # or the last thousand partitions would stay in memory
}


class _Sent(NamedTuple):
    rows: int
    key: str
    future: Future | None  # None if an earlier run finished it


@contextmanager
def connect(address: str, job: object) -> Iterator["Cluster"]:
    with dask.config.set(_SETTINGS):
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise InputError(
                f"--scheduler {address}: no Dask scheduler answers there ({error}). "
                "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
            ) from error
        with client:
            yield Cluster(client, address, pack(job))


class Cluster:
    def __init__(self, client: Client, address: str, job: bytes) -> None:
        self._client, self._address, self._name = client, address, f"geoanno-{uuid.uuid4().hex}"
        self._job_digest = digest(build().encode(), job).encode()
        self._job = client.submit(bytes, job, key=(f"{self._name}-job", 0))
        self._work = _portable_work()

    def results(self, partitions: Iterable[Sized]) -> Iterator[tuple[int, Any]]:
        """Each partition's size and result."""
        for rows, _, future in self._ahead(partitions, lambda key: False):
            assert future is not None
            yield rows, pickle.loads(self._result(future))

    def complete(self, partitions: Iterable[Sized], finished: Finished) -> Iterator[tuple[int, str]]:
        """Each partition's size, and the key under which its result now is among the finished."""
        for rows, key, future in self._ahead(partitions, finished.reuse):
            if future is not None:
                finished.keep(key, self._result(future))
            yield rows, key

    def _ahead(self, partitions: Iterable[Sized], is_finished: Callable[[str], bool]) -> Iterator[_Sent]:
        waiting = deque[_Sent]()
        try:
            for number, partition in enumerate(partitions):
                key = digest(self._job_digest, packed := pack(partition))
                with self._explained():
                    future = None if is_finished(key) else self._submit(number, packed)
                    most = PARTITIONS_A_THREAD * sum(self._client.nthreads().values())
                waiting.append(_Sent(len(partition), key, future))
                while len(waiting) > most:
                    yield waiting.popleft()
        except InputError:  # a bad row: what comes before it is still good, as it is without a cluster
            yield from waiting
            raise
        yield from waiting

    def _submit(self, number: int, partition: bytes) -> Future:
        return self._client.submit(self._work, build(), self._job, partition, key=(self._name, number))

    def _result(self, future: Future) -> bytes:
        done = Event()
        with self._explained():
            future.add_done_callback(lambda _: done.set())
            while not done.wait(1):
                self._client.wait_for_workers(1, WORKER_SECONDS)
            result = future.result()
        if isinstance(result, str):
            raise InputError(result)
        return result

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except WorkerStartTimeoutError as error:
            raise InputError(
                f"--scheduler {self._address}: it has no workers. Start some with `dask worker {self._address}`."
            ) from error
        except KilledWorker as error:
            raise InputError(
                f"Workers keep dying on one partition, the last at {error.last_worker.address}. "
                "Read its log: each needs 1 GB of memory, and the same Python as here."
            ) from error
        except (OSError, CancelledError, RuntimeError) as error:
            if self._client.status == "running":
                raise
            raise InputError(f"--scheduler {self._address}: the connection was lost. Check the scheduler.") from error


def _portable_work() -> Callable[..., bytes | str]:
    """Dask sends a nested function as its code. So the scheduler needs no GeoAnno, and a worker can say it has none."""

    def geoanno(*arguments: Any) -> bytes | str:
        try:
            from geocore.batch.worker import work
        except ImportError as error:
            from distributed import get_worker

            return (
                f"The worker at {get_worker().address} cannot run GeoAnno ({error}). Install it there, as it is here."
            )
        return work(*arguments)

    return geoanno
