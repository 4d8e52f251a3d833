"""A real PostgreSQL server, for as long as a block lasts."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.stack import free_ports


@contextmanager
def postgresql_server(*initdb_options):
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")][0]
    if not found:
        pytest.skip("needs PostgreSQL's initdb")
    user, port = "postgres" if os.geteuid() == 0 else None, free_ports(1)  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [Path(found).with_name(program), "-D", folder, *arguments], user=user, cwd=folder, check=True
            )

        run("initdb", *initdb_options, "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-l", f"{folder}/log", "-o", f"-p {port} -k {folder} -h 127.0.0.1 -F", "start")
        try:
            yield SimpleNamespace(port=port, socket=folder, programs=Path(found).parent)
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
