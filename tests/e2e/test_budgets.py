"""Caps on money and time hold before the call, side by side and through a crash."""

import time
from datetime import UTC, datetime

import pytest

from controls import act, loop, raw, save_shop, set_workspace
from support import Reply, answer, at_once, drop, eventually, expect, hold, problem, step_of
from support.model import Usage
from support.steps import failure_of, gate, output_of

LOOKUP = act("lookup")  # It costs a cent.
THINK = {"id": "think", "agent": {"prompt": "Think."}}
# For each cap that runs share: the cause of its refusal, and the setting that the refusal names.
SHARED = {
    "day": ("cost_cap", "`budget.daily_usd`"),
    "month": ("cost_cap", "`monthly_usd`"),
    "credits": ("credits_exhausted", "`credits_usd`"),
}


@pytest.fixture(autouse=True)
def shop(server, receiver):
    save_shop(server, receiver)


def save_capped(server, cap, dollars, steps):
    server.save("job", steps=steps, budget={"daily_usd": dollars} if cap == "day" else {})
    if cap != "day":
        set_workspace(server, **{"monthly_usd" if cap == "month" else "credits_usd": dollars})


def wait_for_usage(server, spent, reserved=0):
    def settled():
        usage = server.read("/v1/usage")
        assert (usage["cost_usd"], usage["reserved_usd"]) == (spent, reserved)
        return usage

    return eventually(settled, what="the usage")


def test_a_call_that_does_not_fit_the_run_is_not_made(server, receiver):
    steps = [act("lookup", id=f"s{n}", on_error="continue") for n in range(4)]
    run = server.run_steps(steps, budget={"cost_usd": 0.025})
    assert failure_of(run, "cost_cap", "s2") == (
        "the next call may cost $0.01, and $0.005 is left of the run's `budget.cost_usd` of "
        "$0.025; raise it to allow more"
    )
    assert (run["cost_usd"], len(receiver.calls())) == (0.02, 2)


def test_parallel_items_share_the_runs_cap_and_wait_for_refunded_reservations(server, receiver):
    refusal = hold(Reply(404))
    receiver.on("/lookup", refusal, refusal, 200)
    item = act("lookup", on_error="continue", **{"if": "item exists"})
    server.save("job", steps=[loop(list(range(8)), item, concurrency=8)], budget={"cost_usd": 0.02})
    run = server.start_run("job")
    receiver.wait_for(2)
    assert server.get_run(run)["status"] == "running"
    refusal.release()

    run = server.finished(run)
    failure_of(run, "cost_cap")
    assert (run["cost_usd"], len(receiver.calls())) == (0.02, 4)


@pytest.mark.parametrize("cap", SHARED)
def test_parallel_runs_share_a_cap(server, receiver, cap):
    save_capped(server, cap, 0.05, [LOOKUP])
    runs = [server.finished(run) for run in at_once(12, lambda _: server.start_run("job"))]

    failed = [run for run in runs if run["status"] == "failed"]
    cause, setting = SHARED[cap]
    assert [setting in failure_of(run, cause) for run in failed] == [True] * 7
    assert len(receiver.calls()) == 5
    wait_for_usage(server, 0.05)

    save_capped(server, cap, 0.06, [LOOKUP])
    output_of(expect(server.retry(failed[0]), 200))


@pytest.mark.parametrize("cap", SHARED)
def test_a_cap_holds_through_a_kill(server, receiver, cap):
    receiver.on("/lookup", hold())
    save_capped(server, cap, 0.03, [LOOKUP])
    runs = [server.start_run("job") for _ in range(6)]
    receiver.wait_for(3)
    wait_for_usage(server, 0, reserved=0.03)

    server.restart()

    for run in runs:
        failure_of(server.finished(run), SHARED[cap][0])
    charges = [entry for run in runs for entry in server.transcript(run, "charge")]
    assert [(entry["cost_usd"], entry["estimated"]) for entry in charges] == [(0.01, True)] * 3
    assert len(receiver.calls()) == 3
    wait_for_usage(server, 0.03)


