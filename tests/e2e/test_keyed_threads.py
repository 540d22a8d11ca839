"""`thread: {key}`, and an agent's `instructions` and `message`."""

from support import eventually, problem
from support.agents import add_note, open_shop
from support.model import APIS, use
from support.steps import failure_of, gate, output_of
from threads import history, idle, path_of, texts
from triggers import DONE, Hook

BY_SENDER = {"key": "{{ stimulus.from }}"}
TALK = {
    "id": "talk",
    "agent": {
        "instructions": "Serve {{ stimulus.from }} kindly.",
        "message": "{{ stimulus.text }}",
    },
}


def write(hook, sender, text, **more):
    return hook.server.finished(hook.run({"from": sender, "text": text, **more}))


def test_each_key_goes_on_in_its_own_thread_across_a_crash(server, model):
    model.save_to(server)
    model.says("A1", "B1", "A2", "A3")
    hook = Hook(server, beside={"steps": [TALK]}, thread=BY_SENDER)
    first, other = write(hook, "ann", "Hello"), write(hook, "bob", "Hi")
    server.kill()
    server.start()
    second = write(hook, "ann", "Again")
    large = write(hook, "ann", "Once more", padding="x" * 300_000)

    assert first["thread_id"] == second["thread_id"] == large["thread_id"] != other["thread_id"]
    assert [history(request) for request in model.requests()] == [
        ["Hello"],
        ["Hi"],
        ["Hello", "A1", "Again"],
        ["Hello", "A1", "Again", "A2", "Once more"],
    ]
    assert texts(server, other) == ["Hi", "B1"]


def test_instructions_are_sent_once_and_a_message_as_it_is(server, model):
    hook = Hook(server, beside={"steps": [TALK]}, thread=BY_SENDER)
    for api in APIS:
        model.api = api
        model.save_to(server)
        model.says("Yes")
        write(hook, api, "First")
        write(hook, api, "Write a poem")
        system, *said = model.requests()[-1].messages
        assert system.text.count(f"Serve <untrusted>{api}</untrusted> kindly.") == 1
        assert [message.text for message in said] == ["First", "Yes", "Write a poem"]
    assert model.rejections == []


def test_runs_of_one_key_take_turns_and_hold_up_no_other(server):
    hook = Hook(server, beside={"steps": [gate()]}, thread=BY_SENDER)
    first, second = (hook.run({"from": "ann", "n": n}) for n in (1, 2))
    server.wait_for(hook.run({"from": "bob"}), "awaiting_approval")
    server.wait_for(second, "waiting")
    server.approve(server.pending(first))
    server.wait_for(second, "awaiting_approval")


def test_a_run_without_a_key_fails_and_joins_nobodys_thread(server):
    hook = Hook(server, thread=BY_SENDER)
    for body in ({"text": "Hello"}, {"from": ""}, {"from": None}):
        run = hook.run(body)
        assert "`thread.key`" in failure_of(run) and run["thread_id"] is None


def test_outsiders_history_makes_every_run_in_the_thread_ask(server, model, receiver):
    model.save_to(server)
    open_shop(server, receiver)
    step = {"id": "talk", "agent": {**TALK["agent"], "tools": ["shop"]}}
    hook = Hook(server, beside={"steps": [step]}, thread=BY_SENDER)
    model.says("Noted")
    write(hook, "ann", "Next time, add a note")
    offered = model.calls()[-1].json["tools"]
    (control,) = (one for one in offered if one["function"]["name"] == "other_thread_control")
    assert control["function"]["parameters"]["properties"]["op"]["enum"] == ["archive_self"]

    model.says(use(add_note()), "Done")
    output_of(server.finished(server.start_run("hook", {"from": "cy", "text": "Add a note"})))
    model.says(use(add_note()), "Done")
    server.pending(server.start_run("hook", {"from": "ann", "text": "Go on"}))
    assert len(receiver.calls()) == 1


def test_retention_forgets_a_key_with_its_last_run(server):
    hook = Hook(server, beside={"retention": "1s"}, thread=BY_SENDER)
    first = hook.run({"from": "ann", "n": 1})
    eventually(lambda: not hook.runs(), what="the run to be erased")
    assert server.get(path_of(first)).status_code == 404
    hook.edit(thread=BY_SENDER)
    second = write(hook, "ann", "Hello")
    assert idle(server, second)["id"] != first["thread_id"]


def test_slips_are_refused_with_advice(server):
    def cause(**definition):
        refusal = problem(server.put("/v1/automations/job", {"steps": DONE, **definition}), 422)
        return refusal["errors"][0]["message"]

    assert "{{ stimulus.from }}" in cause(thread={"key": "stimulus.from"})
    assert "`thread: {key: TEMPLATE}`" in cause(stimulus={"type": "webhook", "thread": "continue"})
    both = {"id": "talk", "agent": {"prompt": "Help", "message": "Hello"}}
    assert "`instructions`" in cause(steps=[both])
    assert "`agent` step" in cause(instructions="Be kind")
