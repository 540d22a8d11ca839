"""Keeping a conversation within the model's window, by the rules of each provider."""

import pytest

from support import Reply
from support.agents import agent, get_order, last_results, open_shop, turns_of_reading
from support.model import APIS, overflow, use
from support.steps import failure_of, output_of

every_api = pytest.mark.parametrize("api", APIS)
SMALL = {"context_tokens": 8000, "max_output_tokens": 500}


def stock(server, receiver, text, orders=30):
    open_shop(server, receiver)
    for number in range(orders):
        receiver.on(f"/orders/{number}", Reply(body=text))


def test_5_mb_is_cut_for_the_model_and_whole_in_the_transcript(server, receiver, model):
    huge = "start " + "€😀" * 715_000 + " end"
    stock(server, receiver, huge)
    model.save_to(server, **SMALL)
    model.max_request_bytes = 8000 * 4
    model.says(*turns_of_reading(30), "Done.")
    server.save("job", steps=[agent()])

    run = server.start_run("job")

    assert output_of(server.finished(run)) == "Done."
    assert model.rejections == []
    for request in model.requests()[1:]:
        shown = request.results[-1].text
        assert shown.startswith("start €😀") and shown.endswith("€😀 end")
        assert "bytes were cut" in shown and "\ufffd" not in shown
    first_page = server.read(f"/v1/runs/{run['id']}/transcript", limit=9)["items"]
    assert [entry["output"] for entry in first_page if entry["type"] == "tool_result"] == [huge]


@every_api
def test_old_turns_go_whole_and_the_task_and_signatures_hold(server, receiver, model, api):
    stock(server, receiver, "é" * 1500, orders=31)
    model.save_to(server, api=api, **SMALL)
    model.max_request_bytes = 8000 * 4
    turns = [use(get_order(n), get_order(30), reasoning=f"Thought {n}") for n in range(30)]
    model.says(*turns, "Done.")

    run = server.run_steps([agent()])

    assert output_of(run) == "Done."
    assert model.rejections == []
    for number, request in enumerate(model.requests()[1:]):
        assert "Look after the order" in request.messages[1].text
        assert request.messages[-3].calls[0].json == {"id": number}
    assert "no longer shown" in model.prompts()[-1]
    assert 0 < len(server.transcript(run, "trimmed")) < 20
    assert any(message.reasoning for one in model.requests()[-4:] for message in one.messages)


@every_api
def test_a_window_far_smaller_than_stated_is_found_and_kept_to(server, receiver, model, api):
    stock(server, receiver, "x" * 100_000)
    model.save_to(server, api=api)
    model.max_request_bytes = 12_000
    model.says(*turns_of_reading(8, reasoning="Hm."), "Done.")

    run = server.run_steps([agent()])

    assert output_of(run) == "Done."
    assert model.rejections and all("overflow" in reason for reason in model.rejections)
    bodies = [call.body for call in model.calls()]
    assert len(set(bodies)) == len(bodies)
    assert run["cost_usd"] == 0.0054
    assert last_results(model)[-1].text.startswith("xxx")


@pytest.mark.parametrize("turns", [0, 1])
def test_what_cannot_be_shortened_is_not_sent_again(server, receiver, model, turns):
    open_shop(server, receiver)
    model.save_to(server)
    model.says(*turns_of_reading(turns), overflow())

    assert "context_tokens" in failure_of(server.run_steps([agent()]), "provider_error")
    assert len(model.calls()) == turns + 1
