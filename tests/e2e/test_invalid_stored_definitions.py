"""Stored definitions that no longer validate, here because their zone has left tzdata."""

import shutil
from pathlib import Path

import pytest

from controls import requests_to
from support import LOCAL_FLAGS, eventually, expect, problem
from support.clock import Clock
from support.steps import failure_of, gate, output_of, write_step

ZONE = "Pacific/Nauru"
JOB = "/v1/automations/job"
LEAP_DAYS = {"type": "schedule", "cron": "0 3 29 2 *", "timezone": ZONE}
LOCAL_DAY = f'{{{{ trigger.time | date("%F", "{ZONE}") }}}}'


@pytest.fixture
def zones(tmp_path):
    """A database of two zones."""
    folder = tmp_path / "zones"
    (folder / "Pacific").mkdir(parents=True)
    for name in ["UTC", ZONE]:
        shutil.copy(Path("/usr/share/zoneinfo") / name, folder / name)
    (folder / "tzdata.zi").write_text(f"Z UTC 0\nZ {ZONE} 12\n")
    return folder


@pytest.fixture
def server(make_server, zones):
    return make_server(*LOCAL_FLAGS, env={"TZDIR": zones})


def restart_with(server, zones, *names):
    server.stop()
    (zones / "tzdata.zi").write_text("".join(f"Z {name} 0\n" for name in ["UTC", *names]))
    server.start()


def test_it_shows_its_fault_and_can_be_paused_mended_and_deleted(server, zones, receiver):
    steps = [write_step("post", f"{receiver.url}/notes")]
    for name in ["job", "other"]:
        assert server.save(name, stimulus=LEAP_DAYS, steps=steps)["fault"] is None
    restart_with(server, zones)

    view = server.automation("job")
    assert view["fault"].startswith("stimulus.timezone: ")
    assert view["next_run_at"] is None
    assert [one["fault"] for one in server.items("/v1/automations")] == [view["fault"]] * 2
    failed = server.run("job")
    assert view["fault"] in failure_of(failed, "not_configured")
    assert expect(server.post(f"{JOB}/pause"), 200)["state"] == "paused"
    assert view["fault"] in problem(server.post(f"{JOB}/resume"), 409)["detail"]
    expect(server.delete("/v1/automations/other"), 204)
    assert receiver.calls() == []

    mended = expect(server.put(JOB, {**view, "stimulus": {**LEAP_DAYS, "timezone": "UTC"}}), 200)
    assert (mended["fault"], mended["state"]) == (None, "paused")
    assert expect(server.post(f"{JOB}/resume"), 200)["next_run_at"]
    output_of(expect(server.retry(failed), 200))
    assert requests_to(receiver) == ["POST /notes"]


def test_a_schedule_skips_once_and_goes_on_when_its_zone_is_back(server, zones, receiver, tmp_path):
    clock = Clock(tmp_path)
    steps = [write_step("post", f"{receiver.url}/notes")]
    slot = server.save("job", stimulus=LEAP_DAYS, steps=steps)["next_run_at"]
    server.env.update(clock.set_to(slot))
    server.env["CLOCK_SHIFT"] += 10
    restart_with(server, zones)

    (skipped,) = eventually(lambda: server.deliveries("job"), what="a skipped slot")
    assert skipped["outcome"] == "skipped"
    assert ZONE in skipped["reason"]
    assert server.runs("job") == []

    server.env["CLOCK_SHIFT"] += 120
    restart_with(server, zones, ZONE)
    receiver.wait_for(1)
    assert [one["outcome"] for one in server.deliveries("job")] == ["started", "skipped"]
    assert server.automation("job")["next_run_at"] > slot


def test_runs_fail_with_the_fault_and_can_be_retried(server, zones, receiver):
    def save(day):
        post = write_step("post", f"{receiver.url}/notes", {"day": day, "n": "{{ stimulus.n }}"})
        server.save("job", stimulus={"type": "webhook"}, steps=[gate(), post])

    save(LOCAL_DAY)
    suspended = server.run("job", {"n": 1})
    restart_with(server, zones)

    problem(server.decide(server.pending(suspended), "approve"), 409)
    assert ZONE in failure_of(server.finished(suspended), "not_configured")
    expect(server.deliver(server.webhook("job")["token"], {"n": 2}), 202)
    delivered = server.finished(server.deliveries("job")[0]["run_id"])
    assert ZONE in failure_of(delivered, "not_configured")
    assert receiver.calls() == []

    save("today")
    for failed in [suspended, delivered]:
        again = expect(server.retry(failed), 202)
        server.approve(server.pending(again))
        output_of(server.finished(again))
    assert [call.json["n"] for call in receiver.calls()] == [1, 2]


@pytest.mark.embedded_store("verifies the stopped store's files")
def test_the_store_is_still_sound(server, zones):
    server.save("job", stimulus=LEAP_DAYS, steps=[gate()])
    restart_with(server, zones)
    server.stop()

    report = server.cli("verify", "--data", server.data, env={"TZDIR": zones}).stdout
    assert "is sound" in report
    assert 'version 1 of the automation "job": stimulus.timezone' in report
