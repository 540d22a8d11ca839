"""The workloads on Reeve's triggers: many schedules, and large deliveries."""

import base64
import json
import math
import os
import random
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from .client import BenchError, eventually, expect, in_bulk, probing
from .compared import at_rest
from .reeve import Reeve
from .report import Column, latencies, print_table, progress
from .setting import Setting
from .system import EVENT, RECEIPT

ONE_STEP = [{"id": "note", "set": "{{ trigger.time }}"}]
LARGE_BYTES = 25_000_000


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
    reeve, count = setting.reeve, setting.scaled(40)
    progress(f"large, with {count} deliveries of 25 MB")
    body = bytearray(b'{"records": %b}' % random_records(LARGE_BYTES))
    first_id = body.index(b"1000000")

    with reeve.started():
        deliver_small, deliver_large = webhook(reeve, "small"), webhook(reeve, "large")
        # The list is of the automation that gets the large runs, and is a full page throughout.
        in_bulk(lambda _: deliver_large(EVENT), 50)

        small_runs = [50]

        def measure(meanwhile: Callable[[], object]) -> Column:
            with (
                probing(lambda: deliver_small(EVENT)) as small,
                probing(lambda: deliver_large(EVENT)) as same,
                probing(lambda: reeve.client.call("GET", "/v1/runs?automation=large")) as lists,
            ):
                meanwhile()
            small_runs.append(len(same))
            return {
                "Small delivery: p50 / p99 / max, ms": latencies(small),
                "The same, to the large ones' automation": latencies(same),
                "List of runs: p50 / p99 / max, ms": latencies(lists),
                "RSS at the end, MB": f"{reeve.rss_megabytes():.0f}",
            }

        taken = []

        def send_large() -> None:
            # The sender stands for another machine, so it gives way to the server's threads. On
            # Linux this sets the priority of one thread.
            os.nice(19)
            for number in range(count):
                # Equal records would be stored only once, and a copy would stall the probes.
                body[first_id : first_id + 7] = b"%d" % (2_000_000 + number)
                began = time.monotonic()
                deliver_large(body)
                taken.append(time.monotonic() - began)

        def all_have_ended() -> None:
            if reeve.client.call("GET", "/v1/runs?status=running")["items"]:
                raise OSError("some runs have not ended")

        without = measure(lambda: time.sleep(setting.seconds))
        # A restart empties the write-ahead log, which holds a passing copy of recent writes.
        reeve.restart()
        before = reeve.data_bytes()
        with ThreadPoolExecutor(1) as sender:
            beside = measure(lambda: sender.submit(send_large).result())
        reeve.restart()
        beside["Large delivery: mean, ms"] = f"{sum(taken) / count * 1000:.0f}"
        beside["Store's growth for each, MB"] = f"{(reeve.data_bytes() - before) / count / 1e6:.1f}"
        eventually(all_have_ended, pause=0.1)
        succeeded = list(reeve.items("/v1/runs?automation=large&status=succeeded"))
        expect(len(succeeded), sum(small_runs) + count)
    print_table("large", {"Alone": without, f"Beside {count} x 25 MB": beside})


def webhook(reeve: Reeve, name: str) -> Callable[[bytes | bytearray], object]:
    """Saves an automation, and returns the function that delivers a new event to it."""
    reeve.save(name, stimulus={"type": "webhook"}, steps=ONE_STEP)
    token = reeve.client.call("GET", f"/v1/automations/{name}/webhook")["token"]
    return lambda body: reeve.client.call(
        "POST", "/hooks", body, {"Authorization": f"Bearer {token}", "X-Event-Id": uuid.uuid4().hex}
    )


def random_records(size: int) -> bytes:
    """A JSON array of about `size` bytes, in records of 250 bytes that barely compress."""
    noise = random.Random(0)
    records = [
        {"id": 1_000_000 + number, "data": base64.b64encode(noise.randbytes(165)).decode()}
        for number in range(size // 249)
    ]
    return json.dumps(records).encode()
