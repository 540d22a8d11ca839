"""Who must approve, how many, and what follows a no or a long wait."""

import pytest

from calling import bodies, charge, charged, lines, over_lines, run_to_end, start_retry
from controls import NEVER_ASK, act, save_shop, set_workspace
from makers import SECRET
from people import add_member, patch
from support import at_once, drop, eventually, expect, problem, step_of
from support.steps import gate, output_of, write_step
from watchers import Slack

POST, UPDATE, WHISPER = "/chat.postMessage", "/chat.update", "/chat.postEphemeral"


@pytest.fixture
def people(server):
    """Ann, Bob and Cat, who are members and no admins."""
    return [add_member(server, "member", f"{name}@example.com") for name in ("ann", "bob", "cat")]


def voters(approval):
    return [vote["by"].split("@")[0] for vote in approval["approvals"]]


def escalated(server, run):
    def is_escalated():
        approval = server.pending(run)
        return approval["escalate"]["escalated"] and approval

    return eventually(is_escalated, what="an escalation")


def test_with_continue_a_no_or_an_expiry_only_skips_the_step(server, receiver, people):
    def send(name, **approval):
        return write_step(name, f"{receiver.url}/{name}", approval=approval)

    steps = [
        send("no", on_reject="continue"),
        send("late", expires_after="50ms", on_expire="continue"),
    ]
    why = {name: f"{{{{ steps.{name}.approval.status }}}}" for name in ("no", "late")}
    run = server.run_steps(steps, output=why)
    people[0].reject(server.pending(run))
    run = server.finished(run)
    assert output_of(run) == {"no": "rejected", "late": "expired"}
    assert [step["status"] for step in run["steps"]] == ["skipped"] * 2

    run = run_to_end(server, [send("late", expires_after="50ms", on_reject="continue")])
    assert (run["status"], run["error"]["cause"]) == ("cancelled", "approval_expired")
    assert receiver.calls() == []

    receiver.on("/lost", drop())
    run = server.run_steps([send("lost", on_reject="continue"), send("after")])
    server.approve(server.pending(run))
    server.reject(server.pending(run))
    assert server.finished(run)["status"] == "cancelled"


def test_an_escalation_lets_more_people_decide(server, receiver, people, events):
    ann, bob, cat = people

    def start(after):
        escalate = {"after": after, "to": ["bob@example.com"]}
        approval = {"approvers": ["ann@example.com"], "escalate": escalate}
        return server.run_steps([write_step("send", receiver.url, approval=approval)])

    early = server.pending(start("1h"))
    problem(bob.decide(early, "approve"), 403)
    run = start("300ms")
    approval = escalated(server.restart(), run)
    problem(cat.decide(approval, "approve"), 403)
    assert bob.approve(approval)["decided_by"] == "bob@example.com"
    output_of(server.finished(run))
    assert len(server.transcript(run, "approval_escalated")) == len(receiver.calls()) == 1

    def announced():
        return {one["data"]["id"] for one in events(1) if one["type"] == "approval.escalated"}

    assert eventually(announced) == {approval["id"]}
    assert ann.approve(escalated(server, start("50ms")))["status"] == "approved"

    rule = {"escalate": {"after": "50ms", "to": "role:admin"}, "expires_after": "300ms"}
    assert run_to_end(server, [gate(**rule)])["error"]["cause"] == "approval_expired"
    late = gate(escalate={"after": "2h", "to": "role:admin"}, expires_after="1h")
    problem(server.put("/v1/automations/job", {"steps": [late]}), 422)


def test_a_quorum_takes_different_people(server, receiver, people):
    ann, bob, cat = people
    run = server.run_steps([write_step("send", receiver.url, approval={"quorum": 2})])
    asked = server.pending(run)
    first = ann.approve(asked, comment="fine")
    assert (first["status"], voters(first)) == ("pending", ["ann"])
    second_key = expect(ann.post("/v1/keys", {"name": "other"}), 201)["key"]
    problem(ann.post(f"/v1/approvals/{asked['id']}/approve", {}, key=second_key), 409)
    assert voters(server.restart().pending(run)) == ["ann"]
    assert receiver.calls() == []

    replies = at_once(2, lambda index: (bob, cat)[index].decide(asked, "approve").status_code)
    assert sorted(replies) == [200, 409]
    output_of(server.finished(run))
    (given,) = server.transcript(run, "approval_given")
    assert (given["by"], given["comment"], given["missing"]) == ("ann@example.com", "fine", 1)

    run = server.run("job")
    ann.approve(server.pending(run))
    bob.reject(server.pending(run))
    server.wait_for(run, "cancelled")

    run = server.run("job")
    ann.approve(server.pending(run))
    expect(server.delete(ann.path), 204)
    assert voters(bob.approve(server.pending(run))) == ["bob"]
    assert len(receiver.calls()) == 1
    short = gate(quorum=2, approvers=["bob@example.com"])
    problem(server.put("/v1/automations/job", {"steps": [short]}), 422)


