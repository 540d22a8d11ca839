"""The workloads on Reeve's triggers: many schedules, and large deliveries."""

import base64
import json
import math
import os
import random
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cache
from multiprocessing import get_context

from .client import BenchError, Client, Sample, eventually, expect, in_bulk, probing
from .compared import at_rest
from .reeve import Reeve
from .report import Column, latencies, print_table, progress
from .setting import Setting
from .system import EVENT, RECEIPT

ONE_STEP = [{"id": "note", "set": "{{ trigger.time }}"}]
LARGE_BYTES = 25_000_000
LARGE_ROUNDS = 4
TO_THE_SAME = "The same, to the large ones' automation"

# By the name of their probe.
Samples = dict[str, list[Sample]]


def schedules(setting: Setting) -> None:
    """Schedules that are not due, then among them many that are due in the same second."""
    reeve = setting.reeve
    waiting, due = setting.scaled(100_000), setting.scaled(10_000)
    far_month = (datetime.now(UTC).month + 5) % 12 + 1

    def save_waiting(number: int) -> None:
        cron = f"{number % 60} {number // 60 % 24} {number // 1440 % 28 + 1} {far_month} *"
        save_schedule(reeve, f"waiting-{number}", cron)

    with reeve.started():
        progress(f"saving {waiting:,} schedules")
        saving = in_bulk(save_waiting, waiting)
        saved = {"Time taken, s": f"{saving:.1f}", **at_rest(reeve, setting.seconds)}
        restarted = {"Time taken, s": f"{reeve.restart():.2f}", **at_rest(reeve, setting.seconds)}
        print_table(f"{waiting:,} schedules not due", {"Saved": saved, "Restarted": restarted})
        burst = fire_together(reeve, due, time_to_save=saving / waiting * due)
        print_table(f"{due:,} schedules due in one second", {reeve.name: burst})


def save_schedule(reeve: Reeve, name: str, cron: str) -> None:
    reeve.save(name, stimulus={"type": "schedule", "cron": cron}, steps=ONE_STEP)


def fire_together(reeve: Reeve, count: int, time_to_save: float) -> Column:
    slot = math.ceil((time.time() + 3 * time_to_save + 5) / 60) * 60
    cron = datetime.fromtimestamp(slot, UTC).strftime("%-M %-H * * *")
    progress(f"saving {count:,} schedules that are due in {slot - time.time():.0f} s")
    in_bulk(lambda number: save_schedule(reeve, f"due-{number}", cron), count)
    if time.time() > slot - 1:
        raise BenchError("the schedules were not all saved before their slot")
    time.sleep(max(0, slot - 1 - time.time()))

    with (
        probing(lambda: expect(reeve.run_receipt(), RECEIPT)) as runs,
        probing(lambda: reeve.client.call("GET", "/v1/automations/waiting-0")) as reads,
    ):
        time.sleep(6)  # Listing the runs any sooner would slow what is being measured.
        starts = eventually(lambda: scheduled_starts(reeve, count), pause=2)
    column = {
        "Slot to the first start, s": f"{min(starts) - slot:.2f}",
        "Slot to the last start, s": f"{max(starts) - slot:.2f}",
    }
    for name, samples in {"an on-demand run": runs, "reading an automation": reads}.items():
        # The margin keeps the request that was under way as the slot came.
        during = [
            sample
            for sample in samples
            if slot - 0.05 <= sample.began + sample.milliseconds / 1000
            and sample.began <= max(starts)
        ]
        column[f"Meanwhile, {name}: p50 / p99 / max, ms"] = latencies(during)
    return column


def scheduled_starts(reeve: Reeve, count: int) -> list[float]:
    """When each scheduled run started, once all of them have, and each automation just once."""
    runs = [run for run in reeve.items("/v1/runs") if run["trigger"]["type"] == "schedule"]
    starts = [run["started_at"] for run in runs if run["started_at"]]
    if len(starts) < count:
        raise OSError(f"{len(starts)} of {count} scheduled runs have started")
    expect((len(runs), len({run["automation"] for run in runs})), (count, count))
    return [datetime.fromisoformat(start).timestamp() for start in starts]


