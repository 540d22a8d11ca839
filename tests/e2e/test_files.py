"""Files as values: who may use one, how it is passed on, and how long it lasts."""

import hashlib
import json

import pytest

from blobs import stored_blobs
from calling import call, retry_to_end, to_end
from files import PDF, download, fetch, parts_of, send_file, upload
from flows import MASK, await_event, code, value
from people import add_member, add_workspace
from support import Reply, eventually, expect, problem
from support.steps import failure_of, gate, output_of
from triggers import FORM, Hook

AS_PDF = {"Content-Type": "application/pdf"}


def get_pdf(receiver, **beside):
    disposition = "attachment; filename*=UTF-8''..%2FM%C3%A4rz.pdf"
    url = receiver.on(
        "/pdf", Reply(body=PDF, headers={**AS_PDF, "Content-Disposition": disposition})
    )
    return {"id": "get", "http": {"url": url}, **beside}


def test_a_download_is_an_attachment_for_whoever_may_read_the_run(server, receiver):
    file = output_of(server.run_steps([get_pdf(receiver)]))["body"]

    assert file == {
        "file_id": file["file_id"],
        "filename": "März.pdf",
        "content_type": "application/pdf",
        "size": len(PDF),
        "sha256": hashlib.sha256(PDF).hexdigest(),
    }
    reply = fetch(add_member(server, "viewer"), file)
    assert reply.content == PDF
    assert reply.headers["Content-Type"] == "application/octet-stream"
    assert reply.headers["Content-Disposition"].startswith("attachment;")
    assert reply.headers["Content-Disposition"].endswith("UTF-8''M%C3%A4rz.pdf")
    problem(fetch(add_workspace(server), file), 404)
    problem(fetch(server, upload(server, b"held by no run")), 404)


def test_a_run_may_use_only_the_files_that_it_was_given(server, receiver):
    file = output_of(server.run_steps([get_pdf(receiver)], name="other"))["body"]
    hook = Hook(server, beside={"steps": [send_file(receiver, "{{ stimulus }}")]})

    assert "was not given" in failure_of(server.finished(hook.run(file)))
    stranger = add_workspace(server)
    stranger.save("job", steps=[value("a", 1)])
    problem(stranger.post("/v1/automations/job/runs", {"doc": file}), 422)
    problem(stranger.post("/v1/automations/job/runs", upload(server)), 422)
    assert "`size`" in failure_of(server.run("hook", {**file, "size": 1}))
    assert receiver.calls("/send") == []

    output_of(add_member(server, "member").run("hook", file))
    assert receiver.calls("/send")[0].body == PDF


@pytest.mark.parametrize(
    "http",
    [
        {"body": "see {{ stimulus.doc }}"},
        {"body": "{{ stimulus.doc }}\n"},
        {"body": "{{ stimulus }}"},
        {"json": {"doc": "{{ stimulus.doc }}"}},
        {"form": {"doc": "{{ stimulus.doc }}"}},
        {"query": {"doc": "{{ stimulus.doc }}"}},
        {"headers": {"X-Doc": "{{= [stimulus.doc] }}"}},
        {"multipart": "{{ stimulus.doc }}"},
        {"body": "{{ stimulus.all | join(',') }}"},
        {"multipart": {"all": "{{ stimulus }}"}},
    ],
    ids=lambda http: json.dumps(http),
)
def test_a_file_where_only_text_can_go_fails_the_step(server, receiver, http):
    step = {"id": "send", "http": {"url": receiver.url, **http}}
    file = upload(server)
    assert "a file" in failure_of(server.run_steps([step], {"doc": file, "all": [file]}))
    assert receiver.calls() == []


def test_a_file_is_renamed_by_its_value_and_sent_again_unchanged_after_a_kill(server, receiver):
    fields = {
        "one": "{{ steps.named.output }}",
        "two": {"filename": "2.pdf", "content": "{{ stimulus.doc }}"},
    }
    steps = [
        code("named", "return {...stimulus.doc, filename: 'b.pdf'}"),
        {"id": "send", "http": {"url": receiver.url, "multipart": fields}, "approval": True},
    ]
    server.save("job", steps=steps)
    files = {"doc": ("a.pdf", PDF), "unused": ("", b"")}
    run = expect(server.post("/v1/automations/job/runs", files=files), 202)
    assert list(run["stimulus"]) == ["doc"]
    approval = server.pending(run)
    assert approval["action"]["body"]["one"]["size"] == len(PDF)

    server.restart()
    server.approve(approval)

    output_of(server.finished(run))
    assert parts_of(receiver.calls()[0]) == [("one", "b.pdf", PDF), ("two", "2.pdf", PDF)]


