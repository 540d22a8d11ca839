"""Automations that set themselves off come to an end, and a day's spend has a cap."""

import json
import time

import pytest

from makers import SECRET
from people import add_member
from support import Reply, eventually, expect, problem
from support.steps import failure_of, gate, output_of, write_step
from triggers import DONE, JSON, Hook
from watchers import Slack

FAIL = [{"id": "stop", "fail": "the ledger is down"}]
SIGNING_SECRET = "whsec_" + "c2lnbmluZyBzZWNyZXQgb2YgYSB0ZXN0"


def subscribe(server, url, *events):
    server.save("ops", "subscriptions", url=url, events=events, signing_secret=SIGNING_SECRET)


def end_of_chain(server, name="hook"):
    (entry,) = eventually(lambda: server.deliveries(name, outcome="skipped"), what="a chain's end")
    assert "stops at 8" in entry["reason"]
    return entry


def test_a_failure_handler_that_fails_is_called_eight_times(server, model):
    model.save_to(server)
    steps = [{"id": "explain", "agent": {"prompt": "Why? {{ stimulus.data.error }}"}}, *FAIL]
    signed = {"sender": "standard_webhooks", "signing_secret": SIGNING_SECRET}
    hook = Hook(add_member(server, "member"), beside={"steps": steps}, **signed)
    subscribe(server, hook.url, "run.failed")
    server.run_steps(FAIL)

    last = end_of_chain(server)
    assert len(model.requests()) == len(hook.runs()) == 8
    depths = [server.get_run(run)["stimulus"]["depth"] for run in hook.runs()]
    assert depths == [8, 7, 6, 5, 4, 3, 2, 1]
    sent = "/v1/subscriptions/ops/deliveries"
    eventually(lambda: [one["status"] for one in server.items(sent)] == ["delivered"] * 9)

    hook.edit(**signed)
    output_of(server.finished(expect(server.post(f"/v1/deliveries/{last['id']}/replay"), 202)))


def test_approvals_count_too_and_a_relay_need_only_keep_the_body(server, receiver):
    hook = Hook(server, beside={"steps": [gate()], "debounce": {"for": "10ms"}})
    relay = receiver.on("/relay", lambda call: Reply(hook.post(call.body, JSON).status_code))
    subscribe(server, relay, "approval.requested")
    server.run_steps([gate()])
    end_of_chain(server)
    assert len(server.approvals()) == len(receiver.calls()) == 9


def test_a_step_that_calls_its_own_webhook_fails_at_the_end_of_the_chain(server):
    hook = Hook(server)
    hook.edit({"steps": [write_step("again", hook.url)]})
    hook.send({})
    end_of_chain(server)
    last, *earlier = [server.finished(run) for run in hook.runs()]
    assert "stops at 8" in failure_of(last, step="again")
    assert [run["status"] for run in earlier] == ["succeeded"] * 8


def test_a_step_may_give_the_depth_itself(server):
    hook = Hook(server)
    again = write_step("again", hook.url, {"pages": "{{ stimulus.pages }}x"})
    again["http"]["headers"] = {"Reeve-Depth": "0"}
    hook.edit({"steps": [again]}, filter=f'pages != "{"x" * 12}"')
    hook.send({"pages": ""})
    eventually(lambda: "filtered" in hook.outcomes(), what="the last page")
    assert hook.outcomes() == ["started"] * 12 + ["filtered"]


def test_a_handler_that_retries_through_the_api_gives_up(server):
    retry = write_step("retry", server.url + "/v1/runs/{{ stimulus.data.id }}/retry")
    retry["http"]["headers"] = {"Authorization": "Bearer {{ secrets.REEVE_KEY }}"}
    server.save_secret("REEVE_KEY", server.key)
    hook = Hook(server, beside={"steps": [retry]}, filter='data.automation == "job"')
    subscribe(server, hook.url, "run.failed")
    server.run_steps(FAIL)
    end_of_chain(server)
    assert len(server.runs("job")) == 5


