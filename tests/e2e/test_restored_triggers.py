"""The server that a backup came from may have fired a slot, a burst or a check since."""

from datetime import UTC, datetime, timedelta

import pytest

from archives import Target, back_up
from controls import save_shop
from support import eventually, expect, sleep_until
from support.clock import Clock
from support.steps import output_of, write_step
from triggers import Hook, ticks
from watchers import ASK, check_now, ended_check, finish, start_watcher, the_question


@pytest.fixture
def restore(server, make_embedded_server):
    """`restore(backup)` ends the server, and gives one that was restored from that backup."""

    def restored(backup):
        target = Target(make_embedded_server, server)
        target.server.env |= server.env
        server.kill()
        target.restore(backup)
        return target.server.start()

    return restored


def approve_doubt(server, run):
    doubt = server.pending(run)
    assert (doubt["kind"], doubt["step"]) == ("in_doubt", "pay")
    server.approve(doubt)
    output_of(server.finished(run))


def test_a_slot_since_the_backup_is_in_doubt_under_the_same_key(server, restore, receiver):
    steps = [write_step("pay", receiver.url, {"slot": "{{ trigger.time }}"})]
    stimulus = {"type": "schedule", "every": "4s", "missed": "all"}
    server.save("rent", stimulus=stimulus, steps=steps)
    backup = back_up(server)
    paid = receiver.wait_for(len(receiver.calls()) + 1)[-1]
    restored = restore(backup)

    def calls_for(slot):
        return [call for call in receiver.calls() if call.json["slot"] == slot]

    slot = paid.json["slot"]
    (again,) = eventually(lambda: [r for r in restored.runs() if r["trigger"]["time"] == slot])
    assert restored.pending(again) and len(calls_for(slot)) == 1
    approve_doubt(restored, again)
    assert [call.key for call in calls_for(slot)] == [paid.key] * 2

    next_slot = restored.automation("rent")["next_run_at"]
    sleep_until(next_slot)
    (unasked,) = eventually(lambda: calls_for(next_slot))
    assert unasked.key != paid.key


def test_a_burst_is_in_doubt_under_the_same_key_and_its_replay_is_not(
    server, restore, receiver, tmp_path
):
    steps = [write_step("pay", receiver.url, {"total": "{{ stimulus.total }}"})]
    hook = Hook(server, beside={"debounce": {"for": "1h"}, "steps": steps})
    hook.send({"total": 10})
    delivery = hook.send({"total": 12})
    backup = back_up(server)
    assert receiver.calls() == []
    server.env |= Clock(tmp_path).set_to((datetime.now(UTC) + timedelta(hours=2)).isoformat())
    server.restart()
    receiver.wait_for()
    restored = restore(backup)

    (again,) = ticks(restored, "hook", at_least=1)
    assert restored.pending(again) and len(receiver.calls()) == 1
    approve_doubt(restored, again)
    replay = expect(restored.post(f"/v1/deliveries/{delivery['id']}/replay"), 202)
    output_of(restored.finished(replay))
    first, second, replayed = receiver.calls()
    assert first.json == second.json == replayed.json == {"total": 12}
    assert first.key == second.key != replayed.key


def test_an_event_that_is_sent_again_writes_under_the_same_key(server, restore, receiver):
    hook = Hook(server, beside={"steps": [write_step("pay", receiver.url)]})
    backup = back_up(server)
    server.finished(hook.run({"total": 12}, {"X-Event-Id": "evt_1"}))
    restored = restore(backup)
    for count, event in enumerate(["evt_1", "evt_2"], 2):
        expect(restored.deliver(hook.token, {"total": 12}, headers={"X-Event-Id": event}), 202)
        receiver.wait_for(count)
    first, again, other = receiver.calls()
    assert first.key == again.key != other.key


@pytest.fixture
def paying(server, receiver, make_receiver, model):
    save_shop(server, make_receiver())
    model.save_to(server)
    return {"steps": [write_step("pay", receiver.url)]}


def test_a_yes_to_a_question_in_the_backup_is_in_doubt(server, restore, receiver, model, paying):
    model.says(finish(**ASK))
    start_watcher(server, beside=paying)
    backup = back_up(server)
    server.approve(the_question(server))
    receiver.wait_for()
    restored = restore(backup)

    restored.approve(the_question(restored))
    approve_doubt(restored, eventually(lambda: ended_check(restored)["run_id"]))
    first, again = receiver.calls()
    assert first.key == again.key


def test_what_the_first_check_starts_is_in_doubt(server, restore, receiver, model, paying):
    model.says(finish(), 401, finish("act", "Order 1 is late"))
    start_watcher(server, beside=paying)
    restored = restore(back_up(server))

    assert check_now(restored)["outcome"] == "failed"
    approve_doubt(restored, check_now(restored)["run_id"])
    output_of(restored.finished(check_now(restored)["run_id"]))
    assert len({call.key for call in receiver.calls()}) == 2


def test_an_idempotent_write_under_the_runs_id_is_in_doubt_for_a_slot(server, restore, receiver):
    body = {"key": "{{ run.id }}", "slot": "{{ trigger.time }}"}
    steps = [write_step("pay", receiver.url, body, idempotent=True)]
    server.save("rent", stimulus={"type": "schedule", "every": "4s", "missed": "all"}, steps=steps)
    backup = back_up(server)
    slot = receiver.wait_for(len(receiver.calls()) + 1)[-1].json["slot"]
    restored = restore(backup)

    (again,) = eventually(lambda: [r for r in restored.runs() if r["trigger"]["time"] == slot])

    assert restored.pending(again)["kind"] == "in_doubt"
    assert [call.json["slot"] for call in receiver.calls()].count(slot) == 1
