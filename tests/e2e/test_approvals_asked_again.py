"""When a step asks a second time, in its run or in a retry, what it shows is what will run."""

import json

import pytest

from calling import retry_to_end, start_retry
from flows import (
    CARD,
    await_event,
    bodies,
    branch,
    choose,
    code,
    hidden_card,
    parallel,
    post,
    repeat,
    value,
)
from people import add_member
from support import eventually, expect, hold, problem
from support.steps import output_of, read_step, write_step

RATE = {"inputs": {"rate": {"type": "number", "required": True}}}


def bill(items, *steps, approval=None, **fields):
    loop = {"id": "bill", "each": {"items": items, "steps": list(steps), **fields}}
    return {**loop, "approval": approval} if approval else loop


def set_variable(server, name, given):
    expect(server.put(f"/v1/variables/{name}", {"value": given}), 200, 201)


def approved_to_end(server, run, **body):
    server.approve(server.pending(run), **body)
    return server.finished(run)


def asked_after(server, run, first):
    def other():
        approval = server.pending(run)
        return approval["id"] != first["id"] and approval

    return eventually(other)


def test_a_loops_scripts_follow_a_variable_as_its_templates_do(server, receiver):
    held = hold()
    receiver.on("/charge", held, 200)
    set_variable(server, "PRICE", 100)
    body = {"script": "{{= vars.PRICE * item }}", "plain": "{{ vars.PRICE }}"}
    server.save("job", steps=[bill([1, 2], post(receiver, "charge", body))])
    run = server.start_run("job")
    receiver.wait_for(1)

    set_variable(server, "PRICE", 7)
    held.release()

    output_of(server.finished(run))
    assert bodies(receiver) == [{"script": 100, "plain": 100}, {"script": 14, "plain": 7}]


def test_an_approved_loop_keeps_the_variables_that_were_shown(server, receiver):
    held = hold()
    receiver.on("/charge", held, 200)
    set_variable(server, "PRICE", 100)
    body = {
        "script": "{{= vars.PRICE * item }}",
        "plain": "{{ vars.PRICE }}",
        "fee": "{{ vars.FEE | default(0) }}",
    }
    loop = bill([1, 2], post(receiver, "charge", body), approval=True)
    run = server.run_steps([loop, value("after", "{{ vars.PRICE }}")])
    server.approve(server.pending(run))
    receiver.wait_for(1)

    set_variable(server, "PRICE", 7)
    set_variable(server, "FEE", 9)
    held.release()

    assert output_of(server.finished(run)) == 7
    assert bodies(receiver) == [
        {"script": 100, "plain": 100, "fee": 0},
        {"script": 200, "plain": 100, "fee": 0},
    ]


@pytest.mark.parametrize("is_loop", [False, True])
def test_the_message_of_a_changed_action_has_the_new_amount(server, receiver, is_loop):
    if is_loop:
        approval = {"message": "Pay {{ steps.bill.items | sum }}?"}
        step = bill("{{ vars.DUE }}", post(receiver, "pay", ["{{ item }}"]), approval=approval)
    else:
        approval = {"message": "Pay {{= vars.DUE[0] }}?"}
        step = post(receiver, "pay", "{{ vars.DUE }}", approval=approval)
    set_variable(server, "DUE", [1])
    run = server.run_steps([step])
    first = server.pending(run)

    set_variable(server, "DUE", [900])
    server.approve(first)

    assert asked_after(server, run, first)["message"].startswith("Pay 900?")


def test_the_items_of_batches_stay_single_in_a_retry_and_afterwards(server, receiver):
    receiver.on("/pay", 200, 400, 200)
    items = [{"cents": cents} for cents in range(1, 6)]
    approval = {"message": "Pay {{ steps.bill.items | map(cents) | sum }}?"}
    loop = bill(items, post(receiver, "pay", "{{ item }}"), approval=approval, batch=2)
    run = approved_to_end(server, server.run_steps([loop, value("all", "{{ steps.bill.items }}")]))

    retried = start_retry(server, run)

    message = server.pending(retried)["message"]
    assert message.startswith("Pay 15?") and "will not be done again: 2." in message
    assert output_of(approved_to_end(server, retried)) == items


@pytest.mark.parametrize(
    "today", [{"lines": [{"id": "b", "cents": 900}, {"id": "c", "cents": 900}]}, {"rows": []}]
)
def test_an_edit_is_not_put_on_another_line_or_lost(server, receiver, today):
    receiver.on("/pay", 400, 200)
    body = {"lines": [{"id": "a", "cents": 0}, {"id": "b", "cents": 900}]}
    run = server.run_steps([post(receiver, "pay", body, approval={"edit": ["lines[*].cents"]})])
    run = approved_to_end(server, run, edits={"lines[1].cents": 9})
    server.save("job", steps=[post(receiver, "pay", today)])

    retried = retry_to_end(server, run)

    assert "an approver changed `lines[1].cents`" in retried["error"]["message"]
    assert len(receiver.calls()) == 1
    output_of(retry_to_end(server, retried, from_step="pay"))
    assert bodies(receiver)[-1] == today


