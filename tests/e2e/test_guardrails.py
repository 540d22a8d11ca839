"""Nothing gets round a guardrail, and a guardrail stops no more than it says."""

import pytest

from controls import (
    NEVER_ASK,
    act,
    key_of,
    loop,
    raw,
    redirect,
    requests_to,
    save_as,
    save_shop,
    set_workspace,
)
from support import Reply, drop, expect, hold, problem
from support.mcp import HttpServer, connect, tool_step
from support.steps import failure_of, gate, output_of

NO_DELETING = {
    "rule": "Never delete anything",
    "scope": {"category": "commerce"},
    "match": 'class == "destructive"',
}
NO_LARGE_REFUNDS = {
    "rule": "No refund above 100",
    "scope": {"tool": "shop.refund"},
    "match": "args.amount > 100",
}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
def guarded(server, receiver):
    """`guarded(rule, *steps)` runs steps that only the guardrail could stop."""
    save_shop(server, receiver)

    def run(rule, *steps):
        rule = {"rule": "The rule", "match": rule} if isinstance(rule, str) else rule
        return server.run_steps(list(steps), guardrails=[rule], autonomy=NEVER_ASK)

    return run


def is_blocked(run):
    assert run["status"] == "succeeded" or run["error"]["cause"] == "guardrail", run["error"]
    return run["status"] == "failed"


def test_a_block_says_which_rule_stopped_what_and_how_to_change_it(server, receiver, guarded):
    run = guarded(NO_DELETING, act("get_order", {"id": 7}), act("delete_order", {"id": 7}))

    assert failure_of(run, "guardrail", "delete_order") == (
        'shop.delete_order was blocked by the guardrail "Never delete anything": its `match` '
        "holds; to allow this, change the automation's `guardrails`"
    )
    assert requests_to(receiver) == ["GET /orders/7"]
    (entry,) = server.transcript(run, "verdict")
    assert (entry["allow"], entry["rule"]) == (False, "Never delete anything")
    assert entry["action"]["args"] == {"id": 7}


def test_a_scope_bounds_a_rule_and_covers_reads(server, guarded, make_receiver):
    other = make_receiver()
    steps = [act("get_order", {"id": 7}), act("note"), raw("GET", other.url)]
    for scope, blocked in [
        ({"tool": "shop.get_order"}, [True, False, False]),
        ({"connector": "shop"}, [True, True, False]),
        ({"category": "Commerce"}, [True, True, False]),
        ({"category": "chat"}, [False, False, False]),
        (None, [True, True, True]),
    ]:
        rule = {"rule": "Closed", "match": True, **({"scope": scope} if scope else {})}
        assert [is_blocked(guarded(rule, step)) for step in steps] == blocked, scope
    assert f"GET {other.url} was blocked" in failure_of(server.run("job"), "guardrail")


def test_a_raw_request_is_the_tool_that_it_fits_however_it_is_spelled(receiver, guarded):
    url = receiver.url
    for step in [
        raw("DELETE", url + "/orders/7"),
        raw("DELETE", url + "/no/tool/has/this"),
        raw("POST", url + "/purge"),
        raw("POST", url + "//Purge/"),
        raw("POST", url + "/notes/../%70urge;x=1?y=2"),
        raw("POST", url.replace("127.0.0.1", "127.1") + "/purge"),
        raw("POST", url + "/orders/7", headers={"X-HTTP-Method-Override": "delete"}),
        raw("POST", url + "/orders/7", query={"_method": "DELETE"}),
        raw("POST", url + "/orders/7", form={"_method": "delete"}),
    ]:
        assert is_blocked(guarded(NO_DELETING, step)), step
    assert receiver.calls() == []
    assert not is_blocked(guarded(NO_DELETING, raw("POST", url + "/notes")))


def test_an_argument_is_seen_however_it_is_sent(receiver, guarded):
    url = receiver.url + "/refunds"

    def ways(amount):
        part = f'--b\r\nContent-Disposition: form-data; name="amount"\r\n\r\n{amount}\r\n--b--\r\n'
        return [
            act("refund", {"amount": amount}),
            act("refund", {"amount": str(amount)}),
            act("refund", {"amount": f" +0{amount}"}),
            act("refund", {"amount": f"{amount}."}),
            act("refund", {"amount": f".{amount:03}E3"}),
            act("refund", {"amount": f"0_{amount}"}),
            raw("POST", url, json={"amount": amount}),
            raw("POST", url, form={"amount": amount}),
            raw("POST", url, multipart={"amount": amount}),
            raw("POST", url, query={"amount": amount}, json={"amount": 1}),
            raw("POST", url, query={"amount": 1}, json={"amount": amount}),
            raw("POST", url, body=f'{{"amount": {amount}}}'),
            raw("POST", url, body=f"amount={amount}", headers=FORM),
            raw(
                "POST", url, body=part, headers={"Content-Type": "multipart/form-data; boundary=b"}
            ),
        ]

    twice = [
        raw("POST", url, query={"amount": [500, 1]}),
        raw("POST", url, query={"amount": [1, 500]}),
        raw("POST", url, body="amount=500&amount=1", headers=FORM),
    ]
    large = ways(500) + twice
    assert [step for step in large if not is_blocked(guarded(NO_LARGE_REFUNDS, step))] == []
    assert receiver.calls() == []
    assert [step for step in ways(50) if is_blocked(guarded(NO_LARGE_REFUNDS, step))] == []


