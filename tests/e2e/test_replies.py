"""`respond`, and who may call a webhook: `respond_within`, `methods` and `origins`."""

import contextlib
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from people import add_member
from support import Reply, eventually, expect, hold, problem
from support.api import step_of
from support.steps import gate, output_of, read_step, write_step
from triggers import WAIT_FOR_GO, Hook

SHOP = "https://shop.example"
PATIENT = "1m"


def respond(step_id="answer", **keys):
    return {"id": step_id, "respond": keys}


def responder(server, *steps, name="hook", beside=None, **stimulus):
    stimulus.setdefault("respond_within", PATIENT)
    return Hook(server, name, {"steps": list(steps), **(beside or {})}, **stimulus)


def only_run(hook):
    (run,) = eventually(hook.runs)
    return run


def assert_empty(reply, status=202):
    assert (reply.status_code, reply.content) == (status, b""), reply.text


@pytest.fixture
def in_background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def test_the_caller_gets_the_first_reply_while_the_run_goes_on(server, receiver):
    receiver.on("/stock", Reply(body={"left": 12345678901234567890}))
    receiver.on("/later", later := hold())
    hook = responder(
        server,
        read_step("stock", receiver.url + "/stock"),
        respond(
            status="{{ stimulus.status }}",
            headers={"Location": "/orders/{{ stimulus.id }}"},
            json={"left": "{{ steps.stock.output.body.left }}", "note": "Größe {{= 1 + 1 }}"},
        ),
        write_step("later", receiver.url + "/later"),
        respond("second", body="too late"),
    )
    reply = hook.post({"id": 7, "status": 201})

    assert expect(reply, 201) == {"left": 12345678901234567890, "note": "Größe 2"}
    assert reply.headers["Content-Type"] == "application/json"
    assert reply.headers["Location"] == "/orders/7"
    assert only_run(hook)["status"] == "running"
    later.release()
    run = server.wait_for(only_run(hook), "succeeded")
    assert step_of(run, "answer")["output"]["body"] == reply.json()
    assert step_of(run, "second")["status"] == "skipped"
    assert expect(hook.post({"id": 8, "status": "200"}, bearer=True), 200) == reply.json()


def test_a_run_without_a_caller_skips_the_step(server):
    hook = responder(server, respond(body="{{ stimulus.name }}"), {"id": "on", "set": "went on"})
    assert hook.post({"name": "Ann"}).text == "Ann"
    replay = f"/v1/deliveries/{hook.newest()['id']}/replay?wait=10s"
    server.save("parent", steps=[{"id": "child", "call": {"automation": "hook"}}])

    assert output_of(server.run("parent")) == "went on"
    for run in (
        server.run("hook"),
        expect(server.post(replay), 200),
        expect(server.post(replay + "&dry_run=true"), 200),
        expect(server.retry(hook.runs()[-1], from_step="answer"), 200),
    ):
        assert (step_of(run, "answer")["status"], output_of(run)) == ("skipped", "went on")


def test_a_caller_who_gets_no_reply_learns_only_whether_the_run_failed(server):
    hook = responder(
        server,
        {"id": "bad", "if": "stimulus.kind == 'bad'", "fail": "a private reason"},
        {**respond(body="fine"), "if": "stimulus.kind == 'good'"},
        filter="kind exists",
    )
    failure = problem(hook.post({"kind": "bad"}), 500)
    assert only_run(hook)["id"] in failure["detail"] and "private" not in failure["detail"]
    assert_empty(hook.post({"kind": "other"}))
    assert_empty(hook.post({}))
    assert hook.outcomes() == ["started", "started", "filtered"]

    mended = responder(
        server,
        {"id": "bad", "fail": "no such order"},
        name="mended",
        beside={"on_failure": [respond(status=404, json={"error": "{{ run.error.message }}"})]},
    )
    assert expect(mended.post({}), 404) == {"error": "no such order"}


def test_a_late_reply_is_kept_for_a_duplicate_and_warned_of(server):
    hook = responder(server, *WAIT_FOR_GO, respond(body="done"), respond_within="50ms")
    same = {"Idempotency-Key": "one"}
    assert_empty(hook.post({}, same))
    expect(server.send_event(only_run(hook), "go"), 202)

    run = server.wait_for(only_run(hook), "succeeded")
    assert step_of(run, "answer")["status"] == "skipped"
    assert "respond_within" in run["warnings"][0]["message"]
    assert hook.post({}, same).text == "done"


