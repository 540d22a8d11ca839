"""A watcher's checks, and the rules that hold whatever its model says."""

import json

import pytest

from controls import SHOP_TOOLS, act, raw, requests_to, save_shop, set_workspace, verdict
from support import PATIENCE, Reply, answer, at_once, eventually, expect, hold, parse_time, problem
from support.mcp import reference_command
from support.model import APIS, tool, use
from support.steps import output_of
from watchers import (
    ECHO,
    WATCH,
    asleep,
    check_now,
    checks,
    ended_check,
    finish,
    notes,
    save_watcher,
    start_watcher,
    the_question,
)

LOOK = use(tool("shop__get_order", {"id": 1}))
ASK = {"decision": "ask", "summary": "Order 1 is late", "question": "Tell the customer?"}
OWN_TOOLS = ["finish_check", "report_failure"]
SIGNING_SECRET = "whsec_" + "c2lnbmluZyBzZWNyZXQgb2YgYSB0ZXN0"


@pytest.fixture(autouse=True)
def shop_and_model(server, receiver, model):
    save_shop(server, receiver)
    model.save_to(server)
    model.says(finish())


@pytest.fixture
def events(server, make_receiver):
    """`events(count)` gives every outgoing event, once there are that many."""
    inbox = make_receiver()
    server.save("all", "subscriptions", url=inbox.url, signing_secret=SIGNING_SECRET)
    return lambda count: [call.json for call in inbox.wait_for(count)]


def minutes_to_next(server, check):
    return round((parse_time(asleep(server)) - parse_time(check["ended_at"])) / 60)


def held_check(server, model, reply, beside=None, **settings):
    """Starts a watcher whose model is in the middle of `reply`."""
    model.says(hold(reply), finish())
    save_watcher(server, beside=beside, **settings)
    model.wait_for(1)
    return reply


# Decisions


@pytest.mark.parametrize("api", APIS)
def test_acting_starts_a_run_with_the_summary_and_findings(server, receiver, model, api):
    model.save_to(server, api=api)
    receiver.on("/orders/1", Reply(body={"days_late": 3}))
    model.says(LOOK, finish("act", "Order 1 is late", findings=["3 days"]), finish())
    check = start_watcher(server)

    assert (check["outcome"], check["cost_usd"]) == ("acted", 0.0012)
    assert "days_late" in model.requests()[1].results[0].text
    run = server.finished(check["run_id"])
    assert output_of(run) == {"summary": "Order 1 is late", "findings": ["3 days"]}
    assert [one["id"] for one in server.runs()] == [run["id"]]
    assert [entry["name"] for entry in server.transcript(check, "tool_call")] == ["shop__get_order"]

    check_now(server)
    assert "an order is late" in model.prompts()[-1]
    assert '"status":"succeeded"' in model.prompts()[-1]
    assert model.rejections == []


def test_quiet_checks_cost_money_and_make_no_run_or_notice(server, model, events):
    model.says(finish(), finish(), finish("act"))
    start_watcher(server)
    check_now(server)
    stats = {"cost_usd": 0.0012, "runs": 0, "success_rate": None, "quiet_checks": 2}
    assert server.automation("watch")["stats"] == stats
    assert server.runs() == server.items(WATCH + "/checks") == []

    server.finished(check_now(server)["run_id"])
    stats |= {"cost_usd": 0.0018, "runs": 1, "success_rate": 1}
    eventually(lambda: server.automation("watch")["stats"] == stats)
    eventually(lambda: server.read("/v1/usage", automation="watch")["cost_usd"] == 0.0018)
    assert [event["type"] for event in events(1)] == ["run.succeeded"]
    assert [check["outcome"] for check in server.items(WATCH + "/checks")] == ["acted"]


def test_a_no_or_a_lapse_ends_quietly_and_the_next_check_is_told(server, model, events):
    model.says(finish(**ASK))
    start_watcher(server)
    question = the_question(server)
    assert (question["kind"], question["message"]) == ("question", "Tell the customer?")
    assert server.automation("watch")["next_run_at"] is None
    assert "Tell the customer?" in problem(server.post(WATCH + "/checks"), 409)["detail"]
    server.reject(question)
    asleep(server)

    save_watcher(server, question_lapses_after="200ms")
    check_now(server)
    assert '"answer":"no"' in model.prompts()[-1]
    asleep(server)
    model.says(finish())
    check_now(server)
    assert '"answer":"nobody answered"' in model.prompts()[-1]
    assert [check["answer"] for check in checks(server)] == ["rejected", "expired", None]
    assert server.runs() == []
    assert {event["type"] for event in events(4)} == {"approval.requested", "approval.decided"}


