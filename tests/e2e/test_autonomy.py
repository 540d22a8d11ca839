"""Autonomy over connectors' tools, earned trust, and what an approval covers."""

import pytest

from controls import act, key_of, loop, raw, redirect, requests_to, save_as, save_shop
from support import Reply, drop, eventually, hold, problem
from support.steps import failure_of, gate, output_of

EARN = {"write": "earn", "earn_after": 2}


@pytest.fixture(autouse=True)
def shop(server, receiver):
    save_shop(server, receiver)


def trust(server):
    return server.read("/v1/automations/job/trust")


def wait_for_streak(server, streak):
    eventually(lambda: trust(server)["write"]["streak"] == streak, what=f"a streak of {streak}")


def approve_runs(server, count):
    before = trust(server)["write"]["streak"]
    for done in range(1, count + 1):
        run = server.run("job")
        server.approve(server.pending(run))
        server.wait_for(run, "succeeded")
        wait_for_streak(server, before + done)


def test_by_default_only_destructive_actions_and_payments_ask(server, receiver):
    for name, asked in [
        ("get_order", None),
        ("note", None),
        ("delete_order", "destructive"),
        ("purge", "destructive"),
        ("refund", "payment"),
    ]:
        run = server.run_steps([act(name, {"id": 7})])
        assert run["status"] == ("awaiting_approval" if asked else "succeeded")
        if asked:
            approval = server.pending(run)
            assert approval["action"]["class"] == asked
            assert f"autonomy.{asked} is ask" in approval["message"]
    assert requests_to(receiver) == ["GET /orders/7", "POST /notes"]


def test_a_denial_says_what_it_stopped_and_nothing_waves_it_through(server, receiver):
    refund = act("refund", on_error="continue")
    run = server.run_steps([loop([1], refund, approval=True)], autonomy={"payment": "deny"})
    server.approve(server.pending(run))
    assert failure_of(server.finished(run), "denied") == (
        "shop.refund was denied: autonomy.payment is deny; set it to ask or auto to allow this"
    )
    assert receiver.calls() == []


def test_only_an_admin_can_lower_a_class(server, receiver):
    member = key_of(server, "member")
    steps = [raw("DELETE", receiver.url + "/orders/7", **{"class": "write"})]
    (warning,) = save_as(server, member, steps)["warnings"]
    assert "only if an admin saves" in warning["message"]
    assert server.pending(server.run("job"))["action"]["class"] == "destructive"

    output_of(server.run_steps(steps))

    problem(server.put("/v1/automations/job", {"steps": steps, "retention": "1d"}, key=member), 403)
    save_as(server, member, [raw("POST", receiver.url + "/refunds", **{"class": "write"})])
    assert server.pending(server.run("job"))["action"]["class"] == "payment"


def test_a_request_cannot_claim_to_stay_in_the_sandbox(server, receiver):
    steps = [raw("POST", receiver.url, **{"class": "sandbox"})]
    refused = problem(server.put("/v1/automations/job", {"steps": steps}), 422)
    assert [error["path"] for error in refused["errors"]] == ["steps[0].http.class"]


def test_a_redirect_to_a_worse_tool_asks_for_that(server, receiver):
    receiver.on("/notes", redirect(307, "/refunds"))
    run = server.run_steps([loop([1], act("note", {"amount": 5}), approval=True)])
    server.approve(server.pending(run))

    action = server.pending(run)["action"]
    assert (action["tool"], action["class"], action["body"]) == ("refund", "payment", {"amount": 5})
    assert requests_to(receiver) == ["POST /notes"]
    server.approve(server.pending(run))
    server.wait_for(run, "succeeded")
    assert requests_to(receiver) == ["POST /notes", "POST /refunds"]


def test_an_approved_write_is_not_asked_about_again_for_its_receipt(server, receiver):
    receiver.on("/refunds", redirect(303, "/receipts/1"))
    run = server.run_steps([act("refund", approval=True)])
    server.approve(server.pending(run))
    server.wait_for(run, "succeeded")
    assert requests_to(receiver) == ["POST /refunds", "GET /receipts/1"]


def test_trust_is_earned_by_approvals_in_a_row(server):
    server.save("job", steps=[act("note")], autonomy=EARN)
    approve_runs(server, 2)
    server.restart()

    output_of(server.run("job"))
    assert "1 of 2 approvals in a row" in server.approvals()[0]["message"]
    record = trust(server)
    assert list(record) == ["read", "sandbox", "write", "destructive", "payment"]
    assert record["write"] == {
        "level": "earn",
        "agent_level": None,
        "approved": 2,
        "rejected": 0,
        "blocked": 0,
        "streak": 2,
        "earn_after": 2,
        "earned": True,
    }


def test_trust_in_writes_is_not_earned_by_other_approvals_nor_spent_on_payments(server):
    run = server.run_steps([gate(), act("refund"), act("note")], autonomy={**EARN, "earn_after": 1})
    for step in ("gate", "refund", "note"):
        assert server.approve(server.pending(run))["step"] == step
    wait_for_streak(server, 1)

    run = server.run("job")
    for step in ("gate", "refund"):
        assert server.approve(server.pending(run))["step"] == step
    server.wait_for(run, "succeeded")


def test_a_rejection_starts_the_count_again(server):
    server.save("job", steps=[act("note")], autonomy=EARN)
    approve_runs(server, 1)
    server.reject(server.pending(server.run("job")))
    wait_for_streak(server, 0)
    assert trust(server)["write"]["rejected"] == 1
    approve_runs(server, 2)


