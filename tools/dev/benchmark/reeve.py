"""Reeve, with its default settings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .client import Client, eventually, expect
from .invoice import INVOICE_STEPS
from .system import EVENT, System, descendants_named

READ_ORDER = {
    "id": "order",
    "set": {field: f"{{{{ stimulus.order.{field} }}}}" for field in ("id", "quantity", "price")},
}
RECEIPT_STEPS = [
    READ_ORDER,
    {"id": "line", "set": "{{ steps.order.output.quantity }} x {{ steps.order.output.price }}"},
    {
        "id": "receipt",
        "set": {"receipt": "order-{{ steps.order.output.id }}", "line": "{{ steps.line.output }}"},
    },
]
PARKED_STEPS = [
    READ_ORDER,
    {"id": "release", "approval": True, "set": {"approved": "{{ steps.order.output.id }}"}},
]
RELAY_OUTPUT = "{{ steps.ship.output.body }}"


def relay_steps(url: str) -> list[object]:
    return [
        {"id": name, "http": {"url": f"{url}/{name}", "json": READ_ORDER["set"]}}
        for name in ("reserve", "charge", "ship")
    ]


class Reeve(System):
    name = "Reeve"

    def __init__(self, binary: Path, flags: Sequence[str] = ()) -> None:
        super().__init__()
        self.binary = binary
        self.flags = flags

    def launch(self) -> None:
        data = self.folder / "data"
        (data / "url").unlink(missing_ok=True)
        flags = ["--listen", "127.0.0.1:0", "--allow-host", "127.0.0.1", *self.flags]
        self.spawn([self.binary, "serve", "--data", data, *flags], {})
        port = self.announced_port(data)
        key = (data / "owner.key").read_text().strip()
        self.client = Client(port, {"Authorization": f"Bearer {key}"})

    def announced_port(self, data: Path) -> int:
        def read_port() -> int:
            self.check_alive()
            if not (url := (data / "url").read_text().strip()):
                raise OSError("the server has not written its URL")
            return int(url.rsplit(":", 1)[1])

        return eventually(read_port)

    def install_jobs(self) -> None:
        self.save("receipt", steps=RECEIPT_STEPS)
        self.save("parked", steps=PARKED_STEPS)
        if self.receiver_url:
            self.save("relay", steps=relay_steps(self.receiver_url), output=RELAY_OUTPUT)

    def prepare(self, job: str) -> None:
        if job == "invoice":
            self.save(job, steps=INVOICE_STEPS)

    def workers(self) -> list[int]:
        """Those that run JavaScript."""
        servers = (one.pid for one in self._processes)
        return [pid for server in servers for pid in descendants_named("reeve-script", server)]

    def path_of(self, job: str) -> str:
        return f"/v1/automations/{job}/runs?wait=30s"

    def output_in(self, reply: Any) -> object:
        return output_of(reply)

    def park(self, count: int) -> tuple[int, str]:
        first = self.client.call("POST", self.path_of("parked"), EVENT)
        expect(first["status"], "awaiting_approval")
        self.repeat(replace(self.traffic("parked"), status=202), count - 1)
        stats = self.client.call("GET", "/v1/automations/parked")["stats"]
        expect(stats["success_rate"], None)
        expect(self.client.call("GET", "/v1/runs?status=running")["items"], [])
        return stats["runs"], first["id"]

    def approve(self, run: str) -> object:
        (approval,) = self.items(f"/v1/approvals?run={run}")
        self.client.call("POST", f"/v1/approvals/{approval['id']}/approve", {})
        return output_of(self.client.call("GET", f"/v1/runs/{run}?wait=30s"))

    def save(self, name: str, **definition: object) -> None:
        self.client.call("PUT", f"/v1/automations/{name}", {"name": name, **definition})

    def items(self, path: str) -> Iterator[Any]:
        """Every item of a list."""
        first_page = f"{path}{'&' if '?' in path else '?'}limit=1000"
        page = self.client.call("GET", first_page)
        yield from page["items"]
        while page["next_cursor"]:
            page = self.client.call("GET", f"{first_page}&cursor={page['next_cursor']}")
            yield from page["items"]

    def data_bytes(self) -> int:
        """The size of the whole data folder, with the blobs."""
        total = 0
        for file in (self.folder / "data").rglob("*"):
            with suppress(FileNotFoundError):  # A compaction may remove it meanwhile.
                total += file.stat().st_size
        return total


def output_of(run: Any) -> object:
    expect((run["status"], run["error"]), ("succeeded", None))
    return run["output"]["value"]
