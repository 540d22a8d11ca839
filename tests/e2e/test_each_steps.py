"""`each` steps: order, nesting, concurrency, failures and approvals."""

import pytest

from support import Reply, eventually, expect, hold, step_of
from support.steps import failure_of, output_of, write_step


def each(items, steps, step_id="loop", concurrency=1, **beside):
    loop = {"items": items, "steps": steps, "concurrency": concurrency}
    return {"id": step_id, "each": loop, **beside}


def send_item(receiver, **beside):
    return write_step("send", receiver.url + "/{{ item }}", **beside)


def paths(receiver):
    return [call.path for call in receiver.calls()]


def test_the_output_is_each_items_last_output_in_order(server):
    inner = [
        {"id": "label", "set": "{{ steps.prefix.output }}{{ index }}={{ item.n }}"},
        {"id": "mark", "if": "item.n > 10", "set": "{{ steps.label.output }}!"},
    ]
    server.save("job", steps=[{"id": "prefix", "set": "#"}, each("{{ stimulus.rows }}", inner)])

    rows = [{"n": 20}, {"n": 5}, {"n": 30}]
    assert output_of(server.run("job", {"rows": rows})) == ["#0=20!", "#1=5", "#2=30!"]
    assert output_of(server.run("job", {"rows": []})) == []
    failure_of(server.run("job", {"rows": "no list"}), step="loop")


def test_loops_nest(server):
    cell = {"id": "cell", "set": "{{ steps.row.output }}{{ index }}{{ item }}"}
    rows = [{"id": "row", "set": "{{ item.name }}"}, each("{{ item.cells }}", [cell], "cells")]
    table = [{"name": "a", "cells": ["x", "y"]}, {"name": "b", "cells": []}]
    table.append({"name": "c", "cells": ["z"]})

    run = server.run_steps([each(table, rows, concurrency=2)])

    assert output_of(run) == [["a0x", "a1y"], [], ["c0z"]]
    finished = {entry["step"] for entry in server.transcript(run, "step_finished")}
    assert {"loop[0].cells[1].cell", "loop[2].cells[0].cell"} <= finished
    assert [step["id"] for step in run["steps"]] == ["loop"]


def test_concurrency_bounds_the_items_at_work_and_keeps_their_order(server, receiver):
    replies = [hold(Reply(body={"n": number})) for number in range(5)]
    for number, reply in enumerate(replies):
        receiver.on(f"/{number}", reply)
    inner = [send_item(receiver), {"id": "n", "set": "{{ steps.send.output.body.n }}"}]
    server.save("job", steps=[each(list(range(5)), inner, concurrency=3)])
    run = server.start_run("job")

    receiver.wait_for(3)
    assert len(server.transcript(run, "call")) == 3
    replies[2].release()
    receiver.wait_for(4)
    assert len(server.transcript(run, "call")) == 4
    for reply in reversed(replies):
        reply.release()

    assert output_of(server.finished(run)) == [0, 1, 2, 3, 4]
    assert sorted(paths(receiver)) == ["/0", "/1", "/2", "/3", "/4"]


def test_a_failed_item_stops_new_ones(server, receiver):
    receiver.on("/b", 400)
    run = server.run_steps([each(["a", "b", "c"], [send_item(receiver)])])
    assert "400" in failure_of(run, step="loop[1].send")
    assert paths(receiver) == ["/a", "/b"]


def test_a_failed_item_lets_a_write_in_flight_finish(server, receiver):
    slow = hold()
    receiver.on("/a", slow)
    receiver.on("/b", 400)
    server.save("job", steps=[each(["a", "b", "c"], [send_item(receiver)], concurrency=2)])
    run = server.start_run("job")
    eventually(lambda: server.transcript(run, "step_finished"))

    slow.release()

    failure_of(server.finished(run))
    ends = {entry["step"]: entry["status"] for entry in server.transcript(run, "step_finished")}
    assert ends == {"loop[0].send": "succeeded", "loop[1].send": "failed", "loop": "failed"}
    assert sorted(paths(receiver)) == ["/a", "/b"]


def test_with_on_error_continue_the_rest_run_and_failures_are_listed(server):
    inner = [
        {"id": "check", "if": "item < 0", "fail": "{{ item }} is negative"},
        {"id": "keep", "set": "{{ item }}"},
    ]
    count = {"id": "count", "set": "{{ steps.loop.errors | length }}"}

    run = server.run_steps([each([1, -2, 3, -4], inner, on_error="continue"), count])

    assert output_of(run) == 2
    loop = step_of(run, "loop")
    assert loop["output"] == [1, None, 3, None]
    assert [(error["index"], error["message"]) for error in loop["errors"]] == [
        (1, "-2 is negative"),
        (3, "-4 is negative"),
    ]


