"""`choose` runs the first branch whose `if` holds."""

from controls import loop, make_dry_run
from flows import (
    CARD,
    MASK,
    bodies,
    branch,
    choose,
    endings,
    fail,
    hidden_card,
    parallel,
    paths,
    post,
    refusal,
    value,
    when,
)
from hiding import assert_hidden
from support import Reply, expect, problem, step_of
from support.steps import failure_of, gate, output_of, read_step


def test_the_first_branch_that_holds_runs_and_the_others_are_skipped(server):
    pick = choose(
        branch("stimulus.n > 10", value("big", "big")),
        branch("{{= stimulus.n % 2 === 0 }}", value("half", 2), value("even", "even")),
        branch("{{= stimulus.n > 0 }}", {"id": "done", "stop": "stopped"}),
    )
    after = ["{{ steps.pick.output }}", "{{ steps.big.status }}", "{{= steps.half.output }}"]
    server.save("job", steps=[pick, value("after", after)])

    big, even, odd, none = (server.run("job", {"n": n}) for n in (12, 4, 3, -1))

    assert output_of(big) == ["big", "succeeded", None]
    assert output_of(even) == ["even", "skipped", 2]
    assert output_of(none) == [None, "skipped", None]
    assert output_of(odd) == "stopped"
    assert endings(server, odd) == {"pick.done": "succeeded", "pick": "succeeded"}
    (entry,) = server.transcript(even, "branch_started")
    assert (entry["step"], entry["branch"], entry["steps"]) == ("pick", "2", ["half", "even"])


def test_what_cannot_work_is_refused_on_save(server):
    first, test = value("first", 1), "stimulus.n > 1"
    other = value("other", "{{ steps.first.output }}")
    stop = choose(branch(None, {"id": "done", "stop": 1}))

    assert "at least one" in refusal(server, [choose()])
    assert "at least one" in refusal(server, [choose(branch(test))])
    assert "only the last" in refusal(server, [choose(branch(None, first), branch(test, gate()))])
    assert "another branch" in refusal(server, [choose(branch(test, first), branch(None, other))])
    assert "another step" in refusal(server, [choose(branch(test, first), branch(None, first))])
    assert "inside `each`" in refusal(server, [loop([1], stop)])
    assert "inside `parallel`" in refusal(server, [parallel(a=[stop])])


def test_a_failure_inside_or_in_a_condition_fails_it(server, receiver):
    other = branch(None, post(receiver, "other"))
    inside = branch("stimulus.n == 1", fail(), post(receiver, "never"))
    unsure = branch("{{= stimulus.a.b }}", value("one", 1))

    failure_of(server.run_steps([choose(inside, other)], {"n": 1}), step="pick.boom")
    failure_of(server.run_steps([choose(unsure, other)]), step="pick")
    nap = branch(None, {"id": "nap", "wait": {"event": "never"}})
    slow = server.finished(server.run_steps([choose(nap, timeout="50ms")]))
    failure_of(slow, "timeout", "pick.nap")
    after = value("after", ["{{ steps.pick.status }}", "{{ steps.boom.error }}"])
    passed = server.run_steps([choose(inside, other, on_error="continue"), after], {"n": 1})

    assert output_of(passed) == ["failed", "it broke"]
    assert [warning["step"] for warning in passed["warnings"]] == ["pick.boom"]
    assert receiver.calls() == []


def test_each_item_chooses_for_itself_under_one_approval_and_across_a_kill(server, receiver):
    pick = choose(
        branch("{{= item % 2 === 0 }}", post(receiver, "even", {"n": "{{= item * 10 }}"})),
        branch("item == 3", gate(), post(receiver, "three", {"n": "{{ index }}"})),
    )
    took = value("took", "{{= [steps.even.status, steps.three.status].join() }}")
    run = server.run_steps([loop([1, 2, 3, 4], pick, took, approval=True)])
    server.approve(server.pending(run))
    asked = server.pending(run)
    server.restart()

    server.approve(asked)

    even, three = "succeeded,skipped", "skipped,succeeded"
    assert output_of(server.finished(run)) == ["skipped,skipped", even, three, even]
    assert asked["step"] == "loop[2].pick.gate"
    assert bodies(receiver) == [{"n": 20}, {"n": 2}, {"n": 40}]


def test_a_retry_stays_in_a_branch_that_wrote_and_otherwise_chooses_again(server, receiver):
    receiver.on("/check", 400, 400, 200)
    look = read_step("look", receiver.url + "/look")
    charge = post(receiver, "charge", **when("stimulus.writes == true"))

    def save(test):
        first = branch(test, look, charge, read_step("check", receiver.url + "/check"))
        pick = choose(first, branch(None, post(receiver, "other")))
        server.save("job", steps=[pick, value("after", "{{ steps.look.status }}")])

    save("stimulus.writes exists")
    wrote, only_read = (server.run("job", {"writes": writes}) for writes in (True, False))
    save("stimulus.absent exists")

    assert "pick.charge" in problem(server.retry(wrote, from_step="pick"), 409)["detail"]
    problem(server.retry(wrote, from_step="check"), 422)
    assert output_of(expect(server.retry(wrote), 200)) == "succeeded"
    assert (len(receiver.calls("/charge")), receiver.calls("/other")) == (1, [])
    assert output_of(expect(server.retry(only_read), 200)) == "skipped"
    assert len(receiver.calls("/other")) == 1


def test_a_dry_run_takes_no_branch_on_a_guess(server, receiver):
    known = choose(branch(None, post(receiver, "send")))
    unknown = choose(
        branch("steps.send.output.status == 200", value("good", 1)),
        branch(None, read_step("bad", receiver.url + "/bad")),
        id="then",
    )
    uses = [value(f"use_{one}", f"{{{{ steps.{one}.output }}}}") for one in ("pick", "good")]
    server.save("job", steps=[known, unknown, *uses])

    run = make_dry_run(server)

    assert [step["status"] for step in run["steps"]] == ["succeeded"] + ["skipped"] * 3
    assert [entry["step"] for entry in server.transcript(run, "rehearsed")] == ["pick.send"]
    assert receiver.calls() == []


def test_hidden_values_pass_through_it_hidden(server, receiver):
    inner = read_step("get", receiver.on("/get", Reply(body={"pin": "73918264"})))
    steps = [
        choose(branch(None, hidden_card(receiver))),
        choose(branch(f'steps.card.output.body.number == "{CARD[:-1]}1"', fail()), id="tests"),
        choose(branch(None, inner, value("plain", 1)), id="private", sensitive=True),
        post(receiver, "send", ["{{ steps.pick.output.body }}", "{{ steps.get.output.body }}"]),
    ]

    run = server.run_steps(steps)

    assert paths(receiver) == ["/card", "/get", "/send"]
    assert bodies(receiver, "/send") == [[{"number": CARD}, {"pin": "73918264"}]]
    assert step_of(run, "pick")["output"] == step_of(run, "private")["output"] == MASK
    assert_hidden(server, CARD, "73918264")