def test_a_charged_item_takes_no_edit_though_a_step_now_comes_first(server, receiver):
    def steps(*first):
        pay = post(receiver, "pay", "{{ item }}")
        return [bill([{"cents": 900}, {"cents": 2}], *first, pay, approval={"edit": ["cents"]})]

    receiver.on("/pay", 200, 400, 200)
    run = approved_to_end(server, server.run_steps(steps()))
    server.save("job", steps=steps(value("prepare", 1)))

    approval = server.pending(start_retry(server, run))

    refused = problem(server.decide(approval, "approve", edits={"[0].cents": 9}), 422)
    assert "item 0 was begun" in refused["errors"][0]["message"]


def test_a_new_list_says_that_it_lacks_earlier_changes(server, receiver):
    approval = {"drop": True, "quorum": 2}
    run = server.run_steps([bill([1, 2], value("one", 1), approval=approval)])
    server.approve(server.pending(run), drop=[1])
    server.cancel(run)

    again = server.pending(start_retry(server, server.finished(run)))

    assert again["action"]["items"] == [1, 2] and "lacks those changes" in again["message"]


def charge_at_rate(receiver, items):
    price = code("price", "return {cents: steps.bill.approval.inputs.rate * item}")
    return [bill(items, price, post(receiver, "pay", "{{ steps.price.output }}"), approval=RATE)]


def test_new_inputs_reach_the_steps_inside(server, receiver):
    receiver.on("/pay", 400, 200)
    run = server.run_steps(charge_at_rate(receiver, [1]))
    run = approved_to_end(server, run, inputs={"rate": 900})

    output_of(approved_to_end(server, start_retry(server, run), inputs={"rate": 9}))

    assert bodies(receiver) == [{"cents": 900}, {"cents": 9}]


def test_inputs_that_were_acted_on_must_stay(server, receiver):
    receiver.on("/pay", 200, 400, 200)
    run = server.run_steps(charge_at_rate(receiver, [1, 2]))
    retried = start_retry(server, approved_to_end(server, run, inputs={"rate": 900}))

    refused = problem(server.decide(server.pending(retried), "approve", inputs={"rate": 9}), 422)
    output_of(approved_to_end(server, retried, inputs={"rate": 900}))

    assert refused["errors"][0]["path"] == "inputs.rate"
    assert [body["cents"] for body in bodies(receiver)] == [900, 1800, 1800]


def test_an_edit_of_a_hidden_value_is_hidden_too(server, receiver):
    other_card = "5555444433332222"
    body = {"card": "{{ steps.card.output.body.number }}"}
    steps = [hidden_card(receiver), post(receiver, "pay", body, approval={"edit": ["card"]})]
    receiver.on("/pay", 400)
    run = server.run_steps(steps)

    approval = server.approve(server.pending(run), edits={"card": other_card})

    run = server.finished(run)
    assert bodies(receiver, "/pay") == [{"card": other_card}]
    assert other_card not in json.dumps([approval, run, server.transcript(run)])

    member = add_member(server, "member")
    member.save("job", steps=[steps[0], write_step("pay", receiver.url + "/mine", {"card": "1"})])
    for _ in range(2):
        run = retry_to_end(member, run)
        assert "only a version that an admin saved" in run["error"]["message"]
    assert not receiver.calls("/mine")


@pytest.mark.parametrize("is_on_outer", [False, True])
@pytest.mark.parametrize(
    "nest", [lambda card: choose(branch(None, card)), lambda card: repeat("true", card)]
)
def test_a_new_sensitive_hides_a_finished_step_inside_another(server, receiver, nest, is_on_outer):
    def steps(**hiding):
        card = read_step(
            "card", hidden_card(receiver)["http"]["url"], **({} if is_on_outer else hiding)
        )
        outer = {**nest(card), **(hiding if is_on_outer else {})}
        shown = value("shown", "{{ steps.card.output.body }}")
        return [outer, post(receiver, "first"), post(receiver, "second"), shown]

    receiver.on("/second", 400, 200)
    run = server.finished(server.run_steps(steps()))
    server.save("job", steps=steps(sensitive=True))

    retried = retry_to_end(server, run)

    assert retried["status"] == "succeeded"
    assert CARD not in json.dumps([retried, server.transcript(retried)])


def test_an_event_that_came_inside_a_branch_is_not_awaited_again(server, receiver):
    def steps(text):
        send = post(receiver, "send", {"text": "{{ steps.text.output }}"})
        return [value("text", text), parallel(one=[await_event("hear")]), send]

    receiver.on("/send", 400, 200)
    run = server.run_steps(steps("old"))
    server.send_event(run, "go", {})
    server.finished(run)
    server.save("job", steps=steps("new"))

    output_of(retry_to_end(server, run))

    assert bodies(receiver)[-1] == {"text": "new"}
