"""Restate: its server, and the Node.js service that holds the jobs' steps."""

import json
import socket
from contextlib import ExitStack
from pathlib import Path

from .client import BenchError, Client, eventually, in_bulk
from .invoice import INVOICE_STEPS
from .system import EVENT, System

CONFIG = """
node-name = "bench"
log-filter = "warn"
disable-telemetry = true
listen-mode = "tcp"
bind-ip = "127.0.0.1"
advertised-host = "127.0.0.1"
bind-port = {node}
admin.bind-port = {admin}
ingress.bind-port = {ingress}
"""
SUSPENDED = "SELECT count(*) AS runs FROM sys_invocation_status WHERE status = 'suspended'"


def free_ports(*names: str) -> dict[str, int]:
    with ExitStack() as held:
        return {
            name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in names
        }


class Restate(System):
    def __init__(self, installed: Path, one_partition: bool) -> None:
        """`installed` holds service.js and node_modules. By default Restate has 24 partitions."""
        super().__init__()
        # It asks GitHub for its latest release at every start, and cannot be told not to.
        if Path("/proc/net/route").read_text().splitlines()[1:]:
            raise BenchError("Restate may run only where there is no network: use tools/bench")
        self.name = "Restate, 1 partition" if one_partition else "Restate"
        self._installed = installed
        self._settings = {"RESTATE_DEFAULT_NUM_PARTITIONS": "1"} if one_partition else {}
        self._ports = free_ports("node", "admin", "ingress", "service")
        self._admin = Client(self._ports["admin"])

    def launch(self) -> None:
        config = self.folder / "restate.toml"
        config.write_text(CONFIG.format(**self._ports))
        # The package's own command is a Node.js wrapper, whose memory would count against it.
        (server,) = self._installed.glob("node_modules/@restatedev/*-linux-*/bin/restate-server")
        self.spawn(
            ["node", self._installed / "service.js", str(self._ports["service"])],
            {
                "NODE_ENV": "production",
                "RESTATE_LOGGING": "WARN",
                "RECEIVER": self.receiver_url,
                "INVOICE_STEPS": json.dumps(INVOICE_STEPS),
            },
        )
        self.spawn(
            [server, "--no-logo", "--config-file", config, "--base-dir", self.folder / "data"],
            self._settings,
        )
        self.client = Client(self._ports["ingress"])

    def install_jobs(self) -> None:
        def register() -> None:
            self.check_alive()
            service = f"http://127.0.0.1:{self._ports['service']}"
            self._admin.call("POST", "/deployments", {"uri": service})

        eventually(register, pause=0.02)

    def path_of(self, job: str) -> str:
        return f"/{job}/run"

    def park(self, count: int) -> tuple[int, str]:
        def all_suspended() -> None:
            (row,) = self._admin.call("POST", "/query", {"query": SUSPENDED})["rows"]
            if row["runs"] != count:
                raise OSError(f"{row['runs']} of {count} runs are suspended")

        in_bulk(lambda run: self.client.call("POST", f"/parked/{run}/run/send", EVENT), count)
        eventually(all_suspended, seconds=600, pause=1)
        return count, "0"

    def approve(self, run: str) -> object:
        self.client.call("POST", f"/parked/{run}/approve")
        return self.client.call("GET", f"/restate/workflow/parked/{run}/attach")
