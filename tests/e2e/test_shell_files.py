"""Files into and out of commands."""

import random

import pytest

from carrying import (
    PIECE,
    TYPES,
    describes,
    get,
    output,
    put,
    random_content,
    random_name,
    shelve,
    shelved,
)
from files import download, fetch, upload
from hiding import assert_hidden
from support import eventually, expect, problem, step_of
from support.agents import agent, last_results
from support.caps import MEGABYTE, highest_peak
from support.model import tool, use
from support.steps import failure_of, gate, output_of


def shell(run, step_id="command", beside=None, **keys):
    return {"id": step_id, "shell": {"run": run, **keys}, **(beside or {})}


def test_random_bytes_under_random_names_come_back_equal_across_a_crash(server):
    rng = random.Random(18)
    contents = [random_content(rng) for _ in range(10)]
    contents += [rng.randbytes(size) for size in (PIECE, 2 * PIECE + 1)]
    files = {random_name(rng, number): content for number, content in enumerate(contents)}
    for name, content in files.items():
        shelve(server, f"in/{name}", content)
    copy = shell(
        'mkdir -p out && cp "deep/er/$NAME" out/ && cat',
        env={"NAME": "{{ item }}"},
        files={"deep/er/{{ item }}": output("get")},
        stdin=output("get"),
        collect="out/{{ item }}",
    )
    steps = [
        get("in/{{ item }}"),
        copy,
        gate(),
        put("stdout/{{ item }}", output("command", ".stdout")),
        put("out/{{ item }}", "{{= steps.command.output.files['out/' + item] }}", "keep"),
    ]
    loop = {"items": "{{ stimulus.names }}", "concurrency": len(files), "steps": steps}
    run = server.run_steps([{"id": "loop", "each": loop}], {"names": list(files)})
    eventually(lambda: len(server.approvals(status="pending")) == len(files))
    server.restart()
    for approval in server.approvals(status="pending"):
        server.approve(approval)

    assert server.wait_for(run, "succeeded")["warnings"] == []
    for name, content in files.items():
        assert shelved(server, f"out/{name}") == shelved(server, f"stdout/{name}") == content


def test_an_upload_under_any_label_is_downloaded_equal(server):
    rng = random.Random(5)
    steps = [
        shell(
            "tee a | cmp - b",
            stdin="{{ stimulus.file }}",
            files={"b": "{{ stimulus.file }}"},
            collect="a",
        )
    ]
    server.save("job", steps=steps)
    for number, label in enumerate(TYPES):
        content = random_content(rng)
        file = upload(server, content, f"{number} Größe.txt", label)
        made = output_of(server.run("job", {"file": file}))
        assert download(server, made["files"]["a"]) == content


def test_items_side_by_side_never_get_each_others_files(server):
    names = [str(number) for number in range(6)]
    for name in names:
        shelve(server, name, name.encode() * 1000)
    copy = shell("cp in out", files={"in": output("get")}, collect=["out"])
    steps = [get("{{ item }}"), copy, put("copy/{{ item }}", output("command", ".files.out"))]
    output_of(
        server.run_steps(
            [{"id": "loop", "each": {"items": names, "concurrency": 6, "steps": steps}}]
        )
    )
    assert [shelved(server, f"copy/{name}") for name in names] == [n.encode() * 1000 for n in names]


def test_stdout_is_text_or_a_file_and_stderr_is_escaped(server):
    made = output_of(server.run_steps([shell(r"printf 'caf\351'; printf 'caf\351 é' >&2")]))
    assert describes(made["stdout"], b"caf\xe9") and made["json"] is None
    assert made["stderr"] == r"caf\xE9 é" and "files" not in made

    run = server.run_steps([shell(r"printf '\357\277\275'")])
    assert (output_of(run)["stdout"], run["warnings"]) == ("\ufffd", [])
    assert "4 MB of output" in failure_of(server.run_steps([shell("yes ✓")]))


def test_an_agent_is_shown_other_bytes_escaped(server, model):
    model.save_to(server)
    write = tool("sandbox__shell", {"command": r"printf 'a\377' | tee raw"})
    model.says(use(write, tool("sandbox__read_file", {"path": "raw"})), "Done.")
    output_of(server.run_steps([agent(["sandbox"])]))
    ran, read = last_results(model)
    assert r'"stdout":"a\\xFF"' in ran.text and read.text == r"a\xFF"


def test_a_large_file_is_never_whole_in_memory(server):
    output_of(server.run_steps([shell(r"printf '\377'")]))
    before = highest_peak(server)
    steps = [
        shell(r"(printf '\377'; head -c 96M /dev/zero) | tee first", "make"),
        shell(
            "cmp first /dev/stdin && cmp first second",
            "compare",
            stdin=output("make", ".stdout"),
            files={"second": output("make", ".stdout")},
            collect="second",
        ),
        put("large", output("compare", ".files.second")),
        get("large"),
    ]
    assert describes(output_of(server.run_steps(steps)), b"\xff" + bytes(96 * MEGABYTE))
    assert highest_peak(server) - before < 64 * MEGABYTE


