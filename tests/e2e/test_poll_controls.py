"""A poll passes the gate, hides what is hidden, and leaves a store that can be restored."""

from base64 import b64encode
from collections import Counter

import pytest

from archives import ROW, Target, back_up, read_archive
from commands import as_json, refused
from controls import key_of, save_shop, set_workspace
from hiding import assert_hidden
from polls import ECHO, Orders, poll, save_poll, settled, start_poll, started, stimulus_of, texts
from support import Reply, eventually, expect
from support.agents import add_note, agent
from support.mcp import HttpServer, connect, result
from support.model import use
from support.steps import gate, output_of, write_step

LIST_TOOL = {"name": "list", "method": "GET", "path": "/orders"}


@pytest.fixture
def orders(receiver):
    return Orders(receiver, 1, 2)


def action(tool):
    return {"action": {"connector": "shop", "tool": tool}, "items": "orders"}


def test_a_tool_is_polled_and_paid_for_only_if_it_reads(server, orders, receiver):
    save_shop(server, receiver, {**LIST_TOOL, "cost_usd": 0.01})
    start_poll(server, action("list"))
    orders.add(3)
    poll(server)
    assert started(server) == texts(3)
    assert server.automation("orders")["stats"]["cost_usd"] == 0.02

    error = start_poll(server, action("note"), name="writes")["error"]
    assert error["cause"] == "denied" and "a poll only reads" in error["message"]
    assert receiver.calls("/notes") == []


def test_only_an_admin_can_say_that_a_post_reads(server, orders, receiver):
    read = {"http": {"url": orders.url, "json": {"q": 1}, "class": "read"}, "items": "orders"}
    body = {"stimulus": stimulus_of(read), "steps": ECHO}
    expect(server.put("/v1/automations/theirs", body, key=key_of(server, "member")), 201)
    assert settled(server, "theirs")["error"]["cause"] == "denied"
    assert receiver.calls() == []
    assert start_poll(server, read)["listed"] == 2


def test_guardrails_and_used_by_bind_the_read(server, orders, receiver):
    save_shop(server, receiver, LIST_TOOL)
    start_poll(server, action("list"))
    save_shop(server, receiver, LIST_TOOL, used_by=["another"])
    assert "used_by" in poll(server)["error"]["message"]
    save_shop(server, receiver, LIST_TOOL)
    set_workspace(server, guardrails=[{"rule": "Look at nothing", "match": 'class == "read"'}])
    assert poll(server)["error"]["cause"] == "guardrail"
    assert len(receiver.calls()) == 1


def test_a_read_that_asks_waits_and_an_edit_ends_that(server, orders, receiver):
    save_poll(server, orders.read(), beside={"autonomy": {"read": "ask"}})
    (asked,) = eventually(lambda: server.approvals(status="pending"))
    assert receiver.calls() == []
    server.approve(asked)
    assert settled(server)["outcome"] == "noted"
    expect(server.post("/v1/automations/orders/poll"), 202)
    eventually(lambda: server.approvals(status="pending"))
    orders.add(3)
    save_poll(server, orders.read())
    eventually(lambda: started(server) == texts(3))
    assert server.approvals(status="pending") == []


def test_an_agent_asks_before_it_writes(server, orders, receiver, model, agent_shop):
    model.says(use(add_note()))
    start_poll(server, orders.read(), steps=[agent()])
    orders.add(3)
    poll(server)
    assert "outside data" in server.pending(server.runs()[0])["message"]
    assert receiver.calls("/notes") == []


def test_what_is_hidden_in_an_item_reaches_its_steps_and_nobody_else(server, receiver):
    key, token = "sk-the-key-of-the-shop", "a-token-in-the-item"
    server.save_secret("KEY", key)
    item = {"id": token, "access_token": token, "n": 1}
    url = receiver.on("/list", Reply(body=[item]), Reply(401, f"bad key {key}"))
    read = {"http": {"url": url, "headers": {"X-Key": "{{ secrets.KEY }}"}}}
    steps = [write_step("pass", receiver.url + "/on", "{{ stimulus }}")]
    start_poll(server, read, steps=steps, backfill=True)
    server.finished(server.runs()[0])
    assert receiver.calls("/list")[0].headers["X-Key"] == key
    assert receiver.calls("/on")[0].json == item
    assert "401" in poll(server)["error"]["message"]
    assert token not in server.get("/v1/automations/orders/poll").text
    assert_hidden(server, key, token)


