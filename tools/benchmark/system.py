"""What the benchmark needs from a system under test, and the jobs that each one is given."""

import json
import os
import random
import shutil
import string
import subprocess
import tempfile
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .client import BenchError, Client, eventually, expect

HERE = Path(__file__).resolve().parent


def order_event() -> bytes:
    """1 KiB of JSON, padded with random letters so that compression gains little."""
    order = {"id": 4711, "quantity": 3, "price": 250}
    bare = json.dumps({"type": "order.created", "order": order, "note": ""})
    note = "".join(random.Random(0).choices(string.ascii_lowercase, k=1024 - len(bare)))
    return json.dumps({"type": "order.created", "order": order, "note": note}).encode()


EVENT = order_event()
RECEIPT = {"receipt": "order-4711", "line": "3 x 250"}
APPROVED = {"approved": 4711}


class Load(NamedTuple):
    rate: float
    p50_ms: float
    p99_ms: float
    failures: int
    completed: int


class System(ABC):
    """Runs two jobs: `receipt`, of three steps, and `parked`, which waits for an approval."""

    name: str
    receipt_path: str
    client: Client
    folder: Path

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []

    @abstractmethod
    def launch(self) -> None:
        """Starts the processes on `folder`, and sets `client`. They may not be ready yet."""

    @abstractmethod
    def install_jobs(self) -> None: ...

    @abstractmethod
    def run_receipt(self) -> object:
        """Runs `receipt` once, and returns its output."""

    @abstractmethod
    def park(self, count: int) -> str:
        """Returns once that many runs are suspended, with what names the one in the middle."""

    @abstractmethod
    def approve(self, run: str) -> object:
        """Approves a parked run, and returns its output."""

    @contextmanager
    def started(self) -> Iterator[float]:
        """Runs the system on empty data. Gives the seconds it took to complete a first run."""
        # Not the system's temporary folder, which may be in memory, where a sync costs nothing.
        self.folder = Path(tempfile.mkdtemp(prefix="bench-", dir=HERE.parents[1] / "build"))
        try:
            began = time.monotonic()
            self.launch()
            self.install_jobs()
            expect(eventually(self.run_receipt), RECEIPT)
            yield time.monotonic() - began
        except (BenchError, OSError) as error:
            raise BenchError(f"{self.name}: {error}\n{self._end_of_log()}") from error
        finally:
            self.kill()
            shutil.rmtree(self.folder)

    def restart(self) -> float:
        """Stops gently and starts again. Returns the seconds from the start to a completed run."""
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            process.wait(120)
        self._processes.clear()
        began = time.monotonic()
        self.launch()
        expect(eventually(self.run_receipt), RECEIPT)
        return time.monotonic() - began

    def kill(self) -> None:
        for process in self._processes:
            process.kill()
        while self._processes:
            self._processes.pop().wait()

    def spawn(self, command: Sequence[str | Path], settings: Mapping[str, str]) -> None:
        """Starts a process with `settings` in place of any that the caller's shell has."""
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), **settings}
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self._processes.append(process)

    def check_alive(self) -> None:
        for process in self._processes:
            if process.poll() is not None:
                raise BenchError(f"a process exited with {process.returncode}")

    def load(self, connections: int, seconds: int) -> Load:
        """Runs `receipt` from wrk in a closed loop, then checks one more run's output."""
        ports = self.load_ports()[:connections]
        settings = {
            "BENCH_BODY": EVENT.decode(),
            "BENCH_KEY_PREFIX": uuid.uuid4().hex,
            "BENCH_PORTS": " ".join(map(str, ports)),
            **self.load_settings(),
        }
        if "Authorization" in self.client.headers:
            settings["BENCH_AUTHORIZATION"] = self.client.headers["Authorization"]
        # wrk leaves replies that are slower than its time-out out of the percentiles.
        flags = f"-t {len(ports)} -c {connections} --duration {seconds}s --timeout 30s"
        url = f"http://127.0.0.1:{ports[0]}"
        report = subprocess.check_output(
            ["wrk", *flags.split(), "--script", HERE / "load.lua", url],
            env={"PATH": os.environ["PATH"], **settings},
        )
        expect(self.run_receipt(), RECEIPT)
        self._settle()
        return Load(**json.loads(report.splitlines()[-1]))

    def load_settings(self) -> dict[str, str]:
        return {"BENCH_PATH": self.receipt_path, "BENCH_JOBS": "1"}

    def load_ports(self) -> list[int]:
        """Each gets the same number of connections, rounded down."""
        return [self.client.port]

    def rss_megabytes(self) -> float:
        return self._total(24) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def peak_rss_megabytes(self) -> float:
        statuses = (Path(f"/proc/{one.pid}/status").read_text() for one in self._processes)
        return sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        return self._total(14, 15) / os.sysconf("SC_CLK_TCK")

    def cpu_percent(self, seconds: float) -> float:
        """The share of one core that the system uses over the next `seconds`."""
        before = self.cpu_seconds()
        time.sleep(seconds)
        return (self.cpu_seconds() - before) / seconds * 100

    def _settle(self) -> None:
        """Lets work left over from a load end, so that it is not billed to the next one."""
        for _ in range(60):
            if self.cpu_percent(0.5) < 20:
                return

    def _total(self, *fields: int) -> int:
        """Sums fields of /proc/PID/stat, numbered as in proc(5), over the system's processes."""
        self.check_alive()
        total = 0
        for process in self._processes:
            from_third = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
            total += sum(int(from_third[field - 3]) for field in fields)
        return total

    def _end_of_log(self) -> str:
        log = self.folder / "log"
        return log.read_text(errors="replace")[-2000:] if log.exists() else ""