def test_the_api_starts_nothing_past_the_end_of_a_chain(server):
    server.save("job", steps=DONE)
    expect(server.post("/v1/automations/job/runs", headers={"Reeve-Depth": "8"}), 202)
    refused = server.post("/v1/automations/job/runs", headers={"Reeve-Depth": "9"})
    assert "stops at 8" in problem(refused, 409)["detail"]


def test_other_senders_may_have_a_field_called_depth(server):
    assert Hook(server).outcome({"type": "dive.logged", "depth": 31}) == "started"


def test_a_slack_app_does_not_answer_itself(server, receiver):
    connector = {"type": "slack", "base_url": receiver.url, "token": "xoxb-the-token"}
    server.save("slack", "connectors", **connector, signing_secret=SECRET)
    said = {"channel": "C1", "text": "Noted: {{ trigger.delivery_id }}"}
    steps = [{"id": "say", "action": {"connector": "slack", "tool": "post_message", "with": said}}]
    server.save("desk", stimulus={"type": "event", "connector": "slack"}, steps=steps)
    slack = Slack(server, receiver)

    message = {"type": "message", "channel": "C1", "text": "Hello", "ts": "1700000001.000100"}
    own = {**message, "user": "UBOT", "bot_id": "B1", "bot_profile": {"id": "B1", "app_id": "A1"}}
    others = {**own, "user": "UPAGER", "app_id": "A2", "bot_profile": {"id": "B2", "app_id": "A2"}}
    changed = {"type": "message", "subtype": "message_changed", "channel": "C1"}
    echoes = {
        "own": own,
        "renamed": {**message, "subtype": "bot_message", "bot_id": "B1", "app_id": "A1"},
        "upload": {**message, "subtype": "file_share", "user": "UBOT"},
        "unfurled": {**changed, "message": own, "previous_message": own},
        "reaction": {"type": "reaction_added", "user": "UBOT", "item_user": "UANN"},
        "file": {"type": "file_shared", "user_id": "UBOT"},
    }
    news = {
        "person": {**message, "user": "UANN"},
        "pager": others,
        "edited": {**changed, "message": others, "previous_message": others},
        "liked": {"type": "reaction_added", "user": "UANN", "item_user": "UBOT"},
        "invited": {"type": "member_joined_channel", "user": "UBOT", "inviter": "UANN"},
    }
    installed = [{"user_id": "UBOT", "is_bot": True}, {"user_id": "UANN", "is_bot": False}]
    for name, event in {**echoes, **news}.items():
        envelope = {"type": "event_callback", "api_app_id": "A1", "authorizations": installed}
        envelope |= {"event_id": name, "event_time": int(time.time()), "event": event}
        expect(slack.send(json.dumps(envelope)), 200)

    filtered = server.deliveries("desk", outcome="filtered")
    assert {entry["delivery_id"] for entry in filtered} == set(echoes)
    assert all("itself" in entry["reason"] for entry in filtered)
    posted = {one["text"] for one in slack.said(at_least=len(news))}
    assert posted == {f"Noted: {name}" for name in news}


@pytest.mark.parametrize(
    ("budget", "cap", "paid"),
    [(None, 100, 25), ({"cost_usd": 110}, 110, 27), ({"daily_usd": "none"}, "none", 28)],
)
def test_a_new_definition_has_a_daily_cap(server, receiver, budget, cap, paid):
    member = add_member(server, "member")
    step = write_step("look_up", receiver.url)
    step["http"]["cost_usd"] = 4
    saved = member.save("job", steps=[step], budget=budget)
    assert saved["budget"]["daily_usd"] == cap
    assert expect(member.put("/v1/automations/job", saved), 200)["version"] == 1
    runs = [member.run("job") for _ in range(28)]
    assert len(receiver.calls()) == paid
    assert all("daily_usd" in failure_of(run, "cost_cap") for run in runs[paid:])
