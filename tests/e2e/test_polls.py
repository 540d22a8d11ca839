"""`type: poll`: each new item starts exactly one run."""

import pytest

from polls import Orders, poll, polling, save_poll, settled, start_poll, started, stimulus_of, texts
from support import Reply, eventually, expect, hold, problem
from support.steps import gate, output_of, write_step
from support.waiting import parse_time


@pytest.fixture
def orders(receiver):
    return Orders(receiver, 1, 2)


def test_new_items_start_runs_oldest_first_and_edited_ones_do_not(server, orders):
    first = start_poll(server, orders.read())
    assert (first["outcome"], first["listed"], first["started"]) == ("noted", 2, 0)
    assert poll(server)["outcome"] == "nothing_new"
    assert server.runs() == [] and server.automation("orders")["stats"]["runs"] == 0

    orders.add(3, 4, 5, note="naïve <b>")
    orders.items[-1]["note"] = "edited"
    found = poll(server)
    assert (found["outcome"], found["listed"], found["started"]) == ("found", 5, 3)
    assert server.automation("orders")["last_poll"] == found
    newest = server.finished(server.runs()[0])
    assert output_of(newest) == orders.items[0] == polling(server)["newest_item"]["value"]
    assert newest["trigger"]["type"] == "poll"
    assert [one["outcome"] for one in server.deliveries("orders")] == ["started"] * 3
    poll(server)
    assert started(server) == texts(3, 4, 5)


def test_it_polls_by_itself_and_backfills_a_list_that_comes_oldest_first(server, receiver):
    url = receiver.on("/list", Reply(body=[{"id": "a"}]), Reply(body=[{"id": "a"}, {"id": "b"}]))
    save_poll(server, {"http": {"url": url}}, every="1s", order="oldest_first", backfill=True)
    receiver.wait_for(3)
    assert started(server) == ["a", "b"]


def test_a_failed_or_empty_reply_forgets_nothing(server, orders, receiver):
    start_poll(server, orders.read())
    for reply, outcome in [
        (Reply(body={"orders": []}), "nothing_new"),
        (Reply(body={"orders": None}), "nothing_new"),
        (Reply(204), "nothing_new"),
        (Reply(304, ""), "nothing_new"),
        (Reply(body=""), "the reply is empty"),
        (Reply(body="<html>Back soon</html>"), "no JSON list"),
        (Reply(body={"error": "busy"}), "orders is missing"),
        (Reply(404), "answered 404"),
    ]:
        receiver.on("/orders", reply)
        last = poll(server)
        assert outcome in (last["error"]["message"] if last["error"] else last["outcome"])
    orders.mend()
    orders.add(3)
    assert poll(server)["failures"] == 0
    assert started(server) == texts(3)


def test_failures_back_off_and_the_third_is_announced(server, orders, receiver, events):
    receiver.on("/orders", 403)
    start_poll(server, orders.read(), every="5m")
    pauses = []
    for _ in range(4):
        view = server.automation("orders")
        pauses.append(parse_time(view["next_run_at"]) - parse_time(view["last_poll"]["ended_at"]))
        poll(server)
    assert [round(pause / 60) for pause in pauses] == [10, 20, 40, 60]
    orders.mend()
    assert poll(server)["outcome"] == "noted"
    orders.add(3)
    poll(server)
    told = {event["type"]: event["data"] for event in events(2)}
    assert told.keys() == {"poll.failed", "run.succeeded"} and len(events(2)) == 2
    failed = told["poll.failed"]
    assert (failed["automation"], failed["failures"]) == ("orders", 3)
    assert "403" in failed["error"]["message"]


def test_an_edit_of_the_steps_loses_nothing_and_one_of_the_read_only_notes(server, orders):
    start_poll(server, orders.read(), backfill=True)
    orders.add(3)
    steps = [{"id": "other", "set": 1}]
    reordered = dict(reversed(orders.read().items()))
    save_poll(server, reordered, steps, every="2h", backfill=True)
    assert poll(server)["started"] == 1
    orders.add(4)
    save_poll(server, orders.read(), id="order {{ item.id }}", backfill=True)
    eventually(lambda: polling(server)["last_poll"]["outcome"] == "noted")
    orders.add(5)
    poll(server)
    assert started(server) == ["1", "2", "3", "order 5"]


def test_another_list_is_noted_anew_and_its_ids_are_its_own(server, receiver):
    one = receiver.on("/one", Reply(body=[{"id": 2, "of": "one"}, {"id": 1, "of": "one"}]))
    other = [{"id": 2, "of": "other"}, {"id": 7, "of": "other"}]
    two = receiver.on("/two", Reply(body=other[1:]), Reply(body=other))
    server.save("LIST", "variables", value=one)
    start_poll(server, {"http": {"url": "{{ vars.LIST }}"}})
    server.save("LIST", "variables", value=two)
    assert poll(server)["outcome"] == "noted"
    poll(server)
    assert started(server) == texts(2)


def test_an_item_without_an_id_fails_the_poll_but_holds_up_no_other(server, orders):
    start_poll(server, orders.read())
    orders.add(3, None, 4, 4)
    orders.items[0]["at"] = orders.items[1]["at"]
    last = poll(server)
    assert (last["outcome"], last["started"], last["warnings"]) == ("failed", 2, [])
    assert "item 2 has no `id`" in last["error"]["message"]
    orders.items[2]["id"] = 5
    orders.add(6, note="one")
    orders.add(6, note="another")
    last = poll(server)
    assert last["error"] is None and 'different items have the id "6"' in last["warnings"][0]
    assert started(server) == texts(3, 4, 5, 6)
    assert server.runs()[0]["warning_count"] == 1


