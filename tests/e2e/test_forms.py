"""`type: form`, as a browser without JavaScript uses it."""

import hashlib
import json
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from people import add_member, add_workspace
from support import expect, problem
from support.agents import add_note, agent, open_shop
from support.model import use
from support.steps import gate
from triggers import WAIT_FOR_GO
from visitors import ECHO, Page, Visitor, save_page

NAME = {"name": {"type": "string", "required": True}}
INPUTS = {
    **NAME,
    "zip": {"type": "string"},
    "note": {"type": "text"},
    "remark": {"type": "text", "default": None},
    "greeting": {"type": "string", "default": "Hello"},
    "email": {"type": "email"},
    "due": {"type": "date"},
    "amount": {"type": "number"},
    "count": {"type": "integer", "default": 1},
    "urgent": {"type": "boolean", "default": True},
    "agreed": {"type": "boolean"},
    "days": {"type": "integer", "choices": [7, 30]},
    "tags": {"type": "array", "choices": ["red", "blue"]},
    "scan": {"type": "file"},
}
BINARY = random.Random(18).randbytes(70_000)


def form(server, inputs=NAME, **options):
    save_page(server, "form", "form", inputs=inputs, **options)
    return Visitor(server, "form")


def stimuli(server):
    """Oldest first."""
    return [server.get_run(run)["stimulus"] for run in reversed(server.runs("form"))]


def test_fields_arrive_as_values_of_their_types(server):
    visitor = form(server, INPUTS)
    filled = [
        ("name", "Zoë <b>&"),
        ("zip", "02134"),
        ("note", "\r\none\r\ntwo"),
        ("remark", "{{ run.id }}"),
        ("greeting", "Hi"),
        ("email", " zoe@example.com "),
        ("due", "2027-01-31"),
        ("amount", "19,90"),
        ("count", "+007"),
        ("urgent", "true"),
        ("agreed", "true"),
        ("days", "30"),
        ("tags", "blue"),
    ]
    sent = visitor.send(filled, [("scan", ("Rechnung für Mai.pdf", BINARY, "application/pdf"))])
    assert (sent.response.history[0].status_code, sent.status) == (303, 200)
    assert "It has been received" in sent.text
    empty = dict.fromkeys(
        ["zip", "note", "remark", "greeting", "email", "due", "amount", "days"], ""
    )
    visitor.send({"name": "Bo", "count": "1", **empty}, [("scan", ("", b""))])

    full, bare = stimuli(server)
    scan = full.pop("scan")
    assert full == {
        **dict(filled),
        "note": "\none\ntwo",
        "email": "zoe@example.com",
        "amount": 19.9,
        "count": 7,
        "urgent": True,
        "agreed": True,
        "days": 30,
        "tags": ["blue"],
    }
    assert (scan["filename"], scan["sha256"]) == (
        "Rechnung für Mai.pdf",
        hashlib.sha256(BINARY).hexdigest(),
    )
    assert server.get(f"/v1/files/{scan['file_id']}").content == BINARY
    assert bare == {
        "name": "Bo",
        "zip": "",
        "note": "",
        "greeting": "",
        "count": 1,
        "tags": [],
        "urgent": False,
        "agreed": False,
        **dict.fromkeys(["remark", "email", "due", "amount", "days", "scan"]),
    }


def test_a_number_keeps_every_digit(server):
    visitor = form(server, {"n": {"type": "number"}})
    numbers = {"9007199254740993": "9007199254740993", "-.50": "-0.50", "0,125": "0.125"}
    for typed, value in numbers.items():
        visitor.send({"n": typed})
        stored = server.get(f"/v1/runs/{server.runs('form')[0]['id']}/stimulus").text
        assert stored == f'{{"n":{value}}}'


def test_a_misfit_shows_the_form_again_with_its_cause_and_what_was_typed(server):
    visitor = form(server, INPUTS)
    token = visitor.open().token
    for name, typed, cause in [
        ("name", " ", "Name: Fill this in."),
        ("count", "", "Count: Fill this in."),
        ("count", "1.5", "whole number"),
        ("amount", "1,500", "Type 1500, or 1.5000"),
        ("amount", "1.500", "two amounts"),
        ("amount", "$5", "Type a number"),
        ("email", "a@example.com, b@example.com", "one email address"),
        ("due", "31/01/2027", "such as 2027-01-31"),
        ("days", "8", "Choose from the list"),
        ("tags", "green", "Choose from the list"),
        ("scan", "scan.pdf", "Choose a file"),
        ("zip", b"\xff\xfe", "UTF-8"),
        ("nmae", "Ann", "no field `nmae`"),
    ]:
        page = visitor.send({"name": "Ann", "note": "Kept", name: typed}, token=token)
        assert page.status == 422 and cause in page.text, (name, page.text)
        assert "\nKept</textarea>" in page.html

    markup = '"><script>alert(1)</script></textarea>'
    fields = {"zip": markup, "note": markup, "tags": "red", "days": "7"}
    page = visitor.send(fields, [("scan", ("<i>.pdf", BINARY))], token=token)
    assert "<script" not in page.html and "<i>" not in page.html and markup in page.text
    assert 'value="red" checked' in page.html and 'value="7" selected' in page.html
    assert "Choose <i>.pdf again." in page.text
    assert server.runs("form") == []
    assert visitor.send({"name": "Ann"}, token=page.token).status == 200


