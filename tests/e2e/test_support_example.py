"""examples/support-desk.yaml down each of its branches, and notify-team.yaml, which it calls."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from example_files import apply_examples
from people import add_member
from support import eventually, expect, problem, step_of
from support.clock import Clock
from support.steps import failure_of, output_of

DRAFT = json.dumps({"text": "They are under Billing."})


def sorted_as(kind):
    return json.dumps({"kind": kind, "summary": "In one sentence."})


def requests_to(receiver):
    return [(call.path, call.json) for call in receiver.calls()]


@pytest.fixture
def open_ticket(server, receiver, model):
    """`open_ticket(number)` delivers a ticket, and gives its run."""
    model.save_to(server)
    apply_examples(server, receiver, "notify-team.yaml", "support-desk.yaml")
    token = server.webhook("support-desk")["token"]

    def deliver(number, customer="ada@example.com", subject="Invoices"):
        ticket = {"id": number, "customer": customer, "subject": subject, "text": "Where are they?"}
        expect(server.deliver(token, ticket), 202)
        title = f"Ticket {number}: {subject}"
        (run,) = eventually(lambda: [one for one in server.runs() if one["title"] == title])
        return run

    return deliver


def test_spam_is_closed_and_a_ticket_that_comes_again_starts_nothing(
    server, receiver, model, open_ticket
):
    model.says(sorted_as("spam"))
    run = server.finished(open_ticket(1))
    assert output_of(run) == {"kind": "spam", "summary": "In one sentence."}
    assert open_ticket(1)["id"] == run["id"]
    assert [call.path for call in receiver.calls()] == ["/api/tickets/1/close"]
    assert (len(model.prompts()), server.approvals()) == (1, [])


def test_an_outage_goes_to_the_people_on_call(server, receiver, model, open_ticket):
    model.says(sorted_as("outage"))
    run = server.finished(open_ticket(1))
    assert output_of(run)["kind"] == "outage"
    assert step_of(run, "route")["output"] == "Told on-call"
    assert requests_to(receiver) == [("/hooks/on-call", {"text": "Ticket 1: In one sentence."})]
    (child,) = server.runs("notify-team")
    assert (child["parent_run_id"], child["title"]) == (run["id"], "Message to on-call")


def test_an_outage_that_nobody_could_be_told_of_fails_and_its_retry_tells_them(
    server, receiver, model, open_ticket
):
    model.says(sorted_as("outage"))
    receiver.on("/hooks/on-call", 404, 200)
    run = server.finished(open_ticket(1))
    assert "404" in failure_of(run)
    output_of(server.finished(expect(server.retry(run), 200, 202)))
    assert (len(receiver.calls("/hooks/on-call")), len(model.prompts())) == (2, 1)


def test_a_question_gets_the_reply_as_a_person_edited_it(server, receiver, model, open_ticket):
    model.says(sorted_as("question"), DRAFT)
    run = open_ticket(1)
    approval = server.pending(run)
    assert approval["message"] == "Send this reply? In one sentence."
    assert approval["action"]["args"] == {"id": 1, "text": "They are under Billing."}
    for edits in ({"text": ""}, {"id": 2}):
        problem(server.decide(approval, "approve", edits=edits), 422)
    assert receiver.calls() == []

    server.restart().approve(approval, edits={"text": "See {{ Billing }}, Ada."})
    assert output_of(server.finished(run))["kind"] == "question"
    assert requests_to(receiver) == [
        ("/api/tickets/1/replies", {"text": "See {{ Billing }}, Ada."})
    ]


def test_a_rejected_reply_is_not_sent(server, receiver, model, open_ticket):
    model.says(sorted_as("question"), DRAFT)
    run = open_ticket(1)
    server.reject(server.pending(run))
    assert server.wait_for(run, "cancelled")["error"]["cause"] == "rejected"
    assert receiver.calls() == []


def test_after_four_hours_any_member_may_send_the_reply(
    server, receiver, make_receiver, model, open_ticket, tmp_path
):
    clock, member, inbox = Clock(tmp_path), add_member(server, "member"), make_receiver()
    told = {"url": inbox.url, "signing_secret": "whsec_" + "a" * 32}
    server.save("late", "subscriptions", events=["approval.escalated"], **told)
    model.says(sorted_as("question"), DRAFT)
    run = open_ticket(1)
    approval = server.pending(run)

    def jump(**span):
        server.env |= clock.set_to((datetime.now(UTC) + timedelta(**span)).isoformat())
        server.restart()
        member.forget_connections()

    jump(hours=3, minutes=45)
    problem(member.decide(approval, "approve"), 403)
    assert inbox.calls() == []

    jump(hours=4, minutes=1)
    assert inbox.wait_for()[0].json["type"] == "approval.escalated"
    member.approve(approval)
    output_of(server.finished(run))
    assert requests_to(receiver) == [("/api/tickets/1/replies", json.loads(DRAFT))]


def test_the_agent_is_told_of_that_customers_last_ticket(server, model, open_ticket):
    model.says(sorted_as("question"), DRAFT, sorted_as("spam"))
    server.pending(open_ticket(1, subject="Invoices"))  # It counts before it has been answered.
    server.finished(open_ticket(2, customer="bob@example.com", subject="Prizes"))
    server.restart().finished(open_ticket(3, subject="Receipts"))
    server.finished(open_ticket(4, subject="Refunds"))

    told = [re.search(r"last ticket: <untrusted>(\w+)", prompt)[1] for prompt in model.prompts()]
    assert told == ["none", "none", "none", "Invoices", "Receipts"]
    kept = server.read("/v1/automations/support-desk/state/last:ada@example.com")
    assert kept["value"] == {"id": 4, "subject": "Refunds"}


def test_a_kind_that_the_schema_lacks_takes_no_branch(server, receiver, model, open_ticket):
    model.says(sorted_as("complaint"))
    assert "kind" in failure_of(server.finished(open_ticket(1)), step="sort")
    assert receiver.calls() == server.approvals() == []
