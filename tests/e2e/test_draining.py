"""SIGTERM during long calls, and what a call costs that Reeve itself cuts."""

import pytest

from support import Reply, eventually, expect, hold, step_of
from support.caps import CAPPED_FLAGS, capped
from support.model import APIS, answer
from support.steps import failure_of, output_of, read_step, write_step
from support.streams import open_stream, read_until
from triggers import Hook

ONCE = {"attempts": 1}
# The longest answer costs $0.48.
LONG_WINDED = {"max_output_tokens": 32_000, "context_tokens": 200_000}
HALVES = ["word " * 400, "the end"]


@pytest.fixture
def hasty(make_server):
    with capped(make_server(*CAPPED_FLAGS, "--drain-timeout", "1s")) as server:
        yield server


def think(model="default", **beside):
    return {"id": "think", "agent": {"prompt": "Think.", "model": model}, "retry": ONCE, **beside}


def assert_charged_for_half(charge):
    assert charge["estimated"] is True
    assert charge["usage"]["input"] > 0 and charge["usage"]["output"] >= 400
    assert 400 * 15 / 1e6 < charge["cost_usd"] < 0.1


def test_one_node_takes_deliveries_until_it_exits(make_embedded_server, receiver):
    with capped(make_embedded_server(*CAPPED_FLAGS)) as server:
        hook, slow = Hook(server), hold()
        server.save("job", steps=[write_step("pay", receiver.on("/pay", slow))])
        run = server.start_run("job")
        receiver.wait_for(1)

        server.terminate()
        eventually(lambda: server.get("/readyz").status_code == 503)
        for number in range(10):
            server.forget_connections()
            assert hook.outcome({"n": number}) == "started"
        slow.release()

        assert server.wait_for_exit() == 0
        server.start()
        assert [output_of(server.finished(one)) for one in hook.runs()] == ["done"] * 10
        server.wait_for(run, "succeeded")
        assert len(receiver.calls()) == 1


def test_a_cut_model_call_is_charged_for_what_came_and_made_again(hasty, model):
    model.says(*(answer(HALVES, stall=True) for _ in APIS), "Done.")
    for api in APIS:
        name = api.replace("_", "-")
        model.save_to(hasty, name, api=api, **LONG_WINDED)
        hasty.save(name, steps=[think(name)])
    runs = {api: hasty.start_run(api.replace("_", "-")) for api in APIS}
    model.wait_for(len(APIS))

    assert hasty.stop() == 0
    hasty.start()

    for api, run in runs.items():
        assert output_of(hasty.finished(run)) == "Done."
        cut, whole = hasty.transcript(run, "charge")
        assert_charged_for_half(cut)
        assert whole["estimated"] is False
        if api == "anthropic":
            assert cut["usage"]["input"] == whole["usage"]["input"]
    assert len(model.calls()) == 2 * len(APIS)


@pytest.mark.parametrize("ending", ["cancel", "timeout", "broken stream"])
def test_any_model_call_that_breaks_off_is_charged_for_what_came(capped_server, model, ending):
    server = capped_server
    model.save_to(server, **LONG_WINDED)
    turn = hold(answer(HALVES, stall=ending != "broken stream", cut=ending == "broken stream"))
    model.says(turn)
    server.save("job", steps=[think(timeout="2s" if ending == "timeout" else "1m")])
    run = server.start_run("job")
    stream = open_stream(server, run)
    read_until(stream, "step_started")
    turn.released.set()

    if ending == "cancel":
        read_until(stream, "text")
        expect(server.cancel(run), 202)

    ended = server.finished(run)
    causes = {"cancel": "cancelled", "timeout": "timeout", "broken stream": "provider_error"}
    assert ended["error"]["cause"] == causes[ending]
    (charge,) = server.transcript(run, "charge")
    assert_charged_for_half(charge)
    assert ended["cost_usd"] == charge["cost_usd"]


def test_a_cut_read_uses_up_no_attempt_and_a_cut_write_is_in_doubt(hasty, receiver):
    reading = read_step("read", receiver.on("/read", hold(), Reply(body="read")), retry=ONCE)
    hasty.save("read", steps=[reading])
    hasty.save("write", steps=[write_step("pay", receiver.on("/pay", hold()))])
    hasty.save("strict", steps=[write_step("pay", receiver.url + "/pay", on_interrupt="fail")])
    read, write, strict = (hasty.start_run(name) for name in ("read", "write", "strict"))
    receiver.wait_for(3)

    assert hasty.stop() == 0
    hasty.start()

    assert step_of(hasty.wait_for(read, "succeeded"), "read")["output"]["body"] == "read"
    assert hasty.pending(write)["kind"] == "in_doubt"
    assert "Reeve stopped" in failure_of(hasty.finished(strict), "interrupted")
    assert len(receiver.calls("/pay")) == 2


def test_commands_that_never_began_are_free_and_run_after_the_restart(hasty):
    count, at_once = 24, 16
    expect(hasty.request("PATCH", "/v1/workspace", json={"sandbox_usd_per_hour": 0.36}), 200)
    shell = {"run": "echo ran >> ran-$N; test -e go || sleep 600", "env": {"N": "{{ item }}"}}
    steps = [{"id": "work", "shell": shell, "timeout": "1m"}]
    each = {"items": "{{ stimulus }}", "concurrency": count, "steps": steps}
    hasty.save("job", steps=[{"id": "all", "each": each}])
    run = hasty.start_run("job", list(range(count)))
    files = getattr(hasty, "files", hasty.data / "sandbox") / "directories" / run["id"] / "files"
    eventually(lambda: len(hasty.transcript(run, "call")) >= at_once and list(files.glob("ran-*")))

    assert hasty.stop() == 0
    begun = {f"all[{path.name.removeprefix('ran-')}].work" for path in files.glob("ran-*")}
    (files / "go").touch()
    hasty.start().wait_for(run, "awaiting_approval")

    doubted = {approval["step"] for approval in hasty.approvals(status="pending")}
    assert begun <= doubted and len(doubted) <= at_once
    charges = hasty.transcript(run, "charge")
    assert len(charges) == count
    assert {charge["step"] for charge in charges if charge["estimated"]} == doubted
    assert {call["attempt"] for call in hasty.transcript(run, "call")} == {1}
    ran = [path.read_text() for path in files.glob("ran-*")]
    assert ran == ["ran\n"] * (count - len(doubted - begun))


def test_the_drain_timeout_must_be_a_duration(make_embedded_server, tmp_path):
    server = make_embedded_server(start=False)
    config = tmp_path / "reeve.yaml"
    config.write_text("drain_timeout: soon\n")

    refused = server.cli("serve", "--config", config, check=False)

    assert refused.returncode == 2 and "drain-timeout: `soon`" in refused.stderr
