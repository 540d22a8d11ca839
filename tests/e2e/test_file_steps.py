"""`file` steps, and what they share with `parse`: plain formats, hiding, limits and crashes."""

import base64
import csv
import hashlib
import io
import json
import random
import signal

from controls import make_dry_run
from documents import file_step, parse_step, parsed, refused, run_file, run_parse, written
from flows import MASK, post
from hiding import assert_hidden
from support import Reply, eventually, problem, step_of
from support.steps import failure_of, output_of, read_step
from test_script_limits import send_signal, workers_of


def test_json_lines_and_text(server):
    assert parsed(server, '\ufeff{"id": 9007199254740993}', "json") == {"id": 9007199254740993}
    assert parsed(server, '{"a": "é"}\r\n\r\n[2]\r\n'.encode("utf-16"), "ndjson") == [
        {"a": "é"},
        [2],
    ]
    assert parsed(server, "é\r\n".encode("cp1252"), "text", encoding="cp1252") == "é\r\n"
    assert "`encoding`" in refused(server, "é".encode("cp1252"), "text")
    assert "line 2" in refused(server, '{"a": 1}\n{"a": \n', "ndjson")
    assert "`as: json`" in refused(server, '[{"a": 1}]', "ndjson")
    assert "128" in refused(server, "[" * 1000 + "]" * 1000, "json")
    assert json.loads(written(server, {"a": ["é", 1]}, "json")) == {"a": ["é", 1]}
    assert written(server, "é\n", "text") == "é\n".encode()


def test_a_reply_is_parsed_whether_it_came_as_text_or_as_a_file(server, receiver):
    for body in ("name\nJörg\n", "name\nJörg\n".encode("cp1252")):
        kind = "text/csv" if isinstance(body, str) else "application/octet-stream"
        url = receiver.on("/list", Reply(body=body, headers={"Content-Type": kind}))
        read = parse_step("rows", "{{ steps.get.output.body }}", "csv", encoding="cp1252")

        assert output_of(server.run_steps([read_step("get", url), read])) == [{"name": "Jörg"}]


def test_json_that_came_parsed_is_not_parsed_again(server):
    read = {"id": "read", "parse": {"from": "{{ stimulus }}", "as": "json"}}
    assert output_of(server.run_steps([read], {"text": "42"})) == {"text": "42"}


def test_base64_and_data_urls(server):
    content = random.Random(1).randbytes(300)
    text = base64.b64encode(content).decode()

    for spelling in (
        text,
        base64.encodebytes(content).decode(),
        base64.urlsafe_b64encode(content).decode().rstrip("="),
    ):
        assert written(server, spelling, "base64") == content
    made = step_of(run_file(server, f"data:image/png;base64,{text}", "base64"), "made")["output"]
    assert (made["content_type"], made["size"]) == ("image/png", 300)
    assert made["sha256"] == hashlib.sha256(content).hexdigest()
    assert written(server, "data:,a%20b+%FF", "base64") == b"a b+\xff"
    assert "neither base64" in failure_of(run_file(server, "no base64!", "base64"), step="made")


def test_csv_is_written_with_no_formula(server):
    rows = [{"a": "=1+1", "b": -5, "c": None}, {"a": 'x;"y"\n', "b": "@me", "d": {"e": True}}]

    text = written(server, rows, "csv").decode()

    assert list(csv.reader(io.StringIO(text, newline=""))) == [
        ["a", "b", "c", "d"],
        ["'=1+1", "-5", "", ""],
        ['x;"y"\n', "'@me", "", '{"e":true}'],
    ]
    assert written(server, [], "csv", columns=["b", "a"], delimiter=";", bom=True) == (
        b"\xef\xbb\xbfb;a\r\n"
    )
    assert written(server, [[-1.234, "1.5"]], "csv", delimiter=";", decimal=",") == (
        b'"-1,234";1.5\r\n'
    )
    assert written(server, [[1, "x"], [2]], "csv") == b"1,x\r\n2\r\n"
    for value, kind, keys, named in [
        (rows, "csv", {"columns": ["z"]}, "`z`"),
        ([[1.234]], "csv", {"delimiter": ";"}, "`decimal`"),
        ([{"a": 1}, 2], "csv", {}, "`from[1]`"),
        ("a,b", "xlsx", {}, "list of rows"),
        ([{"a": "x" * 40_000}], "xlsx", {}, "cell A2"),
        (rows, "xlsx", {"sheet": "a/b"}, "`sheet`"),
        (rows, "text", {}, "must be text"),
    ]:
        assert named in failure_of(run_file(server, value, kind, **keys), step="made")


def test_random_tables_read_back_the_same(server):
    chance = random.Random(18)
    pieces = [*"=+-@',;\t|\"\r\n 0aé<&\x01\uffff😀", "_x000D_", "1e5"]

    def text():
        return "".join(chance.choices(pieces, k=chance.randrange(1, 6)))

    rows = [{"id": f"row {n}", "=a": text(), "b;c": text()} for n in range(300)]
    numbers = [{"n": n} for n in (0, -1.5, 0.1 + 0.2, 10**15 - 1, 1e-7, True)]

    for table, kind in [(rows, "csv"), (rows, "xlsx"), (numbers, "xlsx")]:
        assert parsed(server, written(server, table, kind), kind) == table
    long = written(server, [{"n": 2**63 + 1}], "xlsx")
    assert parsed(server, long, "xlsx") == [{"n": str(2**63 + 1)}]