def test_a_decision_may_be_mended_or_come_as_text(server, model):
    early = use(tool("shop__get_order", {"id": 1}), tool("finish_check", {"decision": "act"}))
    as_text = '```json\n{"decision": "Quiet", "summary": "All on time"}\n```'
    model.says(early, finish("alert"), finish("ask"), use(tool("finish_check", "{")), "Hm", as_text)
    check = start_watcher(server)

    assert (check["outcome"], check["summary"]) == ("quiet", "All on time")
    _, *errors = (result.text for result in model.requests()[-1].results)
    for error, word in zip(errors, ("by itself", "`decision`", "`question`", "JSON"), strict=True):
        assert word in error
    assert server.runs() == []


@pytest.mark.parametrize("api", APIS)
def test_a_model_that_has_looked_but_only_talks_is_held_to_a_schema(server, receiver, model, api):
    model.save_to(server, api=api)
    receiver.on("/orders/1", Reply(body={"days_late": 3}))
    model.says(LOOK, "It is late.", "Quite late.", '{"summary": "Late", "decision": "act"}')
    assert start_watcher(server)["outcome"] == "acted"

    last = model.requests()[-1]
    assert last.tools == [] and "decision" in last.output_schema["required"]
    assert "an order is late" in last.text and '<untrusted>{"days_late":3}' in last.text
    assert model.rejections == []


# Only reads


def test_only_reads_are_offered_and_any_other_call_is_refused(server, receiver, model):
    names = ["shop__note", "shop__delete_order", "shop__refund", "sandbox__shell"]
    calls = [tool(name, {"id": 1, "command": "true"}) for name in names]
    model.says(use(*calls, tool("other_thread_control", {"op": "list"})), finish())
    never_ask = {"write": "auto", "destructive": "auto", "payment": "auto"}
    check = start_watcher(server, beside={"autonomy": never_ask})

    first, second = model.requests()
    assert first.tools == ["shop__get_order", "shop__lookup", *OWN_TOOLS]
    assert [result.is_error for result in second.results] == [True] * 5
    refusals = server.transcript(check, "verdict")
    assert len(refusals) >= 3 and all("a check only reads" in one["reason"] for one in refusals)
    assert receiver.calls() == server.approvals() == []


def test_tools_narrow_what_is_offered_and_never_add_a_write(server, receiver, model):
    model.says(use(tool("shop__note"), tool("shop__lookup")), finish())
    start_watcher(server, tools=["shop.get_order", "shop.note"])
    assert model.requests()[0].tools == ["shop__get_order", *OWN_TOOLS]
    assert receiver.calls() == []


