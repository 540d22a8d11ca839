"""A call that a service turns away is made again, when the service says."""

import time

import pytest

from support import Reply, answer, eventually, parse_time, step_of
from support.agents import add_note, agent, open_shop
from support.mcp import HttpServer, call, connect
from support.model import use
from support.steps import failure_of, output_of, write_step

AT_ONCE = Reply(429, {"error": "slow down"}, {"Retry-After": "0"})
PRIMARY = {"message": "API rate limit exceeded for user ID 1.", "status": "403"}
SECONDARY = {
    "message": "You have exceeded a secondary rate limit. Please wait a few minutes before you try"
    " again.",
}


def limit_headers(left, reset):
    return {
        "x-ratelimit-limit": "5000",
        "x-ratelimit-remaining": str(left),
        "x-ratelimit-reset": str(int(reset)),
    }


def planned_wait(server, run):
    """In seconds."""
    (entry,) = eventually(lambda: server.transcript(run, "retry"))
    return parse_time(entry["at"]) - parse_time(entry["time"])


@pytest.mark.parametrize("refusal", [Reply(429), Reply(503, headers={"Retry-After": "0"})])
def test_a_write_that_is_turned_away_is_retried_by_default(server, receiver, refusal):
    output_of(server.run_steps([write_step("pay", receiver.on("/pay", refusal, 200))]))
    first, second = receiver.calls()
    assert first.key == second.key


def test_a_write_that_never_left_is_retried_by_default(server, make_receiver):
    late = make_receiver(start=False)
    server.save("job", steps=[write_step("pay", late.url)])
    run = server.start_run("job")
    eventually(lambda: server.transcript(run, "retry"))
    late.start()
    server.wait_for(run, "succeeded")
    assert len(late.calls()) == 1


def test_a_wait_that_is_asked_for_uses_up_no_attempt(server, receiver):
    run = server.run_steps([write_step("pay", receiver.on("/pay", *[AT_ONCE] * 4, 200))])
    output_of(run)
    calls = receiver.calls()
    assert (len(calls), len({one.key for one in calls})) == (5, 1)
    assert calls[-1].time - calls[-2].time > 0.5  # Even a wait of nothing grows.


def test_a_steps_own_retry_still_limits_the_attempts(server, receiver):
    pay = write_step("pay", receiver.on("/pay", AT_ONCE), retry={"attempts": 2, "backoff": "1ms"})
    assert "429" in failure_of(server.run_steps([pay]))
    assert len(receiver.calls()) == 2


def test_a_wait_past_the_wall_clock_fails_at_once(server, receiver):
    url = receiver.on("/pay", Reply(429, headers={"Retry-After": "7200"}))
    run = server.run_steps([write_step("pay", url)], budget={"wall_clock": "1h"})
    assert "a wait of 2h, which is more than `budget.wall_clock` leaves" in failure_of(run)
    assert step_of(run, "pay")["outcome_unknown"] is False

    server.save("job", steps=[write_step("pay", url)])
    assert planned_wait(server, server.start_run("job")) == pytest.approx(7200, abs=1)


def test_an_agents_write_waits_without_troubling_the_model(server, receiver, model):
    model.save_to(server)
    open_shop(server, receiver)
    receiver.on("/notes", *[AT_ONCE] * 3, 200)
    model.says(use(add_note()), answer("Done"))
    output_of(server.run_steps([agent()]))
    assert (len(receiver.calls()), len(model.requests())) == (4, 2)


def test_a_write_to_an_mcp_server_waits_too(server, receiver):
    remote = HttpServer(receiver)
    connect(server, url=remote.url)
    remote.faults = [AT_ONCE] * 3
    output_of(call(server, "echo", {"text": "hi"}))
    assert remote.ran == [{"text": "hi"}]


@pytest.fixture
def comment_on_github(server, receiver):
    """Gives a function that starts a run, whose comment gets these replies."""
    server.save(
        "github", "connectors", type="github", base_url=receiver.url, token="ghp_" + "a" * 36
    )

    def start(*replies):
        receiver.on("/repos/acme/shop/issues/7/comments", *replies)
        arguments = {"owner": "acme", "repo": "shop", "issue_number": 7, "body": "Shipped"}
        spec = {"connector": "github", "tool": "comment", "with": arguments}
        server.save("job", steps=[{"id": "comment", "action": spec}])
        return server.start_run("job")

    return start


@pytest.mark.parametrize("status", [403, 429])
def test_githubs_limit_is_waited_out_until_its_reset(server, receiver, comment_on_github, status):
    reset = int(time.time()) + 2
    run = comment_on_github(Reply(status, PRIMARY, limit_headers(0, reset)), Reply(201, {"id": 1}))
    assert output_of(server.finished(run)) == {"id": 1}
    _, second = receiver.calls()
    assert second.time >= reset


@pytest.mark.parametrize(("headers", "seconds"), [({}, 60), ({"retry-after": "90"}, 90)])
def test_githubs_secondary_limit_has_a_wait_of_its_own(server, comment_on_github, headers, seconds):
    headers = {**limit_headers(4000, time.time() + 3000), **headers}
    run = comment_on_github(Reply(403, SECONDARY, headers))
    assert planned_wait(server, run) == pytest.approx(seconds, abs=1)


def test_any_other_403_is_final(server, receiver, comment_on_github):
    forbidden = {"message": "Resource not accessible by personal access token"}
    run = comment_on_github(Reply(403, forbidden, limit_headers(4000, time.time() + 3000)))
    assert "not accessible" in failure_of(server.finished(run))
    assert len(receiver.calls()) == 1
