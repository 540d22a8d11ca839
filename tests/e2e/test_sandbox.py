"""`shell` steps and an agent's sandbox: what a command can do, and what it cannot."""

import functools
import os
import secrets
import tempfile
from pathlib import Path

import pytest

from support import LOCAL_FLAGS, Reply, eventually, expect, problem, step_of
from support.git_server import GitServer
from support.model import tool, use
from support.steps import failure_of, output_of

IS_ROOT = os.geteuid() == 0
OTHER_USER = "23456"


def shell(run, step_id="command", env=None, **beside):
    return {"id": step_id, "shell": {"run": run, "env": env or {}}, **beside}


def stdout_of(server, run, **definition):
    return output_of(server.run_steps([shell(run)], **definition))["stdout"]


class Sleeper:
    """A command that sleeps, and that no other process of the machine looks like."""

    def __init__(self):
        self._seconds = f"600.{secrets.randbelow(10**12)}"

    def __str__(self):
        return f"sleep {self._seconds}"

    def count(self):
        found = 0
        for path in Path("/proc").glob("[0-9]*"):
            try:
                found += (path / "cmdline").read_bytes() == f"sleep\0{self._seconds}\0".encode()
            except OSError:
                continue  # It has just ended.
        return found

    def wait_for(self, count):
        eventually(lambda: self.count() == count, what=f"{count} sleeping process(es)")


@pytest.fixture(params=["root", "user"] if IS_ROOT else ["user"])
def any_server(request, make_server):
    """A server of an ordinary user, and also one of root if the tests may start that."""
    server = make_server(*LOCAL_FLAGS, env={"SERVER_ONLY": "the-servers-own"}, start=False)
    # No other user can enter pytest's own folders.
    with tempfile.TemporaryDirectory() as home:
        server.home, server.data = Path(home), Path(home) / "data"
        if IS_ROOT and request.param == "user":
            os.chown(home, int(OTHER_USER), int(OTHER_USER))
            become = ["setpriv", "--reuid", OTHER_USER, "--regid", OTHER_USER, "--clear-groups"]
            server.start = functools.partial(server.start, become)
        server.start()
        assert ((server.data / "owner.key").stat().st_uid == 0) == (request.param == "root")
        yield server
        assert server.stop() == 0


# Steps


def test_a_step_gets_data_as_data_and_gives_json(server):
    text = "'; touch planted; $(touch planted) {{ run.id }}\n\"é"
    first = {
        "run": 'printf %s "$TEXT" >text; cat; echo note >&2',
        "env": {"TEXT": "{{ stimulus.text }}"},
        "stdin": {"id": "{{ stimulus.id }}"},
    }
    steps = [{"id": "first", "shell": first}, shell("ls; cat text")]
    run = server.run_steps(steps, {"text": text, "id": 2**63 - 1})

    assert output_of(run) == {"exit_code": 0, "stdout": f"text\n{text}", "stderr": "", "json": None}
    assert step_of(run, "first")["output"]["json"] == {"id": 2**63 - 1}
    assert step_of(run, "first")["output"]["stderr"] == "note\n"
    assert stdout_of(server, "ls -A") == "", "each run has its own directory"


def test_a_failed_command_says_why_and_a_retry_keeps_the_files(server):
    steps = [shell("echo kept >file", "write"), shell("cat file; mkdir again 2>&- || exit 0; nope")]
    run = server.run_steps(steps)
    message = failure_of(run, step="command")
    assert "exited with 127" in message and "nope: not found" in message
    assert output_of(expect(server.retry(run), 200))["stdout"] == "kept\n"


def test_a_secret_reaches_the_command_and_is_masked(server):
    server.save_secret("KEY", "sesame-0123456789")
    step = shell('echo "${#KEY} $KEY"', env={"KEY": "{{ secrets.KEY }}"})
    run = server.run_steps([step])
    assert output_of(run)["stdout"].startswith("17 ")
    assert "sesame" not in str(run) + str(server.transcript(run)) + server.log
    assert server.files_holding("sesame") == []


def test_many_commands_run_side_by_side(server):
    inner = shell('echo "$N"', env={"N": "{{ item }}"})
    each = {"items": list(range(40)), "concurrency": 40, "steps": [inner]}
    outputs = output_of(server.run_steps([{"id": "all", "each": each}]))
    assert [output["json"] for output in outputs] == list(range(40))


