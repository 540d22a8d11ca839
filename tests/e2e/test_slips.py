"""What newcomers write by habit works as they mean it, or is refused with the cause."""

import pytest

from flows import code, refusal, value, when
from support import problem
from support.steps import output_of


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("stimulus.none.length == 0", True),
        ("stimulus.two.length > 1", True),
        ("stimulus.two.length > 2", False),
        ("stimulus.name.length == 3", True),
        ("stimulus.box.length == 7", True),
        ("stimulus.absent.length == 0", False),
    ],
)
def test_a_filter_knows_the_length_of_a_list_or_a_text(server, test, holds):
    stimulus = {"none": [], "two": [1, 2], "name": "Zoë", "box": {"length": 7}}

    run = server.run_steps([value("no", False), value("yes", True, **when(test))], stimulus)

    assert output_of(run) is holds


@pytest.mark.parametrize(("count", "status"), [(2, "succeeded"), (3, "failed")])
def test_a_guardrail_knows_the_length_of_a_list(server, receiver, count, status):
    rule = {"rule": "Mail two people at most", "match": "args.body.to.length > 2"}
    send = {"id": "send", "http": {"url": receiver.url, "json": {"to": ["a"] * count}}}

    assert server.run_steps([send], guardrails=[rule])["status"] == status


def test_a_key_without_its_braces_is_refused(server):
    steps = [value("one", 1)]
    counter = [{"id": "count", "state": {"add": "stimulus.id"}}]
    burst = {"stimulus": {"type": "webhook"}, "debounce": {"for": "1s", "key": "stimulus.id"}}

    for fault in (
        refusal(server, counter),
        refusal(server, steps, concurrency={"limit": 1, "key": "stimulus.id"}),
        refusal(server, steps, **burst),
    ):
        assert 'write "{{ stimulus.id }}"' in fault


def test_a_status_that_does_not_exist_is_refused(server):
    steps = [value("one", 1), value("two", 2, **when('steps.one.status == "success"'))]

    assert 'is never "success"; it is one of succeeded' in refusal(server, steps)


def test_folded_code_with_a_comment_is_refused(server):
    source = "steps:\n  - id: rows\n    code: >\n      return [1, 2] // all\n      .slice(1)\n"

    reply = server.put(
        "/v1/automations/job", data=source, headers={"Content-Type": "application/yaml"}
    )

    assert "write `code: |`" in problem(reply, 422)["errors"][0]["message"]


def test_scripts_are_told_what_to_write_instead(server):
    assert "takes no {{ }}" in refusal(server, [code("sum", "return {{ stimulus.n }} * 2")])
    run = server.run_steps([code("get", "return fetch('/orders')")])
    assert "use a step such as `http`" in run["error"]["message"]
