"""An approver may edit an action, drop items and give values. What they leave is what runs."""

import json

from calling import (
    bodies,
    call,
    charge,
    child_of,
    lines,
    once_keys,
    over_lines,
    rehearse,
    start_retry,
)
from controls import act, form_of, save_shop
from hiding import assert_hidden
from people import add_member
from support import drop, problem, step_of
from support.steps import gate, output_of, write_step

CHANGEABLE = {"approval": {"edit": ["cents", "id"], "drop": True}}
CAPPED = [{"rule": "Nothing above 1000", "match": "args.cents > 1000"}]
NOTE = {
    "name": "note",
    "method": "POST",
    "path": "/notes",
    "input_schema": {"type": "object", "properties": {"cents": {"type": "integer", "minimum": 1}}},
}


def refusal(server, approval, **body):
    """Asserts that the changes are refused and leave no trace, and gives the reasons."""
    run = approval["run_id"]
    before = server.transcript(run), server.items("/v1/audit")
    faults = problem(server.decide(approval, "approve", **body), 422)["errors"]
    assert server.pending(run) == approval
    assert (server.transcript(run), server.items("/v1/audit")) == before
    return " ".join(fault["message"] for fault in faults)


def approve_and_finish(server, run, **body):
    server.approve(server.pending(run), **body)
    return output_of(server.finished(run))


def test_an_edit_is_sent_as_data_and_both_versions_are_kept(server, receiver):
    member = add_member(server, "member")
    body = {"to": "ann", "text": "Dear {{ stimulus.who }}", "parts": "{{ stimulus.parts }}"}
    approval = {"edit": ["text", "parts[*].n"]}
    step = write_step("send", receiver.url + "/send", body, approval=approval)
    run = server.run_steps([step], {"who": "Ann", "parts": [{"n": 1}, {"n": 2}]})
    asked = server.pending(run)
    assert asked["edit"] == approval["edit"]
    text = 'Hi "{{ stimulus.who }}" {{= 1 + 1 }}'
    decided = member.approve(asked, edits={"text": text, "parts[1].n": 5, "parts[0].n": 1})
    output_of(server.finished(run))
    sent = {"to": "ann", "text": text, "parts": [{"n": 1}, {"n": 5}]}
    assert bodies(receiver) == [sent] == [decided["action"]["body"]]

    both = [
        {"path": "parts[1].n", "from": 2, "to": 5},
        {"path": "text", "from": "Dear Ann", "to": text},
    ]
    (entry,) = server.transcript(run, "approval_changed")
    (logged,) = (one for one in server.items("/v1/audit") if one["action"] == "approval.changed")
    for change in (entry, logged["details"], decided["changes"][0]):
        assert (change["by"], change["edits"]) == ("member@example.com", both)


def test_a_misfit_is_refused_and_changes_nothing(server, receiver):
    save_shop(server, receiver, NOTE)
    step = act("note", {"cents": 500, "to": "ann"}, approval={"edit": ["cents", "absent"]})
    run = server.run_steps([step], guardrails=CAPPED)
    asked = server.pending(run)
    assert "may not be changed" in refusal(server, asked, edits={"cents": 5, "to": "eve"})
    assert "no such value" in refusal(server, asked, edits={"absent": 1})
    assert "must stay" in refusal(server, asked, edits={"cents": "5"})
    assert "cents" in refusal(server, asked, edits={"cents": 0})
    assert "cents" in refusal(server, asked, edits={"cents": 1.5})
    assert "Nothing above 1000" in refusal(server, asked, edits={"cents": 1001})
    assert "drop" in refusal(server, asked, edits={"cents": 5}, drop=[0])
    assert "no such input" in refusal(server, asked, edits={"cents": 5}, inputs={"why": "x"})
    for path in ("", "[", "[0]", "cents.", "cents[*]", "cents[-1]"):
        assert refusal(server, asked, edits={path: 1})

    approve_and_finish(server.restart(), run)
    assert bodies(receiver) == [{"cents": 500, "to": "ann"}]


def test_every_kind_of_step_that_takes_edits_uses_them(server, receiver):
    server.save("child", steps=[{"id": "same", "set": "{{ stimulus }}"}])
    may_edit = {"approval": {"edit": ["text"]}}
    form = {"method": "POST", "url": receiver.url, "form": {"text": "old", "n": 1}}
    steps = [
        {"id": "set", "set": {"text": "old"}, **may_edit},
        {"id": "code", "code": "return {text: uuid()};", **may_edit},
        call("child", {"text": "old"}, **may_edit),
        {"id": "form", "http": form, **may_edit},
    ]
    run = server.run_steps(steps)
    for step in steps:
        server.approve(server.pending(run), edits={"text": f"new & {step['id']}"})
    run = server.wait_for(run, "succeeded")
    for name in ("set", "code", "call"):
        assert step_of(run, name)["output"] == {"text": f"new & {name}"}
    assert [form_of(sent) for sent in receiver.calls()] == [{"text": "new & form", "n": "1"}]

    for step in (gate(edit=["text"]), {"id": "own", "set": 1, "approval": {"drop": True}}):
        problem(server.put("/v1/automations/job", {"steps": [step]}), 422)

    # The approver sees escaped text, so what they leave is not escaped again.
    server.save("slack", "connectors", type="slack", base_url=receiver.url, token="xoxb-the-token")
    arguments = {"channel": "#sales", "text": "{{ stimulus.text }}"}
    step = act("post_message", arguments, "slack", approval={"edit": ["text"]})
    run = server.run_steps([step], {"text": "R&D <!channel>"})
    shown = server.pending(run)["action"]["args"]["text"]
    approve_and_finish(server, run, edits={"text": shown + "!"})
    assert receiver.calls()[-1].json["text"] == "R&amp;D &lt;!channel&gt;!"


