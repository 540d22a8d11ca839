"""The agent loop with tools, over each of the three model APIs."""

import re
import sys

import pytest

from support import Reply, eventually, hold, step_of
from support.agents import (
    add_note,
    agent,
    get_order,
    last_results,
    refund,
    turns_of_reading,
)
from support.mcp import StdioServer, connect, reference_command
from support.model import APIS, answer, tool, use
from support.steps import QUICK_RETRY, failure_of, output_of

OWN_TOOLS = ["other_thread_control", "report_failure"]
every_api = pytest.mark.parametrize("api", APIS)
pytestmark = pytest.mark.usefixtures("agent_shop")


@every_api
def test_an_agent_reads_writes_and_answers(server, receiver, model):
    receiver.on("/orders/7", Reply(body={"total": 12}))
    model.says(use(get_order(7), text="Looking."), use(add_note("12 €")), "All done.")

    run = server.run_steps([agent()])

    assert output_of(run) == "All done."
    first, _, last = model.requests()
    assert first.tools == ["shop__get_order", "shop__add_note", "shop__refund", *OWN_TOOLS]
    assert first.schemas["shop__get_order"]["required"] == ["id"]
    assert [result.text for result in last.results] == ['{"total":12}', '{"ok":true}']
    assert [call.json for call in receiver.calls("/notes")] == [{"text": "12 €"}]
    assert (run["cost_usd"], step_of(run, "work")["attempts"]) == (0.0018, 1)
    entries = server.transcript(run)
    one_call = ["charge", "tool_call", "call", "result", "tool_result"]
    assert [entry["type"] for entry in entries] == [
        *["run_started", "step_started", "prompt", "prompt", "answer"],
        *one_call * 2,
        *["answer", "charge", "step_finished", "run_finished"],
    ]
    picked, result = entries[6], entries[9]
    assert (picked["connector"], picked["tool"]) == ("shop", "get_order")
    assert (picked["id"], picked["arguments"]) == (last.results[0].call_id, {"id": 7})
    assert (picked["step"], result["step"]) == ("work[0]", "work[0]")
    assert result["output"] == {"total": 12}


def test_only_granted_tools_are_offered_or_run(server, receiver, model):
    model.says(use(add_note()), "Sorry.")

    output_of(server.run_steps([agent(["shop.get_order", "shop.get_order"])]))
    assert model.requests()[0].tools == ["shop__get_order", *OWN_TOOLS]
    assert 'no tool "shop__add_note"' in last_results(model)[0].text

    model.says(use(add_note()), "Sorry.")
    output_of(server.run_steps([agent([])]))
    assert model.requests()[-1].tools == []
    assert receiver.calls() == []


@every_api
def test_parallel_calls_run_at_once_and_answer_in_order(server, receiver, model):
    slow = hold(Reply(body="first"))
    receiver.on("/orders/1", slow)
    receiver.on("/orders/2", Reply(404, "no such order"))
    model.says(use(get_order(1), get_order(2), add_note("one"), add_note("two")), "Done.")
    server.save("job", steps=[agent()])

    run = server.start_run("job")
    receiver.wait_for(4)
    slow.release()

    server.wait_for(run, "succeeded")
    first, second, *_ = results = last_results(model)
    assert [result.is_error for result in results] == [False, True, False, False]
    assert first.text == "first"
    assert "404" in second.text and "no such order" in second.text
    assert len({call.key for call in receiver.calls("/notes")}) == 2


def test_calls_past_the_64th_of_a_turn_are_refused(server, receiver, model):
    model.says(use(*map(get_order, range(66))), "Done.")

    run = server.run_steps([agent()])

    output_of(run)
    assert len(receiver.calls()) == 64
    assert [result.is_error for result in last_results(model)] == [False] * 64 + [True] * 2
    assert "66 calls" in server.transcript(run, "warning")[0]["message"]


@every_api
def test_bad_arguments_go_back_to_the_model_in_a_valid_history(server, receiver, model):
    bad = {
        '{"q":"ab': "not valid JSON",
        "[1]": "must be an object",
        '{"id": "seven"}': "id",
        "{}": "id",
        '{"id": 7, "fields": []}': "leave the list out",
    }
    calls = [tool("shop__get_order", arguments) for arguments in bad]
    model.says(use(*calls, tool("shop.make up")), "I give in.")

    assert output_of(server.run_steps([agent()])) == "I give in."

    assert receiver.calls() == []
    for result, hint in zip(last_results(model), [*bad.values(), "no tool"], strict=True):
        assert result.is_error
        assert hint in result.text


