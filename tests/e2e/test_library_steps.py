"""The `library` step."""

import contextlib
import random

import pytest

from carrying import (
    PIECE,
    describes,
    get,
    output,
    put,
    random_content,
    random_name,
    shelve,
    shelved,
)
from controls import make_dry_run
from people import add_workspace
from support import problem, step_of
from support.caps import MEGABYTE
from support.own_disk import OwnDisk
from support.steps import QUICK_RETRY, failure_of, gate, output_of


def test_random_bytes_are_copied_across_a_crash_where_no_sandbox_can_run(make_server):
    without_namespaces = ["unshare", "--user"]
    server = make_server(start=False).start(without_namespaces)
    rng = random.Random(4)
    files = {random_name(rng, n): random_content(rng) for n in range(12)}
    files["large"] = rng.randbytes(PIECE + 1)
    steps = [
        get("{{ stimulus.name }}"),
        gate(),
        put("new/folder/{{ stimulus.name }}", output("get")),
    ]
    server.save("job", steps=steps)
    runs = {}
    for name, content in files.items():
        shelve(server, name, content)
        runs[name] = server.run("job", {"name": name})
        shelve(server, name, b"changed since")
    server.kill()
    server.start(without_namespaces)

    for name, content in files.items():
        server.approve(server.pending(runs[name]))
        run = server.finished(runs[name])
        assert output_of(run) == {"path": f"new/folder/{name}", "size": len(content)}
        file = step_of(run, "get")["output"]
        assert describes(file, content) and file["filename"] == name
        assert shelved(server, f"new/folder/{name}") == content
    assert "cannot isolate" in failure_of(server.run_steps([{"id": "a", "shell": {"run": "true"}}]))


def test_a_put_passes_the_gate_and_a_dry_run_only_records_it(server):
    shelve(server, "in", b"old")
    steps = [get("in"), put("in", "Größe {{ steps.get.output.size }}")]
    server.save("job", steps=steps, autonomy={"write": "ask"})
    dry = make_dry_run(server)
    (rehearsed,) = server.transcript(dry, "rehearsed")
    assert (rehearsed["would"], rehearsed["action"]["args"]) == (
        "ask",
        {"path": "in", "from": "Größe 3"},
    )

    run = server.run("job")
    approval = server.pending(run)
    assert approval["action"] == rehearsed["action"] and shelved(server, "in") == b"old"
    server.approve(approval)
    server.wait_for(run, "succeeded")
    assert shelved(server, "in") == "Größe 3".encode()

    rule = {
        "rule": "Keep the originals",
        "scope": {"tool": "library.put"},
        "match": "args.path == 'in'",
    }
    assert server.save("job", steps=steps, guardrails=[rule])["warnings"] == []
    assert "library.put" in failure_of(server.run("job"), "guardrail", "put")


def test_the_approval_of_a_loop_covers_its_puts(server):
    loop = {
        "id": "loop",
        "approval": True,
        "each": {"items": ["a", "b"], "steps": [put("{{ item }}", "x")]},
    }
    run = server.run_steps([loop], autonomy={"write": "ask"})
    approval = server.pending(run)
    assert approval["action"]["covers"][0]["args"] == {"path": "{{ item }}", "from": "x"}
    server.approve(approval)
    server.wait_for(run, "succeeded")
    assert shelved(server, "a") == shelved(server, "b") == b"x"


def test_a_step_reaches_only_files_of_its_own_library(server, tmp_path):
    (tmp_path / "private").write_text("as it was")
    links = {
        "run": f"cd /library; ln -s {tmp_path} out; ln -s out/private link; mkdir d; touch d/f"
    }
    output_of(server.run_steps([{"id": "a", "shell": links}], sandbox={"library": "read_write"}))
    server.save("get", steps=[get("{{ stimulus.path }}")])
    server.save("put", steps=[put("{{ stimulus.path }}", "new")])

    for path, cause in [
        ("../x", "is no path"),
        ("/x", "is no path"),
        ("out/private", "link"),
        ("d", "folder"),
    ]:
        for name in ("get", "put"):
            assert cause in failure_of(server.run(name, {"path": path}))
    assert "link" in failure_of(server.run("get", {"path": "link"}))
    assert (tmp_path / "private").read_text() == "as it was"
    other = add_workspace(server, "other")
    assert "has no file d/f" in failure_of(other.run_steps([get("d/f")]))


def test_a_put_stops_at_the_disks_floor_and_leaves_the_old_file(make_embedded_server, tmp_path):
    with contextlib.closing(OwnDisk(tmp_path / "disk", 32)) as disk:
        server = make_embedded_server("--files", disk.path)
        shelve(server, "a", b"old")
        disk.fill(leaving=8 * MEGABYTE)
        assert "disk" in failure_of(server.run_steps([put("a", "new", retry=QUICK_RETRY)]))
        assert shelved(server, "a") == b"old"


def test_only_a_file_or_text_that_is_not_hidden_is_put(server):
    assert "a `file` step" in failure_of(server.run_steps([put("a", "{{ stimulus }}")], {"a": 1}))
    hidden = {"id": "hide", "set": "for nobody", "sensitive": True}
    assert "hidden" in failure_of(server.run_steps([hidden, put("a", "It is " + output("hide"))]))
    assert server.items("/v1/library") == []


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"put": "a"},
        {"get": "a", "from": "b"},
        {"get": "../a"},
        {"get": "a", "put": "a", "from": ""},
    ],
)
def test_a_slip_is_refused_on_save(server, keys):
    problem(server.put("/v1/automations/job", {"steps": [{"id": "a", "library": keys}]}), 422)