def test_items_are_dropped_and_corrected_by_the_indexes_shown(server, receiver):
    report = {"ran": "{{ steps.loop.items }}", "rest": "{{ steps.loop.left_out }}"}
    steps = [over_lines(charge(receiver), beside=CHANGEABLE)]
    run = server.run_steps(steps, lines(1, 2, 3, 4), output=report)
    made = approve_and_finish(server.restart(), run, drop=[2, 0, 0], edits={"[3].cents": 1})
    assert bodies(receiver) == made["ran"] == [{"id": 2, "cents": 200}, {"id": 4, "cents": 1}]
    assert [(one["item"]["id"], one["reason"]) for one in made["rest"]] == [
        (1, "dropped"),
        (3, "dropped"),
    ]
    (entry,) = server.transcript(run, "approval_changed")
    assert [one["index"] for one in entry["dropped"]] == [0, 2]

    assert approve_and_finish(server, server.run("job", lines(5)), drop=[0])["ran"] == []
    assert len(receiver.calls()) == 2


def test_the_calls_of_an_edited_item_are_checked_first(server, receiver):
    save_shop(server, receiver, NOTE)
    inner = act("note", {"cents": "{{ item.cents }}"})
    steps = [over_lines(inner, beside=CHANGEABLE, once_by="{{ item.id }}")]
    run = server.run_steps(steps, lines(1, 2), guardrails=CAPPED)
    asked = server.pending(run)
    assert "Nothing above 1000" in refusal(server, asked, drop=[0], edits={"[1].cents": 1001})
    assert "in step note" in refusal(server, asked, edits={"[0].cents": -1})
    assert "once_by" in refusal(server, asked, edits={"[0].id": 2})
    assert "begins with its index" in refusal(server, asked, edits={"cents": 1})
    assert "no such value" in refusal(server, asked, edits={"[2].cents": 1})
    assert "no item 2" in refusal(server, asked, drop=[0, 2])
    assert once_keys(server) == {"1": "held", "2": "held"}
    approve_and_finish(server, run)
    assert bodies(receiver) == [{"cents": 100}, {"cents": 200}]

    branch = {"id": "pick", "choose": [{"if": "item.id > 0", "steps": [inner]}]}
    run = server.run_steps([over_lines(branch, beside=CHANGEABLE)], lines(1), guardrails=CAPPED)
    assert "Nothing above" in refusal(server, server.pending(run), edits={"[0].cents": 1001})


def test_a_write_in_doubt_is_repeated_only_as_it_was_edited(server, receiver):
    url = receiver.on("/send", drop(), 500, 200)
    run = server.run_steps([write_step("send", url, {"cents": 900}, approval={"edit": "cents"})])
    server.approve(server.pending(run), edits={"cents": 9})
    doubt = server.pending(run)
    assert (doubt["kind"], doubt["action"]["body"], doubt["edit"]) == ("in_doubt", {"cents": 9}, [])
    assert "in doubt" in refusal(server, doubt, edits={"cents": 8})
    server.restart().approve(doubt)

    retried = start_retry(server, server.wait_for(run, "failed"))
    for kind in ("step", "in_doubt"):
        asked = server.pending(retried)
        assert (asked["kind"], asked["action"]["body"]) == (kind, {"cents": 9})
        assert refusal(server, asked, edits={"cents": 8})
        server.approve(asked)
    output_of(server.finished(retried))
    assert bodies(receiver) == [{"cents": 9}] * 3
    assert len({sent.key for sent in receiver.calls()}) == 1


def test_a_retry_keeps_an_edit_though_the_approval_is_gone(server, receiver):
    step = write_step("send", receiver.on("/send", 400, 200), {"cents": 900})
    run = server.run_steps([{**step, "approval": {"edit": ["cents"]}}])
    server.approve(server.pending(run), edits={"cents": 9})
    server.wait_for(run, "failed")
    server.save("job", steps=[step])
    output_of(server.finished(start_retry(server, run)))
    assert bodies(receiver) == [{"cents": 9}] * 2


