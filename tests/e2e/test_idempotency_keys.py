"""A step's `idempotency_key` replaces Reeve's own."""

from calling import charge, charged, lines, over_lines, retry_to_end, run_to_end, to_end
from controls import act, save_shop
from support import problem
from support.steps import QUICK_RETRY, failure_of, output_of, read_step, write_step

BY_ID = {"idempotency_key": "bill-{{ item.id }}"}


def test_the_key_is_the_same_in_every_attempt_and_run(server, receiver):
    save_shop(server, receiver)
    receiver.on("/charges", 502, 200)
    repeated = charge(receiver, idempotent=True, retry=QUICK_RETRY, **BY_ID)
    output_of(run_to_end(server, [over_lines(repeated, act("note", **BY_ID))], lines(1)))
    output_of(to_end(server, stimulus=lines(1)))
    assert [sent.headers.get_all("Idempotency-Key") for sent in receiver.calls()] == [
        ["bill-1"]
    ] * 5

    odd = {"lines": [{"id": one} for one in ("é", "è", "a\r\nb", "x" * 300)]}
    output_of(run_to_end(server, [over_lines(act("note", **BY_ID))], odd))
    keys = {sent.key for sent in receiver.calls()[5:]}
    assert len(keys) == 4 and all(key.isalnum() and len(key) == 64 for key in keys)


def test_a_second_write_with_one_key_and_target_fails(server, receiver):
    steps = [over_lines(charge(receiver, **BY_ID), concurrency=3)]
    failed = run_to_end(server, steps, lines(1, 2, 1))
    assert "bill-1" in failure_of(failed, step="loop[2].charge")
    assert "bill-1" in failure_of(retry_to_end(server, failed), step="loop[2].charge")
    assert sorted(charged(receiver)) == [1, 2]

    receiver.on("/charges", 400, 200)
    steps = [over_lines(charge(receiver, on_error="continue", **BY_ID))]
    output_of(run_to_end(server, steps, lines(3, 3)))
    assert charged(receiver)[2:] == [3, 3]


def test_a_key_that_cannot_work_is_refused(server, receiver):
    keyed = {"idempotency_key": "{{ stimulus.id }}"}
    with_header = write_step("send", receiver.url, **keyed)
    with_header["http"]["headers"] = {"idempotency-key": "{{ stimulus.id }}"}
    for step in (
        read_step("look", receiver.url, **keyed),
        {"id": "own", "set": 1, **keyed},
        write_step("send", receiver.url, idempotency_key="always"),
        with_header,
    ):
        problem(server.put("/v1/automations/job", {"steps": [step]}), 422)

    server.save("job", steps=[write_step("send", receiver.url, **keyed)])
    for stimulus in ({}, {"id": None}, {"id": " "}):
        assert "idempotency_key" in failure_of(to_end(server, stimulus=stimulus))
    assert receiver.calls() == []