def test_only_a_delivery_id_makes_a_duplicate(server):
    count = {"id": "count", "state": {"add": "calls", "value": 1}}
    hook = responder(server, count, respond(json="{{ steps.count.output }}"))
    assert [hook.post({"same": 1}).json() for _ in range(2)] == [1, 2]
    assert [hook.post({}, {"X-Event-Id": name}).json() for name in "aba"] == [3, 4, 3]
    assert hook.outcomes() == ["started"] * 4 + ["duplicate"]


def test_a_duplicate_gets_the_first_reply_across_a_crash(server, receiver, in_background):
    hook = responder(
        server,
        write_step("charge", receiver.url + "/charge", approval=True),
        respond(status=201, json={"charged": "{{ stimulus.n }}"}),
    )
    same = {"Idempotency-Key": "order-7"}
    first = in_background(hook.post, {"n": 1}, same)
    approval = server.pending(only_run(hook))
    server.restart()
    with contextlib.suppress(requests.ConnectionError):
        assert first.result().status_code != 201

    again = [in_background(hook.post, {"n": 2}, same) for _ in range(3)]
    eventually(lambda: hook.outcomes().count("duplicate") == 3)
    server.approve(approval)
    assert [expect(reply.result(), 201) for reply in again] == [{"charged": 1}] * 3
    server.restart()
    assert expect(hook.post({"n": 3}, same), 201) == {"charged": 1}
    assert len(receiver.calls("/charge")) == 1


def test_a_cancelled_run_lets_its_caller_go(server, in_background):
    hook = responder(server, gate(), respond(body="yes"))
    waiting = in_background(hook.post, {})
    server.reject(server.pending(only_run(hook)))
    assert "cancelled" in problem(waiting.result(), 500)["detail"]


def test_data_stays_text_in_a_page_and_in_a_header(server):
    page = respond(
        headers={"Content-Type": "text/html", "X-Name": "{{ stimulus.header }}"},
        body="<p>Hallo {{ stimulus.name }}</p>",
    )
    hook = responder(server, page)
    reply = hook.post({"name": "<b>Jörg</b>", "header": "x"})
    assert reply.text == "<p>Hallo &lt;b&gt;Jörg&lt;/b&gt;</p>"
    assert reply.headers["Content-Type"] == "text/html; charset=utf-8"
    policy = reply.headers["Content-Security-Policy"].split()
    assert policy[0] == "sandbox" and "allow-same-origin" not in policy

    for header, cause in (("x\r\nSet-Cookie: a=b", "line break"), ("x" * 40_000, "32 KB")):
        refused = hook.post({"name": "", "header": header})
        problem(refused, 500)
        assert "Set-Cookie" not in refused.headers
        assert cause in hook.runs()[0]["error"]["message"]


@pytest.mark.parametrize("size", [10, 3_000_000])
def test_a_hidden_value_reaches_the_caller_and_nobody_else(server, receiver, size):
    secret = "s3cr3t-of-the-service"
    receiver.on("/login", Reply(body={"access_token": secret, "filler": "é" * size}))
    hook = responder(
        server,
        read_step("login", receiver.url + "/login"),
        respond(json="{{ steps.login.output.body }}"),
    )
    assert expect(hook.post({}), 200) == {"access_token": secret, "filler": "é" * size}
    run = server.wait_for(only_run(hook), "succeeded")
    assert secret not in str(run) + str(server.transcript(run))
    assert server.files_holding(secret) == []


@pytest.mark.parametrize("size", [1, 27 * 1024 * 1024 + 1])
def test_a_file_goes_back_byte_for_byte(server, size):
    sent = b"\xff" + random.Random(size).randbytes(size - 1)
    hook = responder(server, respond(body="{{ stimulus.scan }}"), origins=[SHOP])
    same = {"Idempotency-Key": "one", "Origin": SHOP}
    files = {"scan": ("Größe.pdf", sent, "application/pdf")}
    first = server.post(hook.url, key=None, files=files, headers=same)
    server.restart()

    for reply in (first, hook.post({}, same)):
        assert (reply.status_code, reply.content == sent) == (200, True)
        assert reply.headers["Content-Type"] == "application/pdf"
        assert reply.headers["Content-Disposition"].startswith("attachment;")
        assert "Gr%C3%B6%C3%9Fe.pdf" in reply.headers["Content-Disposition"]
        assert reply.headers["Access-Control-Allow-Origin"] == SHOP

    # A caller who learns the file's id gets nothing for it.
    problem(hook.post({"scan": server.get_run(only_run(hook))["stimulus"]["scan"]}), 500)


