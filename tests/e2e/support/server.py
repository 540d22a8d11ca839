"""The real binary as a server. Only this file knows about its process and its folders."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from .api import Api
from .waiting import PATIENCE, eventually

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("REEVE_BINARY") or ROOT / "build" / "reeve").resolve()

# Lets steps reach the scripted services, and schedules tick within a test's time.
LOCAL_FLAGS = ("--allow-host", "127.0.0.1", "--min-interval", "1s")

# Runs a command whose writes fail past a file size, as on a full disk. It needs no privilege.
LIMIT_FILE_SIZE = """
import os, resource, signal, sys
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
os.execv(sys.argv[2], sys.argv[2:])
"""


class Server(Api):
    """`reeve serve` on a loopback port, with a home folder and a data folder of its own.

    `flags` and `env` may be changed between starts. The data folder is where the CLI looks by
    default, so `cli` finds the server as it would for a user.
    """

    def __init__(self, folder, flags=(), env=None):
        super().__init__()
        self.home = Path(folder)
        self.home.mkdir(parents=True, exist_ok=True)
        self.data = self.home / "share" / "reeve"
        self.flags = [str(flag) for flag in flags]
        self.env = dict(env or {})
        self.host = "127.0.0.1"
        self.port = 0
        self._log = self.home / "server.log"
        self._process = None
        self._port_keeper = None

    @property
    def files(self):
        """The folder of working directories and Libraries."""
        return self.data / "sandbox"

    def environment(self, extra=None):
        """The caller's environment, less anything that could lead to another server or a proxy."""
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("REEVE_", "XDG_")) and not name.lower().endswith("_proxy")
        }
        folders = {
            "HOME": self.home,
            "XDG_DATA_HOME": self.home / "share",
            "XDG_CONFIG_HOME": self.home / "config",
            "XDG_STATE_HOME": self.home / "state",
            "XDG_CACHE_HOME": self.home / "cache",
        }
        merged = {**kept, **folders, **(extra or {})}
        return {name: str(value) for name, value in merged.items()}

    # The process

    def start(self, wrapper=()):
        """Starts serving, on the same port as before. `wrapper` is a command that execs it."""
        self.launch(wrapper)
        return self.wait_for_start()

    def serve_flags(self):
        return self.flags

    def serve_environment(self):
        return self.env

    def launch(self, wrapper=()):
        """As `start`, without waiting."""
        assert not self.running, "the server is already running"
        (self.data / "url").unlink(missing_ok=True)
        place = ["--data", self.data, "--listen", f"{self.host}:{self.port}"]
        command = [*wrapper, BINARY, "serve", *place, *self.serve_flags()]
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                command,
                env=self.environment(self.serve_environment()),
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def wait_for_start(self):
        url_file = self.data / "url"

        def announced():
            if not self.running:
                raise RuntimeError(f"the server exited with {self.exit_code}:\n{self.log}")
            return url_file.exists() and url_file.read_text().strip()

        self.url = eventually(announced, what="the server to start")
        self.port = urlsplit(self.url).port
        given_key = self.serve_environment().get("REEVE_OWNER_KEY")
        self.key = given_key or (self.data / "owner.key").read_text().strip()
        self._release_port()
        self.forget_connections()
        return self

    def start_on_small_disk(self, size):
        """Starts so that writing any file past `size` bytes fails."""
        return self.start([sys.executable, "-c", LIMIT_FILE_SIZE, str(size)])

    @property
    def pid(self):
        return self._process.pid

    def owner_of(self, actor):
        """The process that serves it, as for a cluster."""
        return self

    @property
    def pids(self):
        return [self.pid]

    @property
    def exit_code(self):
        """None while the process lives."""
        return self._process.poll()

    @property
    def running(self):
        return self._process is not None and self.exit_code is None

    def send_signal(self, number):
        self._process.send_signal(number)

    def kill(self):
        """kill -9."""
        self.send_signal(signal.SIGKILL)
        self.wait_for_exit()

    def terminate(self):
        """Sends SIGTERM, and does not wait."""
        self.send_signal(signal.SIGTERM)

    def stop(self):
        """Sends SIGTERM, and returns the exit code."""
        self.terminate()
        return self.wait_for_exit()

    def restart(self):
        """kill -9, then start."""
        self.kill()
        return self.start()

    def wait_for_exit(self):
        code = self._process.wait(2 * PATIENCE)
        self._keep_port()
        return code

    def close(self):
        """Ends the process. Returns its exit code if it had died without the test noticing."""
        unnoticed = None
        if self._process is not None:
            unnoticed = self.exit_code if self.port and not self._port_keeper else None
            self.kill()
        self._release_port()
        return unnoticed

    def _keep_port(self):
        # A bound socket that does not listen refuses callers, and keeps the kernel from lending
        # the port to another test. With SO_REUSEADDR the next server can still bind it.
        if self.port and not self._port_keeper:
            self._port_keeper = socket.socket()
            self._port_keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._port_keeper.bind(("127.0.0.1", self.port))

    def _release_port(self):
        if self._port_keeper:
            self._port_keeper.close()
            self._port_keeper = None

    # What it leaves behind

    @property
    def log(self):
        """Standard output and error of every start so far."""
        return self._log.read_text(errors="replace") if self._log.exists() else ""

    def disk_use(self):
        """Bytes in the data folder."""
        return sum(self._over_files(lambda path: path.stat().st_size).values())

    def files_holding(self, text):
        """The files of the data folder in which `text` can be read."""
        holds = self._over_files(lambda path: text.encode() in path.read_bytes())
        return [path for path, found in holds.items() if found]

    def assert_store_can_be_searched(self, stored_text):
        """Flushed files are compressed, so `files_holding` proves something only before that."""
        assert {path.suffix for path in self.files_holding(stored_text)} == {".log"}
        assert not [path for path in self.data.rglob("*") if path.suffix in (".sst", ".blob")]

    def _folders(self):
        return [self.data]

    def _over_files(self, measure):
        results = {}
        for path in (path for folder in self._folders() for path in folder.rglob("*")):
            try:
                # The store's reserve holds space for it, and no data.
                if path.is_file() and path != self.data / "store" / "reserve":
                    results[path] = measure(path)
            except FileNotFoundError:
                continue  # The store removes files while it serves.
        return results

    # The CLI

    def cli(self, *arguments, check=True, input=None, env=None, cwd=None):
        """Runs `reeve ARGUMENTS` against this server, and returns the finished process.

        Give None for a variable in `env` to unset it, such as REEVE_URL and REEVE_KEY.
        """
        given = {"REEVE_URL": self.url and self.locate(""), "REEVE_KEY": self.key, **(env or {})}
        done = subprocess.run(
            [BINARY, *map(str, arguments)],
            env=self.environment({name: value for name, value in given.items() if value}),
            cwd=cwd or self.home,
            input=input or "",
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
            check=False,
        )
        if check:
            assert done.returncode == 0, f"reeve {arguments}: {done.stdout}{done.stderr}"
        return done
