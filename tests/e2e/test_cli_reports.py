"""What `reeve` says of misspelt tools, warnings, skipped writes and broken definitions."""

import yaml

from commands import as_json, line_with, refused
from people import add_member
from support import Reply, drop
from support.agents import SHOP_TOOLS, agent
from support.mcp import StdioServer, connect, listing, tool_step
from support.steps import gate, write_step

BASE_URL = "http://127.0.0.1:9"
SHOP = {
    "kind": "connector",
    "name": "shop",
    "type": "http",
    "base_url": BASE_URL,
    "tools": SHOP_TOOLS,
}


def write(server, name, *documents):
    (server.home / name).write_text(yaml.safe_dump_all(documents, sort_keys=False))
    return name


def action(connector, tool):
    return {"id": tool, "action": {"connector": connector, "tool": tool}}


def test_validate_names_each_tool_that_a_connector_beside_it_lacks(make_embedded_server):
    idle = make_embedded_server(start=False)
    loop = {"id": "loop", "each": {"items": [1], "steps": [action("shop", "refnd")]}}
    job = {
        "name": "job",
        "steps": [loop, agent(["shop.get_ordr"]), action("hub", "create_isue")],
        "guardrails": [{"rule": "No notes", "scope": {"tool": "shop.add_nte"}, "match": True}],
    }
    autopilot = {"tell_me_when": "an order is late", "tools": ["shop.list_orders"]}
    watch = {"name": "watch", "stimulus": {"type": "continuous", "autopilot": autopilot}}
    hub = {"kind": "connector", "name": "hub", "type": "github", "base_url": BASE_URL, "token": "t"}
    first = write(idle, "job.yaml", job, SHOP, hub)
    second = write(idle, "watch.yaml", {**watch, "steps": [gate()]})

    said = refused(idle, 2, "validate", "-f", first, "-f", second)

    lines = (idle.home / first).read_text().splitlines()
    number = next(at for at, line in enumerate(lines, 1) if "tool: refnd" in line)
    assert line_with(said, "refnd").startswith(f"job.yaml:{number}: steps[0].each.steps[0].action")
    assert 'has no tool "refnd"; did you mean "refund"?' in said
    assert 'did you mean "get_order"' in line_with(said, "get_ordr")
    assert '"hub" has no tool "create_isue"' in said
    assert "guardrails[0].scope" in line_with(said, "add_nte")
    assert line_with(said, "list_orders").startswith("watch.yaml:")
    assert "5 faults" in said


def test_validate_only_doubts_what_the_server_may_have(make_embedded_server):
    idle = make_embedded_server(start=False)
    files = {"kind": "connector", "name": "files", "type": "mcp", "url": BASE_URL}
    steps = [
        action("shop", "refund"),
        action("files", "any"),
        action("crm", "find"),
        action("shpo", "x"),
    ]
    job = {
        "name": "job",
        "steps": steps,
        "guardrails": [{"rule": "No", "match": 'tool == "refnd"'}],
    }

    checked = as_json(idle, "validate", "-f", write(idle, "job.yaml", job, SHOP, files))

    assert [warning["message"] for warning in checked["items"][-1]["warnings"]] == [
        'these files have no connector "shpo"; did you mean "shop"?',
        'these files have no tool "refnd"; did you mean "refund"?',
    ]


def test_a_runs_warnings_show_wherever_the_run_does(server, tmp_path):
    connect(server, command=StdioServer(tmp_path).command("stuck_cursor"))
    words = listing(server)["warnings"][0]["message"]
    server.save("job", steps=[tool_step("echo")])

    printed = server.cli("run", "job").stdout
    (run,) = server.runs("job")

    for said in (printed, server.cli("show", run["id"]).stdout):
        assert words in line_with(said, "warning at step call:")
    assert words in line_with(server.cli("logs", run["id"]).stdout, "warning")
    assert "succeeded, 1 warning " in line_with(server.cli("runs").stdout, run["id"])


def test_output_that_is_not_utf8_is_shown_as_a_file(server):
    server.save("job", steps=[{"id": "latin", "shell": {"run": r"printf 'Gr\366\337e'"}}])
    said = server.cli("run", "job").stdout
    assert "file_id" in said and "\ufffd" not in said


def test_a_skipped_write_is_not_called_approved(server, receiver):
    run = server.run_steps([write_step("pay", receiver.on("/pay", drop()))])
    approval = server.pending(run)["id"]

    assert server.cli("approve", "--skip").stdout.startswith(f"Skipped {approval}")

    listed = server.cli("approvals", "--status", "all").stdout
    logs = server.cli("logs", run["id"]).stdout
    assert "skipped (in doubt)" in line_with(listed, approval) and "skipped by" in logs
    assert "approved" not in listed + logs and len(receiver.calls()) == 1


def test_with_several_waiting_a_decision_needs_its_id(server):
    member = add_member(server, "member")
    for_admins = server.run_steps([gate(approvers=["role:admin"])], name="payroll")
    loop = {"id": "loop", "each": {"items": [1, 2], "concurrency": 2, "steps": [gate()]}}
    both = server.run_steps([loop])

    for verb in ("approve", "reject"):
        said = refused(server, 2, verb, env={"REEVE_KEY": member.key})
        assert server.pending(for_admins)["id"] in said
        assert "several approvals are pending" in refused(server, 2, verb, both["id"])
    assert len(server.approvals(status="pending")) == 3


def test_lists_show_a_definitions_fault(make_embedded_server, receiver):
    idle = make_embedded_server(start=False)
    broken = {"name": "nightly", "fault": 'unknown time zone "Europe/Atlantis"'}
    for kind in ("automations", "models", "connectors"):
        receiver.on(f"/v1/{kind}", Reply(body={"items": [broken, {"name": "sound"}]}))
    for command in ("automations", "models", "connectors"):
        said = idle.cli(command, env={"REEVE_URL": receiver.url, "REEVE_KEY": "key"}).stdout
        assert line_with(said, "Atlantis").startswith("nightly does not work")
        assert said.count("does not work") == 1
    receiver.on("/v1/workspace", Reply(body=broken))
    said = idle.cli("workspace", env={"REEVE_URL": receiver.url, "REEVE_KEY": "key"}).stdout
    assert "must be mended" in line_with(said, "Atlantis")
