"""A retry runs on today's version: an edit takes effect, unless that could repeat a write."""

import pytest

from controls import loop
from people import add_member
from support import Reply, expect, step_of
from support.steps import failure_of, output_of, read_step, write_step


def retried(server, run, steps, **body):
    server.save("job", steps=steps)
    return server.finished(expect(server.retry(run, **body), 200, 202))


def price(cents):
    return {"id": "price", "set": {"cents": cents}}


def pay(url):
    return write_step("pay", url, "{{ steps.price.output }}")


def bodies(receiver, path):
    return [call.json for call in receiver.calls(path)]


def test_an_edited_step_runs_again_with_those_that_used_it(server, receiver):
    member = add_member(server, "member")
    look = read_step("look", receiver.url + "/look")
    copy = {"id": "copy", "set": "{{ steps.price.output }}"}
    send = write_step("pay", receiver.on("/pay", 422, 200), "{{ steps.copy.output }}")
    failed = member.run_steps([look, price(-1250), copy, send])
    failure_of(failed, step="pay")

    retry = retried(member, failed, [{**look, "timeout": "9s"}, price(1250), copy, send])

    output_of(retry)
    assert retry["warnings"] == []
    assert bodies(receiver, "/pay") == [{"cents": -1250}, {"cents": 1250}]
    assert len({call.key for call in receiver.calls("/pay")}) == 2
    assert len(receiver.calls("/look")) == 1


def test_an_edit_before_a_write_leaves_its_result_and_warns_in_every_retry(server, receiver):
    url = receiver.on("/receipt", 422, 422, 200)
    rest = [pay(receiver.url + "/pay"), write_step("receipt", url, "{{ steps.price.output }}")]
    first = server.run_steps([price(100), *rest])

    second = retried(server, first, [price(200), *rest])
    failure_of(second, step="receipt")
    third = retried(server, second, [price(200), *rest])

    output_of(third)
    assert bodies(receiver, "/pay") == [{"cents": 100}]
    assert bodies(receiver, "/receipt") == [{"cents": 100}] * 3
    for run in (second, third):
        (warning,) = run["warnings"]
        assert warning["step"] == "price" and "from_step" in warning["message"]


def test_only_the_items_that_have_not_written_get_the_edit(server, receiver):
    url = receiver.on("/pay", 200, 200, 422, 200)

    def steps(currency):
        return [loop([1, 2, 3, 4], price("{{ item }} " + currency), pay(url))]

    failed = server.run_steps(steps("eur"))
    retry = retried(server, failed, steps("EUR"))

    output_of(retry)
    sent = [body["cents"] for body in bodies(receiver, "/pay")]
    assert sent == ["1 eur", "2 eur", "3 eur", "3 EUR", "4 EUR"]
    (warning,) = retry["warnings"]
    assert warning["step"] == "price" and "only the others get the edit" in warning["message"]


def test_an_edit_asks_for_approval_again_but_waits_for_no_event_again(server, receiver):
    rest = [
        {"id": "signed", "wait": {"event": "signed"}},
        {**pay(receiver.on("/pay", 422, 200)), "approval": True},
    ]
    server.save("job", steps=[price(1), *rest])
    run = server.wait_for(server.start_run("job"), "waiting")
    server.send_event(run, "signed")
    server.approve(server.pending(run))
    failure_of(server.finished(run), step="pay")

    server.save("job", steps=[price(9000), *rest])
    retry = expect(server.retry(run), 200, 202)

    approval = server.pending(retry)
    assert approval["action"]["body"] == {"cents": 9000}
    server.approve(approval)
    output_of(server.finished(retry))
    assert bodies(receiver, "/pay") == [{"cents": 1}, {"cents": 9000}]


def test_from_step_keeps_an_earlier_result_that_was_edited(server, receiver):
    send = pay(receiver.on("/pay", 422, 200))
    failed = server.run_steps([price(1), send])

    retry = retried(server, failed, [price(2), send], from_step="pay")

    assert bodies(receiver, "/pay") == [{"cents": 1}] * 2
    assert [warning["step"] for warning in retry["warnings"]] == ["price"]


@pytest.mark.parametrize(
    "part",
    [
        {"headers": {"Idempotency-Key": "{{ run.id }}"}, "json": {"cents": 5}},
        {"headers": {"X-Dedupe-Key": "{{ run.id }}"}, "json": {"cents": 5}},
        {"json": {"idempotency_key": "pay-{{ run.id }}"}},
    ],
)
def test_an_idempotent_write_under_the_runs_id_is_in_doubt_in_a_retry(server, receiver, part):
    http = {"url": receiver.on("/pay", Reply(500), 200), **part}
    step = {"id": "pay", "http": http, "idempotent": True, "retry": {"attempts": 1}}
    failed = server.run_steps([step])
    failure_of(failed, step="pay")

    doubt = server.pending(expect(server.retry(failed), 200, 202))

    assert doubt["kind"] == "in_doubt" and "differed" in doubt["message"]
    assert len(receiver.calls("/pay")) == 1


def test_an_idempotent_write_under_a_key_of_the_data_goes_again_unasked(server, receiver):
    headers = {"Idempotency-Key": "order-{{ stimulus.order }}"}
    http = {"url": receiver.on("/pay", Reply(500), 200), "headers": headers, "json": {"cents": 5}}
    step = {"id": "pay", "http": http, "idempotent": True, "retry": {"attempts": 1}}
    failed = server.run_steps([step], {"order": 7})

    output_of(retried(server, failed, [step]))

    assert [call.key for call in receiver.calls("/pay")] == ["order-7"] * 2


