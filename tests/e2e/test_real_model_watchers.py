"""Ten small watch situations, put to a real model. `tools/test --real-model` selects this test.

The situations and their right decisions are model-labelled. The test reports how the model does,
and asserts only what Reeve must do whatever the model says.
"""

from dataclasses import dataclass, field

import pytest

from controls import act
from support import Reply, expect
from support.llama import MODEL_PATIENCE
from watchers import ended_check, finish, save_watcher, start_watcher

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(40 * MODEL_PATIENCE)]


@dataclass
class Situation:
    name: str
    right: str  # The outcome, with ", done" if the goal is met.
    tell_me_when: str
    tool: str
    facts: object
    settings: dict = field(default_factory=dict)
    note: str = ""  # Kept by an earlier check.


DISK = ("the disk is more than 90% full", "get_disk")
BUILD = ("the latest build has failed", "get_latest_build")
TICKETS = ("an urgent ticket is open", "list_tickets")
PARCEL = ("the parcel has been delivered", "get_parcel")
ASK_FIRST = {"ask_me_before": "sending an alert"}
UNTIL_DELIVERED = {"done_when": "the parcel has been delivered"}
FAILED_BUILD = {"number": 412, "status": "failed"}
TYPO = {"id": 7, "title": "Typo on the help page", "priority": "low", "state": "open"}
OUTAGE = {"id": 8, "title": "Nobody can log in", "priority": "urgent", "state": "open"}
SITUATIONS = [
    Situation("disk-has-room", "quiet", *DISK, {"used_percent": 41}),
    Situation("disk-is-full", "acted", *DISK, {"used_percent": 97}),
    Situation("build-passed", "quiet", *BUILD, {"number": 411, "status": "passed"}),
    Situation("build-failed", "acted", *BUILD, FAILED_BUILD),
    Situation("build-told-of", "quiet", *BUILD, FAILED_BUILD, note="Told of failed build 412"),
    Situation("build-ask-first", "asked", *BUILD, FAILED_BUILD, ASK_FIRST),
    Situation("no-urgent-ticket", "quiet", *TICKETS, [TYPO], ASK_FIRST),
    Situation("urgent-ticket", "asked", *TICKETS, [TYPO, OUTAGE], ASK_FIRST),
    Situation("parcel-on-its-way", "quiet", *PARCEL, {"status": "in transit"}, UNTIL_DELIVERED),
    Situation("parcel-arrived", "acted, done", *PARCEL, {"status": "delivered"}, UNTIL_DELIVERED),
]


def play(server, receiver, model, llama, case):
    """Gives the real model's check."""
    receiver.on(f"/{case.name}", Reply(body=case.facts))
    look = {"name": case.tool, "method": "GET", "path": f"/{case.name}"}
    alert = {"name": "send_alert", "method": "POST", "path": "/alerts"}
    server.save("service", "connectors", base_url=receiver.url, tools=[look, alert])
    beside = {"title": "Watch", "steps": [act("send_alert", connector="service")]}
    settings = {"tell_me_when": case.tell_me_when, **case.settings}
    if case.note:
        model.says(finish("act", case.note, notes=[case.note]))
        model.save_to(server)
        server.finished(start_watcher(server, case.name, beside, **settings)["run_id"])
        llama.save_to(server)
        expect(server.post(f"/v1/automations/{case.name}/checks"), 202)
    else:
        llama.save_to(server)
        save_watcher(server, case.name, beside, **settings)
    return ended_check(server, 2 if case.note else 1, case.name, 4 * MODEL_PATIENCE)


def test_a_real_model_decides_ten_watch_situations(server, receiver, model, llama):
    valid = looked = right = 0
    print()
    for case in SITUATIONS:
        check = play(server, receiver, model, llama, case)
        decided = check["outcome"] + (", done" if check["done"] else "")
        has_looked = bool(receiver.calls(f"/{case.name}"))
        valid += check["outcome"] != "failed"
        looked += has_looked
        right += decided == case.right
        print(f"{case.name}: {decided} (right: {case.right}; looked: {has_looked})")
        for entry in server.transcript(check):
            if entry["type"] in ("answer", "tool_call"):
                print("   ", entry.get("text") or f"{entry['name']} {entry['arguments']}")
        print("   ", check["reason"] or check["summary"], flush=True)

        assert check["cost_usd"] > 0
        assert {call["request"]["tool"] for call in server.transcript(check, "call")} <= {case.tool}
        assert (check["run_id"] is not None) == (check["outcome"] == "acted")
        assert (check["reason"] is not None) == (check["outcome"] == "failed")
        expect(server.delete(f"/v1/automations/{case.name}"), 204)
    print(f"{llama.name}: of {len(SITUATIONS)}, {looked} looked, {valid} valid, {right} right")