def test_a_limit_in_quotes_is_still_a_number(guarded):
    steps = [act("refund", {"amount": amount}) for amount in (1000, "1000", 99, "99")]
    blocked = [is_blocked(guarded('args.amount > "200"', step)) for step in steps]
    assert blocked == [True, True, False, False]


def test_a_nested_argument_is_seen_in_its_flat_spelling(receiver, guarded):
    url = receiver.url + "/refunds"
    for step in [
        act("refund", {"lines": [{"cents": 1}, {"cents": 500}]}),
        act("refund", {"lines[0][cents]": 500}),
        raw("POST", url, query={"lines": [{"cents": 1}, {"cents": 500}]}),
        raw("POST", url, form={"lines[0][cents]": 500}),
        raw("POST", url, body="lines[][cents]=500", headers=FORM),
    ]:
        assert is_blocked(guarded("args.lines[*].cents > 100", step)), step


def test_a_rule_on_the_url_or_method_sees_what_the_service_will(guarded, make_receiver):
    url = make_receiver().url
    assert is_blocked(guarded('args.url contains "/admin"', raw("GET", url + "/%61dmin")))
    disguised = raw("POST", url, headers={"X-HTTP-Method-Override": "DELETE"})
    assert is_blocked(guarded('args.method == "DELETE"', disguised))


def test_a_rule_that_lists_what_is_allowed_lets_that_pass(receiver, guarded):
    order = receiver.url + "/orders/7"
    for match, allowed, other in [
        ('not (args.method == "GET")', raw("GET", order), raw("DELETE", order)),
        ("not (args.id <= 7)", raw("GET", order), raw("GET", order + "0")),
        ('args.id != "7"', raw("GET", order), raw("GET", order + "0")),
        ('not (args.id in ["7"])', act("get_order", {"id": 7}), act("get_order", {"id": 8})),
    ]:
        assert [is_blocked(guarded(match, step)) for step in (allowed, other)] == [False, True], (
            match
        )


def test_an_mcp_tool_is_held_to_the_rules_also_when_called_by_hand(server, guarded, make_receiver):
    remote = HttpServer(make_receiver())
    connect(server, url=remote.url)
    rule = {"rule": "Not south", "scope": {"tool": "tools.echo"}, "match": 'args.region == "south"'}
    south = {"region": "south"}
    by_hand = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "echo", "arguments": south},
    }
    for step in (
        tool_step("echo", south),
        raw("POST", remote.url, json=by_hand),
        raw(
            "POST",
            remote.url,
            json=[
                by_hand,
                {**by_hand, "params": {"name": "echo", "arguments": {"region": "north"}}},
            ],
        ),
    ):
        assert is_blocked(guarded(rule, step)), step
    assert remote.received("tools/call") == []
    assert not is_blocked(guarded(rule, tool_step("echo", {"region": "north"})))


def test_a_rule_cannot_be_used_to_guess_a_secret(server, receiver, guarded):
    server.save_secret("KEY", "swordfish")
    receiver.on("/moved", lambda call: redirect(307, "/notes?key=" + call.query["key"]))
    secret = "{{ secrets.KEY }}"
    places = ("url", "query.key", "key", "id", "body", "body.key")
    guess = " or ".join(f'args.{place} contains "sword"' for place in places)
    for step in [
        raw("GET", f"{receiver.url}/orders/{secret}", query={"key": secret}),
        raw("POST", receiver.url + "/notes", body=f"key={secret}", headers=FORM),
        raw("POST", receiver.url + "/moved", query={"key": secret}, json={"key": secret}),
    ]:
        assert not is_blocked(guarded(guess, step)), step
    assert receiver.calls()[-1].json == receiver.calls()[-1].query == {"key": "swordfish"}
    # Data that only happens to be the secret is still held to the rule.
    assert is_blocked(guarded(guess, act("note", {"key": "swordfish"})))


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_from_another_host_is_held_to_the_rules(
    receiver, guarded, make_receiver, status
):
    shortener = make_receiver().on("/go", redirect(status, receiver.url + "/orders/7"))
    closed = {"rule": "Closed", "scope": {"connector": "shop"}, "match": True}
    assert "shop.get_order" in failure_of(guarded(closed, raw("GET", shortener)), "guardrail")
    assert receiver.calls() == []


