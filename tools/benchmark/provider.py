"""A scripted model and one tool on loopback, light enough to hold thousands of streams."""

import asyncio
import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .client import Sample
from .system import EVENT

WORD = "word "
WORDS_A_SECOND = 10
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


class Provider:
    """The model `slow` talks until `finish` is set. `quick` reads `orders` orders, one a turn."""

    def __init__(self, orders: int) -> None:
        self.orders = orders
        self.url = ""
        self.streams = 0
        self.finish = threading.Event()
        # The time from the end of one turn to the request for the next, less the tool's own.
        self.turns: list[Sample] = []
        self._replied_at = 0.0
        self._waited = 0.0

    @contextmanager
    def serving(self) -> Iterator[None]:
        loop = asyncio.new_event_loop()
        listen = asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=4096)
        server = loop.run_until_complete(listen)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()
        try:
            yield
        finally:
            loop.call_soon_threadsafe(server.close)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                length = head.partition(b"content-length:")[2].partition(b"\r")[0]
                body = await reader.readexactly(int(length or 0))
                self._waited += time.perf_counter() - self._replied_at
                if not body:
                    self._reply(writer, "application/json", EVENT)
                elif (request := json.loads(body))["model"] == "slow":
                    await self._talk(writer)
                else:
                    self._take_turn(writer, len(request["messages"]) // 2 - 1)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def _take_turn(self, writer: asyncio.StreamWriter, turn: int) -> None:
        if turn > 0:
            self.turns.append(Sample(time.time(), self._waited * 1000))
        self._waited = 0
        function = {"name": "shop__get_order", "arguments": json.dumps({"id": turn})}
        call = {"index": 0, "id": f"call_{turn}", "type": "function", "function": function}
        delta = {"tool_calls": [call]} if turn < self.orders else {"content": "Done."}
        self._reply(writer, "text/event-stream", event(delta) + last_events())

    def _reply(self, writer: asyncio.StreamWriter, kind: str, body: bytes) -> None:
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
        self._replied_at = time.perf_counter()
        writer.write(head.encode() + body)

    async def _talk(self, writer: asyncio.StreamWriter) -> None:
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        word = event({"content": WORD})
        self.streams += 1
        try:
            while not self.finish.is_set():
                writer.write(word)
                await writer.drain()
                await asyncio.sleep(1 / WORDS_A_SECOND)
        finally:
            self.streams -= 1
        writer.write(last_events())
        writer.close()


def event(delta: object, finish_reason: str | None = None, usage: object = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return f"data: {json.dumps({'choices': [choice], 'usage': usage})}\n\n".encode()


def last_events() -> bytes:
    return event({}, "stop", USAGE) + b"data: [DONE]\n\n"
