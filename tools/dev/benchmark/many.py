"""What a run costs among a thousand automations, and an `http` step among 10,000 connectors."""

from .client import in_bulk
from .growth import CONNECTIONS, ROUNDS, Measure, in_turns
from .load import Traffic
from .receiver import Receiver
from .reeve import Reeve
from .report import Column, print_table, progress
from .setting import Setting

FLAGS = ("--memory-limit", "1GB")
# About 9 KB, in steps that a run mostly skips, so that it costs little beside its definition.
STEPS = [
    {"id": f"s{n}", "if": f"stimulus.kind == {n}", "set": "{{ stimulus.order.id }} is late. " * 25}
    for n in range(10)
]


def many(setting: Setting) -> None:
    rows = {**automations(setting), **connectors(setting)}
    columns: dict[str, Column] = {
        "Among 10": {label: f"{few:,.0f}" for label, (few, _) in rows.items()},
        "As named": {label: f"{more:,.0f}" for label, (_, more) in rows.items()},
        "Times": {label: f"{more / few:.2f}" for label, (few, more) in rows.items()},
    }
    print_table(f"many, µs of CPU, medians of {ROUNDS}", columns)


def run_cost(reeve: Reeve, traffic: Traffic) -> Measure:
    def measure() -> float:
        before = reeve.cpu_seconds()
        runs = reeve.load(traffic, CONNECTIONS, 1).completed
        return (reeve.cpu_seconds() - before) / runs * 1e6

    return measure


def automations(setting: Setting) -> dict[str, tuple[float, float]]:
    count = setting.scaled(1000)
    small, large = Reeve(setting.reeve.binary, FLAGS), Reeve(setting.reeve.binary, FLAGS)

    def cost_among(reeve: Reeve, size: int) -> Measure:
        in_bulk(lambda number: reeve.save(f"job{number}", steps=STEPS), size)
        return run_cost(reeve, reeve.traffic_to([reeve.path_of(f"job{n}") for n in range(size)]))

    with small.started(), large.started():
        progress(f"saving {count:,} automations")
        costs = in_turns(cost_among(small, 10), cost_among(large, count))
    return {f"{count:,} busy automations of 9 KB: a run": costs}


def connectors(setting: Setting) -> dict[str, tuple[float, float]]:
    count = setting.scaled(10_000)
    small, large = Reeve(setting.reeve.binary, FLAGS), Reeve(setting.reeve.binary, FLAGS)

    def cost_among(reeve: Reeve, size: int) -> Measure:
        def save(number: int) -> None:
            url = f"http://127.1.{number // 250}.{1 + number % 250}"
            tools = [{"name": "note", "method": "POST", "path": "/notes"}]
            definition = {"name": f"c{number}", "base_url": url, "tools": tools}
            reeve.client.call("PUT", f"/v1/connectors/c{number}", definition)

        in_bulk(save, size)
        reeve.save("call", steps=[{"id": "call", "http": {"url": receiver.url, "json": {"n": 1}}}])
        return run_cost(reeve, reeve.traffic("call"))

    with Receiver().serving() as receiver, small.started(), large.started():
        progress(f"saving {count:,} connectors")
        costs = in_turns(cost_among(small, 10), cost_among(large, count))
    return {f"{count:,} connectors: a run of one `http` step": costs}
