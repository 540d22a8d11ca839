"""Reading large runs takes little memory, and previews say what they leave out."""

import hashlib
import json

import pytest
import requests

from support import PATIENCE, Reply, expect, problem, step_of
from support.agents import agent, get_order
from support.caps import MEGABYTE, highest_peak
from support.model import use
from support.steps import gate, output_of, read_step

PREVIEW = {"outputs": "preview"}
SECRET = "a-secret-of-enough-bytes"


def text_of(size):
    """No two places are alike, so a piece that is lost or sent twice shows."""
    return "".join(f"{line:09}{'x' * 990}\n" for line in range(size // 1000))


def copies(count):
    return [{"id": f"copy{n}", "set": "{{ stimulus }}"} for n in range(count)]


def run_with_previews(server, stimulus, name="job"):
    query = {"wait": f"{PATIENCE}s", **PREVIEW}
    return expect(server.post(f"/v1/automations/{name}/runs", stimulus, params=query), 200, 202)


def with_digests(blocks, long_text):
    """Parses JSON in which `long_text` may be many times, each replaced by "same"."""
    spelt = json.dumps(long_text).encode()
    expected, short, pending = hashlib.md5(spelt).digest(), bytearray(), bytearray()
    for block in blocks:
        pending += block
        while (at := pending.find(spelt[:100], 0, 100_000)) >= 0 and len(pending) >= at + len(
            spelt
        ):
            assert hashlib.md5(pending[at : at + len(spelt)]).digest() == expected
            short += pending[:at] + b'"same"'
            del pending[: at + len(spelt)]
    return json.loads(short + pending)


def test_a_run_with_50_outputs_of_20_mb_is_read_in_little_memory(capped_server):
    server, text = capped_server, text_of(20_000_000)
    server.save("job", steps=copies(50))
    run = run_with_previews(server, {"text": text})
    size = len(json.dumps({"text": text}, separators=(",", ":")))
    path = f"/v1/runs/{run['id']}"
    assert len(json.dumps(run)) < 600_000
    assert run["output_cut"] == {"size": size, "url": f"{path}/output"}
    assert run["stimulus_cut"] == {"size": size, "url": f"{path}/stimulus"}
    assert [step["output_cut"]["size"] for step in run["steps"]] == [size] * 50
    before = highest_peak(server)

    with server.get(path, stream=True) as reply:
        assert (reply.status_code, reply.headers["Location"]) == (200, path)
        whole = with_digests(reply.iter_content(MEGABYTE), text)
    same = {"text": "same"}
    assert [step["output"] for step in whole["steps"]] == [same] * 50
    assert (whole["stimulus"], whole["output"]) == (same, {"format": "json", "value": same})
    assert "_cut" not in json.dumps(whole)
    assert highest_peak(server) < before + 200 * MEGABYTE

    for cut in (run["output_cut"], run["stimulus_cut"], run["steps"][17]["output_cut"]):
        assert with_digests([server.get(cut["url"]).content], text) == same
    for command in ("show", "logs"):
        assert len(server.cli(command, run["id"]).stdout) < 100_000
    call = {"name": "get_run", "arguments": {"id": run["id"]}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    result = expect(server.post("/mcp", request), 200)["result"]
    assert result["structuredContent"] == run
    assert "Some values are cut" in result["content"][1]["text"]
    call["arguments"]["preview_bytes"] = MEGABYTE
    result = expect(server.post("/mcp", request), 200)["result"]
    assert result["isError"]
    assert "at most 4 MB" in result["content"][0]["text"]


def test_every_reply_with_a_large_run_has_it_whole_and_masked(capped_server):
    server, rows = capped_server, [{"n": n, "é": '"\u202e'} for n in range(20_000)]
    sent = {"rows": rows, "note": f"it is {SECRET}", "none": {}, "empty": []}
    server.save("job", stimulus={"type": "webhook"}, steps=[*copies(2), gate()])
    expect(server.deliver(server.webhook("job")["token"], sent), 202)
    (delivery,) = server.deliveries("job")
    first = server.wait_for(delivery["run_id"], "awaiting_approval")
    assert [step["output"] for step in first["steps"]] == [sent, sent, None]
    server.save_secret("later", SECRET)
    shown = {**sent, "note": "it is ********"}

    cancelled = expect(server.cancel(first), 200)
    assert (cancelled["status"], cancelled["stimulus"]) == ("cancelled", shown)
    assert cancelled["steps"][1]["output"]["rows"] == rows
    key = {"Idempotency-Key": "once"}
    started, again = (server.post("/v1/automations/job/runs", sent, headers=key) for _ in "12")
    assert expect(started, 202)["id"] == expect(again, 202)["id"]
    assert started.headers["Location"] == f"/v1/runs/{started.json()['id']}"
    replayed = server.post(f"/v1/deliveries/{delivery['id']}/replay")
    for reply in (started, again, replayed, server.retry(first)):
        assert expect(reply, 202)["stimulus"] == shown
    assert server.read(f"/v1/runs/{first['id']}/stimulus") == shown
    assert server.read(f"/v1/deliveries/{delivery['id']}")["payload"] == shown
    cut = server.read(f"/v1/deliveries/{delivery['id']}", **PREVIEW)
    assert 0 < len(cut["payload"]["rows"]) < len(rows)
    assert server.read(cut["payload_cut"]["url"]) == shown

    entries = server.transcript(first)
    assert [entry["output"]["rows"] for entry in entries if entry.get("output")] == [rows, rows]
    events = server.get(f"/v1/runs/{first['id']}/stream").content.split(b"\n")
    assert [json.loads(line[6:]) for line in events if line.startswith(b"data: ")] == entries

    printed = server.cli("show", first["id"], "--json").stdout
    assert json.loads(printed) == cancelled
    indented = json.dumps(cancelled, indent=2, ensure_ascii=False).replace("\u202e", "\\u202e")
    assert printed.splitlines() == indented.splitlines()
    for follow in ([], ["-f"]):
        lines = server.cli("logs", *follow, first["id"], "--json").stdout.splitlines()
        assert [json.loads(line) for line in lines] == entries
    assert json.loads(server.cli("output", first["id"], "copy1").stdout)["rows"] == rows
    assert json.loads(server.cli("output", first["id"], "--stimulus").stdout) == shown


def is_start_of(cut, whole):
    if isinstance(cut, str) and cut.endswith("…"):
        return whole.startswith(cut[:-1])
    if isinstance(cut, dict):
        return is_start_of([list(pair) for pair in cut.items()], [list(p) for p in whole.items()])
    if isinstance(cut, list) and cut:
        last = len(cut) - 1
        return cut[:last] == whole[:last] and is_start_of(cut[last], whole[last])
    return isinstance(whole, list) if cut == [] else cut == whole


def test_a_preview_is_the_start_of_its_value_wherever_it_is_cut(server):
    value = {
        "a": [1234, -1.5, True, None, [], {}],
        'k"{,': 'é€😀\\"\u0001],',
        "b": [{"c": ["d"]}, 5],
    }
    run = server.run_steps(copies(1), value)
    path = f"/v1/runs/{run['id']}"
    size = len(server.get(f"{path}/steps/copy0/output").content)
    for most in range(1, size):
        (step,) = server.read(path, preview_bytes=most)["steps"]
        assert step["output_cut"]["size"] == size
        assert is_start_of(step["output"], value), most
    assert step["output"] == value
    assert server.read(path, preview_bytes=size) == run
    assert "outputs" in problem(server.get(path, params={"outputs": "some"}), 400)["detail"]
    problem(server.post("/v1/automations/job/runs", params={"preview_bytes": 0}), 400)
    assert len(server.runs("job")) == 1


@pytest.mark.usefixtures("agent_shop")
def test_items_and_tool_calls_have_routes_that_hide_what_the_run_hides(server, receiver, model):
    body = {"access_token": "t0ps3cret-t0ken-value", "text": text_of(300_000)}
    url = receiver.on("/orders/1", Reply(body=body))
    model.says(use(get_order()), "Done.")
    inner = [read_step("get", url), read_step("private", url, sensitive=True)]
    run = server.run_steps([{"id": "loop", "each": {"items": [1, 2], "steps": inner}}, agent()])
    path = f"/v1/runs/{run['id']}"
    entries = server.items(f"{path}/transcript", **PREVIEW)
    cuts = {one["step"]: one["output_cut"] for one in entries if "output_cut" in one}
    assert set(cuts) == {"loop[0].get", "loop[1].get", "work[0]"}
    whole = {one["step"]: one["output"] for one in server.transcript(run) if "output" in one}
    for address, cut in cuts.items():
        assert server.read(cut["url"]) == whole[address]
    assert whole["loop[1].get"]["body"] == {**body, "access_token": "********"}
    assert server.read(f"{path}/steps/loop[1].private/output") == "********"
    assert server.read(f"{path}/output") == output_of(run) == step_of(run, "work")["output"]
    assert "loop[2].get" in problem(server.get(f"{path}/steps/loop[2].get/output"), 404)["detail"]


def test_many_middling_outputs_and_a_long_text_keep_their_order_and_format(server):
    steps = [{"id": f"s{n}", "set": f"# {n} {{{{ stimulus.text }}}}"} for n in range(12)]
    text = text_of(100_000)
    server.save("job", steps=[*steps, {"id": "long", "set": "{{ steps.s0.output }}" * 4}])
    run = server.run("job", {"text": text})
    assert [step["output"] for step in run["steps"][:-1]] == [f"# {n} {text}" for n in range(12)]
    assert run["output"] == {"format": "markdown", "value": f"# 0 {text}" * 4}
    assert server.read(f"/v1/runs/{run['id']}", **PREVIEW)["output"]["format"] == "markdown"
    assert f"output {run['id']}" in server.cli("show", run["id"]).stderr


def test_stalled_readers_hold_neither_memory_nor_others_up(capped_server):
    server, text = capped_server, text_of(20_000_000)
    server.save("job", steps=[{"id": "one", "set": 1}])
    url = run_with_previews(server, {"text": text})["stimulus_cut"]["url"]
    before = highest_peak(server)
    stalled = [server.get(url, stream=True) for _ in range(20)]
    assert output_of(server.run("job")) == 1
    assert highest_peak(server) < before + 250 * MEGABYTE
    # The first reader's value has been dropped by now, and is made again.
    assert with_digests(stalled[0].iter_content(MEGABYTE), text) == {"text": "same"}
    for reply in stalled:
        reply.close()


def test_deleting_a_run_breaks_the_reply_that_is_under_way(capped_server):
    server = capped_server
    server.save("job", steps=copies(20))
    path = f"/v1/runs/{run_with_previews(server, {'text': text_of(4_000_000)})['id']}"
    with server.get(path, stream=True) as reply:
        assert reply.status_code == 200
        expect(server.delete("/v1/automations/job"), 204)
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            for _ in reply.iter_content(MEGABYTE):
                pass


def test_approvals_with_large_actions_come_a_few_to_a_page(capped_server, receiver):
    server, text = capped_server, text_of(5_000_000)
    post = {"method": "POST", "url": receiver.url, "body": "{{ stimulus.text }}"}
    server.save("job", steps=[{"id": "send", "http": post, "approval": True}])
    runs = [run_with_previews(server, {"text": text})["id"] for _ in range(5)]
    assert len(server.read("/v1/approvals")["items"]) == 2
    listed = server.approvals()
    assert [approval["run_id"] for approval in listed] == runs[::-1]
    assert all(approval["action"]["body"] == text for approval in listed)
    assert server.approvals(run=runs[0]) == [server.read(f"/v1/approvals/{listed[-1]['id']}")]


def test_a_secret_that_is_saved_later_is_hidden_in_a_payloads_json_text(server):
    secret = 'a "quoted" secret of the workspace'
    run = server.run_steps([{"id": "ok", "set": 1}], {"note": json.dumps({"v": secret})})

    server.save("LATE", "secrets", value=secret)

    assert server.read(f"/v1/runs/{run['id']}/stimulus") == {"note": '{"v": "********"}'}
