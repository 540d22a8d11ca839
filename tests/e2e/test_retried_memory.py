"""A retry neither loses nor repeats what `once_by` and `state` remember of its earlier tries."""

import pytest

from calling import call, once_keys, retry_to_end, run_to_end, start_retry, to_end, warnings_of
from flows import bodies, branch, choose, code, parallel, post, value
from support import problem
from support.steps import output_of, read_step


def once_each(items, *steps, **beside):
    spec = {"items": items, "once_by": "{{ item }}", "steps": list(steps)}
    return {"id": "loop", "each": spec, **beside}


def digest_steps(receiver, line):
    digest = post(receiver, "digest", {"lines": "{{ steps.loop.output }}"})
    return [once_each([1, 2], value("line", line)), digest]


def test_an_edited_loop_takes_back_the_items_that_it_had_only_looked_at(server, receiver):
    receiver.on("/digest", 400, 200)
    run = run_to_end(server, digest_steps(receiver, "<{{ item }}>"))
    server.save("job", steps=digest_steps(receiver, "#{{ item }}"))

    output_of(retry_to_end(server, run))

    assert bodies(receiver)[-1] == {"lines": ["#1", "#2"]}
    assert once_keys(server) == {"1": "finished", "2": "finished"}


def test_a_child_that_has_remembered_something_goes_on_though_its_input_differs(server, receiver):
    receiver.on("/digest", 400, 200)
    server.save("child", steps=digest_steps(receiver, "#{{ item }}"))
    run = run_to_end(server, [call("child", {"link": "{{ run.url }}"})])

    retried = retry_to_end(server, run)

    assert bodies(receiver)[-1] == {"lines": ["#1", "#2"]}
    assert "goes on with the input that it had" in warnings_of(retried)


def test_a_retry_does_not_read_the_cursor_that_it_has_set(server, receiver):
    def steps(channel):
        return [
            value("channel", channel),
            {"id": "last", "state": {"get": "cursor"}},
            code("new", "return stimulus.rows.filter(row => row > (steps.last.output ?? 0))"),
            {"id": "keep", "state": {"set": "cursor", "value": "{{ stimulus.rows[-1] }}"}},
            post(receiver, "send", {"rows": "{{ steps.new.output }}"}),
        ]

    receiver.on("/send", 400, 200)
    run = run_to_end(server, steps("opps"), {"rows": [1, 2, 3]})
    server.save("job", steps=steps("ops"))

    assert "keep" in problem(server.retry(run, from_step="channel"), 409)["detail"]
    retried = retry_to_end(server, run)

    assert bodies(receiver)[-1] == {"rows": [1, 2, 3]}
    assert "it was edited" in warnings_of(retried)


def test_finished_items_stay_in_a_loop_that_has_gained_a_step(server, receiver):
    def steps(*more):
        total = {"sum": "{{ steps.loop.items | sum }}", "lines": "{{ steps.loop.output }}"}
        pay = post(receiver, "pay", {"n": "{{ item }}"})
        return [once_each([1, 2, 3], pay, *more), value("total", total)]

    receiver.on("/pay", 200, 400, 200)
    run = run_to_end(server, steps())
    server.save("job", steps=steps(value("line", "#{{ item }}")))

    assert output_of(retry_to_end(server, run)) == {"sum": 6, "lines": ["#1", "#2", "#3"]}
    assert [body["n"] for body in bodies(receiver)] == [1, 2, 2, 3]


def test_once_by_that_is_added_before_a_retry_takes_keys(server, receiver):
    loop = once_each([1, 2, 3], post(receiver, "pay"), approval={"drop": True})
    without = {**loop, "each": {"items": [1, 2, 3], "steps": loop["each"]["steps"]}}
    receiver.on("/pay", 200, 400, 200)
    run = server.run_steps([without])
    server.approve(server.pending(run), drop=[2])
    server.finished(run)
    server.save("job", steps=[loop])

    retried = start_retry(server, run)
    server.approve(server.pending(retried))

    output_of(server.finished(retried))
    assert once_keys(server) == {"1": "finished", "2": "finished"}
    assert len(receiver.calls()) == 3


@pytest.mark.parametrize(
    "nest", [lambda pay: choose(branch(None, pay)), lambda pay: parallel(a=[pay])]
)
def test_a_reused_failure_inside_a_branch_finishes_no_key(server, receiver, nest):
    receiver.on("/pay", 400, 200)
    look = read_step("look", receiver.on("/look", 200, 404, 200))
    run = run_to_end(
        server, [once_each([1, 2], look, nest(post(receiver, "pay", on_error="continue")))]
    )

    retried = retry_to_end(server, run)

    assert once_keys(server) == {"2": "finished"}
    assert "a step inside it failed" in warnings_of(retried)


@pytest.mark.parametrize(
    "passing",
    [{"on_error": "continue"}, {"approval": {"expires_after": "100ms", "on_expire": "continue"}}],
)
def test_a_child_that_goes_on_without_its_write_finishes_no_key(server, receiver, passing):
    receiver.on("/pay", 400)
    server.save("child", steps=[post(receiver, "pay", **passing)])

    output_of(run_to_end(server, [once_each([1], call("child"))]))

    assert once_keys(server) == {}


def test_a_child_whose_key_is_free_again_is_retried_through_its_caller(server, receiver):
    receiver.on("/pay", 400, 200)
    server.save("child", steps=[post(receiver, "pay")])
    run = run_to_end(server, [once_each([1], call("child"))])

    assert run["id"] in problem(server.retry(server.runs("child")[0]), 409)["detail"]
    output_of(retry_to_end(server, run))
    output_of(to_end(server))

    assert len(receiver.calls()) == 2


def test_a_key_with_a_misspelt_name_fails(server):
    loop = once_each([1], value("one", 1))
    loop["each"]["once_by"] = "{{= item + ':' + stimulus.mnth }}"

    run = run_to_end(server, [loop], {"month": "2027-01"})

    assert "put `undefined` into the key" in run["error"]["message"]


def test_on_failure_has_the_items_of_a_loop_that_a_retry_could_not_resume(server, receiver):
    def definition(items):
        loop = {"id": "loop", "each": {"items": items, "steps": [post(receiver, "pay")]}}
        return {"steps": [loop], "on_failure": [value("seen", "{{ steps.loop.items }}")]}

    receiver.on("/pay", 200, 400)
    run = run_to_end(server, **definition([1, 2]))
    server.save("job", **definition([3]))

    retried = retry_to_end(server, run)

    assert "the items differ" in retried["error"]["message"]
    assert retried["on_failure"][0]["output"] == [1, 2]
