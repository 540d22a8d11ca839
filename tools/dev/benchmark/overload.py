"""Runs that call a service are asked for twice as fast as they can be finished."""

import time
from dataclasses import replace
from functools import partial

from .client import Sample, eventually, expect, probing
from .receiver import Receiver
from .reeve import Reeve
from .report import Column, latencies, print_table, progress, transposed
from .setting import Setting
from .system import EVENT

CONNECTIONS = 1024
PATH = "/v1/automations/relay/runs"
PERIODS = 10


def overload(setting: Setting) -> None:
    reeve, period = setting.reeve, 6 * setting.seconds
    columns: dict[str, Column] = {}
    with Receiver().serving() as receiver, reeve.started(receiver):
        capacity = max(
            reeve.load(reeve.traffic("relay"), connections, setting.seconds).rate
            for connections in (64, 256)
        )
        progress(f"overload at {2 * capacity:,.0f} a second, for {PERIODS * period} s")
        acknowledged = reeve.folder / "acknowledged"
        traffic = replace(reeve.traffic_to([PATH]), status=202, locations=acknowledged)
        # wrk waits for each reply, so the pause leaves room for the time that replies take.
        cycle_ms = CONNECTIONS / (2 * capacity) * 1000
        pause_ms = 0.8 * cycle_ms
        for number in range(1, PERIODS + 1):
            refusals: list[Sample] = []
            with probing(partial(time_refusal, reeve, refusals)):
                load = replace(traffic, pause_ms=round(pause_ms)).send(CONNECTIONS, period)
            offered = (load.completed + load.failures) / period
            pause_ms = max(1, pause_ms + cycle_ms - CONNECTIONS / offered * 1000)
            columns[f"{number * period} s"] = {
                "asked for, a second": f"{offered:,.0f}",
                "acknowledged, a second": f"{load.rate:,.0f}",
                "neither that nor 429": f"{load.failures - load.turned_away:,}",
                "a 429: p50 / p99 / max, ms": latencies(refusals) if refusals else "none",
                "RSS, MB": f"{reeve.rss_megabytes():.0f}",
            }
        print_table(f"overload; it can take {capacity:,.0f} a second", transposed(columns))
        ids = {line.rsplit("/", 1)[1] for line in acknowledged.read_text().split()}
        print_table("overload, afterwards", {reeve.name: account_for(reeve, receiver, ids)})


def time_refusal(reeve: Reeve, refusals: list[Sample]) -> None:
    began, timer = time.time(), time.perf_counter()
    try:
        reeve.client.call("POST", PATH, EVENT)
    except OSError as error:
        if "gave 429" not in str(error):
            raise
        refusals.append(Sample(began, (time.perf_counter() - timer) * 1000))


def account_for(reeve: Reeve, receiver: Receiver, acknowledged: set[str]) -> Column:
    def finished_runs() -> int:
        if reeve.client.call("GET", "/v1/runs?automation=relay&status=running")["items"]:
            raise OSError("runs are still at work")
        return int(reeve.client.call("GET", "/v1/automations/relay")["stats"]["runs"])

    runs = eventually(finished_runs, pause=0.5)
    peak = reeve.peak_rss_megabytes()
    lost = set(acknowledged)
    for run in reeve.items("/v1/runs?automation=relay&status=succeeded"):
        lost.discard(run["id"])
    expect(len(acknowledged) > 0, True)
    return {
        "Runs acknowledged": f"{len(acknowledged):,}",
        "Of those, not succeeded": f"{len(lost):,}",
        "Calls beyond three a run": f"{receiver.requests - 3 * runs:,}",
        "RSS at its peak, MB": f"{peak:.0f}",
    }
