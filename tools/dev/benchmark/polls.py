"""The workload on polling: many polls that sleep between their reads."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .client import eventually, expect, in_bulk
from .compared import at_rest
from .reeve import Reeve
from .report import print_table, progress
from .setting import Setting
from .triggers import ONE_STEP

ITEMS = 20
LIST = json.dumps([{"id": number, "title": f"Post {number}"} for number in range(ITEMS)]).encode()


class Lister(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(LIST)))
        self.end_headers()
        self.wfile.write(LIST)


class Listener(ThreadingHTTPServer):
    request_queue_size = 4096


@contextmanager
def serving_list() -> Iterator[str]:
    with Listener(("127.0.0.1", 0), Lister) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/posts"
        finally:
            server.shutdown()


def polls(setting: Setting) -> None:
    """Each polls hourly, and has had its first poll, which noted twenty items."""
    reeve, count = setting.reeve, setting.scaled(10_000)
    with serving_list() as url, reeve.started():
        stimulus = {"type": "poll", "every": "1h", "http": {"url": url}, "id": "{{ item.id }}"}

        def start(number: int) -> None:
            reeve.save(f"poll-{number}", stimulus=stimulus, steps=ONE_STEP)
            eventually(lambda: expect_asleep(reeve, number))

        progress(f"starting {count:,} polls")
        starting = in_bulk(start, count)
        polled = {"Time taken, s": f"{starting:.1f}", **at_rest(reeve, setting.seconds)}
        restarted = {"Time taken, s": f"{reeve.restart():.2f}", **at_rest(reeve, setting.seconds)}
        in_bulk(lambda number: expect_asleep(reeve, number), count)
        columns = {"After their first polls": polled, "Restarted": restarted}
        print_table(f"{count:,} sleeping polls (target: under 1% of a core)", columns)


def expect_asleep(reeve: Reeve, number: int) -> None:
    view = reeve.client.call("GET", f"/v1/automations/poll-{number}")
    last = view["last_poll"]
    if not last or not view["next_run_at"]:
        raise OSError(f"{view['name']} has not finished its first poll")
    expect((last["outcome"], last["listed"]), ("noted", ITEMS))
