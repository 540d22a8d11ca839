"""Debian's PgBouncer in transaction mode, in front of one of the tests' databases."""

import contextlib
import copy
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from .postgres import USER, leave_root
from .waiting import eventually

SETTINGS = """
[databases]
* = host={host} port={port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {own_port}
unix_socket_dir =
auth_type = md5
auth_file = users
pool_mode = transaction
default_pool_size = {sessions}
"""


@contextlib.contextmanager
def pooled(database, sessions):
    """Gives the same database, reached through a pool of that many sessions."""
    program = shutil.which("pgbouncer", path="/usr/sbin:/usr/bin")
    assert program, "install Debian's `pgbouncer`"
    behind = database.server
    with tempfile.TemporaryDirectory(prefix="reeve-pgbouncer-") as name, socket.socket() as keeper:
        folder = Path(name)
        keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        keeper.bind(("127.0.0.1", 0))
        port = keeper.getsockname()[1]
        (folder / "users").write_text(f'"{USER}" "{behind.password}"\n')
        (folder / "settings").write_text(
            SETTINGS.format(host=behind.host, port=behind.port, own_port=port, sessions=sessions)
        )
        through = copy.copy(database)
        through.url = database.url.replace(f":{behind.port}/", f":{port}/")
        with subprocess.Popen([*leave_root(folder), program, "settings"], cwd=folder) as pooler:
            try:
                eventually(lambda: through.sql("select 1"), what="PgBouncer to start")
                yield through
            finally:
                pooler.kill()