def test_sending_twice_starts_one_run_also_across_a_crash(server):
    visitor = form(server, {**NAME, "scan": {"type": "file"}})
    token = visitor.open().token
    send = partial(visitor.send, {"name": "Ann"}, [("scan", ("a.pdf", BINARY))])
    with ThreadPoolExecutor(4) as pool:
        assert {page.status for page in pool.map(send, [token] * 4)} == {200}
    server.kill()
    server.start()
    assert send(token).status == 200
    assert len(server.runs("form")) == 1

    # Whoever goes back and changes an answer is not told that it has arrived.
    page = visitor.send({"name": "Anne"}, token=token)
    assert page.status == 409 and "already sent" in page.text and 'value="Anne"' in page.html
    visitor.send({"name": "Anne"}, token=page.token)
    send()
    assert [one["name"] for one in stimuli(server)] == ["Ann", "Anne", "Ann"]


def test_what_starts_no_run_is_not_thanked_for_and_can_be_sent_again(server):
    beside = {"concurrency": {"limit": 1, "on_limit": "skip"}}
    visitor = form(server, steps=WAIT_FOR_GO, beside=beside)
    token = visitor.open().token
    expect(server.post("/v1/automations/form/pause"), 200)
    assert (visitor.open().status, visitor.open().token) == (409, None)
    assert visitor.send({"name": "Ann"}, token=token).status == 409
    expect(server.post("/v1/automations/form/resume"), 200)

    visitor.send({"name": "First"})
    assert visitor.send({"name": "Ann"}, token=token).status == 409
    form(server)
    assert visitor.send({"name": "Ann"}, token=token).status == 200

    token = visitor.open().token
    form(server, {**NAME, "agreed": {"type": "boolean"}})
    page = visitor.send({"name": "Bo"}, token=token)
    assert page.status == 409 and "has changed" in page.text and "Agreed" in page.text
    assert stimuli(server) == [{"name": "First"}, {"name": "Ann"}]


def test_a_members_form_takes_a_member_on_its_own_page(server):
    save_page(server, "form", "form", [gate(exclude_starter=True)], access="members", inputs=NAME)
    member = add_member(server, "member")
    visitor, colleague = Visitor(server, "form", member), Visitor(server, "form", server)
    token = visitor.open().token
    outsiders = [(None, 401), (add_member(server, "viewer"), 403), (add_workspace(server), 403)]
    for person, status in outsiders:
        outsider = Visitor(server, "form", person)
        assert (outsider.open().status, outsider.open().token) == (status, None)
        assert outsider.send({"name": "Ann"}, token=token).status == status
    for wrong in ("", token[:-2], colleague.open().token):
        assert visitor.send({"name": "Ann"}, token=wrong).status == 403
    for origin in ("https://elsewhere.example", "null"):
        assert visitor.send({"name": "Ann"}, token=token, headers={"Origin": origin}).status == 403
    assert server.runs("form") == []

    assert visitor.send({"name": "Ann"}, token=token).status == 200
    (run,) = server.runs("form")
    assert (run["trigger"]["type"], run["trigger"]["member"]) == ("form", "member@example.com")
    problem(member.decide(server.pending(run), "approve"), 403)


def test_only_an_admins_version_is_public(server):
    member = add_member(server, "member")
    saved = save_page(member, "form", "form", inputs=NAME)
    assert [warning["path"] for warning in saved["warnings"]] == ["stimulus.access"]
    assert member.read("/v1/automations/form/page")["access"] == "members"
    assert Visitor(server, "form").open().status == 401

    assert form(server).open().status == 200
    changed = {**server.automation("form"), "steps": [{"id": "other", "set": 1}]}
    problem(member.put("/v1/automations/form", changed), 403)