def test_a_change_starts_the_count_again(server, receiver, people):
    ann, bob, cat = people
    approval = {"quorum": 2, "edit": ["cents"], "drop": True, "inputs": {"memo": {}}}
    run = server.run_steps(
        [over_lines(charge(receiver), beside={"approval": approval})], lines(1, 2, 3)
    )
    asked = server.pending(run)
    ann.approve(asked, inputs={"memo": "May"})
    dropped = bob.approve(asked, drop=[0], revision=0)
    assert (dropped["status"], voters(dropped), dropped["revision"]) == ("pending", ["bob"], 1)
    problem(cat.decide(asked, "approve", revision=0), 409)
    # The same request again would now mean another item.
    problem(bob.decide(asked, "approve", drop=[0]), 409)

    assert voters(ann.approve(asked, edits={"[0].cents": 2}, revision=1)) == ["ann"]
    assert voters(server.restart().pending(run)) == ["ann"]
    assert voters(cat.approve(asked, inputs={"memo": "June"}, revision=2)) == ["cat"]
    assert receiver.calls() == []
    assert bob.approve(asked, edits={"[0].cents": 2}, revision=3)["status"] == "approved"
    run = server.wait_for(run, "succeeded")
    assert step_of(run, "loop")["approval"]["inputs"] == {"memo": "June"}
    assert bodies(receiver) == [{"id": 2, "cents": 2}, {"id": 3, "cents": 300}]


def test_a_write_in_doubt_needs_the_quorum_of_its_each(server, receiver, people):
    ann, bob, _ = people
    receiver.on("/charges", drop(), 200)
    run = server.run_steps(
        [over_lines(charge(receiver), beside={"approval": {"quorum": 2}})], lines(1)
    )
    for kind in ("step", "in_doubt"):
        asked = server.pending(run)
        assert (asked["kind"], ann.approve(asked)["status"]) == (kind, "pending")
        bob.approve(asked)
    output_of(server.finished(run))
    assert charged(receiver) == [1, 1]


def test_whoever_started_retried_or_replayed_a_run_may_not_approve_it(server, people):
    ann, bob, cat = people
    cat.save("job", stimulus={"type": "webhook"}, steps=[gate(exclude_starter=True)])

    def pending_without(run, *excluded):
        approval = server.pending(run)
        assert sorted(approval["excluded"]) == sorted(one.view["id"] for one in excluded)
        for person in excluded:
            assert "exclude_starter" in problem(person.decide(approval, "approve"), 403)["detail"]
        return approval

    run = ann.run("job")
    ann.reject(pending_without(run, ann))
    cat.approve(pending_without(start_retry(bob, server.finished(run)), ann, bob))

    expect(server.deliver(server.webhook("job")["token"], {"n": 1}), 202)
    (delivery,) = server.deliveries("job")
    ann.approve(pending_without(delivery["run_id"], cat))
    replayed = expect(bob.post(f"/v1/deliveries/{delivery['id']}/replay"), 202)
    assert cat.approve(pending_without(replayed, bob))["status"] == "approved"


