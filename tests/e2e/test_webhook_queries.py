"""A webhook's query, and filters that cannot be decided."""

import json

from people import add_member
from support import expect
from support.steps import output_of, write_step
from triggers import JSON, Hook

TOKEN = "tk9-c0ffee"


def post(hook, query, body="", **headers):
    reply = hook.server.post(f"{hook.url}?{query}", key=None, data=body, headers=JSON | headers)
    expect(reply, 200)
    return hook.newest()


def test_deliveries_that_differ_in_their_query_are_no_duplicates(server, receiver):
    steps = [write_step("close", receiver.url, {"ticket": "{{ trigger.query.ticket }}"})]
    hook = Hook(add_member(server, "member"), beside={"steps": steps})
    first, second, again = (post(hook, f"ticket={number}") for number in (1, 2, 1))
    assert hook.outcomes() == ["started", "started", "duplicate"]
    assert again["run_id"] == first["run_id"]
    assert sorted(call.json["ticket"] for call in receiver.wait_for(2)) == ["1", "2"]
    assert server.read(f"/v1/deliveries/{second['id']}")["query"] == {"ticket": "2"}

    with_id = [post(hook, f"ticket=3&try={n}", **{"X-Event-Id": "e3"}) for n in (1, 2)]
    assert [entry["outcome"] for entry in with_id] == ["started", "duplicate"]


def test_a_query_reads_as_a_form_does(server):
    hook = Hook(server, beside={"steps": [{"id": "echo", "set": "{{ trigger.query }}"}]})
    entry = post(hook, "to=a&to=b&to=c&tag%5B%5D=x&name=Zo%C3%AB+%26+co&zip=02134&urgent")
    assert output_of(server.finished(entry["run_id"])) == {
        "to": ["a", "b", "c"],
        "tag[]": ["x"],
        "name": "Zoë & co",
        "zip": "02134",
        "urgent": "",
    }
    assert output_of(server.finished(hook.run({}))) == {}


def test_a_secret_in_the_query_reaches_steps_and_no_reader(server, receiver):
    steps = [write_step("confirm", receiver.url, {"query": "{{ trigger.query }}"})]
    debounce = {"for": "10ms", "key": "{{ trigger.query.token }}"}
    hook = Hook(server, beside={"steps": steps, "debounce": debounce}, filter="paid == true")
    query = f"order=7&token={TOKEN}"
    for paid in (True, True, False):
        post(hook, query, json.dumps({"paid": paid}))
    proxied = {"X-Original-URI": f"/hooks?{query}", "X-Event-Id": "e1"}
    expect(server.post(f"/hooks?{query}", {"paid": False}, key=hook.token, headers=proxied), 202)
    (call,) = receiver.wait_for()
    assert call.json == {"query": {"order": "7", "token": TOKEN}}
    assert hook.outcomes() == ["started", "duplicate", "filtered", "filtered"]

    viewer = add_member(server, "viewer")
    run = viewer.finished(hook.runs()[0])
    log = [viewer.read(f"/v1/deliveries/{entry['id']}") for entry in viewer.deliveries("hook")]
    assert run["trigger"]["query"] == log[0]["query"] == {"order": "7", "token": "********"}
    assert TOKEN not in json.dumps([run, log, viewer.transcript(run)]) + server.log


def test_a_filter_that_cannot_be_decided_says_why(server, receiver):
    steps = [write_step("refund", receiver.url, {"total": "{{ stimulus.total }}"})]
    hook = Hook(server, beside={"steps": steps}, filter="not (total > 100)")
    entry = hook.send({"total": "$5,000"})
    assert entry["outcome"] == "filtered"
    assert "total > 100" in entry["reason"] and "$5,000" in entry["reason"]
    assert hook.outcome({"total": "5000.00"}) == "filtered"
    server.finished(hook.run({"total": "50.00"}))
    assert [call.json for call in receiver.calls()] == [{"total": "50.00"}]
