"""A write that a model picks again is not sent again, unless a person agrees."""

import pytest

from people import add_member
from support import Reply, answer
from support.agents import add_note, agent, get_order, last_results, open_shop, refund
from support.model import tool, use
from support.steps import failure_of, output_of


@pytest.fixture(autouse=True)
def shop(server, receiver, model):
    model.save_to(server)
    open_shop(server, receiver)
    yield
    assert model.rejections == []


def note(arguments):
    return tool("shop__add_note", arguments)


def test_a_model_that_repeats_a_write_for_ever_makes_it_once(server, receiver, model):
    model.says(use(add_note()))
    member = add_member(server, "member")
    run = member.run_steps([agent()])

    assert "already made" in last_results(model)[-1].text
    for _ in range(3):
        approval = member.pending(run)
        assert "made this very call before" in approval["message"]
        member.reject(approval)

    assert "max_turns" not in failure_of(member.finished(run))
    assert [call.json for call in receiver.calls()] == [{"text": "seen"}]


def test_a_person_can_let_it_be_made_again_once(server, receiver, model):
    model.says(*[use(add_note())] * 4, answer("Done"))
    run = server.run_steps([agent()])

    server.restart().approve(server.pending(run))

    assert output_of(server.finished(run)) == "Done"
    assert "already made" in last_results(model)[-1].text
    first, second = receiver.calls()
    assert first.key != second.key  # With the old key the service would ignore it.


def test_the_spelling_of_the_arguments_makes_no_other_write(server, receiver, model):
    spellings = [
        '{"order": 7, "lines": [{"sku": "é", "count": 2, "price": 12.1}]}',
        '{"lines":[{"price":12.10,"count":2.0,"sku":"\\u00e9"}],"order":7}',
    ]
    other = '{"order": 8, "lines": [{"sku": "é", "count": 2, "price": 12.1}]}'
    model.says(use(note(spellings[0])), use(note(other)), use(note(spellings[1])), answer("Done"))

    run = server.run_steps([agent()])

    assert output_of(run) == "Done"
    assert [call.json["order"] for call in receiver.calls()] == [7, 8]
    (warning,) = server.transcript(run, "warning")
    assert "shop.add_note" in warning["message"]


def test_ids_that_differ_only_in_their_last_digit_are_two_writes(server, receiver, model):
    orders = [2**60, 2**60 + 1, 10**25, 10**25 + 1]
    model.says(use(*(note({"order": order}) for order in orders)), answer("Done"))
    output_of(server.run_steps([agent()]))
    assert sorted(call.json["order"] for call in receiver.calls()) == orders


def test_equal_writes_in_one_turn_are_one_write_and_one_approval(server, receiver, model):
    model.says(use(refund(7), refund(7), refund(7)), answer("Done"))
    run = server.run_steps([agent()])

    server.approve(server.pending(run))

    assert output_of(server.finished(run)) == "Done"
    assert ["already made" in result.text for result in last_results(model)] == [False, True, True]
    assert len(receiver.calls()) == len(server.approvals()) == 1


def test_an_equal_write_goes_if_the_first_was_refused(server, receiver, model):
    receiver.on("/notes", Reply(409, {"error": "locked"}), 200)
    model.says(use(add_note(), add_note(), add_note()), answer("Done"))
    assert output_of(server.run_steps([agent()])) == "Done"
    assert len(receiver.calls()) == 2


def test_each_agent_has_writes_of_its_own(server, receiver, model):
    model.says(lambda request: answer("Done") if request.results else use(add_note()))
    loop = {"id": "loop", "each": {"items": [1, 2], "steps": [agent()]}}
    output_of(server.run_steps([loop]))
    assert len(receiver.calls()) == 2


def test_reads_and_commands_are_made_as_often_as_they_are_picked(server, receiver, model):
    run_tests = tool("sandbox__shell", {"command": "echo ran >> log; wc -l < log"})
    model.says(*[use(get_order(), run_tests)] * 3, answer("Done"))

    run = server.run_steps([agent(["shop", "sandbox"])], sandbox={"library": "read_write"})

    assert output_of(run) == "Done"
    assert '"stdout":"3' in last_results(model)[-1].text
    assert len(receiver.calls()) == 3


@pytest.mark.parametrize(("encoding", "writes"), [("form", 1), ("multipart", 1), ("json", 3)])
def test_types_and_nulls_make_another_write_only_if_they_are_sent(
    server, receiver, model, encoding, writes
):
    open_shop(server, receiver, encoding=encoding)
    spellings = [{"order": 7}, {"order": "7"}, {"order": 7, "text": None}]
    model.says(use(*map(note, spellings)), answer("Done"))
    output_of(server.run_steps([agent()]))
    assert len(receiver.calls()) == writes
