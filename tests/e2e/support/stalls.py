"""Holds single threads of a test's own server still, as a debugger does."""

import contextlib
import ctypes
import os
import platform
from pathlib import Path

SEIZE, INTERRUPT, TO_SYSTEM_CALL, DETACH = 0x4206, 0x4207, 24, 17
ANY_CHILD = 0x40000000
FDATASYNC = {"x86_64": 75, "aarch64": 83}[platform.machine()]


def threads_named(process, name):
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return [int(task.name) for task in tasks if (task / "comm").read_text().strip() == name]


def _trace(request, thread):
    libc = ctypes.CDLL(None, use_errno=True)
    assert libc.ptrace(request, thread, None, None) == 0, os.strerror(ctypes.get_errno())


@contextlib.contextmanager
def held(threads):
    assert threads
    for thread in threads:
        _trace(SEIZE, thread)
        _trace(INTERRUPT, thread)
        os.waitpid(thread, ANY_CHILD)
    try:
        yield
    finally:
        for thread in threads:
            _trace(DETACH, thread)


def run_to_its_sync(thread):
    """Lets a thread that is held go on until it syncs a file, where a hung disk would stop it."""
    while not Path(f"/proc/{thread}/syscall").read_text().startswith(f"{FDATASYNC} "):
        _trace(TO_SYSTEM_CALL, thread)
        os.waitpid(thread, ANY_CHILD)
