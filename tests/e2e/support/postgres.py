"""Debian's PostgreSQL, as a server of the tests' own in a temporary folder."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from .waiting import PATIENCE, eventually

USER = "reeve"
NOBODY = 65534
SETTINGS = {
    "unix_socket_directories": "",
    "max_connections": 200,
    "shared_buffers": "32MB",
    # Tests end processes and never the machine, so what was written survives without a sync.
    "fsync": "off",
    "full_page_writes": "off",
    # SCRAM is slow on purpose, and the tests make thousands of connections.
    "password_encryption": "md5",
}


def program(name):
    found = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    newest = max(found, key=lambda path: float(path.parts[-3]), default=None)
    assert newest, f"{name} is not under /usr/lib/postgresql: install Debian's `postgresql`"
    return newest


def leave_root(folder):
    """A wrapper for commands that refuse to run as root. Their user gets `folder`."""
    if os.geteuid() != 0:
        return []
    if Path("/proc/self/uid_map").read_text().split()[2] == "1":
        # This user namespace has no user but root, so another one gives root a new name.
        return ["unshare", f"--map-user={NOBODY}", f"--map-group={NOBODY}"]
    os.chown(folder, NOBODY, NOBODY)
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


class Postgres:
    """Listens only on `host`, with a random password. `wrapper` is a command that execs it."""

    def __init__(self, host="127.0.0.1", wrapper=()):
        self.host = host
        self.password = secrets.token_hex(16)
        # Not under pytest's folders, which no other user can enter.
        self.folder = Path(tempfile.mkdtemp(prefix="reeve-postgres-"))
        self._wrapper = [*wrapper, *leave_root(self.folder)]
        self._numbers = itertools.count(1)
        self._process = None
        # Bound and not listening, it keeps the port while PostgreSQL is down.
        self._port_keeper = socket.socket()
        self._port_keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._port_keeper.bind(("127.0.0.1", 0))
        self.port = self._port_keeper.getsockname()[1]

    def start(self):
        """Returns once it responds."""
        self.launch()

        def answers():
            if self._process.poll() is not None:
                raise RuntimeError(f"PostgreSQL exited:\n{self.log}")
            return Database(self, "postgres").sql("select 1")

        eventually(answers, what="PostgreSQL to start")
        return self

    def launch(self):
        if not (self.folder / "data").exists():
            self._initialise()
        settings = {**SETTINGS, "listen_addresses": self.host, "port": self.port}
        flags = [f"--{name}={value}" for name, value in settings.items()]
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                [*self._wrapper, program("postgres"), "-D", "data", *flags],
                cwd=self.folder,
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _initialise(self):
        (self.folder / "password").write_text(self.password)
        (self.folder / "password").chmod(0o644)
        flags = f"-D data -U {USER} -E UTF8 --auth=md5 --pwfile=password --no-sync"
        _run([*self._wrapper, program("initdb"), *flags.split()], cwd=self.folder)
        (self.folder / "data" / "pg_hba.conf").write_text("host all,replication all samenet md5\n")

    def follow(self, primary):
        """Makes this a standby that streams from `primary`, and starts it."""
        self.password = primary.password
        source = Database(primary, "postgres").url
        flags = ["-D", "data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        _run([*self._wrapper, program("pg_basebackup"), *flags, "-d", source], cwd=self.folder)
        return self.start()

    def stop(self, crash=False):
        """Ends every session. With `crash` there is no checkpoint, so the next start recovers."""
        self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self._process.wait(2 * PATIENCE)

    def restart(self, crash=False):
        self.stop(crash)
        return self.start()

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def new_database(self):
        database = Database(self, f"reeve_{next(self._numbers)}")
        Database(self, "postgres").sql(f"create database {database.name}")
        return database

    def close(self):
        if self.running:
            self.stop(crash=True)
        self._port_keeper.close()
        shutil.rmtree(self.folder)


class Database:
    """`url` is what `--store` takes."""

    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.url = f"postgres://{USER}:{server.password}@{server.host}:{server.port}/{name}"

    def sql(self, statements):
        """The rows of the result, each a list of texts."""
        flags = ["-XAtq", "--field-separator=\t", "--set=ON_ERROR_STOP=1"]
        printed = _run([program("psql"), *flags, self.url], input=statements)
        return [line.split("\t") for line in printed.splitlines()]

    def dump(self):
        """Every row as text, in which bytes are in hex."""
        return _run([program("pg_dump"), "--data-only", self.url])

    def row_bytes(self):
        """The size of Reeve's live rows. When dead ones give up their space is up to vacuum."""
        tables = self.sql("select tablename from pg_tables where schemaname = 'reeve'")
        sizes = (f"select coalesce(sum(pg_column_size(t)), 0) from reeve.{t} t;" for (t,) in tables)
        return sum(int(size) for (size,) in self.sql("".join(sizes)))

    def drop(self):
        Database(self.server, "postgres").sql(f"drop database {self.name} with (force)")


def _environment():
    """Without the caller's PG variables, which could lead to another server."""
    return {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}


def _run(command, **options):
    done = subprocess.run(
        command,
        env=_environment(),
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE,
        check=False,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
