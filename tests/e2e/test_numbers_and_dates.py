"""Numbers keep their digits, sums are exact, and days go by the calendar."""

import json

import pytest

from controls import act, form_of, loop, raw, save_shop
from support import Reply, expect
from support.steps import failure_of, output_of, read_step, write_step
from triggers import Hook

JSON = {"Content-Type": "application/json"}
NUMBERS = "[1.234567890123456789,19.90,2.0,-0.0,-0,1E+2,1e400,2.5e-400,0.1,0.00000000000000000123]"


@pytest.fixture
def post(server, receiver):
    """`post(fields, fetched)` runs a GET of that JSON text, and then a POST of the fields."""

    def run(fields, fetched):
        url = receiver.on("/data", Reply(200, fetched, JSON))
        return server.run_steps(
            [read_step("get", url), write_step("send", receiver.url + "/in", fields)]
        )

    return run


def test_every_digit_outlives_steps_an_approval_and_a_restart(server, receiver):
    save_shop(server, receiver)
    steps = [
        read_step("get", receiver.on("/data", Reply(200, NUMBERS, JSON))),
        {"id": "keep", "set": {"fetched": "{{ steps.get.output.body }}"}},
        loop("{{ steps.keep.output.fetched }}", {"id": "same", "set": {"n": "{{ item }}"}}),
        act("note", {"a": "{{ steps.loop.output[*].n }}", "b": "{{ stimulus.n }}"}, approval=True),
    ]
    run = Hook(server, beside={"steps": steps}).run(f'{{"n": {NUMBERS}}}', JSON)
    approval = server.pending(run)
    assert NUMBERS in server.get(f"/v1/approvals/{approval['id']}").text
    server.restart()

    server.approve(approval)

    output_of(server.finished(run))
    assert [call.body.decode() for call in receiver.calls("/notes")] == [
        f'{{"a":{NUMBERS},"b":{NUMBERS}}}'
    ]


def test_in_text_a_whole_number_has_no_fraction_and_others_keep_their_digits(server, receiver):
    fields = {name: f"{{{{ stimulus.{name} }}}}" for name in ("count", "price", "rate")}
    fields["line"] = "{{ stimulus.count }} at {{ stimulus.price }}"
    step = raw("POST", receiver.url + "/items/{{ stimulus.count }}", form=fields)
    body = '{"count": 2.0, "price": 19.90, "rate": 1.234567890123456789}'

    output_of(server.finished(Hook(server, beside={"steps": [step]}).run(body, JSON)))

    (call,) = receiver.calls("/items/2")
    assert form_of(call) == {
        "count": "2",
        "price": "19.90",
        "rate": "1.234567890123456789",
        "line": "2 at 19.90",
    }


def test_a_definition_keeps_its_digits_and_takes_a_whole_fraction_as_a_count(server, receiver):
    http = f"{{url: '{receiver.url}', json: [19.90, 1.234567890123456789]}}"
    step = f"{{id: send, retry: {{attempts: 2.0}}, http: {http}}}"
    expect(server.put_yaml("/v1/automations/job", f"name: job\nsteps: [{step}]"), 201)

    output_of(server.run("job"))

    assert [call.body for call in receiver.calls()] == [b"[19.90,1.234567890123456789]"]


def test_a_schema_holds_a_number_to_all_its_digits(server, receiver):
    schema = {"type": "object", "properties": {"count": {"type": "integer", "maximum": 100}}}
    save_shop(
        server,
        receiver,
        {"name": "note", "method": "POST", "path": "/notes", "input_schema": schema},
    )
    hook = Hook(server, beside={"steps": [act("note", {"count": "{{ stimulus.count }}"})]})
    for count in ("100.00000000000000000001", "7.00000000000000000001", "1e400"):
        failure_of(server.finished(hook.run(f'{{"count": {count}}}', JSON)))
    output_of(server.finished(hook.run('{"count": 100.0}', JSON)))
    assert [call.body for call in receiver.calls()] == [b'{"count":100.0}']


def test_a_sum_is_exact(receiver, post):
    rows = '[{"usd": 1250.75, "eth": 1.000000000000000001}, {"usd": -1250.70, "eth": 2}]'
    fields = {name: f"{{{{ steps.get.output.body[*].{name} | sum }}}}" for name in ("usd", "eth")}

    output_of(post(fields, rows))

    assert receiver.calls("/in")[0].body == b'{"usd":0.05,"eth":3.000000000000000001}'


@pytest.mark.parametrize("filters", ["| sum", "| length", '| join(", ")', ""])
def test_a_field_that_no_row_has_fails_the_step(receiver, post, filters):
    fields = {"total": f"{{{{ steps.get.output.body[*].cnets {filters} }}}}"}

    run = post(fields, '[{"cents": 5}, {"cents": 7}]')

    assert "[*].cnets` is missing; did you mean `cents`?" in failure_of(run, step="send")
    assert receiver.calls("/in") == []


def test_no_rows_or_a_default_still_sum_to_nothing(receiver, post):
    fields = {
        "none": "{{ steps.get.output.body.empty[*].cents | sum }}",
        "optional": "{{ steps.get.output.body.rows[*].tip | default([]) | sum }}",
    }
    output_of(post(fields, '{"empty": [], "rows": [{"cents": 5}]}'))
    assert receiver.calls("/in")[0].json == {"none": 0, "optional": 0}


@pytest.mark.parametrize(
    ("value", "filters", "expected"),
    [
        (
            "2027-03-29T09:00:00Z",
            'start_of(day, "Europe/Dublin") | add(-1d) | date("%m-%d %H:%M", "Europe/Dublin")',
            "03-28 00:00",
        ),
        ("2027-03-29T09:00:00Z", 'add(-1w, "Europe/Dublin")', "2027-03-22T10:00:00Z"),
        ("2027-01-31T09:00:00Z", "add(1mo)", "2027-02-28T09:00:00Z"),
        ("2027-03-02", 'date("%b %d", "America/New_York")', "Mar 02"),
        ("2027-03-02", 'add(30d) | date("%b %d", "America/New_York")', "Apr 01"),
        ("2027-03-15T12:00:00Z", 'start_of(month, "Europe/Berlin") | date("%Y-%m")', "2027-03"),
        ("2027-03-02", 'add(1d, "Asia/Tokyo") | date("%F")', "2027-03-03"),
        ("2027-03-01", 'start_of(day, "Europe/Berlin") | start_of(month)', "2027-02-28T23:00:00Z"),
        ("2027-03-02", 'start_of(day, "Europe/Berlin") | date("%FT%TZ")', "2027-03-01T23:00:00Z"),
        ("2027-03-02", 'start_of(day, "Europe/Berlin") | date("%R %Z")', "00:00 CET"),
    ],
)
def test_days_go_by_the_calendar(receiver, post, value, filters, expected):
    fields = {"when": f"{{{{ steps.get.output.body.at | {filters} }}}}"}
    output_of(post(fields, json.dumps({"at": value})))
    assert receiver.calls("/in")[0].json == {"when": expected}


def test_a_date_written_as_a_number_is_not_taken_for_1970(post):
    run = post({"day": '{{ steps.get.output.body.at | date("%F") }}'}, '{"at": 20270302}')
    assert "could be a date" in failure_of(run)
