"""How often a watcher checks, what it may spend, and what it must ask first."""

import pytest

from controls import act, raw, requests_to, verdict
from support import PATIENCE, answer, at_once, eventually, expect, parse_time, problem
from support.model import tool, use
from support.steps import output_of
from watchers import (
    ASK,
    WATCH,
    asleep,
    check_now,
    checks,
    ended_check,
    finish,
    minutes_to_next,
    save_watcher,
    start_watcher,
    the_question,
)

pytestmark = pytest.mark.usefixtures("quiet_watch")


# Pace and limits


@pytest.mark.parametrize(
    ("how_often", "minutes"),
    [
        ("as_needed", {1: 15, -5: 15, 90: 90, "45": 45, 1e300: 1440, None: 60, "soon": 60}),
        ("often", {1: 15, 20: 20, 600: 60, None: 30}),
        ("daily", {1: 1440, 100_000: 1440}),
    ],
)
def test_the_next_check_is_the_models_choice_within_the_range(server, model, how_often, minutes):
    start_watcher(server, how_often=how_often)
    for wanted, given in minutes.items():
        model.says(finish(next_check_in_minutes=wanted))
        assert minutes_to_next(server, check_now(server)) == given, wanted


def test_an_edit_of_how_often_moves_the_next_check_into_the_new_range(server, model):
    model.says(finish(next_check_in_minutes=600))
    check = start_watcher(server)
    save_watcher(server, how_often="often")
    eventually(lambda: minutes_to_next(server, check) == 60)
    save_watcher(server, how_often="daily")
    eventually(lambda: minutes_to_next(server, check) == 1440)
    assert len(checks(server)) == 1


def test_the_daily_limit_holds_against_every_way_to_check(server, model):
    model.says(finish(next_check_in_minutes=15))
    start_watcher(server, daily_check_limit=3)
    while len(checks(server)) < 3:
        replies = at_once(4, lambda _: server.post(f"{WATCH}/checks?wait={PATIENCE}s"))
        assert {reply.status_code for reply in replies} <= {200, 409, 429}
    assert "daily_check_limit" in problem(server.post(WATCH + "/checks"), 429)["detail"]

    server.restart()
    for verb in ("pause", "resume"):
        expect(server.post(f"{WATCH}/{verb}"), 200)
    problem(server.post(WATCH + "/checks"), 429)
    eventually(lambda: parse_time(asleep(server)) % 86_400 == 0, what="a wait for midnight")
    assert expect(server.post(WATCH + "/messages", {"text": "Any news?"}), 200)["reply"]
    assert len(checks(server)) == 3

    save_watcher(server, daily_check_limit=4)
    ended_check(server, 4)
    problem(server.post(WATCH + "/checks"), 429)


def test_a_check_stops_at_the_cost_cap(server, receiver, model):
    model.save_to(server, price={"input": 0, "output": 0})
    model.says(use(tool("shop__lookup")))
    check = start_watcher(server, beside={"budget": {"cost_usd": 0.035}})
    assert (check["outcome"], check["cost_usd"]) == ("failed", 0.03)
    assert "budget.cost_usd" in check["reason"] and len(receiver.calls()) == 3


def test_checks_messages_and_runs_share_the_daily_budget(server, receiver, model, events):
    model.save_to(server, price={"input": 0, "output": 0})
    model.says(lambda request: finish() if request.results else use(tool("shop__lookup")))
    start_watcher(server, beside={"budget": {"daily_usd": 0.035}, "steps": [act("lookup")]})
    expect(server.post(WATCH + "/messages", {"text": "Any news?"}), 200)
    output_of(server.run("watch"))

    check = check_now(server)
    assert check["outcome"] == "failed" and "daily_usd" in check["reason"]
    assert server.run("watch")["error"]["cause"] == "cost_cap"
    assert len(receiver.calls()) == 3
    assert "budget.exhausted" in [event["type"] for event in events(3)]


# ask_me_before


def acting_run(server, model, *replies, steps, **beside):
    model.says(finish("act"), *replies)
    check = start_watcher(server, beside={"steps": steps, **beside}, ask_me_before="writing notes")
    return check["run_id"]


@pytest.mark.parametrize("judge", [verdict(False, "it writes a note"), answer("Hm"), 401])
def test_a_hit_on_ask_me_before_or_a_failed_judge_waits(server, receiver, model, judge):
    steps = [act("get_order", {"id": 1}), act("note", {"text": "late"})]
    run = acting_run(server, model, judge, steps=steps, autonomy={"write": "auto"})

    approval = server.pending(run)
    assert "writing notes" in approval["message"]
    assert requests_to(receiver) == ["GET /orders/1"]
    server.approve(approval)
    output_of(server.finished(run))
    assert requests_to(receiver) == ["GET /orders/1", "POST /notes"]
    (_, asked) = model.requests()
    assert asked.tools == ["verdict"] and "writing notes" in asked.text and "late" in asked.text


def test_ask_me_before_binds_raw_requests_agents_and_retries(server, receiver, model):
    def write_once(request):
        if request.tools == ["verdict"]:
            return verdict("/elsewhere" in request.text)
        return "Done." if request.results else use(tool("shop__note"))

    steps = [
        raw("POST", receiver.url + "/elsewhere"),
        {"id": "work", "agent": {"prompt": "Write a note", "tools": ["shop"]}},
    ]
    run = acting_run(server, model, write_once, steps=steps, autonomy={"write": "auto"})
    approval = server.pending(run)
    assert approval["kind"] == "tool_call"
    server.reject(approval, stop=True)
    server.finished(run)
    server.pending(expect(server.retry(run), 200, 202))
    assert requests_to(receiver) == ["POST /elsewhere"]


def test_a_yes_covers_ask_me_before_but_not_the_other_controls(server, receiver, model):
    model.says(finish(**ASK), verdict(False))
    start_watcher(server, beside={"steps": [act("note"), act("refund")]}, ask_me_before="notes")
    server.approve(the_question(server))

    (run,) = eventually(server.runs)
    assert server.pending(run)["action"]["tool"] == "refund"
    assert requests_to(receiver) == ["POST /notes"] and len(model.requests()) == 1


def test_a_run_by_hand_is_not_held_to_ask_me_before(server, model):
    start_watcher(server, beside={"steps": [act("note")]}, ask_me_before="writing notes")
    output_of(server.run("watch"))
    assert len(model.requests()) == 1
