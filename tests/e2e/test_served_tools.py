"""`type: mcp`: tools for other agents, through the official SDK's client."""

import base64
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from controls import make_dry_run, save_shop
from example_files import apply_examples
from mcp_client import Client
from support import Reply, eventually, expect, hold, problem
from support.mcp import HttpServer, connect
from support.steps import failure_of

REQUEST_TIMEOUT = -32001
NO_BIG_REFUNDS = {
    "rule": "No refund above 100",
    "scope": {"tool": "shop.refund"},
    "match": "args.amount > 100",
}


@pytest.fixture
def serve(server, receiver):
    """`serve(*tools)` saves the automation `desk`, and gives a client of it."""
    save_shop(server, receiver)
    clients = []

    def make(*tools, beside=None, **stimulus):
        stimulus = {"type": "mcp", "tools": list(tools), **stimulus}
        server.save("desk", stimulus=stimulus, **(beside or {}))
        door = server.webhook("desk")
        clients.append(Client(server.locate(door["endpoint"]), door["token"]))
        return clients[-1]

    yield make
    for client in clients:
        client.close()


def pending_approval(server):
    (approval,) = eventually(lambda: server.approvals(status="pending"))
    return approval


def repeat_token(result):
    return re.search(r'reeve_repeat: "(\w+)"', result["content"][-1]["text"])[1]


def test_a_call_waits_for_its_approval_and_a_guardrail_blocks_another(server, receiver, serve):
    receiver.on("/notes", Reply(body={"id": "n1"}))
    client = serve("shop.note", "shop.refund", beside={"guardrails": [NO_BIG_REFUNDS]})
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.call, "shop__note", text="Größe ✓")
        approval = pending_approval(server)
        assert approval["action"]["args"] == {"text": "Größe ✓"}
        assert receiver.calls() == []
        server.approve(approval)
        assert waiting.result() == {"id": "n1"}

    assert "No refund above 100" in client.refusal("shop__refund", amount=900)
    assert [(call.path, call.json) for call in receiver.calls()] == [
        ("/notes", {"text": "Größe ✓"})
    ]
    blocked, made = (server.get_run(run) for run in server.runs("desk"))
    failure_of(blocked, "guardrail")
    assert (made["trigger"]["type"], made["trigger"]["event"]) == ("mcp", "shop.note")
    assert server.read("/v1/automations/desk/trust")["write"]["agent_level"] == "ask"


def test_a_write_is_made_once_through_a_timeout_and_crashes(server, receiver, serve):
    receiver.on("/refunds", Reply(body={"id": "r1"}), Reply(body={"id": "r2"}))
    client = serve("shop")
    asked = {"name": "shop__refund", "arguments": {"order": 7, "amount": 20}}
    assert client.ask("callTool", asked, None, {"timeout": 200})["error"]["code"] == REQUEST_TIMEOUT
    approval = pending_approval(server)

    with ThreadPoolExecutor() as pool:
        cut_off = pool.submit(client.ask, "callTool", asked)
        eventually(lambda: len(server.deliveries("desk")) == 2)
        server.restart()
        assert "error" in cut_off.result()
    server.approve(approval)
    assert client.call("shop__refund", amount=20.0, order=7) == {"id": "r1"}
    server.restart()
    again = client.result("shop__refund", order=7, amount=20)
    assert again["structuredContent"] == {"id": "r1"}
    assert "nothing was sent again" in again["content"][-1]["text"]
    assert (len(receiver.calls()), len(server.runs("desk")), len(server.approvals())) == (1, 1, 1)

    # The agent may want it twice. That call can be repeated safely too.
    impatient = serve("shop", respond_within="50ms")
    twice = {"order": 7, "amount": 20, "reeve_repeat": repeat_token(again)}
    for _ in range(2):
        assert "same arguments" in impatient.refusal("shop__refund", **twice)
    server.approve(pending_approval(server))
    server.wait_for(server.runs("desk")[0], "succeeded")
    for _ in range(2):
        assert impatient.call("shop__refund", **twice) == {"id": "r2"}
    assert [call.json for call in receiver.calls()] == [{"order": 7, "amount": 20}] * 2


def test_a_write_that_a_crash_cut_off_is_not_sent_again(server, receiver, serve):
    receiver.on("/notes", hold())
    client = serve("shop.note", respond_within="50ms", beside={"autonomy": {"write": "auto"}})
    assert "Not done yet" in client.refusal("shop__note", text="once")
    receiver.wait_for(1)
    server.restart()

    doubt = pending_approval(server)
    assert "approval" in client.refusal("shop__note", text="once")
    server.approve(doubt, skip=True)
    server.finished(server.runs("desk")[0])
    assert "no result" in client.refusal("shop__note", text="once")
    assert len(receiver.calls()) == 1


def test_a_rejection_is_the_result_and_asks_nobody_again(server, receiver, serve):
    client = serve("shop.note", respond_within="50ms")
    client.refusal("shop__note", text="hi")
    server.reject(pending_approval(server), comment="Not to this customer")
    assert "Not to this customer" in client.refusal("shop__note", text="hi")
    assert (len(server.approvals()), receiver.calls()) == (1, [])