def test_a_run_held_back_by_another_waits_and_says_so(server, receiver):
    refusal = hold(Reply(404))
    receiver.on("/lookup", refusal, 200)
    save_capped(server, "month", 0.01, [LOOKUP])
    server.start_run("job")
    receiver.wait_for(1)
    second, cancelled = server.start_run("job"), server.start_run("job")
    (entry,) = eventually(lambda: server.transcript(second, "waiting"))
    assert "reserved" in entry["reason"]
    expect(server.cancel(cancelled), 200)

    refusal.release()

    server.wait_for(second, "succeeded")
    wait_for_usage(server, 0.01)


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_a_call_that_is_cut_off_is_charged_and_leaves_nothing_reserved(server, receiver, ending):
    receiver.on("/lookup", hold())
    save_capped(server, "month", 1, [LOOKUP])
    run = server.start_run("job")
    receiver.wait_for(1)
    assert (server.cancel(run) if ending == "cancel" else server.delete("/v1/automations/job")).ok
    wait_for_usage(server, 0.01)


def test_a_days_cap_is_one_automations_and_counts_what_it_spent_before(server):
    output_of(server.run_steps([LOOKUP]))
    failure_of(server.run_steps([LOOKUP], budget={"daily_usd": 0.015}), "cost_cap")
    output_of(server.run_steps([LOOKUP], name="other", budget={"daily_usd": 0.015}))


def test_without_credit_runs_fail_before_they_start(server, receiver):
    save_capped(server, "credits", 0.01, [act("note"), LOOKUP])
    output_of(server.run("job"))
    eventually(lambda: server.read("/v1/workspace")["credits_usd"] == 0)
    # The store shows the balance a moment before every node has reloaded the workspace. A change
    # to it is acknowledged only once they have.
    assert set_workspace(server, commit_credit=False)["credits_usd"] == 0

    run = server.run("job")

    assert "`credits_usd`" in failure_of(run, "credits_exhausted")
    assert (run["steps"], len(receiver.calls())) == ([], 2)
    assert set_workspace(server, credits_usd=1)["credits_usd"] == 1
    output_of(server.run("job"))


@pytest.mark.parametrize("cap", ["run", *SHARED])
def test_the_output_limit_is_what_the_money_left_can_pay_for(server, model, cap):
    model.save_to(server, price={"input": 0, "output": 100}, max_output_tokens=4096)
    model.says(answer("Done.", Usage(output=60)))
    steps = [THINK, {**THINK, "id": "again"}]
    if cap == "run":
        server.save("job", steps=steps, budget={"cost_usd": 0.02})
    else:
        save_capped(server, cap, 0.02, steps)
    output_of(server.run("job"))
    assert [request.max_output_tokens for request in model.requests()] == [200, 140]


def test_an_answer_cut_short_for_lack_of_money_names_the_budget(server, model):
    model.save_to(server, price={"input": 0, "output": 100})
    model.says(answer("Half of", Usage(output=200), "length"))
    run = server.run_steps([THINK], budget={"cost_usd": 0.02})
    assert "budget" in failure_of(run, "cost_cap")


def test_after_a_provider_overbills_no_further_call_is_made(server, receiver, model):
    model.save_to(server, price={"input": 0, "output": 100}, max_output_tokens=100)
    model.says(answer("Done.", Usage(output=500)))
    run = server.run_steps([THINK, act("note")])

    assert "billed past the limit" in failure_of(run, "cost_cap", "note")
    (entry,) = server.transcript(run, "charge")
    assert (entry["cost_usd"], entry["reserved_usd"], entry["overbilled"]) == (0.05, 0.01, True)
    assert receiver.calls() == []
    wait_for_usage(server, 0.05)


def test_a_write_in_doubt_is_charged_as_an_estimate_and_its_repeat_must_fit(server, receiver):
    receiver.on("/pay", drop())
    run = server.run_steps([raw("POST", receiver.url + "/pay", cost_usd=3)])
    (entry,) = server.transcript(run, "charge")
    assert (entry["cost_usd"], entry["estimated"]) == (3, True)
    server.approve(server.pending(run))
    assert "of $5" in failure_of(server.finished(run), "cost_cap")
    assert len(receiver.calls()) == 1


