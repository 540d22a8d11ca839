"""An error that does not say that nothing was done leaves a write in doubt."""

import pytest

from people import add_member
from support import Reply, answer, expect, step_of
from support.agents import add_note, agent, last_results, open_shop, refund
from support.model import use
from support.steps import QUICK_RETRY, failure_of, output_of, read_step, write_step

GATEWAY_PAGE = "<html><head><title>504 Gateway Time-out</title></head><body>nginx</body></html>"
SLACK_BROKE = Reply(body={"ok": False, "error": "internal_error"})


def doubt_of(server, run):
    approval = server.pending(run)
    assert approval["kind"] == "in_doubt"
    return approval


def action(connector, tool, arguments, **beside):
    spec = {"connector": connector, "tool": tool, "with": arguments}
    return {"id": "call", "action": spec, **beside}


@pytest.mark.parametrize("status", [408, 502, 504, 524])
def test_a_write_whose_reply_a_proxy_lost_waits_for_a_person(server, receiver, status):
    url = receiver.on("/pay", Reply(status, GATEWAY_PAGE), 200)
    steps = [
        write_step("pay", url, {"cents": 1250}, on_error="continue", retry=QUICK_RETRY),
        write_step("mail", receiver.url + "/mail"),
    ]
    member = add_member(server, "member")
    run = member.run_steps(steps)

    doubt = doubt_of(member, run)
    assert f"POST answered {status}" in doubt["message"]
    assert "repeat it, go on without it, or cancel the run" in doubt["message"]
    assert "pprove" not in doubt["message"]
    assert len(receiver.calls()) == 1

    member.approve(doubt)
    output_of(member.finished(run))
    first, second, mail = receiver.calls()
    assert (first.key, first.json, mail.path) == (second.key, second.json, "/mail")


def test_a_read_and_an_idempotent_write_are_simply_made_again(server, receiver):
    steps = [
        read_step("look", receiver.on("/look", 504, 200), retry=QUICK_RETRY),
        write_step("pay", receiver.on("/pay", 504, 200), idempotent=True),
    ]
    output_of(server.run_steps(steps))
    first, second = receiver.calls("/pay")
    assert first.key == second.key
    assert server.approvals() == []


@pytest.mark.parametrize("status", [500, 503])
def test_a_write_that_broke_the_service_fails_and_its_retry_asks(server, receiver, status):
    run = server.run_steps([write_step("pay", receiver.on("/pay", status, 200))])
    assert "not known whether the write happened" in failure_of(run, step="pay")
    assert step_of(run, "pay")["outcome_unknown"] is True

    again = expect(server.retry(run), 202)
    server.approve(doubt_of(server, again), skip=True)

    server.wait_for(again, "succeeded")
    assert len(receiver.calls()) == 1


def test_a_write_that_may_have_happened_is_paid_for(server, receiver):
    def cost_after(status):
        pay = write_step("pay", receiver.on("/pay", status), on_interrupt="fail")
        pay["http"]["cost_usd"] = 0.25
        return server.run_steps([pay])["cost_usd"]

    assert [cost_after(status) for status in (400, 500, 504)] == [0, 0.25, 0.25]


@pytest.mark.parametrize("status", [500, 504])
def test_a_model_gets_no_chance_to_refund_twice(server, receiver, model, status):
    model.save_to(server)
    open_shop(server, receiver)
    receiver.on("/refunds", Reply(status, GATEWAY_PAGE), 200)
    model.says(use(refund(7)), use(refund(7)), answer("Done"))
    run = server.run_steps([agent()], autonomy={"payment": "auto"})

    doubt = doubt_of(server, run)
    assert len(model.requests()) == 1
    server.approve(doubt, skip=True)

    assert output_of(server.finished(run)) == "Done"
    assert "may already have been made" in last_results(model)[-1].text
    assert [call.json for call in receiver.calls()] == [{"order": 7}]


def test_a_model_still_hears_of_a_plain_refusal(server, receiver, model):
    model.save_to(server)
    open_shop(server, receiver)
    receiver.on("/notes", Reply(409, {"error": "locked"}), 200)
    model.says(use(add_note()), use(add_note()), answer("Done"))
    assert output_of(server.run_steps([agent()])) == "Done"
    assert len(receiver.calls()) == 2


@pytest.fixture
def slack(server, receiver):
    server.save("slack", "connectors", type="slack", base_url=receiver.url, token="xoxb-1-2-abcdef")


@pytest.mark.usefixtures("slack")
def test_a_post_that_meets_slacks_internal_error_is_in_doubt(server, receiver):
    receiver.on("/chat.postMessage", SLACK_BROKE, 200)
    post = action("slack", "post_message", {"channel": "C1", "text": "Shipped"}, retry=QUICK_RETRY)
    assert "internal_error" in doubt_of(server, server.run_steps([post]))["message"]
    assert len(receiver.calls()) == 1


@pytest.mark.usefixtures("slack")
def test_a_read_that_meets_slacks_internal_error_is_retried(server, receiver):
    page = Reply(body={"ok": True, "messages": [{"text": "hi"}]})
    receiver.on("/conversations.history", SLACK_BROKE, page)
    run = server.run_steps([action("slack", "list_messages", {"channel": "C1"})])
    assert output_of(run) == [{"text": "hi"}]


@pytest.mark.parametrize(
    ("fail_if", "body", "may_have_happened"),
    [
        ('state != "done"', {"state": "refused"}, False),
        ('state != "done"', {"status": "done"}, True),
        ("errors > 0", {"errors": "none"}, True),
    ],
)
def test_a_reply_that_is_not_understood_is_no_refusal(
    server, receiver, fail_if, body, may_have_happened
):
    tool = {"name": "ship", "method": "POST", "path": "/ship", "fail_if": fail_if}
    open_shop(server, receiver, tools=[tool])
    receiver.on("/ship", Reply(body=body))
    run = server.run_steps([action("shop", "ship", {"order": 7})])
    assert "fail_if" in failure_of(run, step="call")

    again = expect(server.retry(run), 200, 202)

    assert again["status"] == ("awaiting_approval" if may_have_happened else "failed")
    assert len(receiver.calls()) == (1 if may_have_happened else 2)