@every_api
@pytest.mark.parametrize("fault", [{"cut": True}, {"finish_reason": "length"}], ids=str)
def test_a_call_from_a_turn_that_broke_off_never_runs(server, receiver, model, fault):
    model.says(use(add_note("whole"), add_note("partial"), **fault), use(add_note("again")), "Ok.")

    run = server.run_steps([agent(beside={"retry": QUICK_RETRY})])

    notes = [call.json["text"] for call in receiver.calls()]
    if "cut" in fault:
        assert (output_of(run), notes) == ("Ok.", ["again"])
    else:
        assert "max_output_tokens" in failure_of(run)
        assert notes == []


@every_api
def test_report_failure_fails_the_step_and_nothing_beside_it_runs(server, receiver, model):
    model.says(use(add_note(), tool("report_failure", {"reason": "The order is gone"})))

    run = server.run_steps([agent()])

    assert failure_of(run, "agent_reported", "work") == "The order is gone"
    assert receiver.calls() == []
    assert [entry["name"] for entry in server.transcript(run, "tool_call")] == ["report_failure"]


@every_api
def test_the_same_failing_call_for_ever_fails_early(server, receiver, model):
    receiver.on("/orders/1", Reply(404, "no such order"))
    model.says(use(get_order(1), get_order(2)))

    message = failure_of(server.run_steps([agent()]))

    assert "repeated the same failing call of shop__get_order" in message
    assert "no such order" in message
    assert len(model.requests()) == 3


@pytest.mark.parametrize(
    ("turns", "replies"),
    [
        ([use(*[get_order()] * 3)], [404]),
        ([use(get_order())] * 5, [404, 404, 200, 404, 404]),
        ([use(call) for text in "abc" for call in (get_order(), add_note(text))], [404]),
    ],
    ids=["in one turn", "with a success between", "with writes between"],
)
def test_other_failures_are_no_repetition(server, receiver, model, turns, replies):
    receiver.on("/orders/1", *replies)
    model.says(*turns, "Done.")
    assert output_of(server.run_steps([agent()])) == "Done."


def test_max_turns_ends_a_loop_and_allows_its_last_turn(server, model):
    model.says(*turns_of_reading(2), "Just in time.", use(get_order()))
    assert output_of(server.run_steps([agent(max_turns=3)])) == "Just in time."

    assert "3 turns" in failure_of(server.run("job"), "max_turns", "work")
    assert len(model.requests()) == 6


@every_api
def test_the_answer_after_tools_is_held_to_the_schema(server, model):
    schema = {"type": "object", "required": ["ok"], "properties": {"ok": {"type": "boolean"}}}
    model.says(use(get_order()), "It is fine.", use(get_order(2)), '{"ok": true}')

    assert output_of(server.run_steps([agent(output_schema=schema)])) == {"ok": True}
    assert "does not fit the JSON Schema" in model.requests()[2].messages[-1].text


@every_api
def test_thinking_goes_back_untouched_after_a_restart(server, model):
    model.says(use(get_order(), reasoning="First — look."), use(refund(), reasoning="Pay."), "Ok.")
    run = server.run_steps([agent()])

    server.restart()
    server.approve(server.pending(run))

    server.wait_for(run, "succeeded")
    turns = [one for one in model.requests()[-1].messages if one.role == "assistant"]
    assert [turn.reasoning for turn in turns] == ["First — look.", "Pay."]
    assert [entry["text"] for entry in server.transcript(run, "reasoning")] == [
        "First — look.",
        "Pay.",
    ]


def test_another_model_takes_over_without_the_first_ones_thinking(server, model):
    model.save_to(server, api="anthropic")
    model.says(use(refund(), reasoning="Pay."), "Ok.")
    run = server.run_steps([agent()])

    model.save_to(server, api="openai_responses")
    server.approve(server.pending(run))

    server.wait_for(run, "succeeded")
    last = model.requests()[-1]
    assert (last.api, last.turn, len(last.results)) == ("openai_responses", 1, 1)
    assert not any(message.reasoning for message in last.messages)


