"""The workloads that Reeve and its peers all run, one system at a time."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import product
from statistics import median

from .client import eventually, expect
from .invoice import INVOICE
from .load import Load
from .receiver import Receiver
from .report import Column, print_table, progress
from .setting import Setting
from .system import APPROVED, RECEIPT, RELAYED, System

CONNECTIONS = (64, 1)
REPEATS = 3


def w1(setting: Setting) -> None:
    """Runs of three steps, each started with a new key and awaited for its output."""
    setting.best_peer_w1 = race(setting, "w1", "receipt", RECEIPT, calls=0)


def w4(setting: Setting) -> None:
    """The same, where each step is a POST that both systems must journal."""
    race(setting, "w4", "relay", RELAYED, calls=3)


def w5(setting: Setting) -> None:
    """The same, where each step is JavaScript that computes from the one before."""
    race(setting, "w5", "invoice", INVOICE, calls=0)


def race(setting: Setting, title: str, job: str, output: object, calls: int) -> float:
    """The systems take turns, so that a change in the machine's speed falls on all of them.

    Gives the better peer's rate at the most connections.
    """
    loads: dict[tuple[System, int], list[Load]] = defaultdict(list)
    columns: dict[str, Column] = {system.name: {} for system in setting.systems}
    with ExitStack() as running:
        receiver = running.enter_context(Receiver().serving())

        def measure(system: System, connections: int) -> Load:
            before = receiver.requests
            load = system.load(system.traffic(job), connections, setting.seconds)
            expect(system.run(job), output)
            # Runs that were under way when wrk stopped made calls too.
            surplus = receiver.requests - before - calls * (load.completed + 1)
            expect(0 <= surplus <= calls * connections, True)
            return load

        for system in setting.systems:
            progress(f"{title}: warming {system.name} up")
            running.enter_context(system.started(receiver))
            system.prepare(job)
            measure(system, max(CONNECTIONS))
        for connections, _, system in product(CONNECTIONS, range(REPEATS), setting.systems):
            loads[system, connections].append(measure(system, connections))
        for (system, connections), repeats in loads.items():
            for label, figure in describe(repeats, "runs a second").items():
                columns[system.name][f"{connections} at once: {label}"] = figure
        for system in setting.systems:
            columns[system.name]["RSS at the end, MB"] = f"{system.rss_megabytes():.0f}"

    def rate(system: System, connections: int) -> float:
        return median(load.rate for load in loads[system, connections])

    best = {
        connections: max((rate(peer, connections) for peer in setting.peers), default=0)
        for connections in CONNECTIONS
    }
    for connections in CONNECTIONS if setting.peers else ():
        times = rate(setting.reeve, connections) / best[connections]
        label = f"{connections} at once: times the better Restate"
        columns[setting.reeve.name][label] = f"{times:.1f}"
    print_table(f"{title}, medians of {REPEATS} x {setting.seconds} s", columns)
    return best[max(CONNECTIONS)]


def describe(loads: Sequence[Load], unit: str) -> Column:
    rate, p50, p99, *_ = map(median, zip(*loads, strict=True))
    rates = sorted(load.rate for load in loads)
    return {
        unit: f"{rate:,.0f}",
        "lowest to highest": f"{rates[0]:,.0f} to {rates[-1]:,.0f}",
        "p50 / p99, ms": f"{p50:.2f} / {p99:.1f}",
        "refused or lost": f"{sum(load.failures for load in loads):,}",
    }


def suspended(setting: Setting) -> None:
    """Runs parked at an approval: their memory, and the way back from kill -9."""
    columns = {}
    for system in setting.systems:
        count = setting.scaled(1_000_000 if system is setting.reeve else 10_000)
        progress(f"suspended on {system.name}")
        with system.started():
            columns[system.name] = park_and_recover(system, count, setting.seconds)
    print_table("suspended", columns)


def park_and_recover(system: System, count: int, rest: int) -> Column:
    time.sleep(rest)
    column = {"RSS before, MB": f"{system.rss_megabytes():.0f}"}
    began = time.monotonic()
    parked, run = system.park(count)
    column["Runs parked"] = f"{parked:,}"
    column["Time to park them, s"] = f"{time.monotonic() - began:.1f}"
    time.sleep(rest)
    column[f"RSS {rest} s after, MB"] = f"{system.rss_megabytes():.0f}"

    column["RSS at its peak, MB"] = f"{system.peak_rss_megabytes():.0f}"

    system.kill()
    began = time.monotonic()
    system.launch()
    expect(eventually(lambda: system.approve(run)), APPROVED)
    column["Restart after kill -9 to an approved run, s"] = f"{time.monotonic() - began:.2f}"
    column["RSS then, MB"] = f"{system.rss_megabytes():.0f}"
    return column


def idle(setting: Setting) -> None:
    """The time to a first completed run, and the cost of doing nothing."""
    columns = {}
    for system in setting.systems:
        progress(f"idle on {system.name}")
        with system.started() as first_start:
            columns[system.name] = {
                "First start to a completed run, s": f"{first_start:.2f}",
                **at_rest(system, setting.seconds),
                "Second start to a completed run, s": f"{system.restart():.2f}",
            }
    print_table("idle", columns)


def at_rest(system: System, seconds: int) -> Column:
    time.sleep(1.5 * seconds)
    return {
        "CPU at rest, % of a core": f"{system.cpu_percent(seconds):.2f}",
        "RSS at rest, MB": f"{system.rss_megabytes():.0f}",
    }
