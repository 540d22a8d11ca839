"""The threads that people start: messages, privacy, sharing, archiving and deletion."""

import pytest

from people import add_member, add_workspace, patch
from support import at_once, eventually, expect, hold, problem
from support.agents import open_shop, refund
from support.model import answer, tool, use
from support.steps import failure_of, output_of
from threads import directories, history, idle, listed, path_of, say, send, start_thread, texts


@pytest.fixture(autouse=True)
def echo(server, model):
    model.save_to(server)
    model.says(lambda request: f"Re: {request.messages[-1].text}")


def test_a_person_starts_a_thread_and_goes_on_in_it(server, model):
    thread = start_thread(server, text="Größe?\nIn cm")
    assert (thread["title"], thread["automation"]) == ("Größe? In cm", None)
    assert (thread["shared"], thread["archived"]) == (False, False)
    server.restart()
    reply = say(server, thread, "{{ stimulus }} stays text")

    assert output_of(reply) == "Re: {{ stimulus }} stays text"
    assert history(model.requests()[-1]) == ["Größe?", "Re: Größe?", "{{ stimulus }} stays text"]
    assert model.requests()[-1].tools == []
    newest = server.read(f"{path_of(thread)}/messages", limit=2)["items"]
    assert [(one["role"], one["author"], one["run_id"]) for one in newest] == [
        ("assistant", None, reply["id"]),
        ("user", server.read("/v1/me")["email"], reply["id"]),
    ]
    assert listed(server) == [thread["id"]]
    assert server.runs() == server.items("/v1/automations") == []
    assert eventually(lambda: server.read("/v1/usage")["items"])[0]["automation"] is None
    assert start_thread(server)["title"] == "New thread"


def test_messages_are_answered_in_order_through_a_kill_and_a_cancel(server, model):
    thread = start_thread(server)
    model.says(hold(answer("Lost")), lambda request: f"Re: {request.messages[-1].text}")
    replies = [send(server, thread, text) for text in "abcd"]
    model.wait_for()
    expect(server.cancel(replies[2]), 200)
    server.restart()

    output_of(server.finished(replies[3]))
    assert texts(server, thread) == ["a", "Re: a", "b", "Re: b", "d", "Re: d"]


def test_pages_of_messages_miss_none_even_without_an_answer(server, model):
    thread = start_thread(server, text="a")
    expect(server.delete("/v1/models/default"), 204)
    assert "no model" in failure_of(say(server, thread, "b"), "not_configured")
    model.save_to(server)
    model.says(400, "Back")
    failure_of(say(server, thread, "c"), "provider_error")
    output_of(say(server, thread, "d"))

    for limit in (1, 2, 3, 50):
        assert texts(server, thread, limit=limit) == ["a", "Re: a", "b", "c", "d", "Back"]
    assert history(model.requests()[-1]) == ["a", "Re: a", "d"]
    for cursor in ("aa", "00", "zzzzzzzzzzzzzzzz"):
        expect(server.get(f"{path_of(thread)}/messages?cursor={cursor}"), 200, 400)


def test_a_private_thread_does_not_exist_for_anybody_else(server, model, receiver):
    open_shop(server, receiver)
    author = add_member(server, "member")
    model.says(use(refund()), "Refunded.")
    thread = expect(author.post("/v1/threads", {"text": "My salary", "tools": ["shop"]}), 201)
    approval = author.pending(thread["run_id"])
    path, run = path_of(thread), f"/v1/runs/{thread['run_id']}"
    asked = f"/v1/approvals/{approval['id']}"
    reads = [path, f"{path}/messages", run, f"{run}/transcript", asked]
    reads.append(f"/v1/approvals?run={thread['run_id']}")
    posts = [f"{run}/cancel", f"{run}/retry", f"{run}/events/go"]
    posts += [f"{asked}/approve", f"{asked}/reject"]

    def assert_hidden_from(other):
        for target in [*reads, f"{run}/stream"]:
            problem(other.get(target), 404)
        for target in posts:
            problem(other.post(target), 404)
        problem(other.post(f"{path}/messages", {"text": "Hello"}), 404)
        problem(patch(other, path, shared=True), 404)
        problem(other.delete(path), 404)
        assert listed(other, automations=True, archived=True) == []
        assert other.approvals() == other.approvals(status="pending") == []
        assert other.runs() == other.runs(status="awaiting_approval") == []

    peer = add_member(server, "member", "peer@example.com")
    stranger = add_workspace(server)
    for other in (server, add_member(server, "admin"), peer, stranger):
        assert_hidden_from(other)
    assert author.approvals() == [approval]

    expect(patch(author, path, shared=True), 200)
    for target in reads:
        peer.read(target)
    assert_hidden_from(stranger)
    with peer.get(f"{run}/stream", stream=True) as stream:
        expect(patch(author, path, shared=False), 200)
        assert_hidden_from(peer)
        author.approve(approval, comment="My bonus")
        assert "My bonus" not in stream.text and "Refunded" not in stream.text
    assert output_of(author.finished(thread["run_id"])) == "Refunded."
    audit = str(server.items("/v1/audit"))
    assert "thread.unshared" in audit and "My " not in audit


