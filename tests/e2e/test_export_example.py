"""examples/export-orders.yaml, to its link and to each way in which it fails."""

from datetime import UTC, datetime, timedelta

import pytest

from controls import make_dry_run, requests_to
from example_files import apply_examples
from support import Reply, expect
from support.clock import Clock
from support.steps import failure_of, output_of

NAME = "export-orders"
START, LOOK, DELETE = "POST /api/exports", "GET /api/exports/x7", "DELETE /api/exports/x7"
TELL = "POST /hooks/data"
WORKING = Reply(body={"state": "working"})
READY = Reply(body={"state": "ready", "link": "file-1"})
FAILED = Reply(body={"state": "failed", "reason": "the disk is full"})


@pytest.fixture
def export(server, receiver):
    """`export(*replies)` starts a run. The replies are those to the requests about its job."""
    receiver.on("/api/exports", Reply(201, {"id": "x7"}))

    def start(*replies, every="1ms"):
        receiver.on("/api/exports/x7", *replies)
        change = ("every: 1m", f"every: {every}")
        apply_examples(server, receiver, "notify-team.yaml", f"{NAME}.yaml", change=change)
        return server.start_run(NAME)

    return start


def message_in(receiver):
    (call,) = receiver.calls("/hooks/data")
    return call.json["text"]


def test_it_asks_until_the_export_is_ready(server, receiver, export):
    run = export(Reply(body={"state": "queued"}), WORKING, READY)
    assert output_of(server.finished(run)) == "file-1"
    assert requests_to(receiver) == [START, LOOK, LOOK, LOOK, TELL]
    assert message_in(receiver) == "The export is ready: file-1"


def test_it_goes_on_with_the_same_job_after_a_crash_between_rounds(
    server, receiver, export, tmp_path
):
    run = server.wait_for(export(WORKING, READY, every="20m"), "waiting")
    assert requests_to(receiver) == [START, LOOK]
    server.env |= Clock(tmp_path).set_to((datetime.now(UTC) + timedelta(minutes=21)).isoformat())
    assert output_of(server.restart().finished(run)) == "file-1"
    assert requests_to(receiver) == [START, LOOK, LOOK, TELL]


def test_a_job_that_fails_is_deleted_and_a_retry_must_start_another(server, receiver, export):
    run = server.finished(export(WORKING, FAILED, 204, READY))
    assert failure_of(run, step="check") == "The warehouse gave up: the disk is full"
    assert requests_to(receiver) == [START, LOOK, LOOK, DELETE, TELL]
    assert message_in(receiver) == "The export failed. The warehouse gave up: the disk is full"

    expect(server.retry(run), 409)
    retry = expect(server.retry(run, from_step="start", repeat_writes=True), 200, 202)
    assert output_of(server.finished(retry)) == "file-1"
    assert requests_to(receiver)[5:] == [START, LOOK, TELL]
    assert len({call.key for call in receiver.calls("/api/exports")}) == 2


def test_a_job_that_never_ends_is_deleted(server, receiver, export):
    assert "60 rounds" in failure_of(server.finished(export(WORKING)), step="poll")
    assert requests_to(receiver) == [START, *[LOOK] * 60, DELETE, TELL]


def test_the_team_hears_of_a_job_that_could_be_neither_read_nor_deleted(server, receiver, export):
    run = server.finished(export(403))
    assert "403" in failure_of(run) and "403" in message_in(receiver)
    assert requests_to(receiver) == [START, LOOK, DELETE, TELL]
    assert ["clean_up" in warning["step"] for warning in run["warnings"]] == [True]


def test_nothing_is_deleted_if_no_job_began(server, receiver, export):
    receiver.on("/api/exports", 400)
    assert "400" in failure_of(server.finished(export()), step="start")
    assert requests_to(receiver) == [START, TELL]


def test_a_cancel_is_no_failure(server, receiver, export):
    run = server.wait_for(export(WORKING, every="20m"), "waiting")
    expect(server.cancel(run), 200, 202)
    server.wait_for(run, "cancelled")
    assert requests_to(receiver) == [START, LOOK]


def test_a_dry_run_starts_no_job(server, receiver):
    apply_examples(server, receiver, "notify-team.yaml", f"{NAME}.yaml")
    run = make_dry_run(server, f"/v1/automations/{NAME}/runs")
    assert (run["status"], receiver.calls()) == ("succeeded", [])
