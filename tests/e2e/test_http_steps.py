"""`http` steps: what is sent, what comes back, pages, redirects and the address guard."""

import email
import email.policy
import gzip
from urllib.parse import parse_qsl

import pytest

from files import download
from support import Reply, step_of
from support.steps import failure_of, output_of, read_step, write_step


def call_with(server, stimulus=None, **http):
    return server.run_steps([{"id": "call", "http": http}], stimulus)


def test_a_json_request_and_its_reply(server, receiver):
    url = receiver.on("/orders", Reply(201, {"id": 7}, {"X-Request-Id": "r1"}))
    run = call_with(
        server,
        {"n": 2, "text": "a&b=c é"},
        method="PATCH",
        url=url + "?fixed=1",
        query={"q": "{{ stimulus.text }}", "n": "{{ stimulus.n }}"},
        headers={"X-Count": "{{ stimulus.n }}"},
        json={"n": "{{ stimulus.n }}", "list": [None, "{{ stimulus.text }}"]},
    )

    (call,) = receiver.calls()
    assert call.method == "PATCH"
    assert call.query == {"fixed": "1", "q": "a&b=c é", "n": "2"}
    assert call.headers["X-Count"] == "2"
    assert call.headers.get_content_type() == "application/json"
    assert call.json == {"n": 2, "list": [None, "a&b=c é"]}
    output = output_of(run)
    assert (output["status"], output["body"]) == (201, {"id": 7})
    assert output["headers"]["x-request-id"] == "r1"


def test_a_form_nests_with_brackets(server, receiver):
    form = {"note": "{{ stimulus.note }}", "a": {"b": [1, {"c": True}]}}
    output_of(call_with(server, {"note": "x y&z=+é"}, method="POST", url=receiver.url, form=form))

    (call,) = receiver.calls()
    assert call.headers.get_content_type() == "application/x-www-form-urlencoded"
    assert parse_qsl(call.body.decode()) == [
        ("note", "x y&z=+é"),
        ("a[b][0]", "1"),
        ("a[b][1][c]", "true"),
    ]


def test_multipart_fields_arrive_whole(server, receiver):
    note = 'é\r\n--boundary\r\nContent-Disposition: form-data; name="admin"\r\n\r\nyes'
    fields = {"note": "{{ stimulus.note }}", "n": 2}
    output_of(call_with(server, {"note": note}, method="POST", url=receiver.url, multipart=fields))

    (call,) = receiver.calls()
    head = f"Content-Type: {call.headers['Content-Type']}\r\n\r\n".encode()
    message = email.message_from_bytes(head + call.body, policy=email.policy.HTTP)
    assert message.get_content_type() == "multipart/form-data"
    assert {
        part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True).decode()
        for part in message.iter_parts()
    } == {"note": note, "n": "2"}


def test_a_raw_body_is_sent_as_written(server, receiver):
    headers = {"Content-Type": "text/csv"}
    body = "name\n{{ stimulus.name }}\n"
    call_with(server, {"name": "Zoë"}, method="PUT", url=receiver.url, headers=headers, body=body)

    (call,) = receiver.calls()
    assert (call.headers.get_all("Content-Type"), call.body) == (
        ["text/csv"],
        "name\nZoë\n".encode(),
    )


def test_a_reply_is_parsed_if_it_is_json_and_is_otherwise_text(server, receiver):
    labelled_json = {"Content-Type": "application/json"}
    cases = [
        (Reply(body="plain words"), "plain words"),
        (Reply(body='{"n": 1}'), {"n": 1}),
        (Reply(body='\ufeff{"n": 1}', headers=labelled_json), {"n": 1}),
        (Reply(body="OK", headers=labelled_json), "OK"),
        (Reply(body=gzip.compress(b'{"n": 1}'), headers={"Content-Encoding": "gzip"}), {"n": 1}),
        (Reply(body=b"caf\xe9", headers={"Content-Type": "text/plain; charset=latin1"}), "café"),
        (Reply(204), ""),
    ]
    server.save("job", steps=[read_step("get", receiver.url + "/thing")])
    for reply, expected in cases:
        receiver.on("/thing", reply)
        assert output_of(server.run("job"))["body"] == expected


def test_head_waits_for_no_body(server, receiver):
    assert output_of(call_with(server, method="HEAD", url=receiver.url))["status"] == 200


def test_an_error_status_fails_unless_it_is_accepted(server, receiver):
    url = receiver.on("/order", Reply(404, {"error": "no such order"}))

    message = failure_of(call_with(server, method="GET", url=url, accept=[409]), step="call")
    assert "404" in message and "no such order" in message
    output = output_of(call_with(server, method="GET", url=url, accept=[404, 409]))
    assert (output["status"], output["body"]) == (404, {"error": "no such order"})
    assert len(receiver.calls()) == 2


