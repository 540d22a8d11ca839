"""What later steps make of an answer that is not the bare JSON they expect."""

import pytest

from controls import loop
from support.agents import agent
from support.model import APIS
from support.steps import failure_of, output_of, write_step

FENCED = 'Here is my review:\n\n```json\n{"ok": false, "why": "late"}\n```\nAnything else?'


def alert(receiver):
    body = {"why": "{{ steps.work.output.why }}", "whole": "{{ steps.work.output }}"}
    return write_step("alert", receiver.url, body, **{"if": "steps.work.output.ok == false"})


def test_a_path_reads_the_one_fenced_value_among_a_models_words(server, receiver, model):
    model.save_to(server)
    model.says(FENCED)

    output_of(server.run_steps([agent([]), alert(receiver)]))

    assert [call.json for call in receiver.calls()] == [{"why": "late", "whole": FENCED}]


@pytest.mark.parametrize("said", ["It is not ok.", "false", FENCED + FENCED, '```\n{"ok": \n```'])
def test_a_path_into_any_other_answer_fails_the_step(server, receiver, model, said):
    model.save_to(server)
    model.says(said)

    run = server.run_steps([agent([]), alert(receiver)])

    assert "output_schema" in failure_of(run, step="alert")
    assert receiver.calls() == []


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("second", ["All is well.", " \n"])
def test_an_empty_answer_is_asked_for_once_more(server, receiver, model, api, second):
    model.save_to(server, api=api)
    model.says("", second)
    steps = [agent([]), write_step("post", receiver.url, ["{{ steps.work.output }}"])]

    run = server.run_steps(steps)

    assert (len(model.requests()), model.rejections) == (2, [])
    if second.strip():
        assert [call.json for call in receiver.calls()] == [[second]]
    else:
        assert "empty answer" in failure_of(run, step="work")
        assert receiver.calls() == []


@pytest.mark.parametrize(("way", "said"), [("each", FENCED), ("each", "Not ok."), ("set", FENCED)])
def test_a_path_into_words_that_were_passed_on_fails_too(server, receiver, model, way, said):
    model.save_to(server)
    model.says(said)
    steps, path = {
        "each": ([loop([1], agent([]))], "loop.output[*]"),
        "set": ([agent([]), {"id": "copy", "set": "{{ steps.work.output }}"}], "copy.output"),
    }[way]
    stop = {"id": "stop", "if": f"steps.{path}.ok == false", "fail": "Not ok"}

    run = server.run_steps([*steps, stop, write_step("pay", receiver.url)])

    assert "output_schema" in failure_of(run, step="stop")
    assert receiver.calls() == []