def test_a_misspelt_id_notes_nothing_so_backfill_still_works(server, orders):
    assert "item.idd" in start_poll(server, orders.read(), id="{{ item.idd }}")["error"]["message"]
    save_poll(server, orders.read(), id="{{= `#${item.id}` }}", backfill=True)
    eventually(lambda: started(server) == ["#1", "#2"])


def test_items_wait_while_it_is_paused(server, orders, receiver):
    start_poll(server, orders.read())
    orders.add(3)
    held = hold(Reply(body={"orders": list(orders.items)}))
    receiver.on("/orders", held, Reply(body={"orders": []}))
    save_poll(server, orders.read(), every="1s")
    receiver.wait_for(2)
    assert expect(server.post("/v1/automations/orders/pause"), 200)["next_run_at"] is None
    held.release()
    eventually(lambda: polling(server)["waiting"] == 1)
    server.restart()
    assert server.runs() == []
    expect(server.post("/v1/automations/orders/resume"), 200)
    eventually(lambda: started(server) == texts(3))


def test_a_poll_by_hand_works_while_paused_and_follows_an_open_one(server, orders, receiver):
    held = hold(Reply(body={"orders": []}))
    receiver.on("/orders", held, orders.page)
    save_poll(server, orders.read())
    receiver.wait_for()
    expect(server.post("/v1/automations/orders/pause"), 200)
    assert expect(server.post("/v1/automations/orders/poll"), 202)["phase"] == "reading"
    held.release()
    eventually(lambda: started(server) == texts(1, 2))


def test_an_item_that_concurrency_turns_away_gets_its_run_later(server, orders):
    beside = {"concurrency": {"limit": 1, "on_limit": "skip"}}
    last = start_poll(server, orders.read(since=True), backfill=True, steps=[gate()], beside=beside)
    assert (last["started"], last["left"]) == (1, 1)
    server.approve(server.pending(server.runs()[0]))
    eventually(lambda: poll(server)["started"] == 1)
    assert started(server) == texts(1, 2)


def test_many_items_start_once_each_and_in_order_through_kills(server, orders, receiver):
    count = 1200
    beside = {"concurrency": 1}
    start_poll(server, orders.read(per_page=500, since=True), steps=[gate()], beside=beside)
    orders.add(*range(3, count + 3))
    receiver.on("/orders", orders.page, hold(), orders.page)
    expect(server.post("/v1/automations/orders/poll"), 202)
    receiver.wait_for(3)
    server.kill()
    server.start()
    for least in (1, count // 2):
        eventually(lambda n=least: server.automation("orders")["stats"]["runs"] >= n)
        server.kill()
        server.start()
    assert settled(server)["started"] == count
    assert poll(server)["outcome"] == "nothing_new"
    assert started(server) == texts(*range(3, count + 3))


def test_a_run_by_hand_takes_an_item_and_a_dry_run_the_newest(server, orders, receiver):
    steps = [write_step("tell", receiver.url + "/told", {"order": "{{ stimulus.id }}"})]
    start_poll(server, orders.read(), steps=steps)
    path = "/v1/automations/orders/runs?wait=10s"
    assert "needs an item" in problem(server.post(path), 422)["detail"]
    dry = expect(server.post(path + "&dry_run=true"), 200)
    (rehearsed,) = server.transcript(dry, "rehearsed")
    assert rehearsed["action"]["body"] == {"order": 2}
    server.run("orders", {"id": 3})
    orders.add(3)
    poll(server)
    assert [call.json for call in receiver.wait_for(2, "/told")] == [{"order": 3}] * 2


def test_a_poll_ends_with_its_stimulus_or_its_automation(server, orders, receiver):
    for end in (
        lambda: server.save("orders", steps=[gate()]),
        lambda: expect(server.delete("/v1/automations/orders"), 204),
    ):
        receiver.on("/orders", hold())
        calls = len(receiver.calls())
        save_poll(server, orders.read(), backfill=True)
        call = receiver.wait_for(calls + 1)[-1]
        end()
        eventually(lambda open_call=call: open_call.hung_up)
        assert server.runs() == []
    server.save("plain", steps=[gate()])
    for send in (server.get, server.post):
        assert "does not poll" in problem(send("/v1/automations/plain/poll"), 409)["detail"]


def test_a_slip_in_the_definition_is_named(server):
    for change, path, words in [
        ({"http": None}, "stimulus", "exactly one read"),
        ({"http": {"url": "http://127.0.0.1:9/", "method": "POST"}}, "stimulus.http", "only reads"),
        (
            {"http": {"url": "http://127.0.0.1:9/{{ stimulus.a }}"}},
            "stimulus.http.url",
            "poll.since",
        ),
        ({"http": {"url": "http://127.0.0.1:9/{{ poll.sinse }}"}}, "stimulus.http.url", "since"),
        ({"id": "item.id"}, "stimulus.id", "the same every time"),
        ({"id": "{{ stimulus.id }}"}, "stimulus.id", "made from `item`"),
        ({"id": "{{ item.id }} {{ poll.since }}"}, "stimulus.id", "made from `item`"),
        ({"every": None}, "stimulus.every", "every"),
        ({"order": "newest"}, "stimulus.order", "newest_first"),
    ]:
        stimulus = stimulus_of({"http": {"url": "http://127.0.0.1:9/"}}) | change
        body = {"stimulus": stimulus, "steps": [gate()]}
        (error,) = problem(server.put("/v1/automations/slip", body), 422)["errors"]
        assert error["path"] == path and words in error["message"], error