def test_a_calls_cost_is_charged_to_the_step_and_the_run(server, receiver):
    steps = [write_step("one", receiver.url), write_step("two", receiver.url)]
    steps[0]["http"]["cost_usd"] = 0.1
    steps[1]["http"]["cost_usd"] = 0.2
    run = server.run_steps(steps)
    assert (step_of(run, "one")["cost_usd"], run["cost_usd"]) == (0.1, 0.3)


def fetch_pages(server, url, **paginate):
    return call_with(server, method="GET", url=url, query={"size": 2}, paginate=paginate)


def test_pages_follow_the_link_header(server, receiver):
    def linked(items, target):
        links = f'<{receiver.url}/last>; rel="last", <{target}>; rel="next"'
        return Reply(body={"data": items}, headers={"Link": links})

    receiver.on("/2", linked([], "/3"))
    receiver.on("/3", Reply(body={"data": [3]}))
    url = receiver.on("/1", linked([1, 2], receiver.url + "/2?after=a,b"))

    assert output_of(fetch_pages(server, url, items="data", next="link"))["body"] == [1, 2, 3]
    assert [call.target for call in receiver.calls()] == ["/1?size=2", "/2?after=a,b", "/3"]


def test_pages_follow_a_url_in_the_body(server, receiver):
    last = receiver.on("/2", Reply(body={"data": [2], "links": {"next": None}}))
    url = receiver.on("/1", Reply(body={"data": [1], "links": {"next": last}}))
    assert output_of(fetch_pages(server, url, items="data", next="links.next"))["body"] == [1, 2]


def test_pages_follow_a_cursor_while_there_is_more_and_retry_only_the_failed_page(server, receiver):
    url = receiver.on(
        "/list",
        Reply(body={"data": [{"id": "a"}, {"id": "b&c"}], "more": True}),
        Reply(503, headers={"Retry-After": "0"}),
        Reply(body={"data": [{"id": "d"}], "more": False}),
    )
    rule = {"items": "data", "next": "data[-1].id", "param": "after", "while": "more == true"}

    items = output_of(fetch_pages(server, url, **rule))["body"]

    assert [item["id"] for item in items] == ["a", "b&c", "d"]
    second = {"size": "2", "after": "b&c"}
    assert [call.query for call in receiver.calls()] == [{"size": "2"}, second, second]


def test_reaching_max_pages_fails_rather_than_truncates(server, receiver):
    def page(call):
        number = int(call.query.get("page", 1))
        return Reply(body={"data": [number], "next": number + 1 if number < 3 else None})

    url = receiver.on("/list", page)
    rule = {"items": "data", "next": "next", "param": "page"}

    assert "max_pages" in failure_of(fetch_pages(server, url, max_pages=2, **rule))
    assert len(receiver.calls()) == 2
    assert output_of(fetch_pages(server, url, max_pages=3, **rule))["body"] == [1, 2, 3]


def test_a_next_page_of_another_origin_is_not_fetched(server, receiver, make_receiver):
    other = make_receiver()
    url = receiver.on("/1", Reply(body={"data": [1], "next": other.url + "/2"}))
    assert "origin" in failure_of(fetch_pages(server, url, items="data", next="next"))
    assert other.calls() == []


def redirect(status, target):
    return Reply(status, headers={"Location": target})


def test_redirects_are_followed_but_not_for_ever(server, receiver):
    receiver.on("/new", Reply(body={"moved": True}))
    url = receiver.on("/old", redirect(302, "/new"))
    assert output_of(call_with(server, method="GET", url=url))["body"] == {"moved": True}

    url = receiver.on("/loop", redirect(302, "/loop"))
    assert "redirect" in failure_of(call_with(server, method="GET", url=url))


@pytest.mark.parametrize(("status", "method", "body"), [(307, "POST", b"hi"), (303, "GET", b"")])
def test_a_redirected_write_does_as_the_status_says(server, receiver, status, method, body):
    url = receiver.on("/old", redirect(status, "/new"))
    output_of(call_with(server, method="POST", url=url, body="hi"))
    (call,) = receiver.calls("/new")
    assert (call.method, call.body) == (method, body)


