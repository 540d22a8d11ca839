"""Runs that a shared cap holds back are served in the order in which they asked."""

import re

from controls import set_workspace
from support import answer, eventually, hold


def test_sixty_agents_under_a_monthly_cap_are_served_in_order(capped_server, model):
    server, answers = capped_server, [hold(answer("Done.")) for _ in range(60)]

    def number_of(request):
        return int(re.search(r"order-(\d+)", request.text)[1])

    # Each call reserves over $0.48, so twenty fit at once.
    model.save_to(server, max_output_tokens=32_000)
    model.says(lambda request: answers[number_of(request)])
    set_workspace(server, monthly_usd=10)
    server.save("job", prompt="Check {{ stimulus.order }}")
    runs = []
    for number in range(60):
        runs.append(server.start_run("job", {"order": f"order-{number}"}))
        if number < 20:
            model.wait_for(number + 1)
        else:
            eventually(lambda: server.transcript(runs[-1], "waiting"))
    assert len(model.requests()) == 20

    for number, held in enumerate(answers):
        held.release()
        model.wait_for(min(number + 21, 60))

    assert [number_of(request) for request in model.requests()] == list(range(60))
    for run in runs:
        server.wait_for(run, "succeeded")
    eventually(lambda: server.read("/v1/usage")["reserved_usd"] == 0)
    assert server.read("/v1/usage")["cost_usd"] == 0.036
