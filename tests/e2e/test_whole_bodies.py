"""Half a reply is never taken for a whole one, and a list of one is still a list."""

import gzip
import json
import zlib

import pytest

from support import Reply, expect, problem, step_of
from support.steps import QUICK_RETRY, failure_of, output_of, read_step, write_step

ROWS = "".join(f"{n},customer-{n * n},{n * 7}\n" for n in range(5000))
PACKED = gzip.compress(ROWS.encode())
ORDERS = [{"id": n, "note": {"text": "a ] or }"}} for n in range(3)]
LINES = "".join(json.dumps(order) + "\n" for order in ORDERS)
NDJSON = "application/x-ndjson"


def encoded(body, encoding="gzip"):
    return Reply(body=body, headers={"Content-Encoding": encoding})


def typed(body, content_type):
    return Reply(body=body, headers={"Content-Type": content_type})


def chunked(text, content_type):
    """As a proxy passes on what it has got, with nothing to say how long that should be."""
    body = f"{len(text):x}\r\n{text}\r\n0\r\n\r\n"
    return Reply(body=body, headers={"Content-Type": content_type, "Transfer-Encoding": "chunked"})


def fetch(server, url):
    return server.run_steps([read_step("get", url, retry=QUICK_RETRY)])


CUT = {
    "gzip": (encoded(PACKED[: len(PACKED) // 2]), encoded(PACKED), ROWS),
    "gzip without its checksum": (encoded(PACKED[:-8]), encoded(PACKED), ROWS),
    "deflate": (encoded(zlib.compress(ROWS.encode())[:999], "deflate"), encoded(PACKED), ROWS),
    "json": (chunked(json.dumps(ORDERS)[:-1], "application/json"), Reply(body=ORDERS), ORDERS),
    "json lines": (chunked(LINES[:-9], NDJSON), chunked(LINES, NDJSON), ORDERS),
}


@pytest.mark.parametrize("kind", CUT)
def test_a_reply_that_is_cut_short_is_asked_for_again(server, receiver, kind):
    cut, whole, expected = CUT[kind]
    run = fetch(server, receiver.on("/once", cut, whole))
    assert (output_of(run)["body"] == expected, step_of(run, "get")["attempts"]) == (True, 2)
    assert "cut short" in failure_of(fetch(server, receiver.on("/always", cut)))


def test_a_write_whose_reply_is_cut_short_is_not_repeated_unasked(server, receiver):
    url = receiver.on("/orders", encoded(PACKED[:999]))
    run = server.run_steps([write_step("post", url, retry=QUICK_RETRY)])
    assert server.pending(run)["kind"] == "in_doubt"
    assert len(receiver.calls()) == 1


def test_every_form_of_gzip_and_deflate_is_read_whole(server, receiver):
    data = ROWS.encode()
    for reply in [
        encoded(gzip.compress(data[:999]) + gzip.compress(data[999:]), "X-Gzip"),
        encoded(zlib.compress(data), "deflate"),
        encoded(zlib.compress(data)[2:-4], "deflate"),
        encoded(data, "identity"),
    ]:
        assert output_of(fetch(server, receiver.on("/rows", reply)))["body"] == ROWS
    assert output_of(fetch(server, receiver.on("/rows", encoded(b""))))["body"] == ""
    assert receiver.calls()[0].headers["Accept-Encoding"] == "gzip, deflate"
    assert "br" in failure_of(fetch(server, receiver.on("/rows", encoded(b"\x0b", "br"))))


LISTS = [
    ("", []),
    (json.dumps(ORDERS[0]), ORDERS[:1]),
    (json.dumps(ORDERS[0], indent=2), ORDERS[:1]),
    ("[1, 2]\n", [[1, 2]]),
    (LINES, ORDERS),
    ("\ufeff" + LINES.replace("\n", "\r\n\r\n"), ORDERS),
]


@pytest.mark.parametrize("content_type", [NDJSON, "application/jsonl; charset=utf-8"])
def test_json_lines_in_a_reply_are_a_list(server, receiver, content_type):
    for text, expected in LISTS:
        run = fetch(server, receiver.on("/export", typed(text, content_type)))
        assert output_of(run)["body"] == expected


@pytest.fixture
def forward(server, receiver):
    """`forward(body, type)` delivers to an automation that posts its payload on, once approved."""
    step = {"id": "post", "approval": True, "http": {"url": receiver.url, "json": "{{ stimulus }}"}}
    server.save("job", stimulus={"type": "webhook"}, steps=[step])
    token = server.webhook("job")["token"]

    def deliver(body, content_type):
        return server.deliver(token, data=body.encode(), headers={"Content-Type": content_type})

    return deliver


def forwarded(server, receiver, response):
    expect(response, 202)
    run = server.runs("job")[0]
    server.approve(server.pending(run))
    output_of(server.finished(run))
    return receiver.calls()[-1].json


def test_json_lines_in_a_delivery_are_a_list(server, receiver, forward):
    for text, expected in LISTS:
        assert forwarded(server, receiver, forward(text, NDJSON)) == expected
    assert "line 3" in problem(forward(LINES[:-9], NDJSON), 400)["detail"]


def test_a_field_named_as_a_list_is_one_even_with_one_value(server, receiver, forward):
    form = forward("tag%5B%5D=a&size[]=s&size[]=m&name=Ann", "application/x-www-form-urlencoded")
    assert forwarded(server, receiver, form) == {
        "tag[]": ["a"],
        "size[]": ["s", "m"],
        "name": "Ann",
    }
    parts = '--e\r\nContent-Disposition: form-data; name="tag[]"\r\n\r\na\r\n--e--\r\n'
    multipart = forward(parts, "multipart/form-data; boundary=e")
    assert forwarded(server, receiver, multipart) == {"tag[]": ["a"]}


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('{"blocked": true, "score": NaN}', "application/json"),
        ('{"blocked": true, "rows": [1, 2', "application/json"),
        ('Warning: no such index\n{"blocked": true}', "application/json"),
        ('{"blocked": true}\n{"blocked": tr', NDJSON),
    ],
)
def test_broken_json_is_not_taken_for_text(server, receiver, body, content_type):
    run = fetch(server, receiver.on("/check", typed(body, content_type)))
    assert "JSON that cannot be read" in failure_of(run)