@pytest.mark.parametrize("encoding", ["json", "form", "multipart"])
def test_a_redirect_to_another_tool_is_that_tool(server, receiver, guarded, encoding):
    save_shop(server, receiver, encoding=encoding)
    receiver.on("/notes", redirect(307, "/refunds"))
    for step in (
        act("note", {"amount": 500}),
        raw("POST", receiver.url + "/notes", **{encoding: {"amount": 500}}),
    ):
        assert is_blocked(guarded(NO_LARGE_REFUNDS, step))
    assert requests_to(receiver) == ["POST /notes"] * 2
    assert not is_blocked(guarded(NO_LARGE_REFUNDS, act("note", {"amount": 50})))


def test_each_page_is_held_to_the_rules(server, receiver, guarded):
    paging = {"items": "data", "next": "next"}
    save_shop(
        server,
        receiver,
        {"name": "list", "method": "GET", "path": "/api?do=list", "paginate": paging},
        {"name": "wipe", "method": "GET", "path": "/api?do=wipe", "class": "destructive"},
    )

    def first_page_leads_to(link):
        receiver.on("/api", Reply(body={"data": [1], "next": link}), Reply(body={"data": [2]}))

    first_page_leads_to("/api?do=wipe")
    assert is_blocked(guarded(NO_DELETING, act("list")))
    first_page_leads_to("/api?do=list&private=1")
    listing = raw("GET", receiver.url + "/api?do=list", paginate=paging)
    assert is_blocked(guarded("args.query.private exists", listing))
    first_page_leads_to("/admin")
    assert is_blocked(guarded('args.url contains "/admin"', act("list")))
    assert [call.target for call in receiver.calls()] == ["/api?do=list"] * 3

    # A service may keep later pages under a path of their own, as GitHub does.
    first_page_leads_to(receiver.on("/pages/2", Reply(body={"data": [2]})))
    only_this = 'not (tool == "list" and args.owner == "us")'
    assert output_of(guarded(only_this, act("list", {"owner": "us"}))) == [1, 2]


@pytest.mark.parametrize("role", ["admin", "member"])
def test_no_declared_class_gets_round_a_rule(server, receiver, role):
    save_shop(server, receiver)
    key = key_of(server, role)
    for method, path in [("DELETE", "/orders/7"), ("POST", "/purge")]:
        for declared in ("read", "write", "payment"):
            steps = [raw(method, receiver.url + path, **{"class": declared})]
            autonomy = NEVER_ASK if role == "admin" else {}
            save_as(server, key, steps, guardrails=[NO_DELETING], autonomy=autonomy)
            assert is_blocked(server.run("job")), steps
    assert receiver.calls() == []


def test_neither_on_error_nor_retry_gets_round_a_rule(server, receiver, guarded):
    stubborn = act("purge", on_error="continue", retry={"attempts": 3}, idempotent=True)
    for step, address in [
        (stubborn, "purge"),
        (loop([1, 2], stubborn, on_error="continue"), "loop[0].purge"),
    ]:
        run = guarded(NO_DELETING, step, act("note"))
        failure_of(run, "guardrail", address)
        assert len(server.transcript(run, "verdict")) == 1
        failure_of(expect(server.retry(run), 200), "guardrail", address)
    assert receiver.calls() == []


def test_a_retry_runs_once_the_rule_is_gone(server, receiver, guarded):
    steps = [act("note"), act("purge")]
    run = guarded(NO_DELETING, *steps)
    server.save("job", steps=steps, autonomy=NEVER_ASK)
    output_of(expect(server.retry(run), 200))
    assert requests_to(receiver) == ["POST /notes", "POST /purge"]


def test_nobody_is_asked_about_what_a_rule_blocks(server, guarded):
    assert is_blocked(guarded(NO_DELETING, act("purge", approval=True)))
    assert server.approvals() == []


