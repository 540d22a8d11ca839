"""A loopback service that can keep thousands of calls waiting, which a thread for each cannot."""

import asyncio
import re
import resource
import threading
from collections import Counter

OK = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}"


def allow_many_sockets():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


class CrowdedService:
    """Answers `{}`, under `/held` only after `release()`. `received` counts the calls by path."""

    def __init__(self):
        allow_many_sockets()
        self.received = Counter()
        self.body_bytes = 0
        self._listening = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(),), daemon=True)
        self._thread.start()
        self._listening.wait()

    def release(self):
        self._loop.call_soon_threadsafe(self._released.set)

    def close(self):
        self._loop.call_soon_threadsafe(self._closed.set)
        self._thread.join()

    async def _serve(self):
        self._loop = asyncio.get_running_loop()
        self._released, self._closed = asyncio.Event(), asyncio.Event()
        listener = await asyncio.start_server(self._answer, "127.0.0.1", 0, backlog=4096)
        self.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        self._listening.set()
        await self._closed.wait()
        listener.close()

    async def _answer(self, reader, writer):
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"(?i)\ncontent-length: (\d+)", head)
                body_bytes = len(await reader.readexactly(int(length[1]) if length else 0))
                self.body_bytes += body_bytes
                path = head.split()[1].decode()
                self.received[path] += 1
                if path.startswith("/held"):
                    await self._released.wait()
                writer.write(OK)
        except (asyncio.IncompleteReadError, asyncio.CancelledError, ConnectionError):
            writer.close()
