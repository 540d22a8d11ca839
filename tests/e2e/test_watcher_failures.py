"""Checks that fail, or are cut short by an edit or a crash."""

import pytest

from controls import SHOP_TOOLS, act, save_shop
from support import answer, eventually, expect, hold, problem
from support.model import tool, use
from support.steps import output_of
from watchers import (
    ASK,
    ECHO,
    LOOK,
    WATCH,
    asleep,
    check_now,
    checks,
    ended_check,
    finish,
    held_check,
    minutes_to_next,
    notes,
    save_watcher,
    start_watcher,
    the_question,
)

pytestmark = pytest.mark.usefixtures("quiet_watch")


# Failures


def test_failed_checks_back_off_and_the_third_in_a_row_is_told_of(server, model, events):
    model.says(401, 401, finish(), 401)
    pauses = [minutes_to_next(server, start_watcher(server))]
    pauses += [minutes_to_next(server, check_now(server)) for _ in range(6)]
    assert pauses == [15, 30, 60, 15, 30, 60, 120]

    failed = server.items(WATCH + "/checks")[::-1]
    assert [check["outcome"] for check in failed] == ["failed"] * 6
    assert all("401" in check["reason"] for check in failed)
    assert [(event["type"], event["data"]) for event in events(1)] == [("check.failed", failed[4])]
    stats = server.automation("watch")["stats"]
    assert (stats["quiet_checks"], stats["runs"], stats["success_rate"]) == (1, 0, 0)


def test_a_check_that_breaks_is_never_quiet(server, receiver, model):
    start_watcher(server)
    receiver.on("/orders/2", 401)
    unseen = use(tool("shop__get_order", {"id": 2}))
    for reason, script in {
        "every call failed": [unseen, finish(notes=["all is well"])],
        "without calling finish_check": ["All is well."],
        "12 turns": [LOOK],
        "cut off": [answer("All is", finish_reason="length")],
        "I cannot": [use(tool("report_failure", {"reason": "I cannot"}))],
    }.items():
        model.says(*script)
        check = check_now(server)
        assert check["outcome"] == "failed" and reason in check["reason"], check
    assert notes(server) == []

    model.says(unseen, LOOK, finish())
    assert check_now(server)["outcome"] == "quiet"


@pytest.mark.parametrize(
    ("call", "outcome"),
    [
        (tool("shop__get_order", {"id": 2}), "failed"),
        (tool("shop__get_order", {}), "failed"),
        (tool("shop__get_order", "{"), "failed"),
        (tool("shop__note"), "quiet"),
    ],
    ids=["blocked", "no id", "not JSON", "a write"],
)
def test_a_read_that_was_never_made_shows_nothing_either(server, receiver, model, call, outcome):
    model.says(use(call), finish())
    rule = {"rule": "Not order 2", "match": "args.id == 2"}
    check = start_watcher(server, beside={"guardrails": [rule]})
    assert check["outcome"] == outcome
    assert outcome == "quiet" or "saw nothing" in check["reason"]
    assert receiver.calls() == []


def test_a_check_whose_model_is_gone_says_so(server, model):
    model.save_to(server, "small")
    start_watcher(server, model="small")
    expect(server.delete("/v1/models/small"), 204)
    check = check_now(server)
    assert check["outcome"] == "failed" and "small" in check["reason"]


def test_a_check_is_not_quiet_for_want_of_a_connectors_secret(server, receiver, model):
    server.save_secret("SHOP_KEY", "s3cret-of-the-shop")
    save_shop(server, receiver, headers={"Authorization": "{{ secrets.SHOP_KEY }}"})
    start_watcher(server)
    expect(server.delete("/v1/secrets/SHOP_KEY"), 204)
    check = check_now(server)
    assert check["outcome"] == "failed" and "SHOP_KEY" in check["reason"]

    server.save("other", "connectors", base_url=receiver.url, tools=SHOP_TOOLS)
    model.says(use(tool("other__lookup")), finish())
    assert check_now(server)["outcome"] == "quiet"
    assert "SHOP_KEY" in model.prompts()[-1]