def test_files_go_with_retries_calls_events_and_bursts(server, receiver):
    server.save("getter", steps=[send_file(receiver, "{{ stimulus.doc }}"), get_pdf(receiver)])
    receiver.on("/last", 400, 200)
    steps = [
        await_event("wait"),
        call("getter", {"doc": "{{ steps.wait.output }}"}, id="child"),
        send_file(receiver, "{{ steps.child.output.body }}", "last"),
    ]
    run = server.run_steps(steps)
    path = f"/v1/runs/{run['id']}/events/go"
    expect(server.post(path, data=b"\xff\x00", headers=FORM), 200, 202)
    failure_of(server.finished(run), step="last")

    output_of(retry_to_end(server, run))

    assert [one.body for one in receiver.calls()] == [b"\xff\x00", b"", PDF, PDF]

    each = {"items": "{{ trigger.burst }}", "steps": [send_file(receiver, "{{ item }}", "item")]}
    debounce = {"for": "1s", "collect": True}
    hook = Hook(server, beside={"steps": [{"id": "all", "each": each}], "debounce": debounce})
    for content in (b"%PDF one", b"%PDF two"):
        hook.send(content, AS_PDF)
    assert [one.body for one in receiver.wait_for(2, "/item")] == [b"%PDF one", b"%PDF two"]


def test_a_file_lasts_as_long_as_a_run_or_state_holds_it(server, receiver):
    keep = {"id": "keep", "state": {"append": "docs", "value": "{{ steps.get.output.body }}"}}
    run = server.run_steps([get_pdf(receiver), keep], retention="1s")
    (file,) = output_of(run)
    eventually(lambda: server.get(f"/v1/runs/{run['id']}").status_code == 404)
    problem(fetch(server, file), 404)
    state = "/v1/automations/job/state/docs"
    expect(server.put(state, {"value": {"kept": file}}), 200)
    server.restart()

    read = {"id": "read", "state": {"get": "docs"}}
    server.save("job", steps=[read, send_file(receiver, "{{ steps.read.output.kept }}")])
    output_of(to_end(server))
    assert receiver.calls("/send")[0].body == download(server, file) == PDF
    assert stored_blobs(server) == {file["sha256"]}

    expect(server.delete("/v1/automations/job"), 204)
    eventually(lambda: stored_blobs(server) == set(), what="the sweep")


def test_a_hidden_file_is_sealed_and_a_secret_in_a_file_reaches_no_member(server, receiver):
    marked = b"\xff a confidential scan"
    get = {
        "id": "get",
        "http": {"url": receiver.on("/scan", Reply(body=marked))},
        "sensitive": True,
    }
    run = server.run_steps([get, send_file(receiver, "{{ steps.get.output.body }}"), gate()])
    assert run["steps"][0]["output"] == MASK
    assert receiver.calls("/send")[0].body == marked
    assert hashlib.sha256(marked).hexdigest() not in stored_blobs(server)

    server.save_secret("TOKEN", "tok-0123456789abcdefghij")
    echo = receiver.on("/echo", Reply(body="token=tok-0123456789abcdefghij"))
    run = server.run_steps([{"id": "get", "http": {"url": echo, "response": "file"}}])
    problem(fetch(server, output_of(run)["body"]), 404)
    hook = Hook(server)
    expect(
        server.post(hook.url, key=None, files={"env": (".env", "A=tok-0123456789abcdefghij")}), 200
    )
    problem(fetch(server, server.get_run(hook.newest()["run_id"])["stimulus"]["env"]), 404)
    file = upload(server, b'{"password": "hunter2-xyz"}')
    server.run("hook", file)
    member = add_member(server, "member")
    problem(fetch(member, file), 403)
    problem(member.post("/v1/automations/hook/runs", file), 403)


TOKEN = "tok-0123456789abcdefghij"


@pytest.mark.parametrize("megabytes", [0, 27])
def test_a_reply_that_quotes_a_credential_is_kept_from_members(server, receiver, megabytes):
    content = b"\xff" * (megabytes * 1024 * 1024 + 1) + TOKEN.encode()
    url = receiver.on("/echo", Reply(body=content, headers=AS_PDF))
    get = {"id": "get", "http": {"url": url, "headers": {"Authorization": f"Bearer {TOKEN}"}}}
    sends = [get, send_file(receiver, "{{ steps.get.output.body }}")]
    problem(fetch(server, server.run_steps(sends)["steps"][0]["output"]["body"]), 404)
    assert receiver.calls("/send")[0].body == content

    tools = [{"name": "echo", "method": "GET", "path": "/echo"}]
    server.save("shop", "connectors", base_url=receiver.url, token=TOKEN, tools=tools)
    use = {"id": "use", "action": {"connector": "shop", "tool": "echo"}}
    assert "own credential" in failure_of(add_member(server, "member").run_steps([use], name="m"))


