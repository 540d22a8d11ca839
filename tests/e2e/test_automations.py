"""An automation's life: versions, pausing, titles, figures and deletion."""

import base64
import random

import pytest

from support import PATIENCE, eventually, expect, hold, parse_time, problem
from support.steps import failure_of, gate, output_of, write_step

WEBHOOK = {"type": "webhook"}
ONE = [{"id": "one", "set": 1}]


def test_each_change_is_a_version_and_an_unchanged_put_is_none(server):
    path = "/v1/automations/job"
    created = expect(server.put(path, {"steps": ONE}), 201)
    assert created["id"].startswith("aut_")
    assert (created["name"], created["version"], created["state"]) == ("job", 1, "active")
    assert created["created_by"] == "owner@localhost"
    assert created["stimulus"]["type"] == "on_demand"
    assert created["warnings"] == []

    spelled_out = {"enabled": True, "stimulus": {"type": "on_demand"}, "steps": ONE}
    assert expect(server.put(path, spelled_out), 200) == created
    changed = expect(server.put(path, {"title": "Second", "steps": ONE}), 200)

    assert (changed["id"], changed["version"]) == (created["id"], 2)
    assert changed["created_at"] == created["created_at"]
    server.restart()
    history = server.items(f"{path}/versions", limit=1)
    assert [(one["version"], one["definition"]["title"]) for one in history] == [
        (2, "Second"),
        (1, "job"),
    ]
    (listed,) = server.items("/v1/automations")
    assert listed["title"] == "Second"
    assert "steps" not in listed


def test_a_run_finishes_on_the_version_it_began_with(server):
    old = server.run_steps([gate(), {"id": "say", "set": "old"}])
    new = server.run_steps([{"id": "other", "set": "new"}])
    server.restart()

    server.approve(server.pending(old))

    old = server.finished(old)
    assert (old["version"], output_of(old)) == (1, "old")
    assert (new["version"], output_of(new)) == (2, "new")


def test_a_paused_automation_starts_nothing_but_runs_by_hand(server):
    server.save("job", stimulus=WEBHOOK, steps=ONE)
    token = server.webhook("job")["token"]

    paused = expect(server.post("/v1/automations/job/pause"), 200)
    assert (paused["state"], paused["version"]) == ("paused", 1)
    server.restart()
    expect(server.deliver(token, {"n": 1}), 202)
    assert server.runs("job") == []
    assert output_of(server.run("job")) == 1

    assert expect(server.post("/v1/automations/job/resume"), 200)["state"] == "active"
    expect(server.deliver(token, {"n": 1}), 202)
    assert [run["trigger"]["type"] for run in server.runs("job")] == ["webhook", "on_demand"]


def test_enabled_acts_on_create_and_when_it_changes(server):
    def state_after_saving(enabled, title="Job"):
        return server.save("job", enabled=enabled, title=title, steps=ONE)["state"]

    assert state_after_saving(False) == "paused"
    assert state_after_saving(True) == "active"
    server.post("/v1/automations/job/pause")
    assert state_after_saving(True) == "paused"
    assert state_after_saving(True, title="Edited") == "paused"
    assert state_after_saving(False) == "paused"
    server.post("/v1/automations/job/resume")
    assert state_after_saving(False) == "active"


def test_run_titles_come_from_the_template(server):
    server.save("job", title="Refunds", run_title="Refund {{ stimulus.order.id }}", steps=ONE)
    assert server.run("job", {"order": {"id": 17}})["title"] == "Refund 17"

    untitled = server.run("job", {})
    assert output_of(untitled) == 1
    assert untitled["title"].startswith("Refunds")


def test_default_titles_tell_two_alerts_apart(server):
    server.save("job", title="Alerts", stimulus=WEBHOOK, steps=ONE)
    for title in ("Disk is full", "Queue is stuck"):
        expect(server.deliver(server.webhook("job")["token"], {"title": title}), 202)

    second, first = (run["title"] for run in server.runs("job"))

    assert "Alerts" in first and "Disk is full" in first
    assert "Alerts" in second and "Queue is stuck" in second


