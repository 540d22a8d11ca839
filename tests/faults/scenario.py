"""One fault run, from an empty network to a history. test_faults.py starts it inside `isolated`."""

import argparse
import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

from deployment import Deployment
from history import Recorder
from plan import KINDS, plan
from support import PATIENCE, eventually
from workload import Workload


@contextlib.contextmanager
def repeating(action, every, threads=16):
    """Begins `action` at this pace, while fewer than `threads` earlier ones are stuck."""
    ended, free, begun = threading.Event(), threading.Semaphore(threads), []

    def pace():
        while not ended.wait(every):
            if free.acquire(blocking=False):
                begun.append(pool.submit(action))
                begun[-1].add_done_callback(lambda _: free.release())

    with ThreadPoolExecutor(threads + 1) as pool:
        pacer = pool.submit(pace)
        try:
            yield
        finally:
            ended.set()
            pacer.result()
    for future in begun:
        future.result()


def inflict_all(deployment, faults):
    began, lasting = time.monotonic(), []
    with ThreadPoolExecutor(len(faults)) as pool:
        for fault in faults:
            time.sleep(max(0, began + fault.start - time.monotonic()))
            for earlier, future in lasting:
                if earlier.node == fault.node:
                    future.result()  # On a busy machine it may not have healed in time.
            lasting.append((fault, pool.submit(deployment.inflict, fault)))
    for _, future in lasting:
        future.result()


def wait_until_healed(cluster):
    def all_ready():
        with contextlib.suppress(requests.ConnectionError):
            return all(node.is_ready() for node in cluster.nodes)

    eventually(all_ready, what="every node to be ready")
    cluster.wait_until_spread(cluster.nodes)


def play(deployment, workload, faults):
    with repeating(deployment.supervise, every=1, threads=1):
        with (
            repeating(workload.deliver_new, every=0.2),
            repeating(workload.deliver_again, every=0.1),
            repeating(workload.decide_one, every=0.25),
            repeating(workload.raise_caps, every=5, threads=1),
        ):
            inflict_all(deployment, faults)
        wait_until_healed(deployment.cluster)
        workload.pause_schedules()
        workload.finish(time.monotonic() + 2 * PATIENCE)
        workload.record_what_is_stored()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--at-once", type=int, default=2)
    parser.add_argument("--only-schedules", action="store_true")
    parser.add_argument("--no-epoch-check", action="store_true")
    given = parser.parse_args()

    record = Recorder(given.folder / "history.jsonl")
    deployment = Deployment(given.folder, record)
    try:
        deployment.start()
        if given.no_epoch_check:
            deployment.remove_epoch_check()
        workload = Workload(deployment.cluster, record, given.seed)
        if given.only_schedules:
            workload.install_slow_schedules()
        else:
            workload.install_everything()
        play(deployment, workload, plan(given.seed, given.count, given.kinds, given.at_once))
    finally:
        (given.folder / "postgres.log").write_text(deployment.postgres.log)
        deployment.postgres.close()


if __name__ == "__main__":
    main()
