"""Polls whose replies need `parse`."""

from example_files import apply_examples
from polls import poll, settled, start_poll, started
from support import Reply, expect, hold, problem
from support.steps import output_of


def atom(*releases):
    entries = "".join(
        f"<entry><id>tag:code.example,2008:{version}</id><title>{title}</title>"
        f'<link rel="alternate" href="https://code.example/{version}"/>'
        "<updated>2027-01-04T09:00:00Z</updated></entry>"
        for version, title in releases
    )
    text = f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Widgets</title>{entries}</feed>'
    return Reply(body=text, headers={"Content-Type": "application/atom+xml; charset=utf-8"})


def test_the_example_posts_each_release_once_through_kills_edits_and_failures(server, receiver):
    name, path = "release-feed", "/widgets/releases.atom"
    receiver.on(path, atom(("v1", "One")))
    apply_examples(server, receiver, f"{name}.yaml")
    assert settled(server, name)["outcome"] == "noted"

    later = atom(("v3", "Three &amp; more"), ("v2", "Two"), ("v1", "One, retitled"))
    cut_short = Reply(body=later.body[:200], headers=later.headers)
    for reply, outcome in [
        (Reply(404), "failed"),
        (Reply(body="<html><body>Back soon</body></html>"), "failed"),
        (cut_short, "failed"),
        (Reply(body=""), "failed"),
        (Reply(204), "nothing_new"),
        (Reply(304, ""), "nothing_new"),
        (atom(), "nothing_new"),
    ]:
        receiver.on(path, reply)
        assert poll(server, name)["outcome"] == outcome, reply

    calls = len(receiver.calls(path))
    receiver.on(path, hold(), later)
    expect(server.post(f"/v1/automations/{name}/poll"), 202)
    receiver.wait_for(calls + 1, path)
    server.kill()
    server.start()
    assert [call.json["text"] for call in receiver.wait_for(2, "/hooks/releases")] == [
        "Two is out: https://code.example/v2",
        "Three & more is out: https://code.example/v3",
    ]
    assert poll(server, name)["outcome"] == "nothing_new"
    assert len(server.runs()) == 2


def test_an_rss_feed_in_the_charset_that_it_declares(server, receiver):
    text = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel><title>N</title>'
        "<item><title>Café</title><link>https://news.example/1</link></item></channel></rss>"
    )
    reply = Reply(body=text.encode("latin-1"), headers={"Content-Type": "application/rss+xml"})
    read = {"http": {"url": receiver.on("/rss", reply)}, "parse": "feed", "items": "items"}
    start_poll(server, read, backfill=True)
    assert started(server) == ["https://news.example/1"]
    assert output_of(server.finished(server.runs()[0]))["title"] == "Café"


def test_the_rows_of_a_table_with_the_keys_of_a_parse_step(server, receiver):
    rows = "id|name\r\n007|Ana\r\n"
    replies = [Reply(body=text) for text in (rows, rows + "008|Bo\r\n009|Cy\r\n")]
    read = {"http": {"url": receiver.on("/rows", *replies)}, "order": "oldest_first"}
    start_poll(server, read, parse={"as": "csv", "delimiter": "|"})
    poll(server)
    assert started(server) == ["008", "009"]

    definition = server.automation("orders")
    definition["stimulus"]["parse"] = "rss"
    (error,) = problem(server.put("/v1/automations/orders", definition), 422)["errors"]
    assert error["path"].startswith("stimulus.parse") and "feed" in error["message"]