def test_stats_count_runs_successes_and_cost(server, model):
    model.save_to(server)
    steps = [
        {"id": "think", "agent": {"prompt": "Think"}},
        {"id": "bad", "if": "stimulus.bad exists", "fail": "bad"},
        {**gate(), "if": "stimulus.ask exists"},
    ]
    fresh = server.save("job", steps=steps)
    no_checks = {"quiet_checks": 0, "failed_checks": 0}
    assert fresh["stats"] == {"cost_usd": 0, "runs": 0, "success_rate": None, **no_checks}
    assert (fresh["last_run"], fresh["next_run_at"]) == (None, None)

    expect(server.cancel(server.run("job", {"ask": True})), 200)
    for stimulus in ({}, {}, {}, {"bad": True}):
        last = server.run("job", stimulus)

    for _ in range(2):
        view = server.automation("job")
        assert view["stats"] == {
            "cost_usd": 0.003,
            "runs": 5,
            "success_rate": 0.75,
            **no_checks,
        }
        assert (view["last_run"]["id"], view["last_run"]["status"]) == (last["id"], "failed")
        server.restart()


def test_a_draft_saves_with_a_warning_and_its_runs_fail_at_once(server):
    assert server.save("job", title="Some day")["warnings"]
    run = server.run("job")
    failure_of(run, "no_prompt")
    assert run["steps"] == []


def test_inputs_check_the_body_and_fill_in_defaults(server):
    inputs = {
        "city": {"type": "string", "required": True},
        "days": {"type": "integer", "default": 3},
    }
    server.save("job", stimulus={"type": "on_demand", "inputs": inputs}, steps=ONE)

    assert server.run("job", {"city": "Oslo"})["stimulus"] == {"city": "Oslo", "days": 3}
    errors = problem(server.post("/v1/automations/job/runs", {"days": "many"}), 422)["errors"]
    assert sorted(error["path"] for error in errors) == ["city", "days"]
    assert len(server.runs("job")) == 1


def test_deleting_removes_the_automation_with_all_that_belongs_to_it(server, receiver):
    steps = [
        {**gate(), "if": "stimulus.ask exists"},
        write_step("pay", receiver.on("/pay", hold())),
        write_step("mail", receiver.url + "/mail"),
    ]
    old = server.save("job", stimulus=WEBHOOK, steps=steps)
    token = server.webhook("job")["token"]
    suspended, running = server.run("job", {"ask": True}), server.start_run("job")
    approval = server.pending(suspended)
    (call,) = receiver.wait_for(1)
    bystander = server.run_steps(ONE, name="other")

    expect(server.delete("/v1/automations/job"), 204)

    eventually(lambda: call.hung_up)
    for _ in range(2):
        problem(server.get("/v1/automations/job"), 404)
        for run in (suspended, running):
            problem(server.get(f"/v1/runs/{run['id']}"), 404)
        problem(server.decide(approval, "approve"), 404)
        assert server.approvals() == []
        assert [run["id"] for run in server.runs()] == [bystander["id"]]
        server.restart()

    new = server.save("job", stimulus=WEBHOOK, steps=ONE)
    assert (new["version"], new["stats"]["runs"]) == (1, 0)
    assert new["id"] != old["id"]
    assert parse_time(new["created_at"]) > parse_time(old["created_at"])
    expect(server.deliver(token, {}), 202)
    assert server.runs("job") == []
    assert len(receiver.calls()) == 1


def test_disk_space_comes_back_after_deleting_200_mb_of_runs(server):
    kept = server.run_steps(ONE, name="other")
    server.save("job", stimulus=WEBHOOK, steps=ONE)
    token = server.webhook("job")["token"]
    dice = random.Random(1)
    for _ in range(100):
        noise = base64.b64encode(dice.randbytes(1_500_000))  # 2 MB that hardly compress.
        expect(server.deliver(token, data=b'{"noise":"' + noise + b'"}'), 202)
    assert server.disk_use() > 140e6

    expect(server.delete("/v1/automations/job"), 204)

    def shrunk():
        assert server.disk_use() < 30e6
        return True

    eventually(shrunk, timeout=3 * PATIENCE)
    assert server.get_run(kept) == kept


@pytest.mark.parametrize("text", ["steps: [{id: a, sett: 1}]", "steps: [", ""])
def test_a_drafts_faults_are_no_refusal_but_only_in_a_dry_run(server, text):
    def put(query):
        return server.put(f"/v1/automations/job?{query}", data=text)

    errors = problem(put("dry_run=true"), 422)["errors"]

    assert errors and expect(put("dry_run=true&draft=true"), 202) == {"errors": errors}
    assert problem(put("draft=true"), 422)["errors"] == errors
    assert server.items("/v1/automations") == []