def test_reads_are_made_afresh_and_hide_what_a_model_may_not_see(server, receiver, serve):
    secret = "s3cr3t-of-the-service"
    receiver.on("/orders/7", Reply(body={"n": 1, "access_token": secret}), Reply(body={"n": 2}))
    client = serve("shop.get_order", "shop.note")
    first = client.result("shop__get_order", id=7)
    assert first["structuredContent"] == {"n": 1, "access_token": "********"}
    assert secret not in json.dumps(first)
    assert client.call("shop__get_order", id=7) == {"n": 2}
    assert "hidden" in client.refusal("shop__note", text="the token is ********")
    assert "id" in client.refusal("shop__get_order")
    assert len(receiver.calls()) == 2


def test_a_file_in_a_result_arrives_whole(server, receiver, serve):
    picture = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    receiver.on("/orders/7", Reply(body=picture, headers={"Content-Type": "image/png"}))
    result = serve("shop.get_order").result("shop__get_order", id=7)
    assert not result["isError"]
    assert base64.b64decode(result["content"][1]["data"]) == picture


def test_it_serves_mcp_servers_and_automations_and_nothing_else(server, make_receiver, serve):
    upstream = HttpServer(make_receiver())
    connect(server, url=upstream.url)
    inputs = {"who": {"type": "string", "required": True}}
    greet = {"id": "greet", "set": {"said": "Hello, {{ stimulus.who }}"}}
    server.save("greeter", description="Greets.", stimulus={"inputs": inputs}, steps=[greet])
    beside = {"description": "The shop's desk.", "autonomy": {"write": "auto"}}
    client = serve("shop.get_order", "tools", "automation:greeter", "shop.get_order", beside=beside)

    tools = client.tools()
    assert list(tools) == ["shop__get_order", "tools__echo", "automation__greeter"]
    assert tools["shop__get_order"]["annotations"]["readOnlyHint"]
    assert tools["automation__greeter"]["description"] == "Greets."
    assert tools["automation__greeter"]["inputSchema"]["required"] == ["who"]
    assert client.ask("getInstructions")["result"].startswith("The shop's desk.")
    assert client.call("automation__greeter", who="Ann") == {"said": "Hello, Ann"}
    assert not client.result("tools__echo", text="hi")["isError"]
    assert len(upstream.ran) == 1

    for name in ("shop__note", "shop.get_order", "other__thing"):
        assert "no tool" in client.ask("callTool", {"name": name})["error"]["message"]
    assert len(server.runs("desk")) == 2
    failure_of(server.run("desk", {"tool": "shop.note"}), "not_configured")


def test_only_its_own_token_opens_it(server, receiver, serve):
    client = serve("shop")
    server.save("other", stimulus={"type": "mcp"}, tools=["shop"])
    token = server.webhook("desk")["token"]
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

    for key in (None, True, server.webhook("other")["token"], token[:-1]):
        problem(server.post("/mcp/desk", message, key=key), 401)
    problem(server.post("/mcp", message, key=token), 401)
    foreign = {"Origin": "https://evil.example"}
    problem(server.post("/mcp/desk", message, key=token, headers=foreign), 403)
    expect(server.deliver(token, {"tool": "shop.get_order", "arguments": {"id": 1}}), 202)

    expect(server.post("/v1/automations/desk/pause"), 200)
    assert "paused" in client.refusal("shop__get_order", id=1)
    assert "/mcp/desk" in server.cli("webhook", "desk", "--rotate").stdout
    problem(server.post("/mcp/desk", message, key=token), 401)
    assert (server.runs("desk"), receiver.calls()) == ([], [])


def test_a_dry_run_only_records_the_write(server, receiver):
    save_shop(server, receiver)
    server.save("desk", stimulus={"type": "mcp", "tools": ["shop"]})
    asked = {"tool": "shop.refund", "arguments": {"amount": 5}}
    run = make_dry_run(server, "/v1/automations/desk/runs", asked)
    assert [entry["would"] for entry in server.transcript(run, "rehearsed")] == ["ask"]
    assert receiver.calls() == []


def test_what_it_cannot_serve_is_refused_on_save(server):
    def fault(tools, **beside):
        definition = {"stimulus": {"type": "mcp", "tools": tools}, **beside}
        return problem(server.put("/v1/automations/desk", definition), 422)["errors"][0]["message"]

    assert "needs `tools`" in fault([])
    assert "automation:NAME" in fault(["sandbox"])
    assert "one call" in fault(["automation:job"], steps=[{"id": "a", "set": 1}])


def test_used_by_keeps_a_connector_from_it(server, receiver, serve):
    client = serve("shop")
    save_shop(server, receiver, used_by=["billing"])
    for asked in (
        ("listTools",),
        ("callTool", {"name": "shop__get_order", "arguments": {"id": 1}}),
    ):
        assert "used_by" in client.ask(*asked)["error"]["message"]
    assert receiver.calls() == []


def test_the_example_guards_refunds(server, receiver):
    apply_examples(server, receiver, "agent-tools.yaml")
    receiver.on("/api/orders/7", Reply(body={"total": 900}))
    door = server.webhook("agent-tools")
    client = Client(server.locate(door["endpoint"]), door["token"])
    assert client.call("orders__get_order", id=7) == {"total": 900}
    assert "No refund above 500" in client.refusal("orders__refund", order=7, amount=900)
    client.close()