def test_the_workspaces_approvers_bound_a_quorum_and_an_escalation(server, receiver, people):
    ann, bob, cat = people
    save_shop(server, receiver)
    set_workspace(server, approvers={"payment": ["ann@example.com", "bob@example.com"]})
    approval = {
        "approvers": ["ann@example.com"],
        "escalate": {"after": "50ms", "to": ["role:member"]},
        "quorum": 2,
        "edit": ["cents"],
    }
    loop = over_lines(act("refund", "{{ item }}"), beside={"approval": approval})
    run = server.run_steps([loop], lines(1))
    asked = escalated(server, run)
    problem(cat.decide(asked, "approve", edits={"[0].cents": 999}), 403)
    ann.approve(asked, edits={"[0].cents": 5})
    problem(cat.decide(asked, "approve"), 403)
    problem(cat.decide(asked, "reject"), 403)

    set_workspace(server, approvers={"payment": ["bob@example.com", "cat@example.com"]})
    assert bob.approve(asked)["status"] == "pending"
    cat.approve(asked)
    output_of(server.finished(run))
    assert bodies(receiver) == [{"id": 1, "cents": 5}]


def test_one_member_cannot_repeat_what_took_two(server, receiver, people):
    ann, *others = people
    save_shop(server, receiver)
    for terms in ({"quorum": 2}, {"exclude_starter": True}):
        server.save("job", steps=[gate(**terms), act("refund")], autonomy=NEVER_ASK)
        run = ann.run("job")
        for person in others[: terms.get("quorum", 1)]:
            person.approve(server.pending(run))
        server.wait_for(run, "succeeded")
        problem(ann.retry(run, from_step="refund", repeat_writes=True), 403)
    assert len(receiver.calls()) == 2


def test_the_audit_log_says_how_an_approval_was_loosened(server):
    def save(inner, **terms):
        branch = {"id": "pick", "choose": [{"steps": [{"id": "inner", "set": 1, **inner}]}]}
        approval = {"approvers": ["role:admin"], **terms}
        server.save("job", steps=[{"id": "outer", "set": {"n": 1}, "approval": approval}, branch])

    save({"approval": True}, quorum=2, exclude_starter=True)
    save({}, escalate={"after": "1s", "to": ["role:member"]}, edit=["n"])
    loosened = " ".join(server.items("/v1/audit")[0]["details"].get("loosened", []))
    for words in ("quorum", "exclude_starter", "escalate", "edit", "steps.inner.approval"):
        assert words in loosened


def test_slack_counts_a_click_only_for_the_action_that_it_showed(server, receiver, people):
    ann, bob, cat = people
    connector = {"base_url": receiver.url, "token": "xoxb-the-token", "signing_secret": SECRET}
    server.save("slack", "connectors", type="slack", **connector)
    asks = ["approval.requested", "approval.escalated"]
    server.save("team", "subscriptions", connector="slack", channel="#alerts", events=asks)
    for person, user in ((ann, "UANN"), (bob, "UBOB")):
        expect(patch(server, person.path, slack_user_id=user), 200)
    slack = Slack(server, receiver)

    def post(count):
        return receiver.wait_for(count, POST)[-1].json

    def buttons(notification):
        return [one["text"]["text"] for one in notification["blocks"][-1]["elements"]]

    approval = {"quorum": 2, "edit": ["cents"]}
    step = write_step("send", receiver.url + "/send", {"cents": 5}, approval=approval)
    run = server.run_steps([step])
    expect(slack.click(post(1), "Approve", "UANN"), 200)
    assert "others must approve" in receiver.wait_for(1, WHISPER)[-1].json["text"]
    expect(slack.click(post(1), "Approve", "UBOB"), 200)
    assert "approved" in receiver.wait_for(1, UPDATE)[-1].json["text"]
    output_of(server.finished(run))

    run = server.run("job")
    cat.approve(server.pending(run), edits={"cents": 500})
    expect(slack.click(post(2), "Approve", "UANN"), 200)
    assert "has changed" in receiver.wait_for(2, WHISPER)[-1].json["text"]
    assert voters(server.pending(run)) == ["cat"]

    server.run_steps([gate(inputs={"memo": {}})])
    assert buttons(post(3)) == ["Reject"]
    escalate = {"after": "50ms", "to": ["bob@example.com"]}
    run = server.run_steps([gate(approvers=["cat@example.com"], escalate=escalate)])
    last = [sent.json for sent in receiver.wait_for(5, POST)[3:]]
    (reminder,) = (one for one in last if "still waits" in one["text"])
    expect(slack.click(reminder, "Approve", "UBOB"), 200)
    server.wait_for(run, "succeeded")
    assert bodies(receiver, "/send") == [{"cents": 5}]
