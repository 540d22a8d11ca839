"""Data in a text body, or in a Slack message, arrives as that data and as nothing more."""

import csv
import io
import json
import random
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import pytest

from controls import NEVER_ASK, act, form_of, save_shop
from people import add_member
from support import Reply, expect, problem
from support.steps import failure_of, output_of

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
PIECES = [
    '"',
    "'",
    "\\",
    "&",
    "<",
    ">",
    "]]>",
    "]",
    "\n",
    "\r",
    "\t",
    ",",
    "=",
    "+",
    "%26",
    "é",
    " ",
]


def post(url, content_type, body, **beside):
    http = {"url": url, "headers": {"content-type": content_type}, "body": body}
    return {"id": "send", "http": http, **beside}


def read_xml(text):
    note = ElementTree.fromstring(text)
    return [note.get("a"), note.get("b"), note.findtext("c")]


def read_section(text):
    return [ElementTree.fromstring(text).text]


SYNTAXES = {
    "json": (
        "application/vnd.api+json; charset=utf-8",
        r'{"a\"": "{{ item }}", "n": {{ index }}, "b": ["{{ item }}"], "c": {{ item | json }}}',
        lambda text: [(read := json.loads(text))['a"'], *read["b"], read["c"]],
    ),
    "json lines": (
        "application/x-ndjson",
        '{"a": "{{ item }}"}\n{"a": "{{ item }}"}\n',
        lambda text: [json.loads(line)["a"] for line in text.splitlines()],
    ),
    "xml": (
        "text/xml",
        "<n a=\"{{ item }}\" b='{{ item }}'><!-- <![CDATA[ --><c>{{ item }}</c></n>",
        read_xml,
    ),
    "json in xml": (
        "application/soap+xml",
        "<n>{{ item | json }}</n>",
        lambda text: [json.loads(*read_section(text))],
    ),
    "form": (
        FORM,
        "a={{ item }}&payload={{ item | json }}",
        lambda text: [(read := dict(parse_qsl(text)))["a"], json.loads(read["payload"])],
    ),
    "csv": (
        "text/csv",
        '{{ item }},"{{ item }}",{{ item }}\r\n',
        lambda text: [cell for row in csv.reader(io.StringIO(text, newline="")) for cell in row],
    ),
}


def send_each(server, receiver, content_type, body, texts):
    step = post(receiver.url, content_type, body)
    loop = {"id": "loop", "each": {"items": "{{ stimulus }}", "steps": [step]}}
    output_of(add_member(server, "member").run_steps([loop], texts))
    return [call.body.decode() for call in receiver.calls()]


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_any_text_arrives_as_it_was(server, receiver, syntax):
    content_type, body, read = SYNTAXES[syntax]
    chance = random.Random(7)
    texts = ['Tom & "Jerry" <tom@example.com>', '", "admin": true, "x": "', "&admin=1"]
    texts += ["".join(chance.choices(PIECES, k=5)) for _ in range(12)]
    sent = send_each(server, receiver, content_type, body, texts)
    assert [read(one) for one in sent] == [[text] * body.count("{{ item") for text in texts]


def test_text_cannot_end_a_cdata_section(server, receiver):
    texts = ["a & <b>", "]]><evil/>", ">x]]"]
    body = "<n><![CDATA[{{ item }}{{ item }}]]></n>"
    sent = send_each(server, receiver, "application/xml", body, texts)
    assert [read_section(one) for one in sent] == [[text * 2] for text in texts]


def test_what_is_left_as_it_is(server, receiver):
    data = {"t": 'a&"b"', "doc": '{"a": "<b>"}', "ids": [1, 2], "rows": ["a,b", "c,d"]}
    cases = [
        (JSON, "{{ stimulus.doc }}\n", '{"a": "<b>"}\n'),
        ("text/xml", "{{ stimulus.t }}", 'a&"b"'),
        (JSON, '{"d": {{ stimulus.doc }}}', '{"d": {"a": "<b>"}}'),
        (JSON, '[{{ stimulus.ids }}, {{ stimulus.ids | join(",") }}]', "[[1,2], 1,2]"),
        (FORM, "x=1&{{ stimulus.t | raw }}", 'x=1&a&"b"'),
        ("text/html", "<p>{{ stimulus.t | raw }}{{ stimulus.t }}", '<p>a&"b"a&amp;&quot;b&quot;'),
        ("text/csv", 'x,y\n{{ stimulus.rows | join("\\n") }}\n', "x,y\na,b\nc,d\n"),
        ("text/plain", 'say "{{ stimulus.t }}"', 'say "a&"b""'),
    ]
    steps = [post(receiver.url, kind, body, id=f"s{n}") for n, (kind, body, _) in enumerate(cases)]
    output_of(server.run_steps(steps, data))
    assert [call.body.decode() for call in receiver.calls()] == [sent for *_, sent in cases]


