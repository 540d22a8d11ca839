"""The CLI's approvals with changes, and its commands for variables, state and `once_by`."""

import json

from people import add_member
from support.steps import output_of, write_step


def test_two_people_edit_drop_and_give_inputs(server, receiver):
    rule = {
        "edit": ["cents", "note"],
        "drop": True,
        "quorum": 2,
        "inputs": {"batch": {"type": "integer", "required": True}},
    }
    body = {"line": "{{ item }}", "batch": "{{ steps.bill.approval.inputs.batch }}"}
    each = {"items": "{{ stimulus.lines }}", "steps": [write_step("pay", receiver.url, body)]}
    lines = [{"cents": 100 + number, "note": "due"} for number in range(4)]
    run = server.run_steps([{"id": "bill", "approval": rule, "each": each}], {"lines": lines})
    other = add_member(server, "member").key

    shown = server.cli("show", run["id"]).stdout
    assert '[3] {"cents":103,"note":"due"}' in shown
    assert "--input 'batch=VALUE' --edit '[N].cents=VALUE'" in shown and "--drop N" in shown
    first = server.cli(
        "approve", "--drop", "0", "-e", "[2].cents=5", "-e", "[2].note=007", "-i", "batch=9"
    )
    assert "stays pending" in first.stdout and "[2].cents: 102 became 5" in first.stdout
    assert "pending (1 of 2)" in server.cli("approvals").stdout
    stale = server.cli("approve", "--drop", "2", "--key", other, check=False)
    assert "--revision 1" in stale.stderr and receiver.calls() == []
    server.cli("approve", "--revision", "1", "--key", other)

    assert server.finished(run)["status"] == "succeeded"
    sent = [lines[1], {"cents": 5, "note": "007"}, lines[3]]
    assert [call.json for call in receiver.calls()] == [{"line": one, "batch": 9} for one in sent]
    assert "dropped [0]" in server.cli("logs", run["id"]).stdout


def test_variables_state_and_once_keys(server, receiver):
    server.cli("variable", "set", "PRICE", "19.90")
    server.cli("variable", "set", "ZIP", "02134")
    assert "19.90" in server.cli("variables").stdout
    pay = write_step("pay", receiver.url, {"price": "{{ vars.PRICE }}", "zip": "{{ vars.ZIP }}"})
    each = {"items": ["a/1"], "once_by": "{{ item }}", "steps": [pay]}
    steps = [{"id": "bill", "each": each}, {"id": "count", "state": {"add": "runs/all"}}]
    server.save("job", steps=steps)
    server.cli("state", "set", "job", "runs/all", "40")

    assert [output_of(server.run("job")) for _ in range(2)] == [41, 42]
    assert [call.body for call in receiver.calls()] == [b'{"price":19.90,"zip":"02134"}']
    assert json.loads(server.cli("state", "get", "job", "runs/all").stdout) == 42
    assert "finished" in server.cli("once-keys", "ls", "job").stdout
    server.cli("once-keys", "free", "job", "bill", "a/1")
    server.cli("state", "rm", "job", "runs/all")

    assert "No state." in server.cli("state", "ls", "job").stdout
    assert output_of(server.run("job")) == 1 and len(receiver.calls()) == 2


def test_errors_in_code_name_the_line_of_the_file(server):
    file = server.home / "job.yaml"
    head = "# Adds up.\nname: job\nsteps:\n  - id: sum\n    code: |\n      const a = 1;\n"
    file.write_text(head + "      return a +;\n")
    assert "job.yaml:7:" in server.cli("validate", "-f", file, check=False).stderr

    file.write_text(head + "      return stimulus.missing.total;\n")
    server.cli("apply", "-f", file)

    assert server.run("job")["error"]["message"].startswith("line 7: TypeError")
