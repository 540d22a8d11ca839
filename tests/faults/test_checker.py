"""The checker on small histories, each with one fault planted in a sound one."""

import pytest

from checker import check
from plan import KINDS, plan

JANUARY, FEBRUARY = 1_800_000_000, 1_802_000_000


def delivery(cause="delivery:1", status=202):
    return {"event": "delivery", "cause": cause, "status": status}


def run(*transcript, id="r1", cause="delivery:1", status="succeeded"):
    numbered = [{"seq": seq, "step": "pay", **entry} for seq, entry in enumerate(transcript)]
    return {"event": "run", "id": id, "cause": cause, "status": status, "transcript": numbered}


def call(**changes):
    usual = {"run": "r1", "step": "pay", "cause": "delivery:1", "key": "k", "time": JANUARY}
    return {"event": "call", "repeatable": False, "cents": 1, "payers": [], **usual, **changes}


def decision(verdict, comment, status):
    said = {"verdict": verdict, "comment": comment, "status": status}
    return {"event": "decision", "approval": "a1", **said}


def approval(status, comment):
    where = {"id": "a1", "kind": "step", "run": "r1", "step": "pay"}
    return {"event": "approval", **where, "status": status, "comment": comment}


def written(status, comment):
    return {"type": "decision", "approval_id": "a1", "status": status, "comment": comment}


def cap(payer, cents):
    return {"event": "cap", "payer": payer, "cents": cents}


def paid(payer, run="r1", **changes):
    return call(payers=[payer], repeatable=True, run=run, cause=f"delivery:{run}", **changes)


INTENT, END = {"type": "call"}, {"type": "step_finished"}
AGAIN = call(repeatable=True)
PAYERS = [run(INTENT, INTENT, END, id=id, cause=f"delivery:{id}") for id in ("r1", "r2")]
RUN, WORKSPACE = "run:job", "workspace:shop"

SOUND = {
    "a delivery that was sent again": [delivery(status=None), delivery(), run()],
    "a refused delivery": [delivery(status=503)],
    "an unanswered delivery that ran": [delivery(status=None), run()],
    "two slots": [run(cause="slot:a:1"), run(id="r2", cause="slot:a:2")],
    "a write that was cut off before it left": [run(INTENT, END)],
    "a retry with its key": [AGAIN, AGAIN, run(INTENT, INTENT, END)],
    "one winner": [
        decision("rejected", "x", 409),
        decision("approved", "y", 200),
        call(),
        run(written("approved", "y"), INTENT, END),
        approval("approved", "y"),
    ],
    "a winner who never heard": [decision("rejected", "x", None), approval("rejected", "x")],
    "runs that each reach their cap": [cap(RUN, 1), paid(RUN), paid(RUN, "r2"), *PAYERS],
    "a cap that rose in time": [
        *(cap(WORKSPACE, 1), paid(WORKSPACE), cap(WORKSPACE, 2), paid(WORKSPACE, "r2")),
        *PAYERS,
    ],
    "a new month": [cap(WORKSPACE, 1), paid(WORKSPACE), paid(WORKSPACE, time=FEBRUARY), *PAYERS],
    "a node that gave up": [{"event": "exit", "node": "node-1", "code": 1}],
}
BROKEN = [
    ("delivery lost", [delivery(), delivery("delivery:2"), run()]),
    ("delivery run twice", [delivery(), run(), run(id="r2")]),
    ("slot fired twice", [run(cause="slot:a:1"), run(id="r2", cause="slot:a:1")]),
    ("step repeated", [run(END, END)]),
    ("step repeated", [call(), call(), run(INTENT, INTENT, END)]),
    ("step repeated", [AGAIN, AGAIN, run(INTENT, END)]),
    ("step repeated", [AGAIN, AGAIN, run(INTENT, END, INTENT)]),
    ("step repeated", [AGAIN, call(repeatable=True, key="new"), run(INTENT, INTENT, END)]),
    ("approval decided twice", [decision("approved", "x", 200), decision("approved", "y", 200)]),
    ("approval decided twice", [decision("rejected", "x", 200), approval("approved", "y")]),
    ("approval decided twice", [decision("rejected", "x", 200), approval("pending", None)]),
    ("approval decided twice", [run(written("approved", "x"), written("rejected", "y"))]),
    ("approval decided twice", [call(), run(INTENT), approval("rejected", "x")]),
    ("cap passed", [cap(RUN, 1), paid(RUN), paid(RUN), *PAYERS]),
    ("cap passed", [cap(WORKSPACE, 1), paid(WORKSPACE), paid(WORKSPACE, "r2"), *PAYERS]),
    (
        "cap passed",
        [cap(WORKSPACE, 1), paid(WORKSPACE), paid(WORKSPACE), cap(WORKSPACE, 2), *PAYERS],
    ),
    ("work unfinished", [run(status="running")]),
    ("work unfinished", [{"event": "ledger", "workspace": "shop", "reserved_usd": 0.01}]),
    ("node crashed", [{"event": "exit", "node": "node-1", "code": -11}]),
]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_history_passes(name):
    assert check(SOUND[name]) == []


@pytest.mark.parametrize(("kind", "history"), BROKEN)
def test_a_planted_fault_is_the_only_finding(kind, history):
    assert [finding.kind for finding in check(history)] == [kind]


def test_a_run_that_the_store_forgot_is_known_by_its_call():
    found = check([call(run="r0", cause="slot:a:1"), run(cause="slot:a:1")])
    assert "slot fired twice" in {finding.kind for finding in found}


def test_a_seed_stands_for_one_plan_with_every_kind_and_overlaps():
    faults = plan(seed=1, count=100)
    assert faults == plan(seed=1, count=100) != plan(seed=2, count=100)
    assert {fault.kind for fault in faults[: len(KINDS)]} == set(KINDS)
    overlapping = [(a, b) for a in faults for b in faults if a.start < b.start < a.end]
    assert overlapping and all(a.node != b.node for a, b in overlapping)
