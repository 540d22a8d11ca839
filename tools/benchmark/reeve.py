"""Reeve, with its default settings."""

import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .client import Client, eventually, expect, in_bulk
from .system import EVENT, System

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


class Reeve(System):
    name = "Reeve"
    receipt_path = "/v1/automations/receipt/runs?wait=30s"

    def __init__(self, binary: Path) -> None:
        super().__init__()
        self.binary = binary

    def launch(self) -> None:
        data = self.folder / "data"
        (data / "url").unlink(missing_ok=True)
        self.spawn([self.binary, "serve", "--data", data, "--listen", "127.0.0.1:0"], {})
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

    def run_receipt(self) -> object:
        key = {"Idempotency-Key": uuid.uuid4().hex}
        return output_of(self.client.call("POST", self.receipt_path, EVENT, key))

    def park(self, count: int) -> str:
        ids = {}

        def park_one(number: int) -> None:
            key = {"Idempotency-Key": f"parked-{number}"}
            run = self.client.call("POST", "/v1/automations/parked/runs?wait=30s", EVENT, key)
            expect(run["status"], "awaiting_approval")
            ids[number] = str(run["id"])

        in_bulk(park_one, count)
        expect(len(set(ids.values())), count)
        return ids[count // 2]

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

    def store_bytes(self) -> int:
        files = (self.folder / "data" / "store").rglob("*")
        return sum(file.stat().st_size for file in files if file.is_file())


def output_of(run: Any) -> object:
    expect((run["status"], run["error"]), ("succeeded", None))
    return run["output"]["value"]