def test_folders_and_patterns_are_collected(server):
    make = "mkdir -p out/sub empty; touch out/.a out/sub/b p-1.png p-2.png .p.png 'x[1].txt' x1.txt"
    wanted = ["/work/out/", "./*.png", "x[1].txt", "empty", "p-1.png"]
    steps = [
        shell(make, collect=wanted),
        shell(
            "find in -type f",
            "again",
            files="{{= ({'in/b': steps.command.output.files['out/sub/b']}) }}",
        ),
    ]
    run = server.run_steps(steps)
    files = step_of(run, "command")["output"]["files"]
    assert list(files) == ["out/.a", "out/sub/b", "p-1.png", "p-2.png", "x[1].txt"]
    assert (files["p-1.png"]["filename"], files["p-1.png"]["content_type"]) == (
        "p-1.png",
        "image/png",
    )
    assert output_of(run)["stdout"] == "in/b\n"


def test_what_cannot_be_collected_fails_the_step(server, tmp_path):
    (tmp_path / "private").write_text("not the sandbox's")
    for command, wanted, cause in [
        ("true", "out.pdf", "has no file out.pdf"),
        ("touch a.txt", "*.pdf", "has no file *.pdf"),
        (f"ln -s {tmp_path}/private out", "out", "is a link"),
        (f"ln -s {tmp_path} out", "out/private", "is a link"),
        (f"mkdir out; ln -s {tmp_path} out/all", "out", "is a link"),
        ("mkfifo out", "out", "special file"),
        (r"mkdir out; touch $(printf 'out/caf\351')", "out", r"caf\xE9"),
        ("truncate -s 1025M out", "out", "1024 MB at most"),
        ("mkdir out; cd out; seq 1001 | xargs touch", "out", "more than 1000 files"),
        ("exit 3", "out", "exited with 3"),
    ]:
        assert cause in failure_of(server.run_steps([shell(command, collect=wanted)])), command


def test_a_file_is_placed_only_within_the_working_directory(server, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_text("as it was")
    shelve(server, "in", b"new")
    links = shell(f"ln -s {outside} folder; ln -s {outside}/kept file", "link")
    server.save(
        "job",
        steps=[get("in"), links, shell("cat file", files={"{{ stimulus.path }}": output("get")})],
    )

    assert output_of(server.run("job", {"path": "file"}))["stdout"] == "new"
    assert "is a link" in failure_of(server.run("job", {"path": "folder/kept"}))
    for path in ("../home/x", str(outside / "kept"), "a/../../x", "", "a\0b"):
        assert "within the working directory" in failure_of(server.run("job", {"path": path}))
    assert [(one.name, one.read_text()) for one in outside.iterdir()] == [("kept", "as it was")]


@pytest.mark.parametrize(
    ("keys", "path"),
    [
        ({"files": {"../x": "{{ stimulus.a }}"}}, "files"),
        ({"files": {"x": "a.pdf"}}, "files"),
        ({"collect": ["/etc/passwd"]}, "collect"),
    ],
)
def test_a_slip_is_refused_on_save(server, keys, path):
    refusal = problem(server.put("/v1/automations/job", {"steps": [shell("true", **keys)]}), 422)
    assert refusal["errors"][0]["path"].startswith(f"steps[0].shell.{path}")


def test_a_command_gets_only_files_that_its_run_holds_and_as_they_are_described(server):
    shelve(server, "in", b"text")
    use_it = shell("cat in", files={"in": output("pick")})
    for change, cause in [
        ("file_id: 'file_' + 'a'.repeat(32)", "was not given"),
        ("size: 1", "not its file's"),
        ("file_id: null", "must be a file"),
    ]:
        pick = {"id": "pick", "code": f"return {{...steps.get.output, {change}}}"}
        assert cause in failure_of(server.run_steps([get("in"), pick, use_it]))


def test_a_file_that_holds_a_secret_is_hidden_and_so_is_what_is_made_from_it(server, receiver):
    secret = "swordfish-0123456789"
    server.save_secret("TOKEN", secret)
    # The secret lies across two pieces.
    make = rf"""printf '\377'; head -c {PIECE - 5} /dev/zero; printf %s "$TOKEN" """
    steps = [
        shell(make, "make", env={"TOKEN": "{{ secrets.TOKEN }}"}),
        shell("tail -c 20 | rev", "read", stdin=output("make", ".stdout")),
        {"id": "send", "http": {"method": "POST", "url": receiver.url, "json": output("read")}},
        put("leak", output("make", ".stdout")),
    ]
    run = server.run_steps(steps)
    assert "hidden" in failure_of(run, step="put")
    assert not fetch(server, step_of(run, "make")["output"]["stdout"]).ok
    assert receiver.calls()[0].json["stdout"] == secret[::-1]
    assert_hidden(server, secret, secret[::-1])


def test_files_follow_their_run_to_another_node(cluster):
    wait = "touch /library/begun; until [ -e /library/go ]; do sleep 0.05; done"
    make = shell(rf"{wait}; head -c 3M /dev/urandom | tee out", collect="out")
    keep = [put("a", output("command", ".stdout"), "a"), put("b", output("command", ".files.out"))]
    cluster.save("job", steps=[make, *keep], sandbox={"library": "read_write"})
    run = cluster.start_run("job")
    eventually(lambda: cluster.get("/v1/library/begun").ok)
    carrier = cluster.owner_of(run["id"])
    expect(carrier.drain(), 200)
    cluster.wait_until_spread(cluster.others(carrier))
    shelve(cluster, "go", b"")

    made = step_of(cluster.wait_for(run, "succeeded"), "command")["output"]
    assert describes(made["stdout"], shelved(cluster, "a"))
    assert shelved(cluster, "a") == shelved(cluster, "b") and made["stdout"]["size"] == 3 * MEGABYTE