def test_credentials_do_not_follow_a_redirect_to_another_origin(server, receiver, make_receiver):
    other = make_receiver()
    server.save_secret("KEY", "a-secret-value")
    headers = {"Authorization": "Bearer abc", "X-Shop": "{{ secrets.KEY }}"}

    url = receiver.on("/old", redirect(302, other.url))
    output_of(call_with(server, method="GET", url=url, headers=headers))

    (call,) = other.calls()
    assert (call.headers["Authorization"], call.headers["X-Shop"]) == (None, None)


def test_loopback_is_refused_however_it_is_spelled(make_server, receiver):
    server = make_server()
    server.save("job", steps=[read_step("get", "{{ stimulus.url }}")])
    # Each of these is the receiver's own address.
    for host in ("127.0.0.1", "localhost", "127.1", "2130706433", "0x7f000001", "[::ffff:7f00:1]"):
        run = server.run("job", {"url": f"http://{host}:{receiver.port}/"})
        assert "--allow-host" in failure_of(run, step="get"), host
        assert step_of(run, "get")["attempts"] == 1
    assert receiver.calls() == []


def test_allow_host_opens_one_port_and_a_redirect_is_judged_again(make_server, make_receiver):
    allowed, other = make_receiver(), make_receiver()
    server = make_server("--allow-host", f"127.0.0.1:{allowed.port}")

    output_of(call_with(server, method="GET", url=allowed.url))
    for url in (other.url, allowed.on("/away", redirect(302, other.url))):
        assert "--allow-host" in failure_of(call_with(server, method="GET", url=url))
    assert other.calls() == []


def test_a_step_reads_no_local_file(server, receiver, tmp_path):
    file = tmp_path / "private.txt"
    file.write_text("private words")
    server.save("job", steps=[read_step("get", "{{ stimulus.url }}")])

    for url in (file.as_uri(), receiver.on("/away", redirect(302, file.as_uri()))):
        run = server.run("job", {"url": url})
        failure_of(run, step="get")
        assert "private words" not in str(run)


@pytest.mark.parametrize("path", ["{{ stimulus.id }}", "{{ stimulus.id | path }}/notes?a=1"])
@pytest.mark.parametrize("blank", ["", None])
def test_a_blank_id_does_not_reach_the_whole_collection(server, receiver, path, blank):
    run = call_with(server, {"id": blank}, method="POST", url=f"{receiver.url}/customers/{path}")
    assert "the URL's path" in failure_of(run)
    assert receiver.calls() == []


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_an_empty_list_does_not_take_the_filter_off_a_call(server, receiver, method):
    request = {"url": receiver.url + "/archive", "query": {"id": "{{ stimulus.ids }}"}}
    assert "query.id" in failure_of(call_with(server, {"ids": []}, method=method, **request))
    output_of(call_with(server, {"ids": [1, 2]}, method=method, **request))
    assert [call.target for call in receiver.calls()] == ["/archive?id=1&id=2"]


def test_an_optional_filter_is_left_out_by_a_skipped_step(server, receiver):
    query = {"tag": "{{ steps.tags.output | default(null) }}"}
    steps = [
        {"id": "tags", "if": "stimulus.tags[0] exists", "set": "{{ stimulus.tags }}"},
        {"id": "find", "http": {"url": receiver.url + "/orders", "query": query}},
    ]
    output_of(server.run_steps(steps, {"tags": []}))
    output_of(server.run("job", {"tags": ["new"]}))
    assert [call.target for call in receiver.calls()] == ["/orders", "/orders?tag=new"]


def test_a_reply_is_read_in_the_charset_that_it_declares_or_is_a_file(server, receiver):
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?><n>Müller</n>'
    for text, charset in [(xml, "latin1"), ("Müller,5", "utf-16")]:
        url = receiver.on("/names", Reply(200, text.encode(charset), {"Content-Type": "text/xml"}))
        run = call_with(server, url=url)
        assert (output_of(run)["body"], run["warnings"]) == (text, [])

    url = receiver.on("/names", Reply(body="Müller,5".encode("latin1")))
    run = call_with(server, url=url)
    assert download(server, output_of(run)["body"]) == b"M\xfcller,5"
    (warning,) = run["warnings"]
    assert "`encoding`" in warning["message"]


def test_utf8_is_not_sent_under_another_label(server, receiver):
    headers = {"Content-Type": "text/xml; charset=ISO-8859-1"}
    request = {"url": receiver.url, "headers": headers, "body": "<n>{{ stimulus.name }}</n>"}
    assert "charset=utf-8" in failure_of(call_with(server, {"name": "Müller"}, **request))
    output_of(call_with(server, {"name": "Miller"}, **request))
    assert [call.body for call in receiver.calls()] == [b"<n>Miller</n>"]