def test_a_retry_goes_on_with_the_items_as_they_were_changed(server, receiver):
    receiver.on("/charges", 200, 400, 200)
    steps = [over_lines(charge(receiver), beside=CHANGEABLE)]
    run = server.run_steps(steps, lines(1, 2, 3, 4, 5), output="{{ steps.loop.items | map(id) }}")
    server.approve(server.pending(run), drop=[0], edits={"[4].cents": 5})
    retried = start_retry(server, server.wait_for(run, "failed"))
    asked = server.pending(retried)
    assert [item["cents"] for item in asked["action"]["items"]] == [200, 300, 400, 5]
    assert "was begun" in refusal(server, asked, edits={"[0].cents": 1})
    assert "was begun" in refusal(server, asked, drop=[0])
    assert approve_and_finish(server, retried, drop=[2], edits={"[1].cents": 3}) == [2, 3, 5]
    assert [body["cents"] for body in bodies(receiver)] == [200, 300, 3, 5]


def test_the_input_of_a_child_that_has_written_takes_no_edit(server, receiver):
    receiver.on("/second", 400, 200)
    names = ("first", "second")
    steps = [write_step(name, f"{receiver.url}/{name}", "{{ stimulus }}") for name in names]
    server.save("child", steps=steps)
    run = server.run_steps([call("child", {"cents": 900}, approval={"edit": ["cents"]})])
    server.approve(server.pending(run), edits={"cents": 90})
    retried = start_retry(server, server.wait_for(run, "failed"))
    assert refusal(server, server.pending(retried), edits={"cents": 9})
    approve_and_finish(server, retried)
    assert child_of(server, retried)["retry_of"] == child_of(server, run)["id"]
    assert bodies(receiver) == [{"cents": 90}] * 3


def test_an_edit_neither_shows_a_hidden_value_nor_sends_its_mask(server, receiver):
    old, new, key = "old-pass-1234", "new-pass-5678", "key-4f9a1c77e2b05d38"
    server.save_secret("KEY", key)
    body = {
        "user": {"name": "ann", "password": "{{ stimulus.password }}"},
        "text": "Use {{ secrets.KEY }} soon",
    }
    step = write_step("send", receiver.url + "/send", body, approval={"edit": ["user", "text"]})
    run = server.run_steps([step], {"password": old})
    asked = server.pending(run)
    shown = asked["action"]["body"]
    assert "hidden" in refusal(server, asked, edits={"user": {**shown["user"], "name": "bob"}})
    assert refusal(server, asked, edits={"text": shown["text"].replace("soon", "now")})
    approve_and_finish(server, run, edits={"user.name": "bob"})
    approve_and_finish(server, server.run("job", {"password": old}), edits={"user.password": new})
    assert [body["user"] for body in bodies(receiver)] == [
        {"name": "bob", "password": old},
        {"name": "ann", "password": new},
    ]
    assert json.dumps(bodies(receiver)).count(key) == 2
    assert_hidden(server, old, new, key)


def test_inputs_are_checked_and_reach_later_steps(server, receiver):
    inputs = {
        "amount": {"type": "integer", "required": True},
        "note": {"type": "string", "default": "none"},
        "password": {"type": "string"},
    }
    send = write_step("send", receiver.url, "{{ steps.gate.approval.inputs }}")
    run = server.run_steps([gate(inputs=inputs), send])
    asked = server.pending(run)
    assert asked["asks_for"]["amount"] == inputs["amount"]
    assert "required" in refusal(server, asked)
    assert "integer" in refusal(server, asked, inputs={"amount": "7"})
    assert "no such input" in refusal(server, asked, inputs={"amount": 7, "amonut": 8})
    receiver.on("/", 400, 200)
    server.approve(asked, inputs={"amount": 7, "password": "one-time-4711"})
    server.wait_for(run, "failed")
    output_of(server.finished(start_retry(server.restart(), run)))
    assert bodies(receiver) == [{"amount": 7, "note": "none", "password": "one-time-4711"}] * 2
    assert_hidden(server, "one-time-4711")

    assert step_of(rehearse(server), "send")["status"] == "skipped"
    note = {"id": "note", "set": "{{ steps.gate.approval.inputs.note }}"}
    server.save("job", steps=[gate(inputs={"note": inputs["note"]}), note])
    assert output_of(rehearse(server)) == "none"


def test_the_steps_of_an_each_read_its_inputs_and_items(server, receiver):
    body = {
        "id": "{{ item.id }}",
        "memo": "{{ steps.loop.approval.inputs.memo }}",
        "of": "{{ steps.loop.items | length }}",
    }
    approval = {
        "message": "Send {{ steps.loop.items | map(cents) | sum }}?",
        "inputs": {"memo": {"type": "string"}},
        "drop": True,
    }
    steps = [over_lines(write_step("send", receiver.url, body), beside={"approval": approval})]
    run = server.run_steps(steps, lines(1, 2, 3))
    assert server.pending(run)["message"] == "Send 600?"
    decided = server.approve(server.pending(run), inputs={"memo": "May"}, drop=[1])
    assert decided["message"] == "Send 400?"
    output_of(server.finished(run))
    assert bodies(receiver) == [{"id": one, "memo": "May", "of": 2} for one in (1, 3)]
    assert rehearse(server, stimulus=lines(1))["status"] == "succeeded"
    assert len(receiver.calls()) == 2
