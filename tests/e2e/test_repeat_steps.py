"""`repeat` takes rounds of steps until its `until` holds."""

from controls import loop, make_dry_run
from flows import (
    CARD,
    await_event,
    bodies,
    branch,
    choose,
    code,
    endings,
    hidden_card,
    paths,
    post,
    refusal,
    repeat,
    value,
    when,
)
from hiding import assert_hidden
from support import Reply, eventually, expect, problem, step_of
from support.steps import failure_of, output_of, read_step

IS_DONE = 'steps.get.output.body.state == "done"'


def status(receiver, *states):
    """The step `get`, which finds these states in turn. A number is an HTTP error."""
    replies = [one if isinstance(one, int) else Reply(body={"state": one}) for one in states]
    return read_step("get", receiver.on("/status", *replies))


def test_each_round_has_its_own_address_keys_and_results(server, receiver):
    get = status(receiver, "new", "busy", "done")
    ping = post(receiver, "ping", {"id": "{{= uuid() }}", "saw": "{{= steps.get.output.body }}"})
    early = choose(branch(f"not {IS_DONE}", value("early", 1)))
    poll = repeat(IS_DONE, get, ping, early, code("last", "return 'over'"), every="50ms")
    after = ["{{ steps.poll.output }}", "{{ steps.get.output.body }}", "{{ steps.early.status }}"]

    run = server.finished(server.run_steps([poll, value("after", after)]))

    assert output_of(run) == ["over", {"state": "done"}, "skipped"]
    assert step_of(run, "poll")["rounds"] == 3
    assert "poll[2].ping" in endings(server, run)
    pings, looks = receiver.calls("/ping"), receiver.calls("/status")
    assert [call.json["saw"]["state"] for call in pings] == ["new", "busy", "done"]
    assert len({call.key for call in pings}) == len({call.json["id"] for call in pings}) == 3
    assert looks[1].time - pings[0].time >= 0.04


def test_inside_an_each_it_leaves_item_and_index_alone(server, receiver):
    def count(call):
        same = [one for one in receiver.calls() if one.json == call.json]
        return Reply(body={"count": len(same)})

    receiver.on("/try", count)
    attempt = post(receiver, "try", {"item": "{{= item }}", "index": "{{ index }}"})
    poll = repeat("{{= steps.try.output.body.count >= item }}", attempt)
    took = code("took", "return steps.try.output.body.count")

    run = server.run_steps([loop([3, 1, 2], poll, took, concurrency=2)])

    assert output_of(run) == [3, 1, 2]
    sent = sorted((body["item"], body["index"]) for body in bodies(receiver))
    assert sent == [(1, 1), (2, 2), (2, 2), (3, 0), (3, 0), (3, 0)]


def test_how_it_ends_early_and_what_is_refused(server, receiver):
    no, never = value("no", False), "steps.no.output == true"
    stop = {"id": "done", "stop": "gone", **when('steps.get.output.body.state == "gone"')}

    stopped = server.run_steps([repeat(IS_DONE, status(receiver, "new", "gone"), stop), no])
    endless = server.run_steps([repeat(never, no)])
    slow = server.run_steps([repeat(never, no, every="1h", beside={"timeout": "50ms"})])
    unsure = server.run_steps([repeat("{{= 'yes' }}", no)])
    hidden = server.run_steps(
        [repeat('steps.card.output.body.number == "1"', hidden_card(receiver), max=2)]
    )

    assert (output_of(stopped), len(receiver.calls("/status"))) == ("gone", 2)
    assert "100 rounds" in failure_of(endless, step="poll")
    failure_of(server.finished(slow), "timeout")
    assert "true or false" in failure_of(unsure, step="poll")
    assert "2 rounds" in failure_of(hidden, step="poll")
    assert_hidden(server, CARD)
    assert "until" in refusal(server, [{"id": "poll", "repeat": {"steps": [no]}}])
    assert "max" in refusal(server, [repeat(never, no, max=0)])
    assert "not finished" in refusal(server, [repeat("steps.poll.output == 1", no)])


def test_rounds_outlive_a_kill_and_each_asks_anew(server, receiver):
    send = post(receiver, "send", approval=True)
    poll = repeat("steps.hold.output.done == true", send, await_event("hold"), every="10ms")
    run = server.run_steps([poll])

    for number, done in enumerate([False, True]):
        asked = server.pending(run)
        assert (asked["step"], len(receiver.calls())) == (f"poll[{number}].send", number)
        server.approve(asked)
        eventually(lambda asked=asked: asked["step"] in endings(server, run), what="the write")
        server.restart()
        expect(server.send_event(run, "go", {"done": done}), 202)

    assert output_of(server.finished(run)) == {"done": True}
    assert paths(receiver) == ["/send", "/send"]


def test_a_retry_goes_on_in_the_round_where_it_stopped(server, receiver):
    get = status(receiver, "new", 400, "busy", "busy", "done")
    failed = server.run_steps([repeat(IS_DONE, post(receiver, "ping"), get, max=3)])
    failure_of(failed, step="poll[1].get")
    assert "poll[0].ping" in problem(server.retry(failed, from_step="poll"), 409)["detail"]

    spent = expect(server.retry(failed), 200)

    assert "3 rounds" in failure_of(spent, step="poll")
    assert len(receiver.calls("/ping")) == 3
    done = expect(server.retry(spent), 200)
    assert (output_of(done)["body"], step_of(done, "poll")["rounds"]) == ({"state": "done"}, 4)
    anew = expect(server.retry(done, from_step="poll", repeat_writes=True), 200)
    assert step_of(anew, "poll")["rounds"] == 1
    keys = [call.key for call in receiver.calls("/ping")]
    assert len(keys) == len(set(keys)) == 5


def test_a_dry_run_does_not_wait_and_a_cancel_ends_the_pause(server, receiver):
    poll = repeat(IS_DONE, status(receiver, "new"), every="1h")
    server.save("job", steps=[poll, value("after", "{{ steps.get.output.body }}")])

    dry, real = make_dry_run(server), server.run("job")

    assert [step["status"] for step in dry["steps"]] == ["skipped", "skipped"]
    assert (real["status"], len(receiver.calls())) == ("waiting", 2)
    assert step_of(expect(server.cancel(real), 200), "poll")["status"] == "cancelled"
