"""The Library: a workspace's files, through the API and from a sandbox."""

import pytest

from support import at_once, expect, problem
from support.steps import failure_of, output_of


def put(server, path, content=b"text", **options):
    return server.put(f"/v1/library/{path}", data=content, **options)


def paths(server, **params):
    return [file["path"] for file in server.items("/v1/library", **params)]


def run_command(server, command, access, **definition):
    steps = [{"id": "command", "shell": {"run": command}}]
    return server.run_steps(steps, sandbox={"library": access}, **definition)


def test_a_file_keeps_every_byte_through_a_crash(server):
    content, path = bytes(range(256)) * 5000, "a b/é%25%3F.bin"
    assert expect(put(server, path, b""), 201)["size"] == 0
    saved = expect(put(server, path, content), 200)
    assert (saved["path"], saved["size"]) == ("a b/é%?.bin", len(content))

    reply = server.restart().get(f"/v1/library/{path}")
    assert reply.content == content
    assert reply.headers["Content-Type"] == "application/octet-stream"
    expect(server.delete(f"/v1/library/{path}"), 204)
    problem(server.get(f"/v1/library/{path}"), 404)
    problem(server.delete(f"/v1/library/{path}"), 404)


def test_files_are_listed_by_prefix_and_in_pages(server):
    assert paths(server) == []
    everything = ["a.txt", "notes/1 & 2", "notes/old/3", "notes2", "z"]
    for path in reversed(everything):
        expect(put(server, path), 201)
    assert paths(server, limit=2) == everything
    assert paths(server, prefix="notes/", limit=1) == everything[1:3]
    assert paths(server, prefix="../") == []


def test_a_reader_never_sees_half_a_file(server):
    versions = [bytes([letter]) * 500_000 for letter in range(8)]

    def write_and_read(index):
        expect(put(server, "new/folder/file", versions[index]), 200, 201)
        return server.get("/v1/library/new/folder/file").content in versions

    assert all(at_once(8, write_and_read))


@pytest.mark.parametrize("path", ["..%2F..%2F..%2Fowner.key", "a%2F%2Fb", "a%00b", "%FF"])
def test_a_bad_path_is_refused(server, path):
    problem(server.get(f"/v1/library/{path}"), 400)
    problem(put(server, path), 400)
    problem(server.delete(f"/v1/library/{path}"), 400)


def test_a_folder_and_a_file_cannot_share_a_path(server):
    expect(put(server, "notes/today"), 201)
    problem(put(server, "notes"), 409)
    problem(put(server, "notes/today/more"), 409)
    assert paths(server) == ["notes/today"]


def test_a_viewer_only_reads(server):
    expect(put(server, "file"), 201)
    member = {"name": "Viewer", "email": "viewer@example.com", "role": "viewer"}
    key = expect(server.post("/v1/members", member), 201)["key"]
    assert server.get("/v1/library/file", key=key).content == b"text"
    problem(put(server, "file", key=key), 403)
    problem(server.delete("/v1/library/file", key=key), 403)
    problem(server.get("/v1/library/file", key=None), 401)


def test_another_workspace_has_another_library(server):
    expect(put(server, "file"), 201)
    workspace = {"name": "other", "owner": {"name": "Owner", "email": "owner@example.com"}}
    server.key = expect(server.post("/v1/workspaces", workspace), 201)["key"]
    assert paths(server) == []
    problem(server.get("/v1/library/file"), 404)
    assert output_of(run_command(server, "ls -A /library", "read_only"))["stdout"] == ""


def test_a_sandbox_writes_only_if_it_may_and_that_is_a_write(server):
    expect(put(server, "in"), 201)
    copy = "cat /library/in && cp /library/in /library/out"
    assert "Read-only" in failure_of(run_command(server, copy, "read_only"))

    run = run_command(server, copy, "read_write", autonomy={"write": "ask"})
    approval = server.pending(run)
    assert paths(server) == ["in"]
    server.approve(approval)
    assert output_of(server.finished(run))["stdout"] == "text"

    expect(server.delete("/v1/automations/job"), 204)
    assert server.get("/v1/library/out").content == b"text"


def test_the_server_follows_no_link_that_a_sandbox_made(server):
    links = f"cd /library; ln -s {server.data} data; ln -s ../../../owner.key key; mkfifo pipe"
    output_of(run_command(server, links, "read_write"))

    assert paths(server) == paths(server, prefix="data/") == []
    for path in ("key", "data/owner.key", "pipe"):
        problem(server.get(f"/v1/library/{path}"), 409)
    problem(put(server, "data/owner.key"), 409)
    problem(server.delete("/v1/library/data/owner.key"), 409)
    expect(put(server, "key"), 200)
    expect(server.delete("/v1/library/data"), 204)
    assert (server.data / "owner.key").read_text().strip() == server.key
