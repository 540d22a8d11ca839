"""Reeve's own MCP server, through the official SDK's client and on the wire."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp_client import Client
from people import add_member, add_workspace
from support import Reply, eventually, expect, hold, problem
from support.mcp import call, connect, tool_names
from support.steps import gate, output_of, read_step

GREETER = """\
name: greeter
stimulus:
  inputs: {who: {type: string, required: true}}
steps:
  - id: greet
    set: "Hello, {{ stimulus.who }}"
"""
STATELESS = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientCapabilities": {},
}


@pytest.fixture
def client_of(server):
    clients = []

    def make(caller):
        clients.append(Client(server.locate("/mcp"), caller.key))
        return clients[-1]

    yield make
    for client in clients:
        client.close()


def rpc(server, method, params=None, **options):
    message = {"jsonrpc": "2.0", "id": "one", "method": method, "params": params or {}}
    return server.post("/mcp", message, **options)


def error_code(reply, status):
    return expect(reply, status)["error"]["code"]


def test_the_sdks_client_lists_validates_runs_and_inspects(server, client_of):
    client = client_of(add_member(server, "member"))
    assert client.ask("getServerVersion")["result"]["name"] == "reeve"
    assert client.ask("ping") == {"result": {}}

    wrong = GREETER.replace("set:", "sett:")
    faults = json.loads(client.refusal("validate_automation", name="greeter", definition=wrong))
    assert (6, "unknown key `sett`; did you mean `set`?") in [
        (fault["line"], fault["message"]) for fault in faults["errors"]
    ]
    assert client.call("validate_automation", name="greeter", definition=GREETER)["warnings"] == []
    assert client.call("list_automations")["items"] == []

    client.call("save_automation", name="greeter", definition=GREETER)
    assert [one["name"] for one in client.call("list_automations")["items"]] == ["greeter"]
    assert "`who` is required" in client.refusal("run_automation", name="greeter")
    run = client.call("run_automation", name="greeter", stimulus={"who": "Zoë"})
    assert output_of(run) == "Hello, Zoë"

    assert client.call("get_run", id=run["id"]) == server.get_run(run)
    assert client.call("get_transcript", id=run["id"])["items"] == server.transcript(run)
    listed = client.call("list_runs", automation="greeter", status="succeeded", cursor=None)
    assert [one["id"] for one in listed["items"]] == [run["id"]]
    assert server.items("/v1/audit")[0]["actor"] == "member@example.com"


def test_every_other_tool_does_what_its_route_does(server, client_of, receiver):
    client = client_of(server)
    server.save("chat", "connectors", type="slack", base_url=receiver.url)
    definition = {"stimulus": {"type": "webhook"}, "steps": [gate()]}
    saved = client.call("save_automation", name="job", definition=definition)
    changed = {**saved, "title": "Changed"}
    assert "412" in client.refusal("save_automation", name="job", definition=changed, version=7)
    client.call("save_automation", name="job", definition=changed, version=saved["version"])
    expect(server.deliver(server.webhook("job")["token"], {}), 202)
    server.pending(server.deliveries("job")[0]["run_id"])

    assert client.call("run_automation", name="job", dry_run=True)["dry_run"]
    run, again = (client.call("run_automation", name="job", idempotency_key="a") for _ in range(2))
    assert (run["status"], run["id"]) == ("awaiting_approval", again["id"])
    for tool, arguments, path in [
        ("get_definition_schema", {}, "/schema.json"),
        ("list_deliveries", {"name": "job"}, "/v1/automations/job/deliveries"),
        ("list_approvals", {"run": run["id"]}, f"/v1/approvals?run={run['id']}"),
        ("list_models", {}, "/v1/models"),
        ("list_connectors", {"limit": 1}, "/v1/connectors"),
        ("list_connector_tools", {"name": "chat"}, "/v1/connectors/chat/tools"),
    ]:
        assert client.call(tool, **arguments) == server.read(path)
    assert client.call("get_automation", name="job")["title"] == "Changed"
    assert client.call("cancel_run", id=run["id"])["status"] == "cancelled"


def test_it_has_the_keys_rights_and_cannot_approve(server, client_of):
    run = server.run_steps([gate()])
    approval = server.pending(run)["id"]
    owner, viewer = client_of(server), client_of(add_member(server, "viewer"))
    stranger = client_of(add_workspace(server))

    writes = {name for name, one in owner.tools().items() if not one["annotations"]["readOnlyHint"]}
    assert writes == {"save_automation", "run_automation", "cancel_run"}
    assert set(owner.tools()) - set(viewer.tools()) == writes | {"validate_automation"}
    assert "role member" in viewer.refusal("run_automation", name="job")
    assert "404" in stranger.refusal("get_run", id=run["id"])
    assert owner.ask("callTool", {"name": "approve", "arguments": {}})["error"]["code"] == -32602
    for escape in ("/approve#", "/approve?"):
        assert "404" in owner.refusal("cancel_run", id=f"../approvals/{approval}{escape}")
    assert server.pending(run)["id"] == approval


def test_bad_arguments_are_named_and_do_nothing(server, client_of):
    client = client_of(server)
    server.save("job", steps=[gate()])

    assert "dryrun" in client.refusal("run_automation", name="job", dryrun=True)
    assert "name" in client.refusal("run_automation")
    assert "name" in client.refusal("get_automation", name="")
    assert "`wait`" in client.refusal("run_automation", name="job", wait="soon")
    assert "dry_run" in client.refusal(
        "validate_automation", name="a", definition="", dry_run=False
    )
    assert server.runs() == []


def test_only_an_api_key_opens_it(server):
    cookie = server.post("/v1/session", {"key": server.key}).headers["Set-Cookie"].split(";")[0]
    server.save("hook", stimulus={"type": "webhook"}, steps=[gate()])

    problem(rpc(server, "ping", key=None, headers={"Cookie": cookie, "X-Reeve-App": "1"}), 401)
    problem(rpc(server, "ping", key=server.webhook("hook")["token"]), 401)
    problem(rpc(server, "ping", headers={"Origin": "https://evil.example"}), 403)
    for method in ("GET", "DELETE"):
        problem(server.request(method, "/mcp"), 405)


def test_a_call_waits_for_its_run_needs_no_handshake_and_keeps_every_digit(server, receiver):
    slow = hold(Reply(body="late"))
    steps = [read_step("read", receiver.on("/slow", slow)), {"id": "n", "set": "{{ stimulus.n }}"}]
    server.save("job", steps=steps)
    params = {"name": "run_automation", "arguments": {"name": "job", "stimulus": {"n": 10**30 + 1}}}

    with ThreadPoolExecutor() as pool:
        reply = pool.submit(rpc, server, "tools/call", params)
        eventually(receiver.calls)
        assert not reply.done()
        slow.release()

    assert output_of(reply.result().json()["result"]["structuredContent"]) == 10**30 + 1
    assert "Mcp-Session-Id" not in reply.result().headers


def test_the_handshake_picks_a_revision_and_bad_messages_get_errors(server):
    for asked, given in [("2025-03-26",) * 2, ("2025-06-18",) * 2, ("2024-11-05", "2025-11-25")]:
        reply = rpc(server, "initialize", {"protocolVersion": asked})
        assert expect(reply, 200)["result"]["protocolVersion"] == given

    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert error_code(server.post("/mcp", data=b"{"), 400) == -32700
    for message in ([ping], {}, 1, {**ping, "id": None}, {**ping, "method": 1}, {"jsonrpc": "2.0"}):
        assert error_code(server.post("/mcp", message), 400) == -32600
    for params in ([1], "x", {"name": 1}, {"name": "list_runs", "arguments": []}):
        assert error_code(rpc(server, "tools/call", params), 200) == -32602
    assert error_code(rpc(server, "prompts/list"), 200) == -32601
    assert error_code(rpc(server, "ping", headers={"MCP-Protocol-Version": "1"}), 400) == -32022


def test_the_stateless_revision(server):
    def ask(method, params=None, meta=META, **changed):
        headers = {"MCP-Protocol-Version": STATELESS, "Mcp-Method": method, **changed}
        return rpc(server, method, {**(params or {}), "_meta": meta}, headers=headers)

    found = expect(ask("server/discover"), 200)["result"]
    assert STATELESS in found["supportedVersions"] and found["resultType"] == "complete"
    assert error_code(ask("ping"), 404) == -32601
    assert error_code(ask("tools/list", meta={}), 400) == -32602
    assert error_code(ask("tools/list", **{"Mcp-Method": "ping"}), 400) == -32020
    named = {"Mcp-Name": "list_runs"}
    assert error_code(ask("tools/call", {"name": "cancel_run"}, **named), 400) == -32020

    # Reeve's own client prefers this revision.
    connect(server, url=server.locate("/mcp"), token=server.key)
    assert "list_automations" in tool_names(server)
    assert output_of(call(server, "get_automation", {"name": "job"}))["name"] == "job"