def test_a_hidden_file_reaches_no_version_of_a_members(server, receiver):
    member = add_member(server, "member")
    server.save_secret("TOKEN", TOKEN)
    url = receiver.on("/echo", Reply(body=b"\xff" + TOKEN.encode()))
    get, file = {"id": "get", "http": {"url": url}}, "{{ steps.get.output.body }}"
    server.save("giver", steps=[get], output=file)
    member.save("taker", steps=[send_file(receiver, "{{ stimulus.doc }}")])
    member.save("asker", steps=[call("giver"), send_file(receiver, "{{ steps.call.output }}")])
    server.save("pusher", steps=[get, call("taker", {"doc": file})])
    for name in ("asker", "pusher"):
        assert "hidden" in failure_of(to_end(server, name))

    kept = output_of(server.run_steps([get, {"id": "keep", "state": {"set": "k", "value": file}}]))
    read = {"id": "read", "state": {"get": "k"}}
    member.save("job", steps=[read, send_file(receiver, "{{ steps.read.output }}")])
    problem(member.put("/v1/automations/job/state/k", {"value": kept}), 422)
    assert "hidden" in failure_of(member.run("job"))

    entry = Hook(server).send(b"%PDF" + TOKEN.encode(), AS_PDF)
    member.save("hook", stimulus={"type": "webhook"}, steps=[send_file(receiver, "{{ stimulus }}")])
    for again in (f"/v1/deliveries/{entry['id']}/replay", "/v1/automations/hook/runs"):
        reply = member.post(f"{again}?wait=10s", member.get_run(entry["run_id"])["stimulus"])
        assert reply.status_code == 422 or "hidden" in failure_of(reply.json())
    assert receiver.calls("/send") == []


def test_a_guardrail_reads_a_file_that_is_the_whole_body(server, receiver):
    rule = {"rule": "No large refunds", "match": "args.body.amount > 100"}
    by_name = {"rule": "No tables", "match": 'args.body.filename ends_with ".csv"'}
    server.save("job", steps=[send_file(receiver, "{{ stimulus }}")], guardrails=[rule, by_name])
    member = add_member(server, "member")

    def refund(amount, label):
        return member.run("job", upload(member, b'{"amount": %d}' % amount, "a", label))

    for label in ("application/json", "image/png"):
        failure_of(refund(900, label), "guardrail")
    failure_of(member.run("job", upload(member, b"a,b", "staff.csv", "text/csv")), "guardrail")
    output_of(refund(9, "application/json"))
    assert [one.json for one in receiver.calls()] == [{"amount": 9}]


def test_a_form_or_a_query_that_is_not_text_in_its_charset_is_refused(server):
    hook = Hook(server)
    assert "charset" in problem(hook.post("name=M%FCller", FORM), 400)["detail"]
    assert "UTF-8" in problem(server.post(f"{hook.url}?name=M%FCller"), 400)["detail"]
    assert hook.runs() == []


def test_the_command_line_uploads_and_downloads(server, receiver, tmp_path):
    local = tmp_path / "März 2026.pdf"
    local.write_bytes(PDF)
    asks = {"inputs": {"stamp": {"type": "file", "required": True}}}
    steps = [
        send_file(receiver, "{{ stimulus.doc }}", approval=asks),
        send_file(receiver, "{{ steps.send.approval.inputs.stamp }}", "stamp"),
    ]
    stimulus = {"type": "on_demand", "inputs": {"doc": {"type": "file"}}}
    server.save("job", stimulus=stimulus, steps=steps)

    server.cli("run", "job", "--input", f"doc={local}", "--no-wait")
    (run,) = server.runs("job")
    local.write_bytes(b"\xff stamp")
    server.cli("approve", server.pending(run)["id"], "--input", f"stamp=@{local}")

    file = server.finished(run)["stimulus"]["doc"]
    assert (file["filename"], file["content_type"]) == (local.name, "application/pdf")
    assert [one.body for one in receiver.calls()] == [PDF, b"\xff stamp"]
    server.cli("download", file["file_id"], "-o", local)
    assert local.read_bytes() == PDF
    assert server.cli("download", "file_none", "-o", local, check=False).returncode == 1
    assert [path.name for path in tmp_path.glob("März*")] == [local.name]
    assert json.loads(server.cli("upload", local).stdout) == file
