"""Reeve with a real model on llama.cpp. `tools/test --real-model` selects these tests."""

from decimal import Decimal

import pytest

from support import eventually, step_of
from support.llama import MODEL_PATIENCE, PRICE
from support.main_job import run_main_job
from support.mcp import reference_command
from support.steps import output_of

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(4 * MODEL_PATIENCE)]


def assert_charged_exactly(server, run, llama):
    charges = server.transcript(run, "charge")
    used = {kind: sum(one["usage"][kind] for one in charges) for kind in charges[0]["usage"]}
    print(f"{llama.name} used {used}")
    assert not any(charge["estimated"] for charge in charges)
    assert {"input": used["input"], "output": used["output"]} == llama.tokens()
    assert used["input"] > 0 and used["output"] > 0 and used["cache_write"] == 0
    read = used["input"] + used["cached_input"]
    cost = Decimal(read * PRICE["input"] + used["output"] * PRICE["output"]) / 1_000_000
    assert run["cost_usd"] == float(cost)


def settled(server, run):
    """The run, once it has ended or is suspended."""
    eventually(lambda: server.get_run(run)["status"] not in ("queued", "running"), MODEL_PATIENCE)
    return server.get_run(run)


def test_a_real_model_summarises_a_pull_request_and_is_charged_exactly(server, receiver, llama):
    model = {"model": llama.name, "price": PRICE}
    run = run_main_job(server, receiver, llama.base_url, MODEL_PATIENCE, **model)

    print(f"\nIt said: {step_of(run, 'summary')['output']}")
    assert_charged_exactly(server, run, llama)
    assert step_of(run, "summary")["cost_usd"] == run["cost_usd"]


def test_a_real_model_writes_a_file_once_approved_after_a_kill(server, llama, tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    llama.save_to(server)
    server.save("files", "connectors", type="mcp", command=reference_command("filesystem", folder))
    task = {
        "prompt": 'Write the text "Hello from Reeve" to the file greeting.txt',
        "tools": ["files.list_directory", "files.write_file", "files.create_directory"],
        "max_turns": 3,
    }
    server.save("job", steps=[{"id": "work", "agent": task}])

    run = settled(server, server.start_run("job"))
    assert run["status"] == "awaiting_approval", server.transcript(run)
    approval = server.pending(run)
    action = approval["action"]
    print(f"\nIt asked for {action['tool']} {action['args']}")
    assert (approval["kind"], action["tool"]) == ("tool_call", "write_file")

    server.restart()
    assert server.pending(run) == approval
    assert list(folder.iterdir()) == []
    server.cli("approve", approval["id"])

    run = settled(server, run)
    print(f"It said: {output_of(run)}")
    written = {file.name: file.read_text() for file in folder.iterdir()}
    assert written == {"greeting.txt": "Hello from Reeve"}
    assert [entry["type"] for entry in server.transcript(run)] == [
        *["run_started", "step_started", "prompt", "prompt", "charge"],
        *["tool_call", "approval_requested", "decision", "call", "result", "tool_result"],
        *["answer", "charge", "step_finished", "run_finished"],
    ]
    assert server.transcript(run, "tool_call")[0]["arguments"] == action["args"]
    assert_charged_exactly(server, run, llama)