def test_its_address_opens_nothing_else_and_can_be_replaced(server):
    server.save("form", stimulus={"type": "webhook"}, steps=ECHO)
    hook = server.webhook("form")
    visitor = form(server)
    secret = visitor.url.rsplit("/", 1)[1]
    problem(server.post(hook["url"], {"name": "Ann"}, key=None), 404)
    problem(server.post(f"/hooks/{secret}", {"name": "Ann"}, key=None), 404)
    problem(server.get("/v1/automations/form/webhook"), 409)
    assert visitor.request("GET", f"/chats/{secret}").status_code == 404
    assert server.deliveries("form") == []

    visitor.send({"name": "Ann"}, headers={"Referer": visitor.url})
    assert secret not in json.dumps(server.get_run(server.runs("form")[0]))
    assert visitor.url in server.cli("page", "form").stdout
    assert visitor.url not in server.cli("page", "form", "--rotate").stdout
    gone = visitor.open()
    assert gone.status == 404 and gone.html.startswith("<!doctype html>")
    assert Visitor(server, "form").open().status == 200


@pytest.mark.parametrize(("limit", "addresses"), [(20, 1), (120, 250)])
def test_a_public_form_is_rate_limited(server, limit, addresses):
    """The count begins anew each minute, and for an address each node keeps its own."""
    visitor = form(server)

    def send(number):
        proxied = {"X-Forwarded-For": f"10.0.0.{number % 9}, 203.0.113.{number % addresses}"}
        return visitor.send({"name": "Ann"}, headers=proxied, allow_redirects=False)

    taken, page = next((n, page) for n in range(7 * limit) if (page := send(n)).status != 303)
    assert page.status == 429 and "Wait a minute" in page.text
    assert page.response.headers["Retry-After"] == "60"
    assert limit <= taken == len(server.runs("form"))
    if addresses == 1:
        assert visitor.send({"name": "From elsewhere"}).status == 200


def test_a_file_value_that_was_not_uploaded_is_no_file(server):
    visitor = form(server, {"scan": {"type": "file", "required": True}})
    visitor.send(files=[("scan", ("a.pdf", BINARY))])
    body = {"_token": visitor.open().token, **stimuli(server)[0]}
    assert Page(visitor.request("POST", visitor.url, json=body)).status == 422


def test_a_file_past_the_limit_on_bodies_arrives_whole(server):
    visitor = form(server, {**NAME, "scan": {"type": "file"}})
    large = BINARY * 400
    assert visitor.send({"name": "Ann"}, [("scan", ("a.bin", large))]).status == 200
    assert stimuli(server)[0]["scan"]["sha256"] == hashlib.sha256(large).hexdigest()


def test_the_sender_gets_the_reply_of_a_respond_step(server):
    reply = {"id": "reply", "respond": {"json": {"hello": "{{ stimulus.name }}"}}}
    visitor = form(server, steps=[reply])
    token = visitor.open().token
    for _ in range(2):
        assert visitor.send({"name": "Ann"}, token=token).response.json() == {"hello": "Ann"}
    assert len(server.runs("form")) == 1

    form(server, steps=[{"id": "no", "fail": "the ledger is locked"}, reply])
    page = visitor.send({"name": "Ann"})
    assert page.status == 500 and "has been received" in page.text and "ledger" not in page.html

    form(server, steps=[gate(), reply], respond_within="100ms")
    page = visitor.send({"name": "Ann"})
    assert page.status == 202 and "Thank you" in page.text


def test_an_agents_write_asks_also_for_a_member(server, model, receiver):
    model.save_to(server)
    open_shop(server, receiver)
    model.says(use(add_note()))
    save_page(server, "form", "form", [agent()], access="members", inputs=NAME)
    Visitor(server, "form", server).send({"name": "Ann"})
    server.pending(server.runs("form")[0])
    assert receiver.calls() == []


def test_what_a_page_cannot_go_with_is_refused(server):
    for definition, path in [
        ({"stimulus": {"type": "form"}, "debounce": {"for": "1m"}}, "debounce"),
        ({"stimulus": {"type": "form", "inputs": {"_token": {}}}}, "stimulus.inputs._token"),
        ({"stimulus": {"type": "form", "access": "public"}}, "stimulus.access"),
        ({"stimulus": {"type": "webhook", "access": "link"}}, "stimulus.access"),
        ({"stimulus": {"type": "chat", "inputs": NAME}}, "stimulus.inputs"),
        ({"stimulus": {"type": "chat", "thread": {"key": "all"}}}, "stimulus.thread"),
    ]:
        refusal = problem(server.put("/v1/automations/form", {"steps": ECHO, **definition}), 422)
        assert [error["path"] for error in refusal["errors"]] == [path]


def test_a_replay_does_not_let_the_sender_approve_their_own_form(server):
    member = add_member(server, "member")
    save_page(server, "form", "claim", [gate(exclude_starter=True)], access="members", inputs=NAME)
    assert Visitor(server, "claim", member).send({"name": "Ann"}).status == 200
    (sent,) = server.deliveries("claim")

    again = expect(server.post(f"/v1/deliveries/{sent['id']}/replay"), 202)

    problem(member.decide(server.pending(again), "approve"), 403)
