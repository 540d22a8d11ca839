"""A redirected write succeeds only if it was made, and is not made twice."""

import pytest

from support import Reply, answer, expect
from support.agents import add_note, agent, last_results, open_shop
from support.model import use
from support.steps import failure_of, output_of


def redirect(status, to):
    return Reply(status, headers={"Location": to})


def pay(server, url, method="POST", **more):
    http = {"method": method, "url": url, "json": {"paid": True}, **more}
    return server.run_steps([{"id": "pay", "http": http}])


def methods(receiver):
    return [call.method for call in receiver.calls()]


@pytest.mark.parametrize(("method", "status"), [("POST", 301), ("PUT", 301), ("PATCH", 302)])
def test_a_moved_write_fails_and_names_the_place(server, receiver, method, status):
    url = receiver.on("/orders/7", redirect(status, "/orders/7/?token=private"))
    message = failure_of(pay(server, url, method))
    assert f"{receiver.url}/orders/7/" in message and "private" not in message
    assert ("not known" in message) == (status == 302)
    assert methods(receiver) == [method]


@pytest.mark.parametrize(("method", "status"), [("POST", 302), ("PUT", 303)])
def test_a_redirect_to_the_result_is_followed(server, receiver, method, status):
    output_of(pay(server, receiver.on("/orders/7", redirect(status, "/receipt")), method))
    assert methods(receiver) == [method, "GET"]


@pytest.mark.parametrize("status", [300, 302, 307])
def test_a_redirect_to_nowhere_is_no_success_unless_it_is_accepted(server, receiver, status):
    url = receiver.on("/orders/7", status)
    assert str(status) in failure_of(pay(server, url))
    output_of(pay(server, url, accept=[status]))


def test_a_write_whose_result_cannot_be_reached_was_made(server, receiver):
    run = pay(server, receiver.on("/orders/7", redirect(303, "myapp://done")))
    assert "was made" in failure_of(run)
    assert server.pending(expect(server.retry(run), 202))["kind"] == "in_doubt"
    assert methods(receiver) == ["POST"]


def test_an_agent_does_not_repeat_a_write_whose_result_cannot_be_reached(server, receiver, model):
    model.save_to(server)
    open_shop(server, receiver)
    receiver.on("/notes", redirect(303, "myapp://done"))
    model.says(use(add_note()), use(add_note()), answer("Done"))
    output_of(server.run_steps([agent()]))
    assert "already made" in last_results(model)[-1].text
    assert methods(receiver) == ["POST"]
