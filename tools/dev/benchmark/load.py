"""Load from wrk, which is light enough to share the server's cores."""

import json
import os
import resource
import subprocess
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SCRIPT = Path(__file__).resolve().with_name("load.lua")
# In a header, this becomes a text that no other request has.
UNIQUE = "<unique>"


class Load(NamedTuple):
    rate: float
    p50_ms: float
    p99_ms: float
    failures: int
    completed: int
    turned_away: int  # With 429. They are among the failures.


def post(path: str, body: bytes, headers: Mapping[str, str]) -> bytes:
    fixed = {"Host": "127.0.0.1", "Content-Type": "application/json", "Content-Length": len(body)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in {**fixed, **headers}.items())
    return f"POST {path} HTTP/1.1\r\n{lines}\r\n".encode() + body


@dataclass(frozen=True)
class Traffic:
    """Each port gets the same number of connections, and each request is drawn by chance."""

    ports: Sequence[int]
    requests: Sequence[bytes]
    status: int = 200  # The only one that counts as completed.
    holds: str = ""  # A reply that lacks this text does not count either.
    pause_ms: int = 0  # On each connection, between a reply and the next request.
    locations: Path | None = None  # Gets the Location of each completed request.

    def send(self, connections: int, seconds: int) -> Load:
        ports = self.ports[:connections]
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        # wrk leaves replies that are slower than its time-out out of the percentiles.
        flags = f"-t {len(ports)} -c {connections} --duration {seconds}s --timeout 30s".split()
        command = ["prlimit", f"--nofile={most_files}", "wrk", *flags, "--script", str(SCRIPT)]
        with tempfile.NamedTemporaryFile() as requests:
            requests.write(b"\0".join(self.requests))
            requests.flush()
            settings = {
                "PATH": os.environ["PATH"],
                "BENCH_REQUESTS": requests.name,
                "BENCH_PREFIX": uuid.uuid4().hex,
                "BENCH_PORTS": " ".join(map(str, ports)),
                "BENCH_STATUS": str(self.status),
                "BENCH_HOLDS": self.holds,
                "BENCH_PAUSE_MS": str(self.pause_ms),
                "BENCH_LOCATIONS": str(self.locations or ""),
            }
            url = f"http://127.0.0.1:{ports[0]}"
            report = subprocess.check_output([*command, url], env=settings)
        return Load(**json.loads(report.splitlines()[-1]))
