"""Every file in examples/ is valid, and does what its comment says.

The longer ones have their own `test_*_example.py`.
"""

import json
import re
from functools import partial

import pytest
import yaml

from example_files import EXAMPLES, apply_examples
from makers import SECRET, Makers, hex_hmac
from support import Reply, eventually, expect
from support.main_job import pull_request_payloads
from support.model import tool, use
from support.steps import output_of
from triggers import JSON


@pytest.fixture
def apply(server, receiver):
    return partial(apply_examples, server, receiver)


def test_every_example_validates_and_applies_without_a_warning(server, apply):
    files = sorted(EXAMPLES.glob("*.yaml"))
    assert len(files) >= 8
    for file in files:
        server.cli("validate", "-f", file)
    server.cli("apply", "--dry-run", "-f", EXAMPLES)
    assert server.items("/v1/automations") == []

    for _ in range(2):
        apply(*(file.name for file in files))
    for file in files:
        for document in yaml.safe_load_all(file.read_text()):
            path = f"/v1/{document.get('kind', 'automation')}s/{document['name']}"
            saved_again = expect(server.put(path, server.read(path)), 200)
            assert (saved_again["version"], saved_again["warnings"]) == (1, []), file.name


def test_weekday_report(server, receiver, apply):
    apply("weekday-report.yaml")
    expect(server.post("/v1/automations/weekday-report/pause"), 200)
    receiver.on("/api/sales", Reply(body={"orders": 12}))
    output_of(server.run("weekday-report"))

    sales, post = receiver.calls()[-2:]
    assert re.fullmatch(r"[\d-]{10}T(00|23):00:00Z", sales.query["before"])
    assert post.json == {"text": "12 orders yesterday"}


def test_github_preview(server, receiver, apply):
    apply("github-preview.yaml", change=("for: 30s", "for: 2s"))
    url = server.webhook("github-preview")["url"]
    (pushed, *_) = pull_request_payloads("synchronize")
    for commit in ("first", "second"):
        pull_request = {**pushed["pull_request"], "draft": False, "head": {"sha": commit}}
        body = json.dumps({**pushed, "pull_request": pull_request})
        signature = "sha256=" + hex_hmac(SECRET, body)
        headers = {**JSON, "X-GitHub-Event": "pull_request", "X-Hub-Signature-256": signature}
        expect(server.post(url, key=None, data=body, headers=headers), 200)

    (call,) = receiver.wait_for(1)
    assert call.json == {"repository": pushed["repository"]["full_name"], "commit": "second"}


def test_stripe_failed_payment(server, receiver, apply):
    apply("stripe-failed-payment.yaml")
    url = server.webhook("stripe-failed-payment")["url"]
    makers = Makers()
    for number, amount in enumerate((9999, 10000)):
        invoice = {"id": "in_1", "customer": "cus_1", "currency": "usd", "amount_due": amount}
        signed = makers.stripe(number, type="invoice.payment_failed", data={"object": invoice})
        expect(server.post(url, key=None, data=signed.body.encode(), headers=signed.headers), 200)
    makers.close()

    (run,) = server.runs()
    assert server.wait_for(run, "succeeded")["title"] == "Payment failed for in_1"
    (call,) = receiver.calls()
    assert call.json == {"subject": "Payment failed for in_1", "customer": "cus_1"}


def test_queue_watch(server, receiver, apply):
    receiver.on("/api/queue", Reply(body={"depth": 1000}), Reply(body={"depth": 1001}))
    apply("queue-watch.yaml", change=("interval: 5m", "interval: 1s"))
    alert = eventually(lambda: receiver.calls("/hooks/operations"))[0]
    assert alert.json == {"text": "1001 jobs are waiting"}
    assert [call.path for call in receiver.calls()[:2]] == ["/api/queue"] * 2


def test_overdue_reminders(server, receiver, apply):
    apply("overdue-reminders.yaml")
    receiver.on(
        "/api/invoices",
        Reply(body={"data": [{"id": "a"}, {"id": "b"}], "next_cursor": "page-2"}),
        Reply(body={"data": [{"id": "c"}], "next_cursor": None}),
    )
    run = server.run("overdue-reminders")
    queries = [call.query for call in receiver.calls()]
    assert queries == [{"overdue_days": "30"}, {"overdue_days": "30", "cursor": "page-2"}]
    approval = server.pending(run)
    assert approval["message"] == "Send 3 reminders?"

    server.approve(approval)
    assert output_of(server.finished(run)) == "Sent 3 reminders"
    reminded = sorted(call.path for call in receiver.calls()[2:])
    assert reminded == [f"/api/invoices/{invoice}/remind" for invoice in "abc"]


def test_wait_for_export(server, receiver, apply):
    apply("wait-for-export.yaml")
    run = server.run("wait-for-export")
    assert run["status"] == "waiting"
    assert receiver.calls()[0].json == {"table": "orders", "reference": run["id"]}

    for payload in ({"state": "working"}, {"state": "ready", "link": "file-1"}):
        expect(server.send_event(run, "export_done", payload), 202)
    server.wait_for(run, "succeeded")
    assert receiver.calls()[1].json == {"text": "The export is ready: file-1"}


@pytest.mark.parametrize("within_policy", [True, False])
def test_refund_desk(server, receiver, model, apply, within_policy):
    model.save_to(server)
    apply("refund-desk.yaml")
    receiver.on("/api/orders/1042", Reply(body={"delivered": "nine days ago"}))
    review = json.dumps({"ok": within_policy, "reason": "Nine days."})
    model.says(use(tool("shop__get_order", {"id": 1042})), review)
    token = server.webhook("refund-desk")["token"]
    for total in (0, 59.9):
        request = {"event": "refund.requested", "order": {"id": 1042, "total": total}}
        expect(server.deliver(token, request), 202)

    (run,) = server.runs()
    if within_policy:
        approval = server.pending(run)
        assert approval["message"] == "Refund 59.9? Nine days."
        assert receiver.calls("/api/refunds") == []
        server.restart().cli("approve", approval["id"])

    run = server.finished(run)
    assert (run["title"], output_of(run)) == ("Refund 1042", "Nine days.")
    assert "nine days ago" in model.prompts()[1]
    assert [call.json for call in receiver.calls("/api/refunds")] == [
        {"order": 1042}
    ] * within_policy
    assert {call.headers["Authorization"] for call in receiver.calls()} == {f"Bearer {SECRET}"}
    assert run["cost_usd"] == (0.0112 if within_policy else 0.0012)
