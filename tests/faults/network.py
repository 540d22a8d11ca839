"""Hosts in network namespaces, on a bridge that can drop the packets between any two.

It changes the network of the calling process, so that must be inside `isolated()`.
"""

import os
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from support import eventually

BRIDGE = "bridge0"
# The address of the calling process. No partition cuts it off.
OBSERVER = "10.77.0.1"


def isolated():
    """A wrapper for a command that gets an empty network, and leaves no process behind."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", *as_root, "--net", "--pid", "--mount-proc", "--kill-child"]


def run(command, wrapper=(), **options):
    return subprocess.run([*wrapper, *command.split()], check=True, text=True, **options)


class Host:
    """`wrapper` runs a command on this host."""

    def __init__(self, number):
        self.address = f"10.77.0.{number}"
        self._keeper = subprocess.Popen(["unshare", "--net", "sleep", "infinity"])
        namespace = Path(f"/proc/{self._keeper.pid}/ns/net")
        eventually(lambda: namespace.readlink() != Path("/proc/self/ns/net").readlink())
        self.wrapper = ["nsenter", f"--net={namespace}"]
        run(f"ip link add name host{number} type veth peer name eth0 netns {self._keeper.pid}")
        run(f"ip link set dev host{number} master {BRIDGE} up")
        run(f"ip address add {self.address}/24 dev eth0", self.wrapper)
        run("ip link set dev eth0 up", self.wrapper)
        run("ip link set dev lo up", self.wrapper)


class Network:
    def __init__(self):
        links = run("ip -oneline link show up", stdout=subprocess.PIPE).stdout
        assert not links, f"this is not an empty network namespace:\n{links}"
        run("ip link set dev lo up")
        run(f"ip link add name {BRIDGE} address 02:00:00:00:00:01 type bridge")
        run(f"ip address add {OBSERVER}/24 dev {BRIDGE}")
        run(f"ip link set dev {BRIDGE} up")
        self._hosts = []
        self._cuts = []
        self._lock = threading.Lock()
        self._apply()

    def add_host(self):
        self._hosts.append(Host(len(self._hosts) + 2))
        return self._hosts[-1]

    @contextmanager
    def cut(self, host, others):
        """Drops what `host` and `others` send each other. Neither side is told."""
        pairs = [pair for other in others for pair in ((host, other), (other, host))]
        with self._lock:
            self._cuts.append(pairs)
            self._apply()
        try:
            yield
        finally:
            with self._lock:
                self._cuts.remove(pairs)
                self._apply()

    def _apply(self):
        rules = "".join(
            f"ip saddr {source.address} ip daddr {target.address} drop\n"
            for pairs in self._cuts
            for source, target in pairs
        )
        chain = f"chain forward {{\ntype filter hook forward priority 0\n{rules}}}\n"
        table = "table bridge cuts"
        run("nft -f -", input=f"add {table}\ndelete {table}\n{table} {{\n{chain}}}\n")
