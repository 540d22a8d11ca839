"""With `batch`, an `each` takes its items several at a time."""

from calling import (
    bodies,
    lines,
    once_keys,
    over_lines,
    retry_to_end,
    run_to_end,
    to_end,
    warnings_of,
)
from support import problem
from support.steps import failure_of, output_of, read_step, write_step

ONCE = {"batch": 2, "once_by": "{{ item.id }}"}


def send_ids(receiver):
    return write_step("send", receiver.url + "/batches", "{{ item | map(id) }}")


def test_an_item_is_a_list_and_the_last_may_be_short(server):
    inner = {"id": "own", "set": {"index": "{{ index }}", "ids": "{{ item | map(id) }}"}}
    output = {"output": "{{ steps.loop.output }}", "items": "{{ steps.loop.items }}"}
    steps = [over_lines(inner, batch=70, concurrency=2)]
    given = lines(*range(150))
    made = output_of(run_to_end(server, steps, given, output=output))
    cuts = [range(70), range(70, 140), range(140, 150)]
    assert made["output"] == [{"index": n, "ids": list(cut)} for n, cut in enumerate(cuts)]
    assert made["items"] == given["lines"]
    assert output_of(to_end(server, stimulus=lines())) == {"output": [], "items": []}
    problem(server.put("/v1/automations/job", {"steps": [over_lines(inner, batch=0)]}), 422)


def test_items_are_left_out_and_changed_before_they_are_batched(server, receiver):
    send = write_step("send", receiver.url + "/batches", "{{ item | map(cents) }}")
    run_to_end(server, [over_lines(send, **ONCE)], lines(2))
    approval = {"approval": {"drop": True, "edit": ["cents"]}}
    run = server.run_steps([over_lines(send, beside=approval, **ONCE)], lines(1, 2, 3, 4, 5))
    asked = server.pending(run)
    assert (asked["action"]["items"], asked["action"]["batch"]) == (lines(1, 3, 4, 5)["lines"], 2)
    server.approve(asked, drop=[1], edits={"[3].cents": 555})
    output_of(server.finished(run))
    assert bodies(receiver) == [[200], [100, 400], [555]]
    assert once_keys(server).keys() == {"1", "2", "4", "5"}


def test_a_retry_keeps_its_batches_less_what_another_run_has_taken(server, receiver):
    receiver.on("/batches", 200, 400, 200)
    failed = run_to_end(server, [over_lines(send_ids(receiver), **ONCE)], lines(*range(1, 9)))
    output_of(to_end(server, stimulus=lines(3, 5, 6)))
    assert len(output_of(retry_to_end(server, failed))) == 3
    assert bodies(receiver) == [[1, 2], [3, 4], [3, 5], [6], [4], [7, 8]]

    receiver.on("/batches", 200, 400, 200)
    failed = run_to_end(server, [over_lines(send_ids(receiver), batch=2)], lines(1, 2, 3, 4))
    server.save("job", steps=[over_lines(send_ids(receiver), batch=3)])
    assert "differ" in failure_of(retry_to_end(server, failed))


def test_a_batch_that_was_begun_whole_does_not_go_on_in_part(server, receiver):
    receiver.on("/batches", 400, 200)
    steps = [over_lines(read_step("look", receiver.url + "/look"), send_ids(receiver), **ONCE)]
    failed = run_to_end(server, steps, lines(1, 2, 3))
    output_of(to_end(server, stimulus=lines(1)))
    assert "a batch was left out" in warnings_of(retry_to_end(server, failed))
    output_of(to_end(server, stimulus=lines(1, 2, 3)))
    assert bodies(receiver, "/batches") == [[1, 2], [1], [3], [2]]
