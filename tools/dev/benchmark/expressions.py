"""What an item of an `each` costs if it uses one field of a 5 MB output, with JavaScript or not.

The forms take turns, so that a change in the machine's speed falls on all of them.
"""

import json
import time
from collections import defaultdict
from itertools import product
from statistics import median
from typing import NamedTuple

from .client import BenchError
from .heavy_service import rows_of, serving
from .receiver import Receiver
from .reeve import Reeve, output_of
from .report import Column, print_table, progress
from .setting import Setting

MOST_ROUNDS = 5
KINDS = ("set", "http")


class Form(NamedTuple):
    title: str
    template: str
    reads_own_row: bool = False


# A plain template cannot pick a row by `index`, so both expressions are held to the first form.
FORMS = (
    Form("Plain", "{{ steps.fetch.output.body[0].customer }}"),
    Form("`{{= }}`, a fixed field", "{{= steps.fetch.output.body[0].customer }}"),
    Form("`{{= }}`, a row by `index`", "{{= steps.fetch.output.body[index].customer }}", True),
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def expressions(setting: Setting) -> None:
    reeve, count = setting.reeve, min(10_000, setting.scaled(10_000))
    rounds = min(MOST_ROUNDS, setting.seconds)
    rows = rows_of(5_000_000)
    customers = [row["customer"] for row in json.loads(rows)]
    costs: dict[tuple[str, Form], list[Cost]] = defaultdict(list)
    with serving({"rows.json": rows}) as url, Receiver().serving() as receiver, reeve.started():
        for number, kind, form in product(range(rounds), KINDS, FORMS):
            progress(f"expressions, round {number + 1}: `{kind}`, {form.title}")
            save(reeve, f"{url}/rows.json", receiver, kind, form)
            wanted = customers[:count] if form.reads_own_row else customers[:1] * count
            # A run without items only fetches the rows, which would make the forms look more alike.
            bare, whole = (run(reeve, receiver, kind, values) for values in ([], wanted))
            costs[kind, form].append(Cost(*(b - a for a, b in zip(bare, whole, strict=True))))

    columns: dict[str, Column] = {form.title: {} for form in FORMS}
    for (kind, form), repeats in costs.items():
        own, plain = middle_of(repeats), middle_of(costs[kind, FORMS[0]])
        columns[form.title] |= {
            f"`{kind}`: an item, µs": f"{own.seconds / count * 1e6:,.0f}",
            f"`{kind}`: times the plain one": f"{own.seconds / plain.seconds:.2f}",
            f"`{kind}`: its CPU, with the workers', µs": f"{own.cpu_seconds / count * 1e6:,.0f}",
        }
    print_table(f"expressions, {count:,} items, medians of {rounds}", columns)


def middle_of(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def save(reeve: Reeve, url: str, receiver: Receiver, kind: str, form: Form) -> None:
    value = {"customer": form.template}
    step = {"id": "one", kind: value if kind == "set" else {"url": receiver.url, "json": value}}
    each = {"items": "{{ stimulus }}", "steps": [step]}
    reeve.save("items", steps=[{"id": "fetch", "http": {"url": url}}, {"id": "all", "each": each}])


def run(reeve: Reeve, receiver: Receiver, kind: str, wanted: list[str]) -> Cost:
    """Has one item for each of the `wanted` values, and checks that they came to those."""
    receiver.bodies = []
    cpu_before, began = reeve.cpu_seconds(), time.perf_counter()
    path = "/v1/automations/items/runs?wait=2m&outputs=preview"
    ended = reeve.client.call("POST", path, list(range(len(wanted))))
    cost = Cost(time.perf_counter() - began, reeve.cpu_seconds() - cpu_before)
    output_of(ended)
    if kind == "set":
        found = reeve.client.call("GET", f"/v1/runs/{ended['id']}/steps/all/output")
    else:
        found = [json.loads(body) for body in receiver.bodies]
    if found != [{"customer": customer} for customer in wanted]:
        raise BenchError(f"the `{kind}` steps did not come to the values of their rows")
    return cost