def test_members_write_in_a_shared_thread_and_only_its_author_or_an_admin_manages_it(server):
    author, viewer = add_member(server, "member"), add_member(server, "viewer")
    peer = add_member(server, "member", "peer@example.com")
    thread = start_thread(author, text="a", shared=True)
    path = path_of(thread)

    output_of(say(peer, thread, "b"))
    assert texts(viewer, thread) == ["a", "Re: a", "b", "Re: b"]
    problem(viewer.post(f"{path}/messages", {"text": "c"}), 403)
    problem(viewer.post("/v1/threads", {}), 403)
    problem(patch(peer, path, shared=False, title="Mine"), 403)
    problem(peer.delete(path), 403)
    assert expect(patch(peer, path, **idle(peer, thread)), 200)["title"] == "a"
    expect(server.delete(path), 204)


def test_an_archived_thread_is_out_of_sight_until_somebody_writes_in_it(server):
    kept, thread = start_thread(server), start_thread(server)
    changed = expect(patch(server, path_of(thread), archived=True, title=" Old "), 200)
    assert (changed["archived"], changed["title"]) == (True, "Old")
    assert listed(server) == [kept["id"]]
    assert listed(server, archived=True) == [thread["id"], kept["id"]]

    say(server, thread, "Again")
    assert listed(server) == [thread["id"], kept["id"]]


def test_deleting_a_thread_stops_its_reply_and_erases_its_files(server, model):
    command = use(tool("sandbox__shell", {"command": "touch made"}))
    model.says(command, answer("Never ends", stall=True))
    thread = expect(server.post("/v1/threads", {"text": "Work", "tools": ["sandbox"]}), 201)
    call = model.wait_for(2)[1]
    queued = send(server, thread, "More")
    assert len(directories(server)) == 1
    expect(server.delete(path_of(thread)), 204)

    for path in (path_of(thread), f"/v1/runs/{thread['run_id']}", f"/v1/runs/{queued['id']}"):
        problem(server.get(path), 404)
    assert listed(server, archived=True) == []
    eventually(lambda: call.hung_up and directories(server) == [], what="the work to be undone")
    assert len(model.requests()) == 2


def test_controls_hold_in_a_thread(server, model, receiver):
    open_shop(server, receiver)
    rule = {"rule": "No refunds", "match": 'class == "payment"'}
    expect(patch(server, "/v1/workspace", guardrails=[rule]), 200)
    model.says(use(refund()), "I may not.")
    start_thread(server, text="Refund it", tools=["shop"], autonomy={"payment": "auto"})
    assert "No refunds" in model.requests()[-1].results[0].text
    assert receiver.calls() == []

    poor = start_thread(server, budget={"cost_usd": 0.000001})
    failure_of(say(server, poor, "Hello"), "cost_cap")


def test_a_secret_in_a_message_or_a_title_is_masked(server, model):
    server.save_secret("KEY", "sk-very-secret-value")
    thread = start_thread(server, text="Use sk-very-secret-value")
    expect(patch(server, path_of(thread), title="Was sk-very-secret-value"), 200)

    seen = [thread, server.read(path_of(thread)), texts(server, thread), model.prompts()]
    assert "sk-very" not in str([*seen, server.get_run(thread["last_run_id"])])
    assert server.files_holding("sk-very-secret-value") == []


def test_a_repeated_request_makes_one_thread_and_one_message(server):
    def twice(path, body):
        again = {"Idempotency-Key": "once"}
        replies = at_once(2, lambda _: server.post(path, body, headers=again))
        (made,) = {expect(reply, 201, 202)["id"] for reply in replies}
        return made

    thread = twice("/v1/threads", {"text": "a"})
    server.finished(twice(f"{path_of(thread)}/messages", {"text": "b"}))
    assert listed(server) == [thread]
    assert texts(server, thread) == ["a", "Re: a", "b", "Re: b"]


def test_a_line_of_messages_is_bounded(server, model):
    model.says(hold(answer("Late")))
    thread = start_thread(server)
    for number in range(101):
        last = send(server, thread, f"Message {number}")
    server.wait_for(last, "waiting")
    problem(server.post(f"{path_of(thread)}/messages", {"text": "One more"}), 429)


def test_bad_bodies_name_their_fault_and_doubtful_ones_warn(server):
    for body, path in [
        ({"txt": "Hello"}, "txt"),
        ({"text": " "}, "text"),
        ({"text": "x" * 100_001}, "text"),
        ({"title": "two\nlines"}, "title"),
        ({"shared": "maybe"}, "shared"),
        ({"sandbox": {"library": "all"}}, "sandbox.library"),
        ({"budget": {"daily_usd": 1}}, "budget.daily_usd"),
    ]:
        errors = problem(server.post("/v1/threads", body), 422)["errors"]
        assert [error["path"] for error in errors] == [path]
    fenced = '```json\n{"text": "Hello", "shared": true}\n```\n'
    assert "not JSON" in problem(server.post("/v1/threads", data=fenced), 400)["detail"]
    rule = {"rule": "No", "scope": {"connector": "shpo"}, "match": 'class == "write"'}
    thread = expect(server.post("/v1/threads", {"model": "gone", "guardrails": [rule]}), 201)
    assert [one["path"] for one in thread["warnings"]] == ["model", "guardrails[0].scope"]

    expect(patch(server, path_of(thread), **thread), 200)
    problem(server.post(f"{path_of(thread)}/messages", {}), 422)
    problem(server.get("/v1/threads/nonsense"), 404)
