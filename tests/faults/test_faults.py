"""A cluster under load and faults, judged by its history."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import history
from checker import check, only
from network import isolated
from support import ROOT

SECONDS_FOR_EACH_FAULT = 20
SECONDS_TO_START_AND_FINISH = 240
# One fault at a time, so that others are there to take over. The late commit is then the result
# of a call that the next owner has made again.
LATE_COMMITS = ("--kinds=hold_back_commits", "--at-once=1", "--only-schedules")

pytestmark = pytest.mark.timeout(0)  # Each run has a limit that suits its length.


@pytest.fixture
def play(request, tmp_path):
    """`play(count, *flags)` runs scenario.py, prints what happened, and gives the history."""
    trial = subprocess.run([*isolated(), "true"], capture_output=True, text=True, check=False)
    if trial.returncode != 0:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse(f"this system does not allow namespaces: {trial.stderr}")
    seed = request.config.getoption("--seed")

    def run(count, *flags):
        print(f"\nSeed {seed}. The history and the logs are in {tmp_path}", flush=True)
        scenario = [sys.executable, Path(__file__).with_name("scenario.py"), tmp_path]
        subprocess.run(
            [*isolated(), *scenario, f"--seed={seed}", f"--count={count}", *flags],
            env={**os.environ, "PYTHONPATH": str(ROOT / "tests" / "e2e")},
            timeout=SECONDS_TO_START_AND_FINISH + count * SECONDS_FOR_EACH_FAULT,
            check=True,
        )
        events = history.read(tmp_path / "history.jsonl")
        for subject, counts in tally(events).items():
            print(f"{subject}: {counts.total()}", dict(counts.most_common()))
        return events

    return run


def tally(events):
    def count(name, by):
        return Counter(map(by, only(events, name)))

    def kind_and_end(run):
        kind = run["automation"].split("-")[0]
        return f"{kind} {run['error']['cause'] if run['error'] else run['status']}"

    return {
        "faults": count("fault", lambda fault: fault["kind"]),
        "deliveries": count("delivery", lambda sent: sent["status"]),
        "decisions": count("decision", lambda sent: sent["status"]),
        "calls": count("call", lambda call: "paid" if call["cents"] else "free"),
        "runs": count("run", kind_and_end),
        "approvals": count("approval", lambda stored: f"{stored['kind']} {stored['status']}"),
        "exits": count("exit", lambda ended: ended["code"]),
        "findings": Counter(finding.kind for finding in check(events)),
    }


def assert_sound(events):
    assert check(events) == []
    assert only(events, "surprise") == [], "a fault may only cause a 503 or a lost connection"


def test_no_promise_is_broken_by_faults(request, play):
    events = play(request.config.getoption("--fault-count"))

    assert_sound(events)
    # A history in which nothing happened would pass too.
    counts = tally(events)
    assert {202, 503, None} <= counts["deliveries"].keys()
    assert {200, 409} <= counts["decisions"].keys()
    assert counts["runs"].keys() == {
        *("order succeeded", "tick succeeded", "refund succeeded", "refund rejected"),
        *("browse cost_cap", "spend succeeded", "spend cost_cap"),
    }


def test_commits_that_arrive_after_a_takeover_do_no_harm(play):
    assert_sound(play(2, *LATE_COMMITS))


def test_without_the_epoch_check_the_same_commits_break_a_promise(play):
    findings = check(play(2, *LATE_COMMITS, "--no-epoch-check"))

    print(*findings[:10], sep="\n")
    assert {finding.kind for finding in findings} - {"work unfinished", "node crashed"}
