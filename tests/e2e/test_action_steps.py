"""`action` steps over HTTP connectors, ready-made ones too."""

import pytest

from controls import NEVER_ASK, act, form_of, key_of, raw, redirect, save_as, save_shop
from support import Reply, drop
from support.steps import QUICK_RETRY, failure_of, output_of

REPO = {"owner": "acme", "repo": "app"}


def post_tool(**fields):
    return {"name": "note", "method": "POST", "path": "/orders/{id}/notes", **fields}


def test_a_connector_lists_its_tools_with_their_classes(server, receiver):
    save_shop(server, receiver)
    assert {one["name"]: one["class"] for one in server.items("/v1/connectors/shop/tools")} == {
        "get_order": "read",
        "lookup": "read",
        "note": "write",
        "delete_order": "destructive",
        "purge": "destructive",
        "refund": "payment",
    }


def test_arguments_go_to_the_path_the_query_or_the_body(server, receiver):
    save_shop(server, receiver, post_tool())
    receiver.on("/orders/a%2Fb%20%C3%A9", Reply(body={"total": 2**70}))
    steps = [
        act("get_order", {"id": "a/b é", "expand": ["x", "y"]}),
        act("delete_order", {"id": 7, "why": "a&b"}),
        act("note", "{{ stimulus }}"),
    ]
    stimulus = {"id": 7, "big": 2**70, "text": "{{ run.id }}"}
    run = server.run_steps(
        steps, stimulus, autonomy=NEVER_ASK, output="{{ steps.get_order.output }}"
    )

    assert output_of(run) == {"total": 2**70}
    get, delete, post = receiver.calls()
    assert (get.target, get.key) == ("/orders/a%2Fb%20%C3%A9?expand=x&expand=y", None)
    assert (delete.target, delete.body) == ("/orders/7?why=a%26b", b"")
    assert (post.target, post.json) == ("/orders/7/notes", {"big": 2**70, "text": "{{ run.id }}"})
    assert len({delete.key, post.key, None}) == 3


def test_a_tool_has_its_own_encoding_or_its_connectors(server, receiver):
    save_shop(server, receiver, post_tool(encoding="multipart"), encoding="form")
    file = {"filename": "a.csv", "content": "x,y", "content_type": "text/csv"}
    steps = [act("purge", {"lines": [{"n": 1}]}), act("note", {"id": 7, "file": file})]
    output_of(server.run_steps(steps, autonomy=NEVER_ASK))

    form, multipart = receiver.calls()
    assert form_of(form) == {"lines[0][n]": "1"}
    assert multipart.headers.get_content_type() == "multipart/form-data"
    assert b'name="file"; filename="a.csv"\r\nContent-Type: text/csv\r\n\r\nx,y' in multipart.body


def test_bad_arguments_are_named_before_anyone_is_asked(server, receiver):
    schema = {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}
    save_shop(server, receiver, post_tool(input_schema=schema))
    server.save("job", steps=[act("note", "{{ stimulus }}", approval=True)])
    for arguments, hint in [
        ({"id": 7}, "text"),
        ({"id": 7, "text": 5}, "text"),
        ({"text": "x"}, "`id` is required"),
        ({"id": [7], "text": "x"}, "`id` must be text or a number"),
        ({"id": "../purge", "text": "x"}, "`..`"),
        ([7], "must be an object"),
    ]:
        assert hint in failure_of(server.run("job", arguments), step="note"), arguments
    assert receiver.calls() == server.approvals() == []


def test_an_error_or_a_reply_that_meets_fail_if_fails_the_step(server, receiver):
    save_shop(server, receiver, fail_if='status == "declined"')
    receiver.on("/notes", Reply(body={"status": "declined"}), Reply(422, {"why": "too long"}), 200)
    server.save("job", steps=[act("note", retry=QUICK_RETRY)])

    assert failure_of(server.run("job")) == (
        'the reply meets the tool\'s `fail_if`: {"status":"declined"}'
    )
    assert failure_of(server.run("job")) == 'POST answered 422: {"why":"too long"}'
    assert output_of(server.run("job")) == {"ok": True}


