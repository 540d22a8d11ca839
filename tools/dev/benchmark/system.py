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
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .client import BenchError, Client, eventually, expect
from .invoice import INVOICE, ORDER
from .load import UNIQUE, Load, Traffic, post
from .receiver import Receiver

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
RELAYED = {"ok": True}


def cpu_seconds_of(pid: int) -> float:
    # The clock id of a process's CPU time, as clock_getcpuclockid(3) makes it.
    return time.clock_gettime(~pid << 3 | 2)


def kilobytes_of(pid: int, field: str) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0])


def descendants_named(name: str, pid: int) -> list[int]:
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # A thread or a process has just ended.
            for child in map(int, children.read_text().split()):
                if Path(f"/proc/{child}/comm").read_text().strip() == name:
                    found.append(child)
                found += descendants_named(name, child)
    return found


class System(ABC):
    """Has four jobs. `receipt` has three steps that call nothing, `relay` makes three POSTs to a
    receiver, `invoice` computes in three steps, and `parked` waits for an approval.
    """

    name: str
    client: Client
    folder: Path

    def __init__(self) -> None:
        self.receiver_url = ""
        self._processes: list[subprocess.Popen[bytes]] = []
        self._worker_seconds: dict[int, float] = {}  # Also of those that have ended.

    @abstractmethod
    def launch(self) -> None:
        """Starts the processes on `folder`, and sets `client`. They may not be ready yet."""

    @abstractmethod
    def install_jobs(self) -> None: ...

    def prepare(self, job: str) -> None:  # noqa: B027
        """Adds a job whose mere presence could change what the other workloads measure."""

    def workers(self) -> list[int]:
        """The ids of processes that the system has started itself, and that count as part of it."""
        return []

    @abstractmethod
    def path_of(self, job: str) -> str:
        """Where a POST runs the job and waits for it."""

    def output_in(self, reply: Any) -> object:
        return reply

    def run(self, job: str) -> object:
        key = {"Idempotency-Key": uuid.uuid4().hex}
        body = ORDER if job == "invoice" else EVENT
        return self.output_in(self.client.call("POST", self.path_of(job), body, key))

    def run_receipt(self) -> object:
        return self.run("receipt")

    @abstractmethod
    def park(self, count: int) -> tuple[int, str]:
        """Suspends at least that many runs. Gives their number, and what names an early one."""

    @abstractmethod
    def approve(self, run: str) -> object:
        """Approves a parked run, and returns its output."""

    @contextmanager
    def started(self, receiver: Receiver | None = None) -> Iterator[float]:
        """Runs the system on empty data. Gives the seconds it took to complete a first run."""
        # Not the system's temporary folder, which may be in memory, where a sync costs nothing.
        self.folder = Path(tempfile.mkdtemp(prefix="bench-", dir=HERE.parents[2] / "build"))
        self.receiver_url = receiver.url if receiver else ""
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

    def traffic(self, job: str) -> Traffic:
        if job != "invoice":
            return self.traffic_to([self.path_of(job)])
        # A run whose code failed is 200 too, so only the reply tells.
        return replace(self.traffic_to([self.path_of(job)], ORDER), holds=str(INVOICE["reference"]))

    def traffic_to(self, paths: Sequence[str], body: bytes = EVENT) -> Traffic:
        headers = {**self.client.headers, "Idempotency-Key": UNIQUE}
        return Traffic([self.client.port], [post(path, body, headers) for path in paths])

    def load(self, traffic: Traffic, connections: int, seconds: int) -> Load:
        """Afterwards it checks one run's output, and waits until the system is at rest."""
        load = traffic.send(connections, seconds)
        expect(self.run_receipt(), RECEIPT)
        self._settle()
        return load

    def repeat(self, traffic: Traffic, times: int) -> None:
        """Sends the traffic in bursts until it has been completed at least so often."""
        rate = 0.0
        while times > 0:
            load = traffic.send(256, max(1, int(times / rate / 2)) if rate else 1)
            expect(load.failures, 0)
            times, rate = times - load.completed, load.rate
        self._settle()

    def rss_megabytes(self) -> float:
        return self._megabytes("VmRSS")

    def peak_rss_megabytes(self) -> float:
        return self._megabytes("VmHWM")

    def cpu_seconds(self) -> float:
        self.check_alive()
        for pid in self.workers():
            with suppress(OSError):  # It has just ended.
                self._worker_seconds[pid] = cpu_seconds_of(pid)
        own = sum(cpu_seconds_of(one.pid) for one in self._processes)
        return own + sum(self._worker_seconds.values())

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

    def _megabytes(self, field: str) -> float:
        self.check_alive()
        total = sum(kilobytes_of(one.pid, field) for one in self._processes)
        for pid in self.workers():
            with suppress(OSError, IndexError):  # It has just ended.
                total += kilobytes_of(pid, field)
        return total * 1024 / 1e6

    def _end_of_log(self) -> str:
        log = self.folder / "log"
        return log.read_text(errors="replace")[-2000:] if log.exists() else ""
