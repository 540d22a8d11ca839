"""Neither `poll.since` nor paging makes a poll miss an item, or take an old one for new."""

from datetime import UTC, datetime, timedelta

import pytest

from polls import Orders, poll, polling, save_poll, settled, start_poll, started, texts
from support import Reply, eventually
from support.clock import Clock

HOUR = 3600


@pytest.fixture
def orders(receiver):
    return Orders(receiver, 1, 2)


@pytest.fixture
def move_clock(server, orders, tmp_path):
    """`move_clock(seconds)` restarts the server that far from the true time, as is the service."""
    clock = Clock(tmp_path)

    def move(seconds):
        orders.clock_offset = seconds
        server.env |= clock.set_to((datetime.now(UTC) + timedelta(seconds=seconds)).isoformat())
        server.restart()

    return move


def test_an_old_item_that_is_edited_is_not_new_and_one_that_is_listed_late_is(server, orders):
    orders.add(3, age=100 * HOUR)
    assert start_poll(server, orders.read(since=True))["since"] == "1970-01-01T00:00:00Z"
    assert poll(server)["listed"] == 2
    orders.items[0]["at"] = orders.now()
    orders.add(4, age=300)
    poll(server)
    assert started(server) == texts(4)


def test_since_goes_by_the_clock_of_a_service_that_is_behind(server, orders):
    orders.clock_offset = -5 * HOUR
    start_poll(server, orders.read(since=True))
    orders.add(3)
    poll(server)
    assert started(server) == texts(3)


def test_since_stays_through_failures_and_empty_replies(server, orders, receiver, move_clock):
    start_poll(server, orders.read(since=True), every="30d")
    orders.add(3)
    move_clock(5 * HOUR)
    for reply in (Reply(404), Reply(body={"orders": []}), Reply(204)):
        receiver.on("/orders", reply)
        poll(server)
    orders.mend()
    assert poll(server)["started"] == 1
    assert poll(server)["listed"] == 0


def test_an_item_that_slips_between_two_pages_is_found_by_the_next_poll(server, orders, move_clock):
    start_poll(server, orders.read(per_page=2, since=True), every="30d")
    orders.add(3, 4, 5, 6)
    move_clock(5 * HOUR)
    orders.before_page[2] = lambda: orders.remove(6)
    poll(server)
    assert started(server) == texts(3, 5, 6)
    orders.before_page[2] = lambda: orders.add(7)
    assert poll(server)["warnings"] == []
    poll(server)
    assert started(server) == texts(3, 5, 6, 4, 7)


def test_raising_max_pages_finds_the_items_that_were_too_many(server, orders):
    start_poll(server, orders.read(per_page=2, max_pages=2))
    orders.add(3, 4, 5)
    assert "max_pages" in poll(server)["error"]["message"]
    save_poll(server, orders.read(per_page=2, max_pages=3))
    eventually(lambda: started(server) == texts(3, 4, 5))


def test_a_list_too_long_to_note_is_noted_from_now(server, orders):
    orders.items.clear()
    orders.add(*range(10), age=HOUR)
    first = start_poll(server, orders.read(per_page=2, since=True, max_pages=2))
    assert first["outcome"] == "noted" and "too long" in first["warnings"][0]
    orders.add("new")
    poll(server)
    assert started(server) == ["new"]


def test_a_list_that_is_cut_says_so(server, orders, receiver):
    start_poll(server, orders.read(per_page=2, limit=2))
    orders.add(3)
    assert poll(server)["warnings"] == []
    orders.add(4, 5, 6)
    assert "may have been missed" in poll(server)["warnings"][0]
    assert [run["warning_count"] for run in server.runs()] == [0, 1, 0]

    unpaged = {"http": {"url": orders.url + "?per_page=2"}, "items": "body.orders"}
    first = start_poll(server, unpaged, name="rising", order="oldest_first")
    assert "would never be seen" in first["error"]["message"]
    receiver.on("/orders", Reply(body={"orders": orders.items, "has_more": True}))
    assert "would never be seen" in poll(server, "rising")["error"]["message"]


def test_an_id_is_kept_400_days_after_it_was_last_listed(server, orders, move_clock):
    start_poll(server, orders.read(), every="365d")
    day = 24 * HOUR
    gone = orders.items.pop()
    for days in (300, 600):
        move_clock(days * day)
        poll(server)
    orders.items.append(gone)
    poll(server)
    assert started(server) == texts(1)
    move_clock(1100 * day)
    eventually(lambda: polling(server)["last_poll"]["outcome"] == "noted")
    assert "400 days" in settled(server)["warnings"][0]
    assert started(server) == texts(1)


def test_since_recovers_from_a_clock_that_was_ahead(server, orders, move_clock):
    start_poll(server, orders.read(since=True))
    move_clock(1000 * HOUR)
    poll(server)
    move_clock(0)
    orders.add(3)
    poll(server)
    assert started(server) == texts(3)