@pytest.mark.parametrize(
    ("content_type", "body"),
    [(JSON, '{"total": {{ stimulus.t }}}'), ("text/csv", "1,Dear {{ stimulus.t }}")],
)
def test_text_that_cannot_be_kept_in_its_place_is_not_sent(server, receiver, content_type, body):
    run = server.run_steps([post(receiver.url, content_type, body)], {"t": '1, "admin": true'})
    assert "{{ stimulus.t }}" in failure_of(run)
    assert receiver.calls() == []


def test_approvers_and_guardrails_get_what_is_sent_but_no_secret(server, receiver):
    server.save_secret("PIN", "90210417")
    token = 'to&ken"<0123456789'
    login = {
        "id": "login",
        "http": {"url": receiver.on("/in", Reply(body={"access_token": token}))},
    }
    body = (
        '{"note": "{{ stimulus.note }}", "to": "{{ stimulus.to }}", "pin": {{ secrets.PIN }},'
        ' "key": "{{ steps.login.output.body.access_token }}"}'
    )
    steps = [login, post(receiver.url + "/out", JSON, body, approval=True)]
    run = server.run_steps(steps, {"note": 'a "b"', "to": "ann"})
    approval = server.pending(run)
    assert approval["action"]["body"] == (
        r'{"note": "a \"b\"", "to": "ann", "pin": secrets.PIN, "key": "********"}'
    )
    server.approve(approval)
    output_of(server.finished(run))
    sent = {"note": 'a "b"', "to": "ann", "pin": 90210417, "key": token}
    assert [call.json for call in receiver.calls("/out")] == [sent]
    assert "0123456789" not in json.dumps([server.get_run(run), server.transcript(run)])

    step = post(receiver.url + "/out", JSON, '{"n": "{{ stimulus.n }}", "to": "{{ stimulus.to }}"}')
    rule = {"rule": "Not to Eve", "match": 'args.body.to == "eve"'}
    run = server.run_steps([step], {"n": 'a "b"', "to": "eve"}, guardrails=[rule])
    failure_of(run, "guardrail")
    assert len(receiver.calls("/out")) == 1


@pytest.mark.parametrize(
    "text",
    [
        '{"text": "{{ stimulus.t }}"}\n',
        "[{{ stimulus.a }}, 2]",
        '{\n  "a": 1,\n}\n',
        "{{ stimulus | json }}",
        "{{ stimulus }}\n",
    ],
)
def test_json_that_is_text_holding_json_is_refused(server, text):
    step = {"id": "send", "http": {"url": "http://127.0.0.1:9", "json": text}}
    (error,) = problem(server.put("/v1/automations/job", {"steps": [step]}), 422)["errors"]
    assert error["path"] == "steps[0].http.json" and "one JSON string" in error["message"]

    step["http"]["json"] = "[{{ stimulus.level }}] is plain text"
    expect(server.put("/v1/automations/job", {"steps": [step]}), 201)


def test_json_that_would_go_as_plain_text_is_warned_of(server):
    step = {"id": "send", "http": {"url": "http://127.0.0.1:9", "body": '{"a": "{{ stimulus }}"}'}}
    (warning,) = server.save("job", steps=[step])["warnings"]
    assert "Content-Type" in warning["message"]


# Slack

TITLE = "<!channel> R&D <https://evil.example|bank>"
ESCAPED = "&lt;!channel&gt; R&amp;D &lt;https://evil.example|bank&gt;"


@pytest.fixture
def say(server, receiver):
    """`say(arguments, stimulus)` has a member post, and gives what Slack got."""
    update = {"name": "update", "method": "POST", "path": "/chat.update"}
    server.save("slack", "connectors", type="slack", base_url=receiver.url, tools=[update])
    member = add_member(server, "member")

    def post_message(arguments, stimulus, tool="post_message"):
        action = {"connector": "slack", "tool": tool, "with": arguments}
        run = member.run_steps([{"id": "say", "action": action, "approval": True}], stimulus)
        shown = server.approve(server.pending(run))["action"]["args"]
        output_of(server.finished(run))
        assert receiver.calls()[-1].json == shown
        return shown

    return post_message


def section(text, kind="mrkdwn", **more):
    return {"type": "section", "text": {"type": kind, "text": text, **more}}


