"""The clock jumps a year forward, and back."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from support import eventually, expect, parse_time
from support.clock import Clock
from support.steps import write_step
from triggers import DONE, Hook
from watchers import asleep, check_now, checks, start_watcher

DAY = 86400


@pytest.fixture(scope="module")
def clock(tmp_path_factory):
    return Clock(tmp_path_factory.mktemp("clock"))


@pytest.fixture
def jump(server, clock):
    """`jump(days)` restarts the server with a clock that is so far ahead."""

    def restart(days):
        server.env |= clock.set_to((datetime.now(UTC) + timedelta(days)).isoformat())
        server.restart()

    return restart


def is_about_now(moment, within=60):
    return abs(parse_time(moment) - time.time()) < within


def test_schedules_plan_again_from_now(server, receiver, jump):
    steps = [write_step("report", receiver.url, {"slot": "{{ trigger.time }}"})]
    server.save("often", stimulus={"type": "schedule", "every": "1s"}, steps=steps)
    jump(365)
    server.save("daily", stimulus={"type": "schedule", "cron": "0 9 * * *"}, steps=steps)
    eventually(lambda: any(not is_about_now(call.json["slot"]) for call in receiver.calls()))
    server.kill()
    before = len(receiver.calls())
    jump(0)

    eventually(lambda: any(is_about_now(c.json["slot"]) for c in receiver.calls()[before:]))
    eventually(lambda: is_about_now(server.automation("daily")["next_run_at"], within=DAY + 60))
    view = server.automation("often")
    assert is_about_now(view["last_run"]["created_at"]) and is_about_now(view["next_run_at"])


def test_bursts_end_and_equal_bodies_count_again(server, receiver, jump):
    jump(365)
    steps = [write_step("report", receiver.url, {"pr": "{{ stimulus.pr }}"})]
    debounce = {"for": "1h", "key": "{{ stimulus.pr }}"}
    bursts = Hook(server, "bursts", {"debounce": debounce, "steps": steps})
    for number in range(20):
        bursts.send({"pr": number})
    bursts.edit({"debounce": {**debounce, "for": "100ms"}, "steps": steps})
    alarm = Hook(server, "alarm", body_dedupe_window="100ms")
    alarm.run({"disk": "full"})
    alarm.run({}, {"X-Event-Id": "e1"})
    jump(0)

    eventually(lambda: len(receiver.calls()) == 20, what="the bursts")
    assert sorted(call.json["pr"] for call in receiver.calls()) == list(range(20))
    eventually(lambda: alarm.post({"disk": "full"}) and len(alarm.runs()) > 2)
    expect(alarm.post({}, {"X-Event-Id": "e1"}), 200)
    latest = server.automation("alarm")["last_run"]
    assert is_about_now(latest["created_at"]) and is_about_now(latest["ended_at"])
    assert server.get_run(latest)["stimulus"] == {"disk": "full"}


def test_an_event_that_was_put_off_is_sent(server, receiver, jump):
    secret = "whsec_" + "c2lnbmluZyBzZWNyZXQgb2YgYSB0ZXN0"
    server.save("ops", "subscriptions", url=receiver.on("/ops", 503), signing_secret=secret)
    jump(365)
    run = server.run_steps(DONE)
    deliveries = "/v1/subscriptions/ops/deliveries"
    eventually(lambda: any(one["error"] for one in server.items(deliveries)))
    server.kill()
    tries = len(receiver.calls())
    receiver.on("/ops", 200)
    jump(0)
    assert receiver.wait_for(tries + 1)[-1].json["data"]["id"] == run["id"]


@pytest.mark.usefixtures("quiet_watch")
def test_a_watcher_checks_again_at_its_usual_pace(server, model, jump):
    jump(365)
    start_watcher(server)
    asleep(server)
    jump(0)

    eventually(lambda: [check["outcome"] for check in checks(server)] == ["quiet"] * 2)
    assert is_about_now(check_now(server)["created_at"])
    assert is_about_now(asleep(server), within=3700)
    assert len(model.requests()) == 3