def test_an_agent_works_with_files_and_commands(server, model):
    model.save_to(server)
    model.says(
        use(
            tool("sandbox__write_file", {"path": "a b/$x.sh", "content": "echo $((6 * 7))"}),
            tool("sandbox__shell", {"command": "sh a*/*.sh >answer; echo oops >&2; exit 3"}),
        ),
        use(tool("sandbox__read_file", {"path": "answer"})),
        use(tool("sandbox__read_file", {"path": str(server.data / "owner.key")})),
        "Done.",
    )
    steps = [{"id": "work", "agent": {"prompt": "Work", "tools": ["sandbox"]}}, shell("cat answer")]
    assert output_of(server.run_steps(steps))["json"] == 42

    _, failed, read, refused = model.requests()[-1].results
    assert failed.is_error and "oops" in failed.text
    assert not read.is_error and "42" in read.text
    assert refused.is_error and "No such file" in refused.text


def test_deleting_an_automation_erases_its_directories(any_server):
    stdout_of(any_server, "mkdir -p a/b; touch a/b/file; chmod 500 a/b a")
    folder = any_server.files
    assert list(folder.rglob("file"))
    expect(any_server.delete("/v1/automations/job"), 204)
    eventually(lambda: not list(folder.glob("*/*")), what="the directory to go")


# Isolation


def test_a_command_has_none_of_the_servers_files_or_environment(any_server):
    script = f"""
        test ! -e {any_server.home} || exit 1
        test ! -e /etc/shadow || exit 2
        touch /usr/planted && exit 3
        find / -name owner.key -print -o -path /usr -prune -o -path /proc -prune
        cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline"""
    seen = stdout_of(any_server, script)
    assert "HOME=/home/sandbox" in seen
    assert "the-servers-own" not in seen and "owner.key" not in seen and "--listen" not in seen


def test_a_command_reaches_only_the_hosts_it_was_given(any_server, make_receiver):
    given, other = make_receiver(), make_receiver()
    given.on("/", Reply(body="hello"))
    given.on("/away", Reply(302, headers={"Location": other.url}))
    network = {"network": [f"127.0.0.1:{given.port}"]}

    assert "exited with 7" in failure_of(any_server.run_steps([shell(f"curl -sS {given.url}")]))
    assert given.calls() == []
    assert stdout_of(any_server, f"curl -fsS {given.url}", sandbox=network) == "hello"
    for url in (other.url, given.url + "/away"):
        run = any_server.run_steps([shell(f"curl -fsSL {url}")], sandbox=network)
        assert "sandbox.network" in failure_of(run)
    direct = shell(f"curl -sS --noproxy '*' {other.url}")
    assert "exited with 7" in failure_of(any_server.run_steps([direct], sandbox=network))
    assert other.calls() == []


def test_a_private_address_needs_the_operators_flag(make_server, receiver):
    sandbox = {"network": [f"localhost:{receiver.port}"]}
    step = shell(f"curl -fsS http://localhost:{receiver.port}")
    assert "--allow-host" in failure_of(make_server().run_steps([step], sandbox=sandbox))
    assert receiver.calls() == []


def test_a_guardrail_closes_its_connectors_host(server, receiver):
    tools = [{"name": "order", "method": "GET", "path": "/order"}]
    server.save("shop", "connectors", type="http", base_url=receiver.url, tools=tools)
    fetch, sandbox = f"curl -fsS {receiver.url}/order", {"network": ["*"]}
    stdout_of(server, fetch, sandbox=sandbox)
    rule = {"rule": "Leave the shop alone", "scope": {"connector": "shop"}, "match": True}
    run = server.run_steps([shell(fetch)], sandbox=sandbox, guardrails=[rule])
    assert "a guardrail names" in failure_of(run)
    assert len(receiver.calls()) == 1


def test_where_namespaces_are_forbidden_nothing_runs_and_the_message_says_how(make_server):
    # The kernel lets a user that has no id in its own namespace make no further one.
    server = make_server(start=False).start(["unshare", "--user"])
    message = failure_of(server.run_steps([shell("touch ran")]))
    assert "cannot isolate" in message and "sysctl" in message
    assert not list(server.home.rglob("ran"))


def test_any_user_has_the_library_and_git(any_server, tmp_path):
    remote = GitServer(tmp_path / "remote").start()
    remote.commit("main", {"README": "hello"})
    remote.save_to(any_server)
    expect(any_server.put("/v1/library/in/patch", data=b"given"), 201)
    script = "mv /library/in/patch . && cp README /library/in && git add . && git commit -m Patch"
    pull = {"owner": "acme", "repo": "shop", "title": "Patch", "head": "patch", "base": "main"}
    opening = {"connector": "github", "tool": "open_pull_request", "with": pull}
    sandbox = {"library": "read_write", "repo": {"connector": "github", "name": "acme/shop"}}
    run = any_server.run_steps([shell(script), {"id": "pull", "action": opening}], sandbox=sandbox)
    remote.close()

    output_of(run)
    assert remote.git("show", "patch:patch") == "given"
    assert any_server.get("/v1/library/in/README").content == b"hello"