def large(setting: Setting) -> None:
    """Small deliveries and lists of runs, with and without 25 MB deliveries arriving."""
    reeve, in_round = setting.reeve, setting.scaled(10)
    count = in_round * LARGE_ROUNDS
    progress(f"large, with {count} deliveries of 25 MB")

    # The sender has a process of its own, or the probes would wait for its hold on the interpreter.
    with ProcessPoolExecutor(1, get_context("fork")) as sender, reeve.started():
        sender.submit(prepare_sender).result()
        small_token, large_token = save_webhook(reeve, "small"), save_webhook(reeve, "large")
        # The list is of the automation that gets the large runs, and is a full page throughout.
        in_bulk(lambda _: deliver(reeve.client, large_token, EVENT), 50)
        probes: dict[str, Callable[[], object]] = {
            "Small delivery": lambda: deliver(reeve.client, small_token, EVENT),
            TO_THE_SAME: lambda: deliver(reeve.client, large_token, EVENT),
            "List of runs": lambda: reeve.client.call("GET", "/v1/runs?automation=large"),
        }
        alone: Samples = defaultdict(list)
        beside: Samples = defaultdict(list)

        def all_have_ended() -> None:
            if reeve.client.call("GET", "/v1/runs?status=running")["items"]:
                raise OSError("some runs have not ended")

        # A restart empties the write-ahead log, which holds a passing copy of recent writes.
        reeve.restart()
        stored, taken = reeve.data_bytes(), 0.0
        # The two take turns, since the machine's speed drifts.
        for first in range(0, count, in_round):
            time.sleep(4)  # The server gives memory back meanwhile, which would slow `alone`.
            with probing_all(probes, alone):
                time.sleep(setting.seconds / LARGE_ROUNDS)
            with probing_all(probes, beside):
                numbers = range(first, first + in_round)
                taken += sender.submit(send_large, reeve.client.port, large_token, numbers).result()
        memory = reeve.rss_megabytes()
        reeve.restart()
        stored = reeve.data_bytes() - stored
        eventually(all_have_ended, pause=0.1)
        succeeded = list(reeve.items("/v1/runs?automation=large&status=succeeded"))
        expect(len(succeeded), 50 + len(alone[TO_THE_SAME]) + len(beside[TO_THE_SAME]) + count)

    def column(samples: Samples) -> Column:
        return {f"{name}: p50 / p99 / max, ms": latencies(samples[name]) for name in probes}

    totals = {
        "Large delivery: mean, ms": f"{taken / count * 1000:.0f}",
        "Store's growth for each, MB": f"{stored / count / 1e6:.1f}",
        "RSS at the end, MB": f"{memory:.0f}",
    }
    print_table(
        "large", {"Alone": column(alone), f"Beside {count} x 25 MB": column(beside) | totals}
    )


@contextmanager
def probing_all(probes: dict[str, Callable[[], object]], into: Samples) -> Iterator[None]:
    with ExitStack() as stack:
        found = {name: stack.enter_context(probing(probe)) for name, probe in probes.items()}
        yield
    for name, samples in found.items():
        into[name] += samples


def save_webhook(reeve: Reeve, name: str) -> str:
    """Saves an automation, and returns its token."""
    reeve.save(name, stimulus={"type": "webhook"}, steps=ONE_STEP)
    return str(reeve.client.call("GET", f"/v1/automations/{name}/webhook")["token"])


def deliver(client: Client, token: str, body: bytes | bytearray) -> object:
    headers = {"Authorization": f"Bearer {token}", "X-Event-Id": uuid.uuid4().hex}
    return client.call("POST", "/hooks", body, headers)


def prepare_sender() -> None:
    large_body()
    # It stands for another machine, so it takes only the processor time that nobody else wants.
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def send_large(port: int, token: str, numbers: range) -> float:
    """Delivers numbered bodies one after another, and returns the seconds that took."""
    client, body = Client(port), large_body()
    began = time.monotonic()
    for number in numbers:
        # Equal records would be stored only once.
        first_id = body.index(b'"id": ') + len(b'"id": ')
        body[first_id : first_id + 7] = b"%d" % (2_000_000 + number)
        deliver(client, token, body)
    return time.monotonic() - began


@cache
def large_body() -> bytearray:
    return bytearray(b'{"records": %b}' % random_records(LARGE_BYTES))


def random_records(size: int) -> bytes:
    """A JSON array of about `size` bytes, in records of 250 bytes that barely compress."""
    noise = random.Random(0)
    records = [
        {"id": 1_000_000 + number, "data": base64.b64encode(noise.randbytes(165)).decode()}
        for number in range(size // 249)
    ]
    return json.dumps(records).encode()