def test_pages_are_joined_charged_and_retried_one_by_one(server, receiver):
    paging = {"items": "data", "next": "next", "param": "after", "max_pages": 3}
    listing = {"name": "list", "method": "GET", "path": "/all", "cost_usd": 0.01}
    save_shop(server, receiver, {**listing, "paginate": paging})
    pages = [Reply(body={"data": [n], "next": f"c{n}"}) for n in (1, 2)]
    receiver.on("/all", pages[0], 503, pages[1], Reply(body={"data": [3]}), pages[0])

    run = server.run_steps([act("list", {"q": "x"}, retry=QUICK_RETRY)])

    assert (output_of(run), run["cost_usd"]) == ([1, 2, 3], 0.03)
    targets = ["/all?q=x", "/all?q=x&after=c1", "/all?q=x&after=c1", "/all?q=x&after=c2"]
    assert [call.target for call in receiver.calls()] == targets
    receiver.on("/all", lambda _: Reply(body={"data": [1], "next": len(receiver.calls())}))
    assert "raise `paginate.max_pages`" in failure_of(server.run("job"))


def test_a_tool_costs_the_same_by_any_route_and_nothing_if_refused(server, receiver):
    save_shop(server, receiver)
    receiver.on("/lookup", 200, 200, redirect(302, "/cached"), 404)
    steps = [act("lookup"), raw("GET", receiver.url + "/lookup"), act("lookup"), act("lookup")]
    assert [server.run_steps([step])["cost_usd"] for step in steps] == [0.01, 0.01, 0.01, 0]


def test_only_an_idempotent_tool_is_repeated_without_asking(server, receiver):
    save_shop(server, receiver, post_tool(idempotent=True))
    receiver.on("/orders/7/notes", drop(), 200, drop())
    output_of(server.run_steps([act("note", {"id": 7}, retry=QUICK_RETRY)]))
    first, second = receiver.calls()
    assert first.key == second.key

    run = server.run_steps([act("note", {"id": 7}, idempotent=False)])
    assert server.pending(run)["kind"] == "in_doubt"


def test_a_member_uses_a_connectors_credential_without_seeing_it(server, receiver, make_receiver):
    server.save_secret("KEY", "swordfish")
    save_shop(server, receiver, token="{{ secrets.KEY }}", headers={"X-Api-Key": "inline-key"})
    elsewhere = make_receiver()
    receiver.on("/notes", lambda call: Reply(body=dict(call.headers)))
    receiver.on("/orders/7", redirect(302, elsewhere.url))
    steps = [act("note"), act("get_order", {"id": 7}), raw("GET", receiver.url + "/orders/8")]
    assert save_as(server, key_of(server, "member"), steps)["warnings"] == []

    run = server.run("job")

    sent = receiver.calls()[0].headers
    assert (sent["Authorization"], sent["X-Api-Key"]) == ("Bearer swordfish", "inline-key")
    for call in (elsewhere.calls()[0], receiver.calls("/orders/8")[0]):
        assert (call.headers["Authorization"], call.headers["X-Api-Key"]) == (None, None)
    shown = str([run, server.transcript(run), server.read("/v1/connectors/shop"), server.log])
    for credential in ("swordfish", "inline-key"):
        assert credential not in shown and server.files_holding(credential) == []


def test_a_missing_connector_or_tool_warns_and_fails_the_run(server, receiver):
    for hint in ('no connector "shop"', 'no tool "nope"'):
        (warning,) = server.save("job", steps=[act("nope")])["warnings"]
        assert hint in warning["message"]
        assert failure_of(server.run("job"), "not_configured") == warning["message"]
        save_shop(server, receiver)


def test_a_connector_deleted_during_an_approval_fails_the_step(server, receiver):
    save_shop(server, receiver)
    run = server.run_steps([act("refund")])
    assert server.delete("/v1/connectors/shop").ok
    server.approve(server.pending(run))
    failure_of(server.finished(run), "not_configured", "refund")


def test_only_the_operators_connector_reaches_loopback_by_itself(make_server, receiver):
    server = make_server()
    save_shop(server, receiver)
    output_of(server.run_steps([act("note")]))
    assert "--allow-host" in failure_of(server.run_steps([raw("POST", receiver.url + "/notes")]))

    edited = {**server.read("/v1/connectors/shop"), "category": "sales"}
    assert server.put("/v1/connectors/shop", edited, key=key_of(server, "admin")).ok
    assert "--allow-host" in failure_of(server.run_steps([act("note")]))
    assert len(receiver.calls()) == 1