@every_api
def test_a_kill_during_a_turn_or_a_read_repeats_nothing_finished(server, receiver, model):
    receiver.on("/orders/1", hold(), Reply(body="read"))
    model.says(use(add_note(), get_order()), answer("Half of it", stall=True), "Done.")
    server.save("job", steps=[agent()])
    run = server.start_run("job")
    receiver.wait_for(1, "/orders/1")
    wait_for_entries(server, run, "tool_result", 1)

    server.restart()
    model.wait_for(2)
    server.restart()

    assert output_of(server.finished(run)) == "Done."
    assert (len(receiver.calls("/notes")), len(receiver.calls("/orders/1"))) == (1, 2)
    _, cut_off, again = model.requests()
    assert again.json == cut_off.json
    assert [one["estimated"] for one in server.transcript(run, "charge")] == [False, True, False]


def wait_for_entries(server, run, entry_type, count):
    eventually(lambda: len(server.transcript(run, entry_type)) == count, what=entry_type)


def test_agents_in_a_loop_keep_their_own_conversations(server, receiver, model):
    def reply(request):
        if request.results:
            return request.results[0].text
        return use(get_order(int(re.search(r"\d", request.messages[1].text)[0])))

    for number in range(6):
        receiver.on(f"/orders/{number}", Reply(body=f"order {number}"))
    model.says(reply)
    steps = [agent(prompt="Read order {{ item }}")]
    loop = {"id": "all", "each": {"items": list(range(6)), "concurrency": 3, "steps": steps}}

    run = server.run_steps([loop])

    assert output_of(run) == [f"order {number}" for number in range(6)]
    assert run["cost_usd"] == step_of(run, "all")["cost_usd"] == 0.0072


@every_api
def test_mcp_tools_get_distinct_legal_names_and_rules_see_the_originals(server, model, tmp_path):
    names = ["a.b", "a_b", "a/b", "x" * 69 + "1", "x" * 69 + "2"]
    stdio = StdioServer(tmp_path)
    connect(server, command=stdio.command("odd_names"))
    model.says(lambda request: use(*map(tool, request.tools[: -len(OWN_TOOLS)])), "Done.")
    rules = [{"rule": "No slashes", "match": 'tool == "a/b"'}]

    run = server.run_steps([agent(["tools"])], guardrails=rules)

    output_of(run)
    assert model.requests()[0].tools[1] == "tools__a_b"
    assert [entry["tool"] for entry in server.transcript(run, "tool_call")] == names
    assert [one.is_error for one in last_results(model)] == [name == "a/b" for name in names]
    called = {request["params"]["name"] for request in stdio.received("tools/call")}
    assert called == set(names) - {"a/b"}


def test_an_mcp_tools_error_goes_back_and_a_dead_server_fails_the_step(server, model, tmp_path):
    connect(server, command=StdioServer(tmp_path).command())
    model.says(use(tool("tools__refuse"), tool("tools__echo", {"n": 1})), "Done.")

    output_of(server.run_steps([agent(["tools"])]))
    refused, echoed = last_results(model)
    assert refused.is_error and "the shelf is empty" in refused.text
    assert echoed.text == '{"n":1}'

    connect(server, command=[sys.executable, "-c", "exit('no licence')"])
    run = server.run_steps([agent(["tools"], {"retry": QUICK_RETRY})])
    assert "no licence" in failure_of(run)
    assert len(model.requests()) == 2


@every_api
def test_the_reference_servers_tools_are_fit_to_offer_and_to_call(server, model, tmp_path):
    (tmp_path / "note.txt").write_text("Tromsø")
    connect(server, command=reference_command("filesystem", tmp_path))
    server.save("all", "connectors", type="mcp", command=reference_command("everything"))
    model.says(use(tool("tools__read_text_file", {"path": "note.txt"})), "Done.")

    output_of(server.run_steps([agent(["tools", "all"])]))

    assert {"tools__write_file", "all__get-sum"} < set(model.requests()[0].tools)
    assert "Tromsø" in last_results(model)[0].text
