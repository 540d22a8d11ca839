"""Every form that a body may take."""

import gzip
import json
from urllib.parse import urlencode

from makers import SECRET, hex_hmac
from support import expect, problem
from triggers import FORM, JSON, Hook, status_on

MARK = b"\xef\xbb\xbf"
GZIP = {"Content-Encoding": "gzip"}
MULTIPART = (
    '--edge\r\nContent-Disposition: form-data; name="from"\r\n\r\nAnn\r\n'
    '--edge\r\nContent-Disposition: form-data; name="text"\r\n\r\nGröße\r\n--not the edge\r\n'
    "--edge--\r\n"
)


def typed(content_type):
    return {"Content-Type": content_type}


BODIES = {
    "an object": ('{"a": [1, 2.5, null]}', JSON, {"a": [1, 2.5, None]}),
    "an array": ('[{"a": 1}]', JSON, [{"a": 1}]),
    "a string": ('"text"', JSON, "text"),
    "a number": ("42", JSON, 42),
    "null": ("null", JSON, None),
    "long integers": (
        "[9007199254740993, -9223372036854775808, 123456789012345678901234567890]",
        JSON,
        [9007199254740993, -9223372036854775808, 123456789012345678901234567890],
    ),
    "half a surrogate pair": (r'["\ud83d\ude00", "cut \ud83d"]', JSON, ["😀", "cut \ufffd"]),
    "a zero character": (r'{"a": "x\u0000y"}', JSON, {"a": "x\0y"}),
    "JSON from curl -d": ('{"t": "a+b&c=d%26"}', FORM, {"t": "a+b&c=d%26"}),
    "JSON labelled as text": ('{"a": 1}', typed("text/plain"), {"a": 1}),
    "JSON with no label": ('{"a": 1}', {}, {"a": 1}),
    "a JSON suffix": ('{"a": 1}', typed("Application/CloudEvents+JSON"), {"a": 1}),
    "a byte-order mark": (MARK + b'{"a": 1}', JSON, {"a": 1}),
    "a form": (
        "action=opened&t=a+b%26c",
        typed("application/x-www-form-urlencoded; charset=UTF-8"),
        {"action": "opened", "t": "a b&c"},
    ),
    "a lone payload field": (urlencode({"payload": '{"a": "ü"}'}), FORM, {"a": "ü"}),
    "a payload field that is not JSON": ("payload=hello", FORM, {"payload": "hello"}),
    "a payload field among others": ("payload=%7B%7D&a=1", FORM, {"payload": "{}", "a": "1"}),
    "multipart fields": (
        MULTIPART,
        typed('multipart/form-data; boundary="edge"'),
        {"from": "Ann", "text": "Größe\r\n--not the edge"},
    ),
    "gzipped JSON": (gzip.compress(b'{"n":1}'), {**JSON, **GZIP}, {"n": 1}),
    "a gzipped form": (gzip.compress(b"a=1"), {**FORM, **GZIP}, {"a": "1"}),
    "JSON in Latin-1": (
        '{"a": "Größe"}'.encode("latin-1"),
        typed("application/json; charset=ISO-8859-1"),
        {"a": "Größe"},
    ),
    "JSON in UTF-16": (
        '{"a": "Größe"}'.encode("utf-16"),
        typed("application/json; charset=utf-16"),
        {"a": "Größe"},
    ),
    "a form in Windows-1252": (
        "price=5%80",
        typed("application/x-www-form-urlencoded; charset=windows-1252"),
        {"price": "5€"},
    ),
    "a form that names its charset": (
        "charset=windows-1252&name=M%FCller",
        FORM,
        {"charset": "windows-1252", "name": "Müller"},
    ),
    "nothing": ("", {}, {}),
    "nothing labelled as JSON": ("", JSON, {}),
    "text": ("Disk full: 97% ✓\n", typed("text/plain"), {"text": "Disk full: 97% ✓\n"}),
    "XML": ("<a>1</a>", typed("application/xml"), {"text": "<a>1</a>"}),
    "text that only opens like JSON": ("[ALERT] down", {}, {"text": "[ALERT] down"}),
}


def test_every_body_form_gives_its_payload_at_the_hook_and_on_demand(server):
    hook = Hook(server, body_dedupe_window="0s")
    runs = {}
    for name, (body, headers, payload) in BODIES.items():
        runs[name] = hook.run(body, headers)
        assert runs[name]["stimulus"] == payload, name
        data = body.encode() if isinstance(body, str) else body
        by_hand = expect(server.post(f"{hook.path}/runs", data=data, headers=headers), 202)
        assert by_hand["stimulus"] == payload, name

    server.restart()
    for name, run in runs.items():
        assert server.wait_for(run, "succeeded")["stimulus"] == BODIES[name][2], name


def test_a_chunked_body_may_be_cut_inside_a_character(server):
    body = json.dumps({"a": "Größe ✓"}, ensure_ascii=False).encode()
    chunks = (bytes([byte]) for byte in body)
    assert Hook(server).run(chunks, JSON)["stimulus"] == {"a": "Größe ✓"}


def test_a_sender_that_expects_100_continue_gets_it(server):
    hook = Hook(server)
    with hook.connect("Expect: 100-continue", "Content-Length: 7") as connection:
        with connection.makefile("rb") as lines:
            assert lines.readline().split()[1] == b"100"
            while lines.readline().strip():
                pass
        connection.sendall(b'{"n":1}')
        assert status_on(connection) == 202
    assert server.get_run(hook.newest()["run_id"])["stimulus"] == {"n": 1}


def test_a_broken_body_is_refused_by_name_and_logged(server):
    hook = Hook(server)
    packed = gzip.compress(b'{"n": 1}')
    broken = [
        ('{"a": 1,}', JSON, 400, "JSON"),
        ('{"a": "cut', JSON, 400, "JSON"),
        ('{"a": 1} {"a": 2}', JSON, 400, "JSON"),
        (b'{"a": "\xff"}', JSON, 400, "UTF-8"),
        (b"not gzip", {**JSON, **GZIP}, 400, "gzip"),
        (packed[:-10], {**JSON, **GZIP}, 400, "gzip"),
        ("{}", {"Content-Encoding": "br"}, 415, "br"),
    ]
    for body, headers, status, word in broken:
        assert word in problem(hook.post(body, headers), status)["detail"], body
        assert word in hook.newest()["reason"], body
    assert hook.outcomes() == ["bad_body"] * len(broken)
    assert hook.runs() == []


def test_a_signature_covers_the_bytes_as_they_were_sent(server):
    hook = Hook(server, sender="github", signing_secret=SECRET)

    def signing(body):
        signature = "sha256=" + hex_hmac(SECRET, body)
        return {**JSON, "X-GitHub-Event": "push", "X-Hub-Signature-256": signature}

    assert hook.run('{ "z": 2.50 }', signing('{ "z": 2.50 }'))["stimulus"] == {"z": 2.5}
    problem(hook.post('{"z":2.5}', signing('{ "z": 2.50 }')), 401)

    assert hook.run(MARK + b'{"n": 1}', signing(MARK + b'{"n": 1}'))["stimulus"] == {"n": 1}
    problem(hook.post(MARK + b'{"n": 2}', signing(b'{"n": 2}')), 401)

    packed = gzip.compress(b'{"n": 3}')
    assert hook.run(packed, {**signing(packed), **GZIP})["stimulus"] == {"n": 3}
