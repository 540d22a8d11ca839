"""Calling a server on loopback: singly, in bulk, or to time it."""

import http.client
import json
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class BenchError(Exception):
    """A result was wrong or never came, so there is no figure to report."""


class Client:
    """Keeps one connection for each thread. A failed call raises OSError."""

    def __init__(self, port: int, headers: dict[str, str] | None = None) -> None:
        self.port = port
        self.headers = headers or {}
        self._local = threading.local()

    def call(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> Any:
        """The JSON of a 2xx reply. A `body` of bytes is JSON already."""
        sent = {"Accept": "application/json", **self.headers, **(headers or {})}
        content = None
        if body is not None:
            content = body if isinstance(body, bytes | bytearray) else json.dumps(body).encode()
            sent["Content-Type"] = "application/json"
        connection = self._connection()
        try:
            connection.request(method, path, content, sent)
            response = connection.getresponse()
            reply = response.read()
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            raise OSError(f"{method} {path}: {error!r}") from error
        self._local.used_at = time.monotonic()
        if response.status // 100 != 2:
            raise OSError(f"{method} {path} gave {response.status}: {reply[:500]!r}")
        return json.loads(reply) if reply else None

    def _connection(self) -> http.client.HTTPConnection:
        if not hasattr(self._local, "connection"):
            self._local.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
            self._local.used_at = time.monotonic()
        connection: http.client.HTTPConnection = self._local.connection
        # Servers drop idle connections. A closed one opens again on its next request.
        if time.monotonic() - self._local.used_at > 2:
            connection.close()
        return connection


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise BenchError(f"expected {wanted!r}, but found {found!r}")


def eventually(attempt: Callable[[], T], seconds: float = 120, pause: float = 0.005) -> T:
    """Repeats `attempt` for as long as it raises OSError."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return attempt()
        except OSError as error:
            if time.monotonic() > deadline:
                raise BenchError(f"gave up after {seconds} s: {error}") from error
        time.sleep(pause)


def in_bulk(task: Callable[[int], object], count: int, threads: int = 16) -> float:
    """Calls `task` with each number below `count`, and returns the seconds that took."""
    began = time.monotonic()
    numbers = iter(range(count))

    def work() -> None:
        for number in numbers:
            task(number)

    with ThreadPoolExecutor(threads) as pool:
        try:
            for worker in [pool.submit(work) for _ in range(threads)]:
                worker.result()
        finally:
            list(numbers)  # After a failure or an interrupt, this leaves the others no work.
    return time.monotonic() - began


class Sample(NamedTuple):
    began: float  # Unix time.
    milliseconds: float


@contextmanager
def probing(request: Callable[[], object]) -> Iterator[list[Sample]]:
    """Times `request` in the background, at most 100 times a second, until the block ends."""
    samples: list[Sample] = []
    ended = threading.Event()

    def probe() -> None:
        while not ended.is_set():
            began, timer = time.time(), time.perf_counter()
            request()
            samples.append(Sample(began, (time.perf_counter() - timer) * 1000))
            ended.wait(0.01)

    with ThreadPoolExecutor(1) as pool:
        prober = pool.submit(probe)
        try:
            yield samples
        finally:
            ended.set()
        prober.result()
