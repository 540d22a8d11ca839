"""A small file system of a test's own, which it may fill."""

import errno
import os
import subprocess
from pathlib import Path

from .caps import MEGABYTE


def mounting(folder, megabytes):
    """A wrapper for a command, which alone sees a new file system of that size at `folder`."""
    script = f'mkdir -p "$0"; mount -t tmpfs -o size={megabytes}m own "$0"; exec "$@"'
    prepare = ["--mount", "sh", "-ec", script, folder]
    if os.geteuid() == 0:
        return ["unshare", *prepare]
    as_before = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    return ["unshare", "--map-root-user", *prepare, *as_before]


class OwnDisk:
    """A process keeps it mounted in a namespace of its own, and `path` leads there from outside."""

    def __init__(self, folder, megabytes):
        self.size = megabytes * MEGABYTE
        command = [*mounting(folder, megabytes), "sh", "-c", "echo mounted; exec cat"]
        self._keeper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._keeper.stdout.readline() == b"mounted\n"
        self.path = Path(f"/proc/{self._keeper.pid}/root{folder}")
        self._filler = self.path / "filler"

    @property
    def free(self):
        about = os.statvfs(self.path)
        assert about.f_blocks * about.f_frsize == self.size, "this is not the test's file system"
        return about.f_bavail * about.f_frsize

    def fill(self, leaving=0):
        """Takes the space, as another program would."""
        with self._filler.open("ab", buffering=0) as filler:
            while (left := self.free - leaving) > 0:
                try:
                    filler.write(bytes(min(left, MEGABYTE)))
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise

    def make_room(self):
        """Undoes `fill`."""
        self._filler.unlink()

    def close(self):
        self._keeper.communicate()
