"""An agent's text as it arrives, and the secrets that a model or a tool lets slip."""

import json

import pytest

from support import Reply, hold
from support.agents import add_note, agent, get_order, last_results, open_shop, refund
from support.mcp import HttpServer, call, connect
from support.model import APIS, answer, refuse, use
from support.steps import failure_of, output_of

every_api = pytest.mark.parametrize("api", APIS)
SECRET = "sk-4f9a7c21e8b35d60"


@pytest.fixture(autouse=True)
def secret(server):
    server.save_secret("KEY", SECRET)


def all_that_is_shown(server, run):
    return (
        json.dumps([server.get_run(run), server.transcript(run), server.approvals()]) + server.log
    )


def events_of(response):
    for line in response.iter_lines(chunk_size=1):
        if line.startswith(b"data:"):
            yield json.loads(line[5:])


@every_api
def test_text_arrives_live_and_masked_across_pieces(server, model, api):
    model.save_to(server, api=api)
    before = ["Key: ", *SECRET, ", not sk-4", "x. ", "Über "]
    turn = hold(answer([*before, *["."] * len(before)], stall=True, gap=0.002))
    model.says(turn)
    server.save("job", steps=[agent([])])
    run = server.start_run("job")

    with server.get(f"/v1/runs/{run['id']}/stream", stream=True) as response:
        events, live = events_of(response), ""
        next(events)
        turn.released.set()
        for event in events:
            if event["type"] == "text":
                assert event["step"] == "work"
                live += event["text"]
            if "Über" in live:
                break
        assert live.rstrip(".") == "Key: ********, not sk-4x. Über "
        assert server.transcript(run, "answer") == []
        turn.release()
        rest = [event for event in events if event["type"] != "text"]

    assert rest[0]["text"] == "Key: ********, not sk-4x. Über " + "." * len(before)
    assert rest[-1]["type"] == "run_finished"


def test_a_secret_that_a_tool_echoes_reaches_neither_model_nor_store(server, receiver, model):
    model.save_to(server)
    open_shop(server, receiver, token="{{ secrets.KEY }}")
    for number, status in enumerate([200, 400]):
        receiver.on(
            f"/orders/{number}",
            lambda call, status=status: Reply(status, {"got": call.headers["Authorization"]}),
        )
    model.says(use(get_order(0), get_order(1)), "Done.")

    run = server.run_steps([agent()])

    output_of(run)
    assert ["********" in result.text for result in last_results(model)] == [True, True]
    assert SECRET not in model.prompts()[-1] + all_that_is_shown(server, run)
    assert server.files_holding(SECRET) == []


@every_api
def test_thinking_that_holds_a_secret_goes_back_untouched_but_is_never_shown(
    server, receiver, model, api
):
    model.save_to(server, api=api)
    open_shop(server, receiver)
    model.says(use(add_note(SECRET), refund(), reasoning=f"Is it {SECRET}?"), "Done.")
    run = server.run_steps([agent()])

    server.restart()
    server.approve(server.pending(run))

    server.wait_for(run, "succeeded")
    assert model.requests()[-1].messages[2].reasoning == f"Is it {SECRET}?"
    assert receiver.calls("/notes")[0].json == {"text": SECRET}
    assert SECRET not in all_that_is_shown(server, run)
    assert server.files_holding(SECRET) == []


def test_no_half_of_a_secret_is_left_where_a_providers_error_is_cut(server, model):
    model.save_to(server, api_key="{{ secrets.KEY }}")
    model.says(refuse(401, "." * 987 + SECRET))

    run = server.run_steps([agent([])])

    assert "....…" in failure_of(run, "provider_auth")
    assert SECRET[:6] not in all_that_is_shown(server, run)


def test_no_half_of_a_secret_is_left_where_an_mcp_servers_error_is_cut(server, receiver):
    remote = HttpServer(receiver)
    connect(server, url=remote.url, token="{{ secrets.KEY }}")
    remote.faults = [Reply(403, "." * 287 + SECRET)]

    run = call(server, "echo")

    assert "....…" in failure_of(run)
    assert SECRET[:6] not in all_that_is_shown(server, run)