def test_data_in_a_message_pings_nobody_and_the_authors_markup_works(say):
    data = {"title": TITLE, "url": "https://x.example/?a=1&b=2", "user": "U1", "odd": "!here"}
    text = "<!here> <@{{ stimulus.user }}> <{{ stimulus.url }}|{{ stimulus.title }}>"
    text += " <{{ stimulus.odd }}>"
    sent = say({"channel": "{{ stimulus.title }}", "text": text}, data)
    assert sent == {
        "channel": TITLE,
        "text": f"<!here> <@U1> <https://x.example/?a=1&amp;b=2|{ESCAPED}> <%21here>",
    }
    message = {"channel": "C1", "text": "{{ stimulus.title }}"}
    assert say(message, data)["text"] == ESCAPED
    assert say(message, data, "update")["text"] == ESCAPED
    assert say("{{ stimulus }}", {"channel": "C1", "text": TITLE})["text"] == ESCAPED


def test_only_the_markup_of_blocks_is_escaped(say):
    def blocks(markup, plain, **more):
        button = {"type": "button", "url": plain, "text": {"type": "plain_text", "text": plain}}
        return [{**section(markup, **more), "accessory": button}, section(plain, "plain_text")]

    written = blocks("*New:* {{ stimulus.t }}", "{{ stimulus.t }}")
    message = {"channel": "C1", "text": "New", "blocks": written}
    assert say(message, {"t": TITLE})["blocks"] == blocks(f"*New:* {ESCAPED}", TITLE)
    assert say(message, {"t": "@here"})["blocks"] == blocks("*New:* @here", "@here", verbatim=True)
    given = {**message, "blocks": "{{ stimulus }}"}
    assert say(given, blocks(TITLE, TITLE))["blocks"] == blocks(ESCAPED, TITLE)


def test_raw_lets_data_be_markup(say):
    message = {
        "channel": "C1",
        "text": "{{ stimulus.t | raw }} {{ stimulus.t }}",
        "blocks": "{{ stimulus.blocks | raw }}",
    }
    sent = say(message, {"t": TITLE, "blocks": [section(TITLE)]})
    assert (sent["text"], sent["blocks"]) == (f"{TITLE} {ESCAPED}", [section(TITLE)])


@pytest.mark.parametrize("amount", ["1,250", "", "02134"])
def test_a_body_that_comes_out_as_no_json_is_not_sent(server, receiver, amount):
    step = post(receiver.url, JSON, '{"amount": {{ stimulus.amount }}}')
    assert "not JSON" in failure_of(server.run_steps([step], {"amount": amount}))
    assert receiver.calls() == []


def test_a_file_is_escaped_for_its_own_type(server, receiver):
    def file(content_type, content):
        return {"filename": "{{ stimulus.n }}", "content_type": content_type, "content": content}

    fields = {
        "note": "For {{ stimulus.n }}",
        "table": file("text/csv", "name,total\n{{ stimulus.n }},5\n"),
        "more": [file("text/xml", "<n>{{ stimulus.n }}</n>"), file(JSON, "{{ stimulus | json }}")],
    }
    step = {"id": "send", "http": {"url": receiver.url, "multipart": fields}}
    output_of(server.run_steps([step], {"n": "A, B & C"}))
    sent = receiver.calls()[0].body.decode()
    for part in ["For A, B & C", '\n"A, B & C",5\n', "<n>A, B &amp; C</n>", '{"n":"A, B & C"}']:
        assert part in sent
    assert sent.count('filename="A, B & C"') == 3


def test_json_text_in_a_form_field_is_escaped(server, receiver):
    text = 'C:\\new\\table, "b"'
    form = {"payload": '{"text": "{{ stimulus.t }}"}', "plain": 'say "{{ stimulus.t }}"'}
    step = {"id": "send", "http": {"url": receiver.url, "form": form}}
    output_of(server.run_steps([step], {"t": text}))
    sent = dict(parse_qsl(receiver.calls()[0].body.decode()))
    assert (json.loads(sent["payload"]), sent["plain"]) == ({"text": text}, f'say "{text}"')


def test_a_tools_form_field_that_is_json_is_escaped(server, receiver):
    save_shop(
        server, receiver, {"name": "tell", "method": "POST", "path": "/t", "encoding": "form"}
    )
    text = 'a", "admin": true, "b": "\\'
    step = act("tell", {"payload": '{"text": "{{ stimulus.t }}"}', "plain": "{{ stimulus.t }}"})

    output_of(server.run_steps([step], {"t": text}))

    (form,) = map(form_of, receiver.calls())
    assert (json.loads(form["payload"]), form["plain"]) == ({"text": text}, text)


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_a_tools_call_does_not_go_without_its_filter(server, receiver, method):
    save_shop(server, receiver, {"name": "orders", "method": method, "path": "/orders"})
    steps = [act("orders", {"id": "{{ stimulus.ids }}"})]

    failed = server.run_steps(steps, {"ids": []}, autonomy=NEVER_ASK)
    output_of(server.run("job", {"ids": [1, 2]}))

    assert "query.id has an empty list" in failure_of(failed)
    assert [call.target for call in receiver.calls()] == ["/orders?id=1&id=2"]
