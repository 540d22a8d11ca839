"""The workloads that Reeve and its peers all run, one system at a time."""

import time
from statistics import median

from .client import eventually, expect
from .report import Column, print_table, progress
from .setting import Setting
from .system import APPROVED, System

CONNECTIONS = (64, 1)
REPEATS = 3


def w1(setting: Setting) -> None:
    """Runs of three steps, each started with a new key and answered with its output."""
    columns: dict[str, Column] = {}
    rates: dict[tuple[System, int], float] = {}
    for system in setting.systems:
        progress(f"w1 on {system.name}")
        column = columns[system.name] = {}
        with system.started():
            system.load(max(CONNECTIONS), setting.seconds)  # A warm-up.
            for connections in CONNECTIONS:
                loads = [system.load(connections, setting.seconds) for _ in range(REPEATS)]
                rate, p50, p99, *_ = map(median, zip(*loads, strict=True))
                spread = sorted(load.rate for load in loads)
                rates[system, connections] = rate
                at = f"{connections} at once:"
                column[f"{at} runs a second"] = f"{rate:,.0f}"
                column[f"{at} lowest to highest"] = f"{spread[0]:,.0f} to {spread[-1]:,.0f}"
                column[f"{at} p50 / p99, ms"] = f"{p50:.1f} / {p99:.1f}"
                column[f"{at} not 200, or lost"] = f"{sum(load.failures for load in loads):,}"
            column["RSS at the end, MB"] = f"{system.rss_megabytes():.0f}"
    if setting.peers:
        for connections in CONNECTIONS:
            best = max(rates[peer, connections] for peer in setting.peers)
            label = f"{connections} at once: times the better Restate"
            columns[setting.reeve.name][label] = f"{rates[setting.reeve, connections] / best:.1f}"
    print_table(f"w1, medians of {REPEATS} x {setting.seconds} s", columns)


def suspended(setting: Setting) -> None:
    """Runs parked at an approval: their memory, and the way back from kill -9."""
    columns = {}
    for system in setting.systems:
        count = setting.scaled(100_000 if system is setting.reeve else 10_000)
        progress(f"suspended on {system.name}")
        with system.started():
            columns[system.name] = park_and_recover(system, count, setting.seconds)
    print_table("suspended", columns)


def park_and_recover(system: System, count: int, rest: int) -> Column:
    time.sleep(rest)
    column = {"Runs parked": f"{count:,}", "RSS before, MB": f"{system.rss_megabytes():.0f}"}
    began = time.monotonic()
    run = system.park(count)
    column["Time to park them, s"] = f"{time.monotonic() - began:.1f}"
    time.sleep(rest)
    column[f"RSS {rest} s after, MB"] = f"{system.rss_megabytes():.0f}"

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
        "CPU at rest, % of a core": f"{system.cpu_percent(seconds):.1f}",
        "RSS at rest, MB": f"{system.rss_megabytes():.0f}",
    }
