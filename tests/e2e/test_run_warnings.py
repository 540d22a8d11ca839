"""What a run passes over is counted, shown and announced."""

from controls import loop
from support import Reply, expect
from support.steps import failure_of, output_of, write_step


def send(receiver, **beside):
    return write_step("send", receiver.url + "/send", {"to": "{{ item }}"}, **beside)


def test_items_that_all_fail_are_warnings_and_are_announced(server, receiver, events):
    receiver.on("/send", Reply(400, {"error": "no such mailbox"}))

    run = server.run_steps([loop(["a", "b"], send(receiver), on_error="continue")])

    assert output_of(run) == [None, None]
    assert [call.json for call in receiver.calls()] == [{"to": "a"}, {"to": "b"}]
    assert [one["step"] for one in run["warnings"]] == ["loop[0].send", "loop[1].send"]
    assert all("no such mailbox" in one["message"] for one in run["warnings"])
    assert len(server.transcript(run, "warning")) == server.runs()[0]["warning_count"] == 2
    told = {event["type"]: event["data"] for event in events(2)}
    assert told.keys() == {"run.succeeded", "run.warned"}
    assert told["run.warned"]["warnings"] == run["warnings"]


def test_only_a_run_that_succeeds_with_warnings_sends_run_warned(server, events):
    passed_over = {"id": "try", "fail": "No luck", "on_error": "continue"}
    clean = server.run_steps([{"id": "work", "set": 1}])
    failed = server.run_steps([passed_over, {"id": "work", "fail": "On purpose"}])
    failure_of(failed)
    server.save("job", steps=[passed_over, {"id": "work", "set": 1}])
    retry = expect(server.retry(failed), 200)

    assert (clean["warnings"], clean["warning_count"]) == ([], 0)
    assert [one["step"] for one in retry["warnings"]] == ["try"]
    assert retry["warnings"] == failed["warnings"]
    warned = [event["data"]["id"] for event in events(4) if event["type"] == "run.warned"]
    assert warned == [retry["id"]]


def test_a_long_list_of_warnings_is_counted_whole_and_shown_in_part(server):
    step = {"id": "try", "fail": "No {{ item }}", "on_error": "continue"}

    run = server.run_steps([loop(list(range(300)), step)])

    assert (run["warning_count"], len(run["warnings"])) == (300, 100)
    assert len(server.transcript(run, "warning")) == 300
