"""The dates, keys and services that every kept store was written with. These must not change."""

import base64
import json
import tarfile
from pathlib import Path

from support import LOCAL_FLAGS, Model, Receiver
from support.clock import Clock
from support.mcp import HttpServer

FOLDER = Path(__file__).resolve().parent

WRITTEN = "2026-06-10T23:50:00Z"
# Daily caps have begun anew, and none of the store's waits of an hour is over.
OPENED = "2026-06-11T00:05:00Z"
FINISHED = "2026-06-11T01:45:00Z"

SECRET = "the secret of a kept store"
KEYS = {
    "REEVE_MASTER_KEY": base64.b64encode(b"the master key of a kept store. ").decode(),
    "REEVE_OWNER_KEY": "the-owner-key-of-a-kept-store-0123456789",
}


class Setting:
    """A server that has not started, and what it calls. The ports take a network of its own."""

    def __init__(self, make_embedded_server):
        self.server = make_embedded_server(*LOCAL_FLAGS, env=KEYS, start=False)
        self.server.port = 7338
        self.receiver = Receiver(port=7001).start()
        self.model = Model(port=7002).start()
        self.mcp = HttpServer(self.receiver)
        self.mcp.stateless = True
        self._clock = Clock(self.server.home)

    def set_clock(self, moment):
        """From the server's next start on."""
        self.server.env |= self._clock.set_to(moment)

    @property
    def release(self):
        return self.cli("--version").stdout.split()[-1]

    def unpack(self, release):
        """Gives the server a copy of that release's store, and returns its manifest."""
        with tarfile.open(FOLDER / f"{release}.tar.xz") as archive:
            archive.extractall(self.server.data)
        self.set_clock(OPENED)
        return json.loads((self.server.data / "manifest.json").read_text())

    def cli(self, *arguments):
        return self.server.cli(*arguments, env=self.server.env)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.receiver.close()
        self.model.close()