def test_the_files_that_an_item_names_go_with_it(server, receiver):
    scans = [b"\xff the second", b"\xff the first"]
    blocks = [
        {"type": "image", "mimeType": "image/png", "data": b64encode(one).decode()} for one in scans
    ]
    remote = HttpServer(receiver)
    remote.faults = [lambda request: result(request, {"content": blocks})]
    connect(server, url=remote.url, classes={"echo": "read"})
    read = {"action": {"connector": "tools", "tool": "echo"}, "items": "files"}
    send = {"id": "send", "http": {"url": receiver.url + "/scans", "body": "{{ stimulus }}"}}
    beside = {"concurrency": 1}
    start_poll(
        server, read, steps=[gate(), send], beside=beside, id="{{ item.sha256 }}", backfill=True
    )
    server.restart()
    for run in reversed(server.runs()):
        server.approve(server.pending(run))
    assert [call.body for call in receiver.wait_for(2, "/scans")] == scans[::-1]


def rows_in(backup):
    """How many rows each family has, but for the audit log, which notes each backup."""
    keys = (entry[1] for entry in read_archive(backup) if entry[0] == ROW)
    return Counter(key[1] for key in keys if key[1] != 0x0C)


def test_polls_that_find_nothing_add_no_row_and_rewrite_no_id(server, orders):
    def ids_in(backup):
        return [row for row in read_archive(backup) if row[0] == ROW and row[1][1] == 0x8C]

    start_poll(server, orders.read(per_page=1))
    before = back_up(server, "before")
    for _ in range(5):
        poll(server)
    after = back_up(server, "after")
    assert rows_in(after) == rows_in(before) and 0x09 not in rows_in(after)
    assert ids_in(after) == ids_in(before) and len(ids_in(after)) == 3

    expect(server.delete("/v1/automations/orders"), 204)
    names = (f"deleted-{number}" for number in range(1000))
    eventually(lambda: not {0x50, 0x8C} & rows_in(back_up(server, next(names))).keys())


def test_after_a_restore_the_first_polls_runs_are_in_doubt(
    server, orders, receiver, make_embedded_server
):
    steps = [write_step("pay", receiver.url + "/pay", {"order": "{{ stimulus.id }}"})]
    start_poll(server, orders.read(), steps=steps)
    backup = back_up(server)
    orders.add(3)
    poll(server)
    (paid,) = receiver.wait_for(1, "/pay")
    server.kill()
    target = Target(make_embedded_server, server)
    target.restore(backup)
    target.verify()
    restored = target.server.start()

    for reply in (Reply(404), Reply(body={"orders": []}), orders.page):
        receiver.on("/orders", reply)
        poll(restored)
    (again,) = restored.runs()
    doubt = restored.pending(again)
    assert doubt["kind"] == "in_doubt" and len(receiver.calls("/pay")) == 1
    restored.approve(doubt)
    output_of(restored.finished(again))
    orders.add(4)
    poll(restored)
    _, repeated, unasked = receiver.wait_for(3, "/pay")
    assert (repeated.key, unasked.json) == (paid.key, {"order": 4})


def test_the_command_polls_and_shows_the_last_poll(server, orders, receiver):
    start_poll(server, orders.read())
    assert "noted 2 items" in server.cli("poll", "orders", "--last").stdout
    orders.add(3)
    said = server.cli("poll", "orders").stdout
    assert "It started 1 run." in said and "The newest item is 3" in said
    receiver.on("/orders", 404)
    refused(server, 1, "poll", "orders")
    assert as_json(server, "poll", "orders", "--last")["last_poll"]["failures"] == 1
    assert "poll failed" in server.cli("automations").stdout
