"""Holds a test's servers to a cap on memory, and the test to a cap on time."""

import contextlib
import re
import threading
import time
from pathlib import Path

from .server import LOCAL_FLAGS

MEGABYTE = 1024 * 1024
MEMORY_CAP = 1024 * MEGABYTE
CAPPED_FLAGS = (*LOCAL_FLAGS, "--memory-limit", "1GB")


def peak_memory(process):
    """The most that the process has held since it started, in bytes; 0 once it has ended."""
    try:
        found = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    except OSError:
        return 0
    return int(found[1]) * 1024 if found else 0


def highest_peak(server):
    """The highest `peak_memory` of its nodes."""
    return max(peak_memory(node) for node in getattr(server, "nodes", [server]))


@contextlib.contextmanager
def capped(server, memory=MEMORY_CAP, seconds=120):
    """Fails the test if a node passes `memory` or the block takes over `seconds`.

    A node that passes either is killed at once, so that it cannot take the machine down.
    """
    broken, done, deadline = [], threading.Event(), time.monotonic() + seconds

    def check():
        for node in getattr(server, "nodes", [server]):
            peak = peak_memory(node) if node.running else 0
            if peak > memory:
                broken.append(f"a node took {peak // MEGABYTE} MB of {memory // MEGABYTE}")
            elif time.monotonic() > deadline:
                broken.append(f"the test took over {seconds} s")
            if broken and node.running:
                node.kill()

    def watch():
        while not broken and not done.wait(0.05):
            check()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield server
    finally:
        done.set()
        watcher.join()
        check()
        assert not broken, broken[0]
