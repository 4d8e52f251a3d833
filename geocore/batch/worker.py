"""What runs on a Dask worker."""

import logging
import pickle
from functools import lru_cache
from threading import Lock
from typing import Any

from geocore.batch.parcels import build
from geocore.errors import InputError

_loading = Lock()


def work(client_build: str, job: bytes, partition: bytes) -> bytes | str:
    """The pickled result, or a message for the user: Dask would write an exception, and its rows, to the log."""
    if client_build != build():
        from distributed import get_worker

        return (
            f"The worker at {get_worker().address} has GeoAnno {build()}, and this is {client_build}. "
            "Install the same on every machine, and restart the workers."
        )
    try:
        with _loading:
            function = _loaded(job)
        return pickle.dumps(function(pickle.loads(partition)))
    except InputError as error:
        return str(error)


@lru_cache(maxsize=2)
def _loaded(job: bytes) -> Any:
    logging.getLogger("distributed.worker").info("GeoAnno is loading a job of %d bytes", len(job))
    return pickle.loads(job)