@pytest.mark.parametrize("cap", ["run", *SHARED])
def test_a_loop_whose_fixed_costs_cannot_fit_fails_before_asking(server, receiver, cap):
    steps = [loop("{{ stimulus.items }}", LOOKUP, approval=True)]
    if cap == "run":
        server.save("job", steps=steps, budget={"cost_usd": 0.03})
    else:
        save_capped(server, cap, 0.03, steps)
    cause, setting = SHARED.get(cap, ("cost_cap", "`budget.cost_usd`"))

    message = failure_of(server.run("job", {"items": [1, 2, 3, 4]}), cause, "loop")

    assert "items may cost $0.04" in message and setting in message
    assert receiver.calls() == server.approvals() == []
    run = server.run("job", {"items": [1, 2, 3]})
    wait_for_usage(server, 0)
    server.approve(server.pending(run))
    assert step_of(server.wait_for(run, "succeeded"), "loop")["cost_usd"] == 0.03


def test_the_wall_clock_cuts_off_a_call_and_a_wait(server, receiver):
    receiver.on("/notes", hold())
    for step in (act("note", on_error="continue"), {"id": "idle", "wait": {"event": "never"}}):
        run = server.finished(server.run_steps([step], budget={"wall_clock": "300ms"}))
        assert "`budget.wall_clock` of 300ms" in failure_of(run, "wall_clock_cap", step["id"])
    assert server.approvals() == []


def test_the_wall_clock_runs_through_downtime_but_not_while_a_person_decides(server, receiver):
    budget = {"wall_clock": "1s"}
    asking = server.run_steps([gate()], name="asking", budget=budget)
    counted = server.run_steps([gate()], budget={**budget, "count_approval_time": True})
    receiver.on("/lookup", hold())
    server.save("calling", steps=[LOOKUP], budget=budget)
    calling = server.start_run("calling")
    receiver.wait_for(1)
    server.kill()
    time.sleep(1.1)
    server.start()

    for run in (counted, calling):
        failure_of(server.finished(run), "wall_clock_cap")
    assert len(receiver.calls()) == 1
    assert server.approvals(run=counted["id"])[0]["status"] == "cancelled"
    server.approve(server.pending(asking))
    server.wait_for(asking, "succeeded")


def test_the_execution_limit_counts_agents_and_not_waits(server, model):
    model.save_to(server)
    model.says("Done.", hold())
    steps = [{"id": "idle", "wait": {"for": "1s"}}, THINK, {**THINK, "id": "again"}]
    run = server.finished(server.run_steps(steps, budget={"execution": "900ms"}))
    assert "`budget.execution` of 900ms" in failure_of(run, "timeout", "again")


def test_usage_is_broken_down_and_outlives_its_automation(server, model):
    model.save_to(server)
    server.run_steps([THINK, LOOKUP], name="first")
    server.run_steps([THINK], name="second")
    assert server.delete("/v1/automations/second").ok
    server.restart()

    usage = wait_for_usage(server, 0.0112)

    def costs(by):
        return {part[by]: part["cost_usd"] for part in usage[f"by_{by}"]}

    assert costs("day") == {datetime.now(UTC).date().isoformat(): 0.0112}
    assert costs("automation") == {"first": 0.0106, "second": 0.0006}
    assert costs("model") == {"default": 0.0012, None: 0.01}
    assert (usage["calls"], usage["input_tokens"], usage["output_tokens"]) == (3, 200, 40)
    assert server.read("/v1/workspace")["month_usd"] == 0.0112
    assert server.automation("first")["stats"]["cost_usd"] == 0.0106
    assert server.read("/v1/usage", automation="second")["cost_usd"] == 0.0006
    assert server.read("/v1/usage", to="2020-01-31")["items"] == []
    for query in ("from=yesterday", "from=2020-02-01&to=2020-01-01", "to=2020-02-30"):
        problem(server.get(f"/v1/usage?{query}"), 400)
