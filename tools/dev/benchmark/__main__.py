"""Measures Reeve, and Restate beside it. tools/bench installs what this needs, then runs it."""

import argparse
import os
import platform
import signal
import sys
from pathlib import Path

from .agents import agents
from .client import BenchError
from .cluster import cluster
from .compared import idle, suspended, w1, w4, w5
from .deliveries import deliveries
from .distant import distant
from .expressions import expressions
from .growth import growth
from .heavy_cases import CASES
from .many import many
from .neighbours import neighbours
from .overload import overload
from .polls import polls
from .reeve import Reeve
from .restate import Restate
from .setting import Setting
from .system import System
from .triggers import large, schedules
from .watchers import watchers

COMPARED = (w1, w4, w5, suspended, idle)
ALONE = (
    deliveries,
    growth,
    expressions,
    many,
    overload,
    schedules,
    large,
    agents,
    watchers,
    polls,
    cluster,
    distant,
    neighbours,
)
WORKLOADS = {run.__name__: run for run in (*COMPARED, *ALONE)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/bench", add_help=False, allow_abbrev=False)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD")
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--delay", type=float, default=5)
    parser.add_argument("--case", action="append", choices=CASES, default=[])
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.workloads if name not in WORKLOADS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(WORKLOADS)}")
    if arguments.seconds < 1 or not 0 < arguments.scale <= 10:
        parser.error("--seconds must be 1 or more, and --scale above 0 and at most 10")
    if not 0 <= arguments.delay <= 100:
        parser.error("--delay must be from 0 to 100")
    return arguments


def describe_machine() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} {platform.machine()} cores, shared with the load;"
        f" {memory:.0f} GiB; load average {os.getloadavg()[0]:.1f} at the start"
    )


def main() -> None:
    arguments = parse_arguments()
    # Exiting by an exception lets each workload end its servers and remove their data.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    peers: list[System] = []
    if installed := os.environ.get("BENCH_RESTATE"):
        peers += [Restate(Path(installed), one_partition) for one_partition in (False, True)]
    reeve = Reeve(Path(os.environ["REEVE_BINARY"]))
    setting = Setting(
        reeve, peers, arguments.seconds, arguments.scale, arguments.delay, arguments.case
    )
    print(describe_machine(), flush=True)
    for name in arguments.workloads or WORKLOADS:
        WORKLOADS[name](setting)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