def test_markdown_becomes_a_page_in_which_data_stays_text(server):
    source = "# Q&A\n\n| a |\n|---|\n| **b** <none> |\n\n<script>x</script>\n\n[c](javascript:x)"

    page = written(server, source, "html").decode()

    assert "<title>Q&amp;A</title>" in page
    assert "<td><strong>b</strong> &lt;none&gt;</td>" in page
    assert "&lt;script&gt;x&lt;/script&gt;" in page
    assert "javascript:" not in page


def test_hidden_values_stay_hidden(server, receiver):
    secret = "a-private-value-4711"
    url = receiver.on("/private", Reply(body=[{"word": secret}]))
    steps = [
        read_step("get", url, sensitive=True),
        file_step("book", "{{ steps.get.output.body }}", "xlsx"),
        parse_step("rows", "{{ steps.book.output }}", "xlsx"),
        file_step("note", "<{{ steps.rows.output[0].word }}></b>", "text"),
        parse_step("encoded", "{{ steps.note.output }}", "base64"),
        post(receiver, "send", {"rows": "{{ steps.rows.output }}"}),
        parse_step("broken", "{{ steps.note.output }}", "xml"),
    ]

    run = server.finished(server.run_steps(steps))

    assert "hidden" in failure_of(run, step="broken")
    assert receiver.calls("/send")[0].json == {"rows": [{"word": secret}]}
    assert [step_of(run, one["id"])["output"] for one in steps[:5]] == [MASK] * 5
    assert_hidden(server, secret, base64.b64encode(f"<{secret}></b>".encode()).decode())


def test_text_with_a_credential_in_it_shows_all_the_rest(server, receiver):
    link = "https://files.example/a?access_token={}"
    text = f"name,link\nAda,{link.format('first-half-second-half')}\n"
    url = receiver.on("/list", Reply(body=text))
    steps = [
        read_step("get", url),
        parse_step("rows", "{{ steps.get.output.body }}", "csv"),
        parse_step("split", "{{ steps.get.output.body }}", "csv", delimiter="-", header_row=0),
        post(receiver, "send", "{{ steps.rows.output }}"),
    ]

    run = server.run_steps(steps)

    assert step_of(run, "rows")["output"] == [{"name": "Ada", "link": link.format(MASK)}]
    assert receiver.calls("/send")[0].json[0]["link"] == link.format("first-half-second-half")
    assert "half" not in json.dumps(step_of(run, "split"))
    assert_hidden(server, "first-half")


def test_wrong_keys_are_refused_on_save(server):
    for step, path in [
        (parse_step("a", "stimulus.file", "csv"), "parse.from"),
        (parse_step("a", "x", "xls"), "parse.as"),
        (parse_step("a", "x", "csv", encoding="ansi"), "parse.encoding"),
        (parse_step("a", "x", "csv", delimiter="comma"), "parse.delimiter"),
        (parse_step("a", "x", "csv", sheet="May"), "parse.sheet"),
        (parse_step("a", "x", "html", select={"b": "a::attr(href)"}), "parse.select.b"),
        (parse_step("a", "x", "html", select={"b": {"css": "a["}}), "parse.select.b.css"),
        (file_step("a", "x", "text", columns=["a"]), "file.columns"),
    ]:
        faults = problem(server.put("/v1/automations/job", {"steps": [step]}), 422)["errors"]
        assert [one["path"] for one in faults] == [f"steps[0].{path}"]


def test_each_item_gets_its_own_result_also_in_a_dry_run_and_after_an_approval(server):
    inner = [
        file_step("made", "{{= [{n: item}] }}", "xlsx", "{{ item }}.xlsx"),
        parse_step("read", "{{ steps.made.output }}", "xlsx"),
    ]
    each = {"id": "all", "each": {"items": [1, 2, 3], "concurrency": 3, "steps": inner}}
    asked = parse_step("asked", "n\n4\n", "csv", {"approval": True})

    server.save("job", steps=[each])
    assert output_of(make_dry_run(server)) == [[{"n": n}] for n in (1, 2, 3)]
    run = server.run_steps([asked])
    server.approve(server.pending(run))
    assert output_of(server.finished(run)) == [{"n": "4"}]


def test_a_slow_document_fails_its_own_step(server):
    slow = {"all": "p " + "div " * 12}

    run = run_parse(server, "<div>" * 200, "html", beside={"timeout": "100ms"}, select=slow)

    assert "CPU time" in failure_of(run, "resource_limit", "read")
    assert parsed(server, "<p>next</p>", "html") == "next"


def test_a_document_is_read_again_if_its_worker_or_its_server_is_killed(server, receiver):
    server.save("job", steps=[post(receiver, "before"), parse_step("read", "n\n1\n", "csv")])

    def start_on_stopped_workers():
        """A stopped worker takes the job and never answers."""
        output_of(server.run("job"))
        stopped = list(workers_of(server))
        assert stopped
        send_signal(stopped, signal.SIGSTOP)
        run = server.start_run("job")
        eventually(lambda: len(server.get_run(run)["steps"]) == 2, what="the second step")
        return run, stopped

    run, workers = start_on_stopped_workers()
    send_signal(workers, signal.SIGKILL)
    assert output_of(server.finished(run)) == [{"n": "1"}]

    run, _ = start_on_stopped_workers()
    server.restart()
    assert output_of(server.finished(run)) == [{"n": "1"}]
    assert len(receiver.calls()) == 4


def test_a_file_past_the_limit_is_refused(server, receiver):
    large = Reply(body=b"\xff" * (27 * 2**20), headers={"Content-Type": "application/pdf"})
    get = read_step("get", receiver.on("/large", large))

    for kind, limit in [("pdf", "26 MB"), ("base64", "19 MB")]:
        run = server.run_steps([get, parse_step("read", "{{ steps.get.output.body }}", kind)])
        assert limit in failure_of(server.finished(run), "resource_limit", "read")
