"""The results that a cluster has finished, kept beside the output so that a run can be resumed."""

import os
import pickle
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from geocore.errors import InputError
from geocore.formats.output import replacing


class Finished:
    """A key is a digest of all that a result depends on, so a result is never reused for something else."""

    def __init__(self, output: Path, say: Callable[[str], None]) -> None:
        self.folder, self.reused, self._say = output.with_name(f".{output.name}.partitions"), 0, say
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"{output}: cannot be written ({error.strerror}). Choose another place.") from error
        # Results are pickles, so one that somebody else put there could run code.
        status = self.folder.lstat()
        if os.name == "posix" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
            raise InputError(f"{self.folder} is not yours alone, so it is not used. Remove it, or write elsewhere.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure and any(self.folder.iterdir()):
            self._say(f"The finished partitions are in {self.folder}. Run the same command again to go on from them.")
            return
        shutil.rmtree(self.folder)
        if self.reused:
            self._say(f"Partitions reused from an earlier run: {self.reused:,}.")

    def reuse(self, key: str) -> bool:
        is_there = (self.folder / key).exists()
        self.reused += is_there
        return is_there

    def keep(self, key: str, result: bytes) -> None:
        with replacing(self.folder / key) as draft:
            draft.write_bytes(result)

    def read(self, key: str) -> Any:
        return pickle.loads((self.folder / key).read_bytes())