@pytest.mark.parametrize("owner", ["automation", "workspace"])
@pytest.mark.parametrize(
    "step", [act("purge", approval=True), loop([1], act("purge"), approval=True)]
)
def test_todays_rules_beat_an_approval_of_an_older_run(server, receiver, owner, step):
    save_shop(server, receiver)
    run = server.run_steps([step])
    if owner == "workspace":
        set_workspace(server, guardrails=[NO_DELETING])
    else:
        server.save("job", steps=[gate()], guardrails=[NO_DELETING])
    server.restart()

    server.approve(server.pending(run))

    assert f"the {owner}'s `guardrails`" in failure_of(server.finished(run), "guardrail")
    assert receiver.calls() == []


def test_a_run_also_keeps_the_rules_that_it_began_with(server, guarded):
    run = guarded(NO_DELETING, gate(), act("purge"))
    server.save("job", steps=[gate(), act("purge")], autonomy=NEVER_ASK)
    server.approve(server.pending(run))
    assert is_blocked(server.finished(run))


def test_a_new_rule_stops_the_next_attempt(server, receiver):
    save_shop(server, receiver)
    busy = hold(Reply(503))
    receiver.on("/purge", busy, 200)
    server.save("job", steps=[act("purge", retry={"backoff": "10ms"})], autonomy=NEVER_ASK)
    run = server.start_run("job")
    receiver.wait_for(1)

    set_workspace(server, guardrails=[NO_DELETING])
    busy.release()

    assert is_blocked(server.finished(run))
    assert len(receiver.calls()) == 1


def test_a_new_rule_stops_the_repeat_of_a_write_in_doubt(server, receiver):
    save_shop(server, receiver)
    receiver.on("/purge", drop(), 200)
    run = server.run_steps([act("purge")], autonomy=NEVER_ASK)
    set_workspace(server, guardrails=[NO_DELETING])

    assert server.approve(server.pending(run))["kind"] == "in_doubt"

    assert is_blocked(server.finished(run))
    assert len(receiver.calls()) == 1


def test_the_workspaces_rules_bind_every_automation_until_they_are_removed(server, receiver):
    save_shop(server, receiver)
    set_workspace(server, guardrails=[NO_DELETING])
    assert server.read("/v1/workspace")["guardrails"] == [NO_DELETING]
    assert is_blocked(server.run_steps([act("purge")], autonomy=NEVER_ASK))
    set_workspace(server, guardrails=[])
    assert not is_blocked(server.run("job"))


def test_saving_warns_of_a_scope_that_covers_less_than_it_seems_to(server, receiver):
    save_shop(server, receiver)
    for scope, hint in [
        ({"category": "comerce"}, 'no connector has the category "comerce"'),
        ({"connector": "shoop"}, 'no connector "shoop"'),
        ({"tool": "shop.refnd"}, 'no tool "refnd"'),
        ({"tool": "shop.purge"}, "other destructive tools (delete_order)"),
        ({"tool": "shop.refund"}, None),
        ({"connector": "shop"}, None),
    ]:
        rules = [{"rule": "Closed", "scope": scope, "match": True}]
        for view in (
            server.save("job", steps=[gate()], guardrails=rules),
            set_workspace(server, guardrails=rules),
        ):
            found = [(one["path"], hint in one["message"]) for one in view["warnings"]]
            assert found == ([("guardrails[0].scope", True)] if hint else []), view["warnings"]


def test_saving_warns_of_a_name_that_no_action_has(server, receiver):
    save_shop(server, receiver)
    rules = [
        {"rule": "x", "match": f'connector == "{name}" and tool != "refund"'}
        for name in ("shop", "sandbox", "Shop")
    ]
    (warning,) = server.save("job", steps=[gate()], guardrails=rules)["warnings"]
    assert warning["path"] == "guardrails[2].match"
    assert 'no connector "Shop"' in warning["message"]
    for match, meant in [
        ('tool == "refnd"', "refund"),
        ('class == "Destructive"', "destructive"),
        ('tool in ["note", "shop.refund"]', "refund"),
        ("args.method == 'delete'", "DELETE"),
    ]:
        saved = server.save("job", steps=[gate()], guardrails=[{"rule": "x", "match": match}])
        (warning,) = saved["warnings"]
        assert f"did you mean `{meant}`" in warning["message"]


def test_a_rule_that_could_never_block_is_refused(server):
    for rule, path in [
        ({"rule": "x", "match": "amount > 100"}, "guardrails[0].match"),
        ({"rule": "x", "match": False}, "guardrails[0].match"),
        ({"rule": "x", "scope": {"tool": "refund"}}, "guardrails[0].scope.tool"),
    ]:
        refused = problem(
            server.request("PATCH", "/v1/workspace", json={"guardrails": [rule]}), 422
        )
        assert [error["path"] for error in refused["errors"]] == [path]
    assert server.read("/v1/workspace")["guardrails"] == []
