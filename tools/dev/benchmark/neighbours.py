"""One workspace does heavy work, while another makes tiny runs."""

import time
from dataclasses import dataclass, replace

from .client import BenchError, Client, probing
from .heavy_cases import CASES, Case, Scene, served_files
from .heavy_service import serving
from .heavy_work import Ending, Runs
from .provider import Provider
from .reeve import RECEIPT_STEPS, Reeve
from .report import Column, latencies, percentile, print_table, progress, transposed
from .setting import Setting
from .tiny_runs import Timings, tiny_runs

MEMORY_LIMIT = "1GB"
MOST_MEGABYTES = 2**30 / 1e6
MOST_P99_MS = 100
MOST_CANCEL_SECONDS = 2
RUNS_A_SECOND = {"steps": 100, "call": 100, "command": 10}


@dataclass
class Figures:
    ending: Ending
    seconds: float
    stored_bytes: int
    cancel_seconds: float | None
    neighbour: Timings


def neighbours(setting: Setting) -> None:
    limited = Reeve(setting.reeve.binary, ["--memory-limit", MEMORY_LIMIT])
    provider, rows = Provider(orders=0), {}
    with serving(served_files(setting)) as url, provider.serving():
        scene = Scene(replace(setting, reeve=limited), url, provider)
        for name in setting.cases or CASES:
            progress(f"neighbours: {name}")
            rows[name] = try_case(scene, CASES[name])
    print_table(f"neighbours, with --memory-limit {MEMORY_LIMIT}", transposed(rows))


def try_case(scene: Scene, case: Case) -> Column:
    """A case that breaks its server is reported, and the others go on."""
    reeve, peak = scene.reeve, 0.0

    def watch_memory() -> None:
        nonlocal peak
        peak = max(peak, reeve.peak_rss_megabytes())
        # A server that ignores its limit must not take the machine down.
        if peak > 2 * MOST_MEGABYTES:
            reeve.kill()

    try:
        with reeve.started(), probing(watch_memory):
            figures = measure(scene, case)
            watch_memory()
    except BenchError as error:
        progress(str(error))
        return {"Peak, MB": f"{peak:.0f}", "Missed": "NO RESULT"}
    return describe(figures, peak)


def measure(scene: Scene, case: Case) -> Figures:
    reeve = scene.reeve
    neighbour = add_neighbour(scene, case.neighbour)
    work = case.prepare(scene)
    stored_before = reeve.data_bytes()
    with tiny_runs(neighbour, "tiny", RUNS_A_SECOND[case.neighbour]) as timings:
        began = time.monotonic()
        ending = work.carry_out()
        seconds = time.monotonic() - began
        stored = reeve.data_bytes() - stored_before
        cancel_seconds = work.cancel(seconds) if isinstance(work, Runs) else None
    return Figures(ending, seconds, stored, cancel_seconds, timings)


def add_neighbour(scene: Scene, kind: str) -> Client:
    steps = {
        "steps": RECEIPT_STEPS,
        "call": [scene.get("tiny.json")],
        "command": [{"id": "nothing", "shell": {"run": "true"}}],
    }
    owner = scene.reeve.client.call("POST", "/v1/workspaces", {"name": "neighbour"})["owner"]
    client = Client(scene.reeve.client.port, {"Authorization": f"Bearer {owner['key']}"})
    client.call("PUT", "/v1/automations/tiny", {"name": "tiny", "steps": steps[kind]})
    return client


def describe(figures: Figures, peak: float) -> Column:
    cancel, neighbour = figures.cancel_seconds, figures.neighbour
    targets = {
        "MEMORY": peak < MOST_MEGABYTES,
        "P99": percentile(neighbour.samples, 0.99) < MOST_P99_MS,
        "REFUSALS": neighbour.refusals == 0,
        "ENDING": figures.ending.is_right,
        "CANCEL": cancel is None or cancel < MOST_CANCEL_SECONDS,
    }
    return {
        "Peak, MB": f"{peak:.0f}",
        "Neighbour: p50 / p99 / worst, ms": latencies(neighbour.samples),
        "Refused": f"{neighbour.refusals:,}",
        "Ending": figures.ending.words,
        "After, s": f"{figures.seconds:.1f}",
        "Stored, MB": f"{figures.stored_bytes / 1e6:.0f}",
        "Cancel, s": "" if cancel is None else f"{cancel:.2f}",
        "Missed": ", ".join(name for name, is_met in targets.items() if not is_met),
    }