def test_a_check_can_be_cancelled(server, model):
    held_check(server, model, finish("act"))
    (running,) = checks(server)
    assert running["outcome"] == "running"
    expect(server.cancel(running), 200, 202)
    assert ended_check(server)["outcome"] == "failed"
    assert asleep(server) and server.runs() == []


# Changes in mid-check


def test_a_pause_in_mid_check_starts_no_run_and_the_next_check_is_told(server, model):
    held = held_check(server, model, finish("act", notes=["Told of order 1"]))
    expect(server.post(WATCH + "/pause"), 200)
    held.release()
    check = ended_check(server)
    assert check["run_id"] is None and "paused" in check["reason"]
    assert server.automation("watch")["next_run_at"] is None

    expect(server.post(WATCH + "/resume"), 200)
    ended_check(server, 2)
    assert check["reason"] in model.prompts()[-1]
    assert server.runs() == []


def test_an_edit_in_mid_check_has_the_last_word(server, model):
    decision = finish("act", done=True, notes=["late"], next_check_in_minutes=600)
    held = held_check(server, model, decision, done_when="it has arrived")
    edited = {"steps": [{"id": "new", "set": "edited"}]}
    save_watcher(server, beside=edited, how_often="often", keep_notes=False)
    held.release()

    check = ended_check(server)
    assert output_of(server.finished(check["run_id"])) == "edited"
    assert (check["done"], notes(server), minutes_to_next(server, check)) == (False, [], 60)


@pytest.mark.parametrize("decision", [{"decision": "act"}, ASK], ids=["act", "ask"])
def test_a_watcher_that_is_edited_away_in_mid_check_starts_no_run(server, model, decision):
    held = held_check(server, model, finish(**decision), ask_me_before="anything")
    server.save("watch", steps=ECHO)
    held.release()
    if decision is ASK:
        server.approve(the_question(server))

    eventually(lambda: checks(server)[0]["reason"] or server.runs())
    assert server.runs() == []
    problem(server.post(WATCH + "/checks"), 409)
    save_watcher(server)
    assert ended_check(server, 2)["outcome"] == "quiet"


def test_deleting_a_watcher_ends_its_check_and_its_question(server, model):
    held_check(server, model, finish("act"))
    model.says(finish(**ASK, notes=["asked"]))
    start_watcher(server, "asker")
    question = the_question(server)
    for name in ("watch", "asker"):
        expect(server.delete(f"/v1/automations/{name}"), 204)

    eventually(lambda: model.calls()[0].hung_up, what="the model's call to be dropped")
    problem(server.decide(question, "approve"), 404)
    assert server.approvals() == server.runs() == []
    model.says(finish())
    start_watcher(server, "asker")
    assert notes(server, "asker") == [] and len(checks(server, "asker")) == 1


def test_a_disabled_watcher_checks_only_by_hand(server):
    save_watcher(server, beside={"enabled": False})
    assert check_now(server)["outcome"] == "quiet"
    assert len(checks(server)) == 1 and server.automation("watch")["next_run_at"] is None


# kill -9


def test_a_check_goes_on_after_a_kill_without_looking_again(server, receiver, model):
    model.says(LOOK, hold(finish("act")), finish("act", "After the kill"))
    save_watcher(server, daily_check_limit=1)
    model.wait_for(2)
    server.restart()

    check = ended_check(server)
    assert output_of(server.finished(check["run_id"]))["summary"] == "After the kill"
    assert len(receiver.calls()) == len(checks(server)) == len(server.runs()) == 1


def test_a_question_and_the_next_check_outlive_a_kill(server, receiver, model):
    model.says(finish(**ASK, notes=["asked"]))
    start_watcher(server, beside={"steps": [act("note")]})
    question = the_question(server)
    server.restart()
    assert the_question(server) == question and notes(server) == ["asked"]
    problem(server.post(WATCH + "/checks"), 409)

    server.approve(question)
    (run,) = eventually(server.runs)
    output_of(server.finished(run))
    due = asleep(server)
    server.restart()
    assert asleep(server) == due
    assert len(receiver.calls()) == len(model.requests()) == len(server.runs()) == 1
