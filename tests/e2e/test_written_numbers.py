"""A postcode, a phone number or a version is sent as its author wrote it."""

import email
import email.policy
import json
from urllib.parse import parse_qsl

import pytest

from people import add_member
from support import expect, problem
from support.steps import output_of

PATH = "/v1/automations/job"
WRITTEN = {
    "zip": "02134",
    "To": "+15550100123",
    "version": "3.10",
    "commit": "12345e6",
    "mask": "0x1F",
    "flag": "True",
    "rate": "1.234567890123456789",
    "count": "7",
}
FIELDS = "{" + ", ".join(f"{name}: {text}" for name, text in WRITTEN.items()) + "}"


def texting(url):
    return f"""\
name: job
x-fields: &fields {FIELDS}
steps:
  - id: form
    http:
      url: {url}/form
      query: {{<<: *fields, ids: [007, 1.50], near: {{zip: 00501}}}}
      headers: *fields
      form: *fields
  - id: parts
    http:
      url: {url}/parts
      multipart: {{<<: *fields, file: {{filename: 001, content: 1.10}}, meta: {{price: 2.5}}}}
"""


def assert_sent_as_written(receiver):
    form, parts = receiver.calls()[-2:]
    query = parse_qsl(form.target.partition("?")[2])
    extra = [("ids", "007"), ("ids", "1.50"), ("near[zip]", "00501")]
    assert sorted(query) == sorted([*WRITTEN.items(), *extra])
    assert {name: form.headers[name] for name in WRITTEN} == WRITTEN
    assert dict(parse_qsl(form.body.decode())) == WRITTEN
    head = f"Content-Type: {parts.headers['Content-Type']}\r\n\r\n".encode()
    message = email.message_from_bytes(head + parts.body, policy=email.policy.HTTP)
    assert {
        part.get_filename() or part.get_param("name", header="content-disposition"): (
            part.get_payload()
        )
        for part in message.iter_parts()
    } == {**WRITTEN, "001": "1.10", "meta": '{"price":2.5}'}


def test_text_keeps_its_spelling_through_a_restart_and_a_round_trip(server, receiver):
    member = add_member(server, "member")
    expect(member.put_yaml(PATH, texting(receiver.url)), 201)
    output_of(member.run("job"))
    assert_sent_as_written(receiver)

    server.restart()
    assert expect(server.put(PATH, server.automation("job")), 200)["version"] == 1
    output_of(server.run("job"))
    assert len(receiver.calls()) == 4
    assert_sent_as_written(receiver)


def test_apply_keeps_the_spelling_too(server, receiver):
    server.cli("apply", "-f", "-", input=texting(receiver.url))
    output_of(server.run("job"))
    assert_sent_as_written(receiver)


def test_a_connectors_headers_and_a_definition_in_json(server, receiver):
    connector = f"""\
base_url: {receiver.url}
headers: {{X-Api-Version: 3.10, X-Api-Key: 0012345678}}
tools: [{{name: ping, method: GET, path: /ping}}]
"""
    expect(server.put_yaml("/v1/connectors/shop", connector), 201)
    steps = [
        {"id": "ping", "action": {"connector": "shop", "tool": "ping"}},
        {"id": "ask", "http": {"url": receiver.url, "query": {"version": "NUMBER"}}},
    ]
    text = json.dumps({"steps": steps}).replace('"NUMBER"', "3.10")
    expect(server.put(PATH, data=text, headers={"Content-Type": "application/json"}), 201)
    output_of(server.run("job"))
    ping, ask = receiver.calls()
    assert (ping.headers["X-Api-Version"], ping.headers["X-Api-Key"]) == ("3.10", "0012345678")
    assert ask.query == {"version": "3.10"}


def test_a_commands_variables_and_input(server):
    text = """\
run_title: 007
stimulus: {type: on_demand, inputs: {zip: {type: string, default: 00501}}}
steps:
  - id: show
    shell:
      run: echo "$ZIP $PYTHON $OTHER $(cat)"
      env: {ZIP: 02134, PYTHON: 3.10, OTHER: "{{ stimulus.zip }}"}
      stdin: +15550100123
"""
    expect(server.put_yaml(PATH, text), 201)
    run = server.run("job")
    assert (run["title"], output_of(run)["stdout"]) == ("007", "02134 3.10 00501 +15550100123\n")


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("http: {url: 'http://127.0.0.1:9', json: {to: [{zip: 02134}]}}", "http.json.to[0].zip"),
        ("http: {url: 'http://127.0.0.1:9', multipart: {m: {to: +1555}}}", "http.multipart.m.to"),
        ("action: {connector: sms, tool: send, with: {To: +15550100123}}", "action.with.To"),
        ("agent: {prompt: Which, output_schema: {enum: [02134]}}", "agent.output_schema.enum[0]"),
        ("set: {zip: 02134}", "set.zip"),
        ("each: {items: [10001, 02134], steps: [{id: b, set: 1}]}", "each.items[1]"),
    ],
)
def test_a_leading_zero_or_plus_is_refused_where_the_value_is_json(server, kind, path):
    refused = problem(server.put_yaml(PATH, f"steps:\n  - id: a\n    {kind}\n"), 422)
    (error,) = refused["errors"]
    assert (error["path"], error["line"]) == (f"steps[0].{path}", 3)
    assert "quote it" in error["message"]


def test_numbers_in_json_stay_numbers_with_every_digit(server, receiver):
    numbers = "[0, 0.5, -0.25, .5, 1e3, !!int 010, '02134', 1.234567890123456789]"
    text = f"steps: [{{id: a, http: {{url: '{receiver.url}', json: {numbers}}}}}]"
    expect(server.put_yaml(PATH, text), 201)
    output_of(server.run("job"))
    (call,) = receiver.calls()
    assert call.json[:-1] == [0, 0.5, -0.25, 0.5, 1000, 10, "02134"]
    assert call.body.endswith(b",1.234567890123456789]")