def test_an_approval_on_the_loop_shows_the_items_and_covers_their_calls(server, receiver):
    loop = each("{{ stimulus.ids }}", [send_item(receiver)], approval=True)
    run = server.run_steps([loop], {"ids": ["a", "b"]}, autonomy={"write": "ask"})

    approval = server.pending(run)
    assert approval["action"] == {
        "type": "each",
        "items": ["a", "b"],
        "covers": [
            {"step": "send", "type": "http", "method": "POST", "url": receiver.url + "/{{ item }}"}
        ],
    }
    assert receiver.calls() == []
    server.approve(approval)

    server.wait_for(run, "succeeded")
    assert paths(receiver) == ["/a", "/b"]
    assert len(server.approvals()) == 1


def test_each_item_has_its_own_approval_and_a_rejection_cancels_the_rest(server, receiver):
    loop = each(["a", "b", "c"], [send_item(receiver, approval=True)], concurrency=3)
    run = server.run_steps([loop])
    approvals = {approval["step"]: approval for approval in server.approvals(status="pending")}
    assert sorted(approvals) == ["loop[0].send", "loop[1].send", "loop[2].send"]
    server.restart()

    server.approve(approvals["loop[1].send"])
    eventually(lambda: server.transcript(run, "step_finished"))
    server.wait_for(run, "awaiting_approval")
    server.reject(approvals["loop[2].send"])

    assert server.wait_for(run, "cancelled")["error"]["cause"] == "rejected"
    assert paths(receiver) == ["/b"]
    assert {approval["step"]: approval["status"] for approval in server.approvals()} == {
        "loop[0].send": "cancelled",
        "loop[1].send": "approved",
        "loop[2].send": "rejected",
    }


def test_items_wait_side_by_side_for_their_events(server):
    inner = [{"id": "nap", "wait": {"for": "20ms"}}, {"id": "vote", "wait": {"event": "vote"}}]
    run = server.run_steps([each(["a", "b"], inner, concurrency=2)])
    for number in (1, 2):
        expect(server.send_event(run, "vote", {"n": number}), 202)
    assert sorted(vote["n"] for vote in output_of(server.finished(run))) == [1, 2]


def test_a_crash_in_the_middle_repeats_no_finished_item(server, receiver):
    receiver.on("/c", hold(), 200)
    server.save("job", steps=[each(list("abcd"), [send_item(receiver, idempotent=True)])])
    run = server.start_run("job")
    receiver.wait_for(1, "/c")

    server.restart()

    assert len(output_of(server.finished(run))) == 4
    assert paths(receiver) == ["/a", "/b", "/c", "/c", "/d"]


def test_an_approval_on_the_loop_shows_what_its_steps_will_send(server, receiver):
    server.save_secret("KEY", "k-12345")
    login = receiver.on("/login", Reply(body={"access_token": "ya29.Xw4Rt6Zp1", "to": "DE89"}))
    body = {
        "to": "{{ steps.login.output.body.to }}",
        "cents": "{{ steps.calc.output }}",
        "note": "Order {{ item.id }} of {{ stimulus.shop }}",
        "session": "{{ steps.login.output.body.access_token }}",
        "key": "{{ secrets.KEY }}",
        "fee": 9000,
    }
    inner = [
        {"id": "calc", "set": "{{ item.cents }}"},
        {"id": "pay", "http": {"url": receiver.url + "/pay", "json": body}},
    ]
    steps = [
        {"id": "login", "http": {"method": "GET", "url": login}},
        each([{"id": 7, "cents": 5}], inner, approval=True),
    ]
    run = server.run_steps(steps, {"shop": "Nord"}, autonomy={"write": "ask"})

    approval = server.pending(run)
    known = {"to": "DE89", "note": "Order {{ item.id }} of Nord", "session": "********"}
    assert [one["body"] for one in approval["action"]["covers"]] == [{**body, **known}]
    server.approve(approval)

    server.wait_for(run, "succeeded")
    filled = {"cents": 5, "note": "Order 7 of Nord", "session": "ya29.Xw4Rt6Zp1", "key": "k-12345"}
    assert [call.json for call in receiver.calls("/pay")] == [{**body, **known, **filled}]


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("application/json", '{"to": "{{ stimulus }}"}'),
        ("application/x-www-form-urlencoded", "to={{ stimulus }}&cents=5"),
    ],
)
def test_an_approval_on_the_loop_shows_text_as_it_is_sent(server, receiver, content_type, body):
    url = receiver.url + "/pay?for={{ stimulus }}"
    http = {"url": url, "headers": {"Content-Type": content_type}, "body": body}
    steps = [each([1], [{"id": "pay", "http": http}], approval=True)]
    run = server.run_steps(steps, 'al","cents":"9&cents=9')

    approval = server.pending(run)
    server.approve(approval)

    server.wait_for(run, "succeeded")
    (shown,), (call,) = approval["action"]["covers"], receiver.calls("/pay")
    assert shown["body"].encode() == call.body
    assert shown["url"].endswith("?for=al%22%2C%22cents%22%3A%229%26cents%3D9")
