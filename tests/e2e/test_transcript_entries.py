"""Real transcripts have every type of entry that the OpenAPI document lists, and no other."""

from controls import act, make_dry_run, save_shop, verdict
from openapi import EntrySchemas
from support import Reply, drop, eventually, expect, hold
from support.model import tool, use
from support.steps import QUICK_RETRY, gate, read_step, write_step

POLITE = {"rule": "Never be rude", "scope": {"tool": "shop.note"}}


def run_with_waits(server, receiver):
    steps = [
        read_step("read", receiver.on("/read", drop(), Reply(body="ok")), retry=QUICK_RETRY),
        {"id": "never", "if": "stimulus.n exists", "set": 1},
        {"id": "oops", "fail": "On purpose", "on_error": "continue"},
        {"id": "nap", "wait": {"for": "50ms"}},
        gate(),
        {"id": "hold", "wait": {"event": "go"}},
    ]
    server.save("job", steps=steps, concurrency=1)
    dry_run = make_dry_run(server)
    first = server.start_run("job")
    approval = server.pending(first)
    queued = server.start_run("job")
    server.cancel(queued)
    expect(server.send_event(first, "go"), 202)
    server.reject(approval, comment="Not yet")
    server.finished(first)
    retried = expect(server.retry(first), 200, 202)
    server.approve(server.pending(retried))
    server.wait_for(retried, "waiting")
    server.cancel(retried)
    return [dry_run, first, queued, retried]


def run_cancelled_during_a_write(server, receiver):
    reply = hold(Reply(body="ok"))
    server.save("slow", steps=[write_step("write", receiver.on("/slow", reply))])
    run = server.start_run("slow")
    eventually(lambda: receiver.calls("/slow"))
    server.cancel(run)
    reply.release()
    return run


def run_with_an_agent(server, receiver, model):
    save_shop(server, receiver, {"name": "read", "method": "GET", "path": "/long"})
    receiver.on("/long", Reply(body="word " * 600))
    model.save_to(server, context_tokens=8000, max_output_tokens=500)
    reads = [use(tool("shop__read", {"n": n}), reasoning="Read on.") for n in range(14)]
    model.says(*reads, use(tool("unknown", {})), "Done.", verdict(True), verdict(False))
    steps = [
        {"id": "think", "agent": {"prompt": "Read everything", "tools": ["shop.read"]}},
        act("note", id="kind"),
        act("note", id="rude"),
    ]
    return server.run_steps(steps, name="agent", guardrails=[POLITE])


def run_that_computes_and_calls(server):
    escalate = {"after": "1ms", "to": "role:admin"}
    steps = [
        {"id": "pick", "choose": [{"steps": [{"id": "sum", "code": "console.log(1); return 2"}]}]},
        {
            "id": "once",
            "each": {"items": [1], "once_by": "{{ item }}", "steps": [{"id": "do", "set": 1}]},
        },
        {"id": "ask", "call": {"automation": "child"}},
        {
            "id": "pay",
            "set": {"n": 1},
            "approval": {"edit": "n", "quorum": 2, "escalate": escalate},
        },
    ]
    server.save("child", steps=[{"id": "one", "set": 1}])
    server.save("caller", steps=steps)
    server.pending(server.start_run("caller"))
    run = server.start_run("caller")
    eventually(lambda: server.pending(run)["escalate"]["escalated"])
    server.approve(server.pending(run), edits={"n": 2})
    server.cancel(run)
    return run


def test_every_type_of_entry_is_written_as_described_and_printed_in_words(server, receiver, model):
    runs = [
        *run_with_waits(server, receiver),
        run_cancelled_during_a_write(server, receiver),
        run_with_an_agent(server, receiver, model),
        run_that_computes_and_calls(server),
    ]
    entries = [entry for run in runs for entry in server.transcript(server.finished(run))]

    schemas = EntrySchemas(server)
    assert {entry["type"] for entry in entries} == set(schemas.by_type)
    for entry in entries:
        schemas.check(entry)
    for run in runs:
        assert '"seq":' not in server.cli("logs", run["id"]).stdout


def test_the_cli_shows_an_entry_of_a_newer_server_as_it_is(server, receiver):
    entry = {"seq": 1, "time": "2027-01-04T09:00:00Z", "type": "novel", "step": "one", "size": 3}
    receiver.on("/v1/runs/run_1/transcript", Reply(body={"items": [entry], "next_cursor": None}))

    printed = server.cli("logs", "run_1", env={"REEVE_URL": receiver.url}).stdout

    assert "[one]" in printed and '"type":"novel"' in printed and '"size":3' in printed