def test_what_a_reply_cannot_be_is_refused_on_save(server):
    def fault(step, beside=None, **stimulus):
        definition = {"stimulus": {"type": "webhook", **stimulus}, "steps": [step]}
        refused = server.put("/v1/automations/bad", {**definition, **(beside or {})})
        (only,) = problem(refused, 422)["errors"]
        return only["message"]

    for name in ("Set-Cookie", "clear-site-data", "Service-Worker-Allowed", "X-Accel-Redirect"):
        assert "web app" in fault(respond(headers={name: "x"}))
    assert "itself" in fault(respond(headers={"Content-Length": 3}))
    assert "origins" in fault(respond(headers={"Access-Control-Allow-Origin": "*"}))
    assert "200" in fault(respond(status=101))
    assert "one body" in fault(respond(json={}, body="x"))
    assert "secret" in fault(respond(body="{{ secrets.KEY }}"))
    assert "debounced" in fault(respond(), {"debounce": {"for": "1s"}})
    assert "5m" in fault(respond(), respond_within="1h")
    assert "start no run" in fault(respond(), methods=["GET", "HEAD"])
    assert "no path" in fault(respond(), origins=[SHOP + "/cart"])


def test_methods_open_the_secret_url_and_head_starts_nothing(server):
    echo = respond(json=["{{ trigger.method }}", "{{ trigger.query }}", "{{ stimulus }}"])
    hook = responder(server, echo, methods=["get", "PUT", "DELETE"])

    def call(method, **options):
        return server.request(method, hook.url, key=None, **options)

    page = {"Accept": "text/html"}
    assert call("GET", params={"q": "a b"}, headers=page).json() == ["GET", {"q": "a b"}, {}]
    assert call("PUT", json={"n": 1}).json() == ["PUT", {}, {"n": 1}]
    assert call("DELETE").json() == ["DELETE", {}, {}]
    for refused in (call("POST"), call("PATCH"), hook.post({}, bearer=True)):
        problem(refused, 405)
        assert refused.headers["Allow"] == "GET, PUT, DELETE"
    assert_empty(call("HEAD"), 200)
    assert_empty(call("OPTIONS"), 204)
    assert hook.outcomes() == ["started"] * 3


def test_equal_bodies_by_different_methods_are_different_deliveries(server):
    hook = Hook(server, methods=["POST", "PUT"])
    for method in ("POST", "PUT", "PUT"):
        assert expect(server.request(method, hook.url, key=None, json={}), 200)["accepted"]
    assert hook.outcomes() == ["started", "started", "duplicate"]
    methods = [server.get_run(run)["trigger"]["method"] for run in hook.runs()]
    assert methods == ["PUT", "POST"]


def test_only_pages_of_the_listed_origins_may_call(server):
    hook = responder(
        server, respond(body="{{ stimulus.n }}"), origins=["HTTPS://Shop.example:443/"]
    )
    closed = Hook(server, "closed")

    def preflight(url, origin):
        asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-a"}
        return server.request("OPTIONS", url, key=None, headers={"Origin": origin, **asked})

    allowed = preflight(hook.url, SHOP)
    assert_empty(allowed, 204)
    assert allowed.headers["Access-Control-Allow-Methods"] == "POST"
    assert allowed.headers["Access-Control-Allow-Headers"] == "x-a"
    answered, failed = (hook.post(body, {"Origin": SHOP}) for body in ({"n": "one"}, {}))
    assert (answered.text, failed.status_code) == ("one", 500)
    for reply in (allowed, answered, failed):
        assert reply.headers["Access-Control-Allow-Origin"] == SHOP
        assert "Access-Control-Allow-Credentials" not in reply.headers

    for other in (SHOP + ".evil.example", "http://shop.example", "null"):
        for reply in (preflight(hook.url, other), hook.post({"n": 1}, {"Origin": other})):
            problem(reply, 403)
            assert "Access-Control-Allow-Origin" not in reply.headers
    assert len(hook.outcomes()) == 2
    problem(preflight(closed.url, SHOP), 403)
    assert closed.outcome({}, {"Origin": SHOP}) == "started"


def test_a_members_version_is_not_given_an_earlier_reply_that_was_hidden(server, receiver):
    url = receiver.on("/salary", Reply(body={"salary": 91234}))
    answer = respond(json="{{ steps.get.output.body }}")
    hook = responder(server, read_step("get", url, sensitive=True), answer)
    same = {"X-Event-Id": "d-1"}
    for _ in range(2):
        assert hook.post({}, same).json() == {"salary": 91234}

    steps = [respond(body="Hello")]
    add_member(server, "member").save("hook", stimulus={"type": "webhook"}, steps=steps)

    again = hook.post({}, same)
    assert (again.status_code, again.content) == (202, b"")