@pytest.fixture
def call_tool(server, receiver):
    """`call_tool(type, tool, arguments)` runs one tool of a ready-made connector."""

    def call(kind, name, arguments):
        server.save(
            kind, "connectors", type=kind, base_url=receiver.url + "/api", token="the-token"
        )
        return server.run_steps([act(name, arguments, kind)])

    return call


def test_github(server, receiver, call_tool):
    later = receiver.on("/api/repositories/1/pulls", Reply(body=[{"number": 1}]))
    link = {"Link": f'<{later}?page=2>; rel="next", <{later}?page=2>; rel="last"'}
    receiver.on("/api/repos/acme/app/pulls", Reply(body=[{"number": 2}], headers=link))
    listed = call_tool("github", "list_pull_requests", {**REPO, "state": "open"})
    assert output_of(listed) == [{"number": 2}, {"number": 1}]
    assert [call.headers["Authorization"] for call in receiver.calls()] == ["Bearer the-token"] * 2

    output_of(call_tool("github", "comment", {**REPO, "issue_number": 2, "body": "Hello"}))
    comment = receiver.calls()[-1]
    assert (comment.path, comment.json) == (
        "/api/repos/acme/app/issues/2/comments",
        {"body": "Hello"},
    )
    assert comment.headers["User-Agent"] and comment.headers["X-GitHub-Api-Version"]

    receiver.on("/api/repos/acme/app/pulls/2/merge", Reply(body={"merged": False}))
    run = call_tool("github", "merge_pull_request", {**REPO, "pull_number": 2})
    assert server.approve(server.pending(run))["action"]["class"] == "destructive"
    assert "fail_if" in failure_of(server.finished(run))


def test_slack(receiver, call_tool):
    def page(text, cursor):
        more = {"response_metadata": {"next_cursor": cursor}}
        return Reply(body={"ok": True, "messages": [{"text": text}], **more})

    receiver.on("/api/conversations.history", page("b", "dGVhbQ=="), page("a", ""))
    listed = call_tool("slack", "list_messages", {"channel": "C1"})
    assert output_of(listed) == [{"text": "b"}, {"text": "a"}]
    assert receiver.calls()[1].query == {"channel": "C1", "limit": "200", "cursor": "dGVhbQ=="}

    refusal = Reply(body={"ok": False, "error": "channel_not_found"})
    receiver.on("/api/chat.postMessage", 200, refusal)
    receiver.on("/api/conversations.history", refusal)
    message = {"channel": "C1", "text": "Größe ✓"}
    output_of(call_tool("slack", "post_message", message))
    assert receiver.calls()[-1].json == message
    assert "channel_not_found" in failure_of(call_tool("slack", "post_message", message))
    assert "channel_not_found" in failure_of(call_tool("slack", "list_messages", {"channel": "C2"}))


def test_plain_com(server, receiver, call_tool):
    found, missing = ({"data": {"thread": thread}} for thread in ({"id": "th_1"}, None))
    sent, refused = ({"data": {"replyToThread": {"error": e}}} for e in (None, {"message": "shut"}))
    receiver.on("/api", *(Reply(body=body) for body in (found, missing, sent, refused)))
    reply = {"threadId": "th_1", "textContent": "Hello"}

    assert output_of(call_tool("plain_com", "get_thread", {"threadId": "th_1"})) == found
    failure_of(call_tool("plain_com", "get_thread", {"threadId": "th_2"}))
    output_of(call_tool("plain_com", "reply", reply))
    assert "shut" in failure_of(call_tool("plain_com", "reply", reply))

    request = receiver.calls()[-1].json
    assert request["variables"] == reply
    rule = {"rule": "No replies", "scope": {"tool": "plain_com.reply"}, "match": True}
    by_hand = raw("POST", receiver.url + "/api", json={**request, "query": "{{ stimulus.query }}"})
    failure_of(server.run_steps([by_hand], request, guardrails=[rule]), "guardrail")
