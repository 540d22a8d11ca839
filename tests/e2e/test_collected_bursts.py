"""`debounce.collect` gives a run every payload of its burst."""

from flows import bodies, post, value
from hiding import assert_hidden
from support import PATIENCE, eventually, expect
from support.steps import output_of
from triggers import Hook

BURST = {"burst": "{{ trigger.burst }}", "last": "{{ stimulus }}"}


def collecting(steps, quiet="1h", **debounce):
    """By default, a burst stays open until the test shortens its time."""
    return {"steps": steps, "debounce": {"for": quiet, "collect": True, **debounce}}


def ended_runs(server, count):
    eventually(lambda: len(server.runs("hook")) == count, what=f"{count} runs")
    return [server.finished(run) for run in server.runs("hook")]


def test_each_key_gets_its_payloads_in_order_across_a_kill(server, receiver):
    steps, key = [post(receiver, "send", BURST)], "{{ stimulus.pr }}"
    hook = Hook(server, beside=collecting(steps, key=key), filter="n < 9")
    for pr, n in [(1, 1), (2, 1), (1, 2), (1, 2), (1, 9)]:
        hook.send({"pr": pr, "n": n})
    server.restart()
    hook.edit(collecting(steps, "10ms", key=key), filter="n < 9")

    for count, (pr, n) in enumerate([(1, 3), (2, 2), (1, 4)], 1):
        hook.send({"pr": pr, "n": n})
        ended_runs(server, count)
    output_of(server.run("hook", {"pr": 0, "n": 0}))

    sent = bodies(receiver)
    assert [[(one["pr"], one["n"]) for one in body["burst"]] for body in sent] == [
        [(1, 1), (1, 2), (1, 3)],
        [(2, 1), (2, 2)],
        [(1, 4)],
        [(0, 0)],
    ]
    assert [body["last"] for body in sent] == [body["burst"][-1] for body in sent]


def test_hidden_fields_stay_hidden_and_a_retry_or_replay_has_the_whole_burst(server, receiver):
    receiver.on("/send", 400, 200)
    payloads = [{"n": 1, "password": "first-password-1"}, {"n": 2}]
    steps = [value("copy", "{{= trigger.burst }}"), post(receiver, "send", "{{ trigger.burst }}")]
    hook = Hook(server, beside=collecting(steps))
    hook.send(payloads[0])
    hook.edit(collecting(steps, "10ms"))
    last = hook.send(payloads[1])
    (failed,) = ended_runs(server, 1)

    output_of(expect(server.retry(failed), 200))
    output_of(expect(server.post(f"/v1/deliveries/{last['id']}/replay?wait={PATIENCE}s"), 200))

    assert bodies(receiver) == [payloads] * 3
    assert_hidden(server, "first-password-1")


def test_a_full_burst_starts_its_run_and_nothing_is_dropped(server):
    steps = [value("numbers", "{{ trigger.burst | map(n) }}")]
    hook = Hook(server, beside=collecting(steps))
    for n in range(3):
        hook.send({"n": n, "text": "x" * 3_000_000})
    assert [output_of(run) for run in ended_runs(server, 1)] == [[0, 1]]

    # What was collected is kept, even if the definition no longer asks for that.
    hook.edit({"steps": steps, "debounce": {"for": "10ms"}})
    hook.send({"n": 3})

    assert sorted(output_of(run) for run in ended_runs(server, 2)) == [[0, 1], [2, 3]]
