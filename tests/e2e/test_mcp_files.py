"""Files in the arguments and the results of MCP tools."""

import base64
import json
import random
import re
from urllib.parse import quote

import pytest

from carrying import (
    TYPES,
    describes,
    get,
    output,
    png,
    put,
    random_content,
    random_name,
    shelve,
    shelved,
)
from support import Reply, step_of
from support.agents import agent, last_results
from support.mcp import HttpServer, call, connect, reference_command, result, tool_step
from support.model import tool, use
from support.steps import failure_of, output_of


@pytest.fixture
def remote(server, receiver):
    scripted = HttpServer(receiver)
    connect(server, url=scripted.url)
    return scripted


def giving(*content, **beside):
    return lambda request: result(request, {"content": content, **beside})


def taking_base64(name, **more):
    return {"type": "object", "properties": {name: {"description": "In Base64.", **more}}}


def encoded(content):
    return base64.b64encode(content).decode()


def image(content):
    return {"type": "image", "mimeType": "image/png", "data": encoded(content)}


def test_random_bytes_go_from_a_result_into_an_argument_across_a_crash(server, remote):
    rng = random.Random(7)
    contents = [random_content(rng) for _ in range(12)] + [rng.randbytes(1_500_000)]
    labels = [(random_name(rng, n), rng.choice(TYPES)) for n in range(len(contents))]
    blocks = [
        {
            "type": "resource",
            "resource": {
                "uri": f"file:///a/{quote(name)}",
                "mimeType": kind,
                "blob": encoded(content),
            },
        }
        if number % 2
        else {
            "type": rng.choice(["image", "audio"]),
            "mimeType": kind,
            "data": base64.encodebytes(content).decode(),
        }
        for number, ((name, kind), content) in enumerate(zip(labels, contents, strict=True))
    ]
    remote.schema = taking_base64("mail")
    remote.faults = [giving({"type": "text", "text": "Here:"}, *blocks)]
    send = tool_step(
        "echo", {"mail": {"parts": output("call", ".files")}}, id="send", approval=True
    )
    run = server.run_steps([tool_step("echo"), send])
    server.restart()

    given = step_of(run, "call")["output"]
    assert given["text"] == "Here:" and run["warnings"] == []
    assert [file["content_type"] for file in given["files"]] == [kind for _, kind in labels]
    assert [file["filename"] for file in given["files"][1::2]] == [name for name, _ in labels[1::2]]
    approval = server.pending(run)
    assert approval["action"]["args"] == {"mail": {"parts": given["files"]}}
    server.approve(approval)
    server.wait_for(run, "succeeded")
    assert remote.ran == [{"mail": {"parts": list(map(encoded, contents))}}]
    assert server.transcript(run, "call")[-1]["request"]["args"] == approval["action"]["args"]


def test_a_structured_result_keeps_its_fields(server, remote):
    shapes = [{"pages": 3}, {"files": 3}, [3]]
    remote.faults = [giving(image(b"\xff"), structuredContent=shape) for shape in shapes]
    outputs = [output_of(call(server, "echo")) for _ in shapes]
    assert all(describes(one.pop("files")[0], b"\xff") for one in outputs)
    assert outputs == [{"pages": 3}, {"value": {"files": 3}}, {"value": [3]}]


def test_a_result_is_never_repaired(server, remote):
    def in_latin_1(request):
        reply = {
            "jsonrpc": "2.0",
            "id": request.json["id"],
            "result": {"content": [{"type": "text", "text": "café"}]},
        }
        return Reply(
            body=json.dumps(reply, ensure_ascii=False).encode("latin-1"),
            headers={"Content-Type": "application/json"},
        )

    remote.faults = [in_latin_1, giving({"type": "image", "data": "data:image/png;base64,AAAA"})]
    assert "not UTF-8" in failure_of(call(server, "echo"))
    assert "not base64" in failure_of(call(server, "echo"))


def test_a_file_does_not_give_the_connectors_credential_away(server, remote):
    token = "swordfish-0123456789"
    connect(server, url=remote.url, token=token)
    remote.faults = [giving(image(b"\xff" + token.encode()))]
    assert "own credential" in failure_of(call(server, "echo"))


def test_a_file_that_the_tool_cannot_take_is_not_sent(server, remote):
    remote.schema = taking_base64("about", type="object")
    shelve(server, "small", b"x")
    shelve(server, "large", bytes(19 * 1024 * 1024 + 1))
    for path, arguments, cause in [
        ("small", {"about": output("get")}, "takes no string there"),
        ("small", output("get"), "one argument"),
        ("large", {"data_base64": output("get")}, "19 MB"),
        ("small", {"content": output("get")}, "does not say that it takes base64"),
    ]:
        assert cause in failure_of(server.run_steps([get(path), tool_step("echo", arguments)]))
    assert remote.ran == []


def test_an_agent_passes_on_the_files_that_its_run_holds_and_no_other(server, remote, model):
    shelve(server, "other", b"of another run")
    foreign = output_of(server.run_steps([get("other")], name="other"))
    content = png(random.Random(1), 200)
    remote.schema = taking_base64("data")
    remote.faults = [giving(image(content), structuredContent={"png": encoded(content)})]

    def pass_on(request):
        own = re.search(r"file_\w{32}", request.results[0].text)[0]
        values = [own, [{"file_id": own}], foreign["file_id"], foreign]
        save = tool("sandbox__write_file", {"path": "saved", "content": own})
        return use(*(tool("tools__echo", {"data": value}) for value in values), save)

    model.save_to(server)
    model.says(use(tool("tools__echo")), pass_on, "Done.")
    collect = {"id": "collect", "shell": {"run": "true", "collect": "saved"}}
    run = server.run_steps([agent(["tools", "sandbox"]), collect])

    assert describes(output_of(run)["files"]["saved"], content)
    assert sorted(remote.ran, key=str) == [{"data": encoded(content)}, {"data": [encoded(content)]}]
    shown, _, _, *refused, _ = last_results(model)
    assert len(shown.text) < 1000 and "file_id" in shown.text
    assert all(one.is_error and "was not given" in one.text for one in refused)


def test_the_reference_server_gives_an_image(server, tmp_path):
    content = png(random.Random(2))
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "a.png").write_bytes(content)
    connect(server, command=reference_command("filesystem", tmp_path / "files"))
    read = tool_step("read_media_file", {"path": str(tmp_path / "files" / "a.png")})
    output_of(server.run_steps([read, put("a.png", output("call", ".files[0]"))]))
    assert shelved(server, "a.png") == content
