"""Filters read decimal text as a number, and never guess at what has no order."""

import json

import pytest

from commands import as_json
from controls import act, save_shop
from support import Reply, expect
from support.steps import failure_of, gate, output_of, write_step
from triggers import Hook

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
def payments(server, receiver):
    """A webhook that pays, and first asks if the total is above 100."""
    steps = [
        {**gate(), "if": "stimulus.total > 100"},
        write_step("pay", receiver.url + "/pay", {"order": "{{ stimulus.order }}"}),
    ]
    return Hook(server, beside={"steps": steps})


def test_a_large_or_missing_total_is_asked_about(server, receiver, payments):
    for body, headers in [
        ("order=1&total=5000", FORM),
        ({"order": "2", "total": "5000.00"}, None),
        ({"order": "3", "Total": 5000}, None),
    ]:
        run = server.wait_for(payments.run(body, headers), "awaiting_approval")
        assert run["status"] == "awaiting_approval"
    assert receiver.calls() == []

    output_of(server.finished(payments.run("order=4&total=99.50", FORM)))
    assert [call.json for call in receiver.calls()] == [{"order": "4"}]


@pytest.mark.parametrize("total", ["$5000", "5,000", [5000], None, True])
def test_a_total_with_no_order_fails_the_step(server, receiver, payments, total):
    run = server.finished(payments.run({"order": "1", "total": total}))

    assert f"`stimulus.total` is {json.dumps(total)}" in failure_of(run, step="gate")
    assert receiver.calls() == []


def test_another_step_is_skipped_for_a_missing_path_and_runs_for_decimal_text(server, receiver):
    steps = [
        write_step(name, f"{receiver.url}/{name}", **{"if": condition})
        for name, condition in [
            ("missing", "stimulus.discount > 0"),
            ("equal", "stimulus.count == 3"),
            ("unequal", "stimulus.count != 3"),
            ("listed", "stimulus.count in [1, 3]"),
            ("quoted", 'stimulus.count < "20"'),
            ("settled", "stimulus.count == 4 and stimulus.note > 1"),
        ]
    ]
    output_of(server.run_steps(steps, {"count": "3", "note": "soon"}))
    assert [call.path for call in receiver.calls()] == ["/equal", "/listed", "/quoted"]


def test_a_trigger_the_trial_and_the_command_agree(server):
    condition = "not (total <= 100)"
    hook = Hook(server, filter=condition)
    for total, matches, decided in [
        ("5000.00", True, True),
        ("7", False, True),
        ("$7", False, False),
    ]:
        payload = {"total": total}
        tried = expect(
            server.post("/v1/filters/test", {"filter": condition, "payload": payload}), 200
        )
        entry = hook.send(payload)
        assert entry["outcome"] == ("started" if matches else "filtered")
        assert (tried["matches"], tried["decided"]) == (matches, decided)
        assert matches or tried["reason"] in entry["reason"]
        assert as_json(server, "filter", condition, "-d", json.dumps(payload), check=False) == tried
    assert tried["reason"] == '`total <= 100` needs a number, but `total` is "$7"'


@pytest.mark.parametrize(
    ("fail_if", "reply", "fails"),
    [
        ('state != "done"', {"error": "x"}, True),
        ('state != "done"', {"state": "done"}, False),
        ("error != null", {"state": "done"}, False),
        ("code != 0", {"state": "done"}, False),
        ("code != 0", {"code": "0"}, False),
        ("failed > 0", {"failed": "some"}, True),
    ],
)
def test_fail_if_takes_no_odd_reply_for_success(server, receiver, fail_if, reply, fails):
    save_shop(
        server, receiver, {"name": "job", "method": "GET", "path": "/job", "fail_if": fail_if}
    )
    receiver.on("/job", Reply(body=reply))

    run = server.run_steps([act("job"), act("note")])

    assert run["status"] == ("failed" if fails else "succeeded")
    assert len(receiver.calls("/notes")) == (0 if fails else 1)


@pytest.mark.parametrize(
    ("test", "passing", "failing", "undecided"),
    [
        ("== true", ["true", "True"], ["false", "yes"], []),
        ("!= false", ["true"], ["false"], []),
        (
            '> "2027-01-01"',
            ["2027-01-02", "2027-03-02 15:00:00"],
            ["2026-12-31T10:00:00Z"],
            ["1900000000", "12/31/2027"],
        ),
        (
            '> "2027-03-02T09:00:00Z"',
            ["2027-03-03", "2027-03-04 15:00:00"],
            ["2027-03-01", "2027-03-02T10:00:00+02:00"],
            ["2027-03-02", "2027-03-02 15:00:00", "soon"],
        ),
    ],
)
def test_text_is_held_against_a_boolean_or_a_time_as_one(
    server, receiver, test, passing, failing, undecided
):
    step = write_step("send", receiver.url, {"v": "{{ stimulus.v }}"})
    steps = [{**step, "if": f"stimulus.v {test}"}]
    for value in passing + failing:
        assert server.run_steps(steps, {"v": value})["status"] == "succeeded"
    for value in undecided:
        assert "needs a time" in failure_of(server.run_steps(steps, {"v": value}))
    assert [call.json["v"] for call in receiver.calls()] == passing
