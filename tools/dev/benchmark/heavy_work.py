"""The kinds of heavy work that `neighbours` starts, follows to their end, and cancels."""

import http.client
import json
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .reeve import Reeve

HEAVY = "heavy"
ENDED = ("succeeded", "failed", "cancelled")
CANCEL_PATIENCE_SECONDS = 10


class Ending(NamedTuple):
    words: str
    is_right: bool


@dataclass
class Runs:
    """Runs of the automation HEAVY. Ordinary ones must succeed. Others may also fail with
    `resource_limit`, or still be at work after `seconds`.
    """

    reeve: Reeve
    count: int = 1
    is_ordinary: bool = True
    seconds: float = 90

    def carry_out(self) -> Ending:
        self.start()
        deadline = time.monotonic() + self.seconds
        while self.unfinished() and time.monotonic() < deadline:
            time.sleep(0.05)
        endings = [
            run["error"]["cause"] if run["status"] == "failed" else run["status"]
            for run in self.latest()
        ]
        right = {"succeeded"} if self.is_ordinary else {"succeeded", "resource_limit", "running"}
        return Ending(tally(endings), set(endings) <= right)

    def cancel(self, took: float) -> float | None:
        """Gives the seconds until a run is cancelled, or None if it ended first. If the runs
        have ended after `took` seconds, it starts them again.
        """
        if not self.unfinished():
            self.start()
            time.sleep(min(1, took / 3))
        if not (unfinished := self.unfinished()):
            return None
        run, began = unfinished[0], time.monotonic()
        Request("POST", f"/v1/runs/{run}/cancel").send(self.reeve, reads_body=False)
        while run in self.unfinished() and time.monotonic() - began < CANCEL_PATIENCE_SECONDS:
            time.sleep(0.02)
        waited = time.monotonic() - began
        (status,) = (one["status"] for one in self.latest() if one["id"] == run)
        return None if status in ("succeeded", "failed") else waited

    def start(self) -> None:
        for _ in range(self.count):
            self.reeve.client.call("POST", f"/v1/automations/{HEAVY}/runs", {})

    def latest(self) -> list[Any]:
        """From the list, which leaves out the large outputs."""
        path = f"/v1/runs?automation={HEAVY}&limit={self.count}"
        return list(self.reeve.client.call("GET", path)["items"])

    def unfinished(self) -> list[str]:
        return [run["id"] for run in self.latest() if run["status"] not in ENDED]


@dataclass
class Request:
    method: str
    path: str
    body: bytes = json.dumps({}).encode()
    headers: Mapping[str, str] | None = None  # In place of the owner's key.

    def send(self, reeve: Reeve, reads_body: bool = True) -> tuple[int, int]:
        """Gives the reply's status and size, and keeps none of it."""
        connection = http.client.HTTPConnection("127.0.0.1", reeve.client.port, timeout=60)
        headers = {"Content-Type": "application/json", **(self.headers or reeve.client.headers)}
        try:
            body = None if self.method == "GET" else self.body
            connection.request(self.method, self.path, body, headers)
            response, size, piece = connection.getresponse(), 0, bytearray(2**20)
            while reads_body and (count := response.readinto(piece)):
                size += count
        except http.client.HTTPException as error:
            raise OSError(f"{self.method} {self.path}: {error!r}") from error
        finally:
            connection.close()
        return response.status, size


@dataclass
class Requests:
    """Requests that are sent at the same time. Each must get one of `statuses`."""

    reeve: Reeve
    requests: list[Request]
    statuses: list[int] = field(default_factory=lambda: [200])

    def carry_out(self) -> Ending:
        with ThreadPoolExecutor(len(self.requests)) as pool:
            replies = list(pool.map(lambda one: one.send(self.reeve), self.requests))
        words = tally(str(status) for status, _ in replies)
        if megabytes := sum(size for _, size in replies) // 10**6:
            words += f", {megabytes:,} MB"
        return Ending(words, all(status in self.statuses for status, _ in replies))


def tally(endings: Iterable[str]) -> str:
    counts = Counter(endings)
    return ", ".join(
        ending if counts.total() == 1 else f"{count} x {ending}" for ending, count in counts.items()
    )
