"""Tiny runs at a steady rate. They have their own process, so that the benchmark's other work
cannot delay them.
"""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection

from .client import Client, Sample
from .system import EVENT

PATIENCE_SECONDS = 5


@dataclass
class Timings:
    samples: list[Sample] = field(default_factory=list)
    refusals: int = 0  # Runs that were refused, failed, or took over PATIENCE_SECONDS.


@contextmanager
def tiny_runs(client: Client, automation: str, rate: int) -> Iterator[Timings]:
    """Makes `rate` runs a second during the block. The timings are filled in when it ends."""
    path = f"/v1/automations/{automation}/runs?wait={PATIENCE_SECONDS}s"
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=make_runs, args=(theirs, client.port, client.headers, path, rate), daemon=True
    )
    process.start()
    theirs.close()
    timings = Timings()
    try:
        ours.recv()
        yield timings
        ours.send("stop")
        timings.samples, timings.refusals = ours.recv()
    finally:
        process.kill()
        process.join()


def make_runs(parent: Connection, port: int, headers: dict[str, str], path: str, rate: int) -> None:
    client, timings = Client(port, headers), Timings()

    def succeeds() -> bool:
        try:
            return bool(client.call("POST", path, EVENT)["status"] == "succeeded")
        except OSError:
            return False

    succeeds()
    parent.send("ready")
    due = time.perf_counter()
    while True:
        early = due - time.perf_counter()
        if parent.poll(max(early, 0)) and timings.samples:
            break
        # A run that had to wait for the one before it is timed from when it was due. Otherwise a
        # stall would count as only one slow run.
        began = time.perf_counter() if early > 0 else due
        timings.refusals += not succeeds()
        timings.samples.append(Sample(time.time(), (time.perf_counter() - began) * 1000))
        due += 1 / rate
    parent.send((timings.samples, timings.refusals))
