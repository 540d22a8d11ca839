"""What an agent's turns cost in each API, and that no reservation outlives its call."""

import itertools

import pytest

from support import eventually, expect
from support.agents import agent, get_order, open_shop, refund
from support.model import APIS, Usage, answer, out_of_money, refuse, use
from support.steps import failure_of, output_of

PRICE = {"input": 3, "output": 15, "cache_write": 3.75, "cached_input": 0.3}


@pytest.mark.parametrize("api", APIS)
def test_usage_is_exact_then_estimated_and_a_refusal_is_free(server, receiver, model, api):
    model.save_to(server, api=api, price=PRICE, max_output_tokens=500)
    open_shop(server, receiver)
    usage = Usage(input=50, output=20, cache_write=1000, cached_input=4000)
    model.says(use(get_order(), usage=usage), use(get_order(), usage=None), out_of_money())

    run = server.run_steps([agent()])

    failure_of(run, "provider_limit")
    assert len(model.calls()) == 3
    exact, guessed = server.transcript(run, "charge")
    assert (exact["cost_usd"], exact["estimated"], exact["usage"]) == (0.0054, False, vars(usage))
    assert guessed["estimated"] is True
    assert guessed["cost_usd"] > 500 * 15 / 1e6
    assert run["cost_usd"] == pytest.approx(0.0054 + guessed["cost_usd"])


def test_a_tool_that_the_budget_cannot_pay_for_ends_the_agent(server, receiver, model):
    model.save_to(server, price={"input": 0, "output": 0})
    open_shop(server, receiver)
    model.says(use(refund(1), refund(2), refund(3)))

    run = server.run_steps([agent()], budget={"cost_usd": 0.025}, autonomy={"payment": "auto"})

    failure_of(run, "cost_cap", "work[2]")
    assert (len(receiver.calls()), len(model.calls()), run["cost_usd"]) == (2, 1, 0.02)


def test_nothing_stays_reserved_after_100_mixed_calls_and_a_restart(server, model):
    # Each call reserves exactly $0.01, and one that succeeds costs $0.0002.
    model.save_to(server, price={"input": 0, "output": 10}, max_output_tokens=1000)
    kinds = itertools.cycle([answer("Done."), refuse(429), answer("Never ends", stall=True)])
    model.says(*itertools.islice(kinds, 100))
    step = agent([], {"retry": {"attempts": 1}})
    server.save("job", steps=[step], budget={"daily_usd": 2})
    for _ in range(100):
        server.start_run("job")
    model.wait_for(100)
    eventually(lambda: len(server.runs("job", status="running")) == 33)

    for run in server.runs("job", status="running"):
        expect(server.cancel(run), 202)
    server.restart()

    runs = [server.finished(run) for run in server.runs("job")]
    cut = [run["cost_usd"] for run in runs if run["status"] == "cancelled"]
    assert len(cut) == 33 and all(0 < cost <= 0.01 for cost in cut)
    spent = sum(run["cost_usd"] for run in runs)
    assert spent == pytest.approx(34 * 0.0002 + sum(cut))
    # The output limit shows what is free: all that was not spent.
    affordable = (2_000_000 - round(spent * 1e6)) // 100
    model.save_to(server, price={"input": 0, "output": 100}, max_output_tokens=50_000)
    model.says(answer("Done.", Usage(1, 0)))

    def free_tokens():
        output_of(server.run("job"))
        return model.requests()[-1].max_output_tokens

    eventually(lambda: free_tokens() == affordable, what="every reservation to be settled")