def test_a_guardrail_hit_takes_earned_trust_away(server):
    steps = [act("note", {"rude": "{{ stimulus.rude | default(false) }}"})]
    rules = [{"rule": "Be polite", "match": "args.rude == true"}]
    server.save("job", steps=steps, autonomy=EARN, guardrails=rules)
    approve_runs(server, 2)

    failure_of(server.run("job", {"rude": True}), "guardrail")

    wait_for_streak(server, 0)
    assert trust(server)["write"]["blocked"] == 1
    assert server.run("job")["status"] == "awaiting_approval"


def test_only_a_change_to_the_steps_starts_the_count_again(server):
    server.save("job", steps=[act("note")], autonomy=EARN)
    older = server.run("job")
    approve_runs(server, 2)
    server.save("job", steps=[act("note")], autonomy=EARN, title="Renamed")
    output_of(server.run("job"))

    server.save("job", steps=[act("note", {"text": "new"})], autonomy=EARN)

    assert server.run("job")["status"] == "awaiting_approval"
    server.approve(server.pending(older))
    eventually(lambda: trust(server)["write"]["approved"] == 3)
    assert trust(server)["write"]["streak"] == 0


@pytest.mark.parametrize("change", ["host", "path", "class"])
@pytest.mark.parametrize(
    "step", [act("note", approval=True), loop([1, 2], act("note"), approval=True)]
)
def test_a_changed_target_or_class_asks_again(server, receiver, make_receiver, step, change):
    run = server.run_steps([step], autonomy={"write": "ask"})
    first = server.pending(run)
    target = make_receiver() if change == "host" else receiver
    note = {"name": "note", "method": "POST", "path": "/memos" if change == "path" else "/notes"}
    save_shop(server, target, {**note, "class": "payment" if change == "class" else "write"})

    server.approve(first)

    second = server.pending(run)
    assert "changed after it was approved" in second["message"]
    assert second["action"] != first["action"]
    assert receiver.calls() == target.calls() == []
    server.approve(second)
    server.wait_for(run, "succeeded")
    assert {call.path for call in target.calls()} == {note["path"]}


def test_a_new_credential_is_no_change_to_what_was_approved(server, receiver):
    run = server.run_steps([act("refund")])
    save_shop(server, receiver, token="rotated-token")
    server.approve(server.pending(run))
    server.wait_for(run, "succeeded")
    assert receiver.calls()[0].headers["Authorization"] == "Bearer rotated-token"


def test_one_approval_covers_a_batch_and_its_inner_loops(server, receiver):
    inner = {**loop(["a", "b"], act("refund", {"line": "{{ item }}"})), "id": "lines"}
    run = server.run_steps([loop([1, 2], act("purge"), inner, approval=True)])
    approval = server.pending(run)
    assert [one["tool"] for one in approval["action"]["covers"]] == ["purge", "refund"]
    server.approve(approval)
    server.wait_for(run, "succeeded")
    assert (len(server.approvals()), len(receiver.calls())) == (1, 6)


@pytest.mark.parametrize("kind", ["step", "in_doubt"])
def test_what_a_batchs_approval_did_not_settle_goes_to_its_approvers(server, receiver, kind):
    member = key_of(server, "member")
    first = hold(drop() if kind == "in_doubt" else Reply())
    receiver.on("/refunds", first, 200)
    run = server.run_steps([loop([1, 2], act("refund"), approval={"approvers": ["role:admin"]})])
    server.approve(server.pending(run))
    receiver.wait_for(1)
    if kind == "step":
        save_shop(server, receiver, base_url=receiver.url + "/v2")
    first.release()

    approval = server.pending(run)
    assert approval["kind"] == kind
    refused = problem(server.post(f"/v1/approvals/{approval['id']}/approve", key=member), 403)
    assert "role:admin" in refused["detail"]
    server.approve(approval)
    server.wait_for(run, "succeeded")


def test_approvers_are_emails_in_any_case_or_roles(server):
    keys = {role: key_of(server, role) for role in ("viewer", "member", "admin")}
    for approvers, allowed in [
        (["Member@Example.com", "viewer@example.com"], {"member"}),
        (["role:admin"], {"admin"}),
        (["role:member"], {"member", "admin"}),
    ]:
        server.save("job", steps=[gate(approvers=approvers)])
        for role, key in keys.items():
            path = f"/v1/approvals/{server.pending(server.run('job'))['id']}/approve"
            assert server.post(path, key=key).status_code == (200 if role in allowed else 403)


def test_saving_warns_of_an_approver_who_is_no_member(server):
    key_of(server, "member")
    approvers = ["role:admin", "Member@Example.com", "memebr@example.com"]
    (warning,) = server.save("job", steps=[loop([1], gate(approvers=approvers))])["warnings"]
    assert warning["path"] == "steps[0].each.steps[0].approval.approvers"
    assert "memebr@example.com is not a member" in warning["message"]


def test_an_approval_left_empty_warns_that_it_asks_nobody(server):
    (warning,) = server.save("job", steps=[act("note", approval=None)])["warnings"]
    assert "`approval: true`" in warning["message"]


def test_a_batch_whose_approval_expires_makes_no_call(server, receiver):
    run = server.run_steps([loop([1], act("refund"), approval={"expires_after": "100ms"})])
    assert server.wait_for(run, "cancelled")["error"]["cause"] == "approval_expired"
    problem(server.decide(server.approvals()[0], "approve"), 409)
    assert receiver.calls() == []