@pytest.mark.parametrize("edit", ["hidden value", "newly idempotent"])
def test_an_idempotent_write_in_doubt_asks_whatever_has_changed(server, receiver, edit):
    send = {**pay(receiver.on("/pay", 500, 200)), "retry": {"attempts": 1}}
    is_hidden = edit == "hidden value"
    first = [{**price(1), "sensitive": is_hidden}, {**send, "idempotent": is_hidden}]
    failed = server.run_steps(first)
    failure_of(failed, step="pay")

    server.save("job", steps=[{**price(2), "sensitive": is_hidden}, {**send, "idempotent": True}])
    doubt = server.pending(expect(server.retry(failed, from_step="price"), 200, 202))

    assert doubt["kind"] == "in_doubt" and "differed" in doubt["message"]
    assert bodies(receiver, "/pay") == [{"cents": 1}]


def test_an_edit_before_a_write_in_doubt_leaves_the_receipt_true(server, receiver):
    receipt = write_step("receipt", receiver.url + "/receipt", "{{ steps.price.output }}")
    rest = [pay(receiver.on("/pay", 500)), receipt]
    failed = server.run_steps([price(1), *rest])

    server.save("job", steps=[price(2), *rest])
    retry = expect(server.retry(failed), 200, 202)
    server.approve(server.pending(retry), skip=True)

    assert [warning["step"] for warning in server.finished(retry)["warnings"]] == ["price", "pay"]
    assert bodies(receiver, "/pay") == bodies(receiver, "/receipt") == [{"cents": 1}]


def test_a_step_that_is_removed_and_put_back_runs_again(server, receiver):
    url = receiver.on("/pay", 422, 422, 200)
    copy = {"id": "copy", "set": "{{ steps.price.output }}"}
    send = write_step("pay", url, "{{ steps.copy.output }}")
    first = server.run_steps([price(1), copy, send])

    second = retried(server, first, [price(2), pay(url)])
    output_of(retried(server, second, [price(2), copy, send]))

    assert bodies(receiver, "/pay") == [{"cents": 1}, {"cents": 2}, {"cents": 2}]


@pytest.mark.parametrize("cents", [5, "{{ steps.s1.output.status }}"])
def test_renumbered_steps_charge_only_once(server, receiver, cents):
    charge, mail = receiver.url + "/charge", receiver.on("/mail", 422, 200)
    failed = server.run_steps([write_step("s1", charge, {"cents": 5}), write_step("s2", mail)])
    look = read_step("s1", receiver.url + "/look")
    server.save(
        "job", steps=[look, write_step("s2", charge, {"cents": cents}), write_step("s3", mail)]
    )

    refusal = expect(server.retry(failed), 409)

    assert "a write of s1" in str(refusal)
    assert bodies(receiver, "/charge") == [{"cents": 5}]


def test_a_wait_for_an_edited_time_waits_again(server, receiver):
    rest = [
        {"id": "cool_off", "wait": {"for": "{{ steps.price.output.cents }}"}},
        pay(receiver.on("/pay", 422, 200)),
    ]
    failed = server.finished(server.run_steps([price("10ms"), *rest]))
    failure_of(failed, step="pay")

    server.save("job", steps=[price("5h"), *rest])
    server.wait_for(expect(server.retry(failed), 200, 202), "waiting")

    assert bodies(receiver, "/pay") == [{"cents": "10ms"}]


def test_the_approval_of_a_wait_is_asked_again_after_an_edit(server, receiver):
    question = {"message": "Pay {{ steps.price.output.cents }}?"}
    rest = [
        {"id": "cool_off", "wait": {"for": "10ms"}, "approval": question},
        pay(receiver.on("/pay", 422, 200)),
    ]
    run = server.run_steps([price(1), *rest])
    server.approve(server.pending(run))
    failure_of(server.finished(run), step="pay")

    server.save("job", steps=[price(9000), *rest])

    assert "Pay 9000?" in server.pending(expect(server.retry(run), 200, 202))["message"]
    assert bodies(receiver, "/pay") == [{"cents": 1}]


def test_a_result_that_stands_is_hidden_once_its_step_is_sensitive(server, receiver, model):
    model.save_to(server)
    model.says("Done")
    look = read_step("look", receiver.on("/look", Reply(body={"ssn": "078-05-1120"})))
    rest = [
        write_step("log", receiver.url + "/log"),
        write_step("file", receiver.on("/file", 422, 200), "{{ steps.look.output.body }}"),
        {"id": "sum_up", "agent": {"prompt": "Sum up {{ steps.look.output }}"}},
    ]
    failed = server.run_steps([look, *rest])

    retry = retried(server, failed, [{**look, "sensitive": True}, *rest])

    output_of(retry)
    assert step_of(retry, "look")["output"] == "********"
    assert bodies(receiver, "/file") == [{"ssn": "078-05-1120"}] * 2
    assert "Sum up" in model.prompts()[0] and "078-05" not in model.prompts()[0]


def test_the_approval_of_a_half_done_each_counts_its_finished_items(server, receiver):
    url = receiver.on("/pay", 200, 200, 422, 200)
    run = server.run_steps([loop([1, 2, 3, 4], price("{{ item }}"), pay(url), approval=True)])
    server.approve(server.pending(run))
    failure_of(server.finished(run))

    retry = expect(server.retry(run), 200, 202)
    approval = server.pending(retry)
    assert "will not be done again: 2." in approval["message"]
    server.approve(approval)

    output_of(server.finished(retry))
    assert [body["cents"] for body in bodies(receiver, "/pay")] == [1, 2, 3, 3, 4]