def test_an_mcp_server_lends_a_check_no_write(server, model, tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    command = reference_command("filesystem", folder)
    server.save("files", "connectors", type="mcp", command=command, trust_annotations=True)
    write = tool("files__write_file", {"path": str(folder / "note.txt"), "content": "hello"})
    model.says(use(write), finish())
    start_watcher(server, tools=["files"])

    offered, refused = model.requests()
    assert "files__list_directory" in offered.tools and "files__write_file" not in offered.tools
    assert "a check only reads" in refused.results[0].text
    assert list(folder.iterdir()) == []


def test_guardrails_bind_a_checks_reads(server, receiver, model):
    set_workspace(server, guardrails=[{"rule": "Not order 2", "match": "args.id == 2"}])
    model.says(use(*(tool("shop__get_order", {"id": number}) for number in (1, 2, 3))), finish())
    rule = {"rule": "Not order 3", "match": "args.id == 3"}
    assert start_watcher(server, beside={"guardrails": [rule]})["outcome"] == "quiet"
    assert requests_to(receiver) == ["GET /orders/1"]
    _, second, third = model.requests()[-1].results
    assert "Not order 2" in second.text and "Not order 3" in third.text


def test_a_check_is_neither_retried_nor_given_a_secret(server, receiver, model):
    server.save_secret("SHOP_KEY", "s3cret-of-the-shop")
    save_shop(server, receiver, headers={"Authorization": "{{ secrets.SHOP_KEY }}"})
    receiver.on("/orders/1", Reply(body={"key": "s3cret-of-the-shop"}))
    model.says(LOOK, finish(summary="s3cret-of-the-shop", notes=["s3cret-of-the-shop"]), 401)
    start_watcher(server)
    failed = check_now(server)

    assert "s3cret" not in json.dumps([checks(server), notes(server), model.prompts()])
    assert server.retry(failed).status_code in (404, 409)
    assert server.runs() == [] and len(checks(server)) == 2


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


# Notes


def test_the_newest_fifty_notes_are_kept_and_the_prompt_stops_growing(server, model):
    start_watcher(server)
    for batch in range(5):
        model.says(finish(notes=[f"note {batch}.{n:02} " + "x" * 900 for n in range(30)]))
        check_now(server)
    kept = notes(server)
    assert [note[5:9] for note in kept] == [
        *(f"3.{number}" for number in range(10, 30)),
        *(f"4.{number:02}" for number in range(30)),
    ]
    assert {len(note) for note in kept} == {500}
    sizes = [len(prompt) for prompt in model.prompts()]
    assert sizes[1] < sizes[2] < sizes[3] == sizes[4] == sizes[5]

    model.save_to(server, context_tokens=4096, max_output_tokens=256)
    model.says(finish())
    assert check_now(server)["outcome"] == "quiet"
    assert "note 4.29" in model.prompts()[-1] and "note 3.10" not in model.prompts()[-1]


def test_a_note_can_be_deleted_and_keep_notes_false_keeps_none(server, model):
    model.says(finish(notes=["first", "second", "first"]), finish(notes=["third"]))
    start_watcher(server)
    assert notes(server) == ["second", "first"]
    path = f"{WATCH}/notes/{server.items(WATCH + '/notes')[0]['id']}"
    expect(server.delete(path), 204)
    for gone in (path, WATCH + "/notes/7", WATCH + "/notes/note_"):
        problem(server.delete(gone), 404)

    save_watcher(server, keep_notes=False)
    check_now(server)
    assert notes(server) == ["second"] and "second" not in model.prompts()[-1]


# The goal


def test_done_counts_only_with_done_when(server, model):
    model.says(finish(done=True))
    assert start_watcher(server)["done"] is False
    assert asleep(server) and server.automation("watch")["state"] == "active"


def test_a_met_goal_acts_then_stops_until_resumed(server, receiver, model, events):
    model.says(finish("act", "It has arrived", done=True, notes=["arrived"]), finish())
    beside = {"steps": [act("note")], "concurrency": {"limit": 1}}
    check = start_watcher(server, beside=beside, done_when="order 1 has arrived")

    output_of(server.finished(check["run_id"]))
    save_watcher(server, beside=beside, done_when="order 2 has arrived")
    server.restart()
    view = server.automation("watch")
    assert (view["state"], view["next_run_at"]) == ("goal_met", None)
    assert "Stopped: goal met" in server.cli("automations").stdout
    eventually(lambda: "automation.goal_met" in [event["type"] for event in events(2)])
    assert len(checks(server)) == len(receiver.calls()) == 1

    assert expect(server.post(WATCH + "/resume"), 200)["state"] == "active"
    assert ended_check(server, 2)["outcome"] == "quiet"
    assert notes(server) == ["arrived"]


def test_the_run_that_meets_the_goal_may_wait_its_turn(server, receiver, model):
    held = hold()
    receiver.on("/notes", held)
    model.says(finish("act"), finish("act", done=True))
    beside = {"steps": [act("note")], "concurrency": {"limit": 1}}
    start_watcher(server, beside=beside, done_when="order 1 has arrived")
    last = check_now(server)["run_id"]
    assert server.get_run(last)["status"] == "queued"
    assert server.automation("watch")["state"] == "goal_met"
    held.release()
    output_of(server.finished(last))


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
    assert (stats["quiet_checks"], stats["runs"], stats["success_rate"]) == (1, 0, None)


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