def test_a_library_file_that_a_command_locked_is_no_fault_of_the_server(any_server):
    stdout_of(any_server, "cd /library; echo a >a; chmod 0 a", sandbox={"library": "read_write"})
    reply = any_server.get("/v1/library/a")
    if any_server.data.stat().st_uid == 0:
        assert reply.content == b"a\n"
    else:
        assert "chmod" in problem(reply, 409)["detail"]


# Limits


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("yes", "4 MB of output"),
        ("for i in $(seq 2000); do {sleeper} & done; wait", "512 processes"),
        ("perl -e '$x = q(x); $x x= 2300e6; sleep 600'", "2048 MB of memory"),
    ],
    ids=["output", "processes", "memory"],
)
def test_a_runaway_command_is_stopped_alone(server, script, limit):
    neighbour, sleeper = Sleeper(), Sleeper()
    server.save("neighbour", steps=[shell(str(neighbour))])
    other = server.start_run("neighbour")
    neighbour.wait_for(1)

    run = server.finished(server.run_steps([shell(script.format(sleeper=sleeper))]))
    assert limit in failure_of(run)
    assert sleeper.count() == 0
    assert neighbour.count() == 1 and server.get_run(other)["status"] == "running"
    assert stdout_of(server, "echo fine") == "fine\n"


@pytest.mark.parametrize(
    ("beside", "budget"), [({"timeout": "2s"}, {}), ({}, {"execution": "2s"})], ids=["step", "run"]
)
def test_a_time_out_ends_the_whole_tree(server, beside, budget):
    sleeper = Sleeper()
    server.save("job", steps=[shell(f"{sleeper} & wait", **beside)], budget=budget)
    run = server.start_run("job")
    sleeper.wait_for(1)
    failure_of(server.finished(run), "timeout")
    assert sleeper.count() == 0


# Cancels and crashes


def stubborn(sleeper):
    return f"trap '' TERM HUP; (setsid {sleeper} &); {sleeper} & wait"


def test_a_cancelled_run_has_no_process_left(any_server):
    sleeper = Sleeper()
    any_server.save("job", steps=[shell(stubborn(sleeper)), shell("touch later", "later")])
    run = any_server.start_run("job")
    sleeper.wait_for(2)
    expect(any_server.cancel(run), 200, 202)
    any_server.wait_for(run, "cancelled")
    assert sleeper.count() == 0
    assert not list(any_server.home.rglob("later"))


def test_a_killed_server_leaves_no_process_and_the_command_in_doubt(any_server):
    sleeper = Sleeper()
    script = f"echo try >>tries; if mkdir once; then {stubborn(sleeper)}; fi; cat tries"
    any_server.save("job", steps=[shell(script)])
    run = any_server.start_run("job")
    sleeper.wait_for(2)
    any_server.kill()
    sleeper.wait_for(0)

    approval = any_server.start().pending(run)
    assert approval["kind"] == "in_doubt"
    any_server.approve(approval)
    assert output_of(any_server.finished(run))["stdout"] == "try\ntry\n"


def test_a_stopping_server_lets_a_command_finish(server):
    sleeper = Sleeper()
    server.save("job", steps=[shell(f"{sleeper} & sleep 1; echo whole")])
    run = server.start_run("job")
    sleeper.wait_for(1)
    assert server.stop() == 0
    assert output_of(server.start().finished(run))["stdout"] == "whole\n"


# Cost


def charge_per_second(server, dollars):
    body = {"sandbox_usd_per_hour": dollars * 3600}
    expect(server.request("PATCH", "/v1/workspace", json=body), 200)


def test_time_at_work_is_charged_and_waiting_is_not(server):
    assert server.run_steps([shell("true")])["cost_usd"] == 0
    charge_per_second(server, 0.01)
    run = server.run_steps([shell("sleep 0.5"), {"id": "rest", "wait": {"for": "1s"}}])
    run = server.wait_for(run, "succeeded")
    assert 0.005 <= run["cost_usd"] == step_of(run, "command")["cost_usd"] < 0.3


def test_a_command_ends_when_the_money_does(server):
    charge_per_second(server, 1)
    sleeper = Sleeper()
    run = server.run_steps([shell(str(sleeper))], budget={"cost_usd": 1.5})
    failure_of(run, "cost_cap")
    assert 1 < run["cost_usd"] <= 1.5
    assert sleeper.count() == 0
