"""`reeve console`: one command at a time, from a pipe, and in a terminal that tmux emulates."""

import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from commands import as_json, line_with, refused, table
from support import BINARY, LOCAL_FLAGS, PATIENCE, eventually, expect, hold
from support.steps import gate, read_step

QUICK = [{"id": "one", "set": 1}]


class Terminal:
    """A shell on a pseudo-terminal, whose screen can be read."""

    def __init__(self, server, folder):
        self._tmux = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/tmux"]
        given = {"REEVE_URL": server.url, "REEVE_KEY": server.key, "LANG": "C.UTF-8", "PS1": "$ "}
        self._env = server.environment({**given, "SHELL": "/bin/sh"})
        self.tmux("new-session", "-d", "-x", "120", "-y", "40", "exec env 'PS1=$ ' sh -i")
        self.ends_with("$")

    def tmux(self, *arguments):
        return subprocess.check_output(
            [*self._tmux, *arguments], env=self._env, text=True, timeout=PATIENCE
        )

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.press("-l", "--", text)

    def reeve(self, words):
        self.type(f"{shlex.quote(str(BINARY))} {words}\n")

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def screen(self):
        return self.tmux("capture-pane", "-p").rstrip()

    def shows(self, pattern):
        """The screen, once the pattern is on it."""

        def found():
            screen = self.screen()
            assert re.search(pattern, screen), screen
            return screen

        return eventually(found, what=pattern)

    def ends_with(self, text):
        return self.shows(re.escape(text) + r"\Z")

    def state(self):
        """The line's settings, and whether the other screen, the cursor and wrapping are on."""
        modes = "#{pane_tty} #{alternate_on} #{cursor_flag} #{wrap_flag}"
        device, *flags = self.tmux("display-message", "-p", modes).split()
        return subprocess.check_output(["stty", "-g", "-F", device]), flags

    def foreground_process(self):
        shell = self.tmux("display-message", "-p", "#{pane_pid}").strip()
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())


@pytest.fixture
def terminal(server):
    # Not under pytest's folders, whose paths are too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        opened = Terminal(server, folder)
        yield opened
        opened.tmux("kill-server")


@pytest.fixture
def console(terminal):
    terminal.reeve("console")
    terminal.ends_with("reeve>")
    return terminal


def start_calling(server, receiver, title="Waits for the shop"):
    """A run whose actor stays live."""
    nap = {"id": "nap", "wait": {"for": "1ms"}}
    server.save("caller", run_title=title, steps=[nap, read_step("call", receiver.on("/", hold()))])
    run = server.start_run("caller")
    receiver.wait_for()
    return run


def node_ids(server):
    return [node["id"] for node in server.read("/v1/admin/nodes")["items"]]


# One command at a time


def test_the_overviews_show_a_run_at_work(server, receiver):
    run = start_calling(server, receiver)
    actor = as_json(server, "console", "inspect", run["id"])
    node, shard = actor["node"], str(actor["shard"])

    nodes = table(server.cli("console", "nodes").stdout)[1:]
    assert [cells[:2] for cells in nodes] == [[one, "ready"] for one in node_ids(server)]
    assert sum(int(cells[2]) for cells in nodes) == 64
    assert len(as_json(server, "console", "shards")["items"]) == 64
    shards = table(server.cli("console", "shards", "--node", node).stdout)[1:]
    assert {cells[1] for cells in shards} == {node} and shard in [cells[0] for cells in shards]

    (_, listed) = table(server.cli("console", "actors", "--kind", "run", "--shard", shard).stdout)
    assert listed[:4] + listed[-1:] == [actor["id"], node, shard, "calling", "Waits for the shop"]
    tree = server.cli("console", "tree").stdout
    assert re.search(f"─ node {node} .*─ shard {shard} .*─ {actor['id']}  calling", tree, re.DOTALL)
    assert "Waits for the shop" in line_with(server.cli("console", "top").stdout, run["id"])
    assert as_json(server, "console", "top").keys() == {"nodes", "shards", "actors"}


def test_a_suspended_run_has_a_timer_and_no_actor(server):
    run = server.run_steps([gate(expires_after="3h")])
    eventually(lambda: as_json(server, "console", "passivate", run["id"])["state"] == "passive")
    shown = server.cli("console", "inspect", run["id"]).stdout
    assert "passive" in shown and "status: awaiting_approval" in shown
    timer = line_with(server.cli("console", "timers").stdout, run["id"])
    assert timer.startswith("in 2h") and "wake_run" in timer
    assert "is empty" in server.cli("console", "outbox").stdout
    assert "was restarted" in server.cli("console", "restart", run["id"]).stdout
    assert server.get_run(run)["status"] == "awaiting_approval"


def test_a_trace_prints_one_json_line_for_each_message(server):
    server.save("job", steps=QUICK)
    command = [BINARY, "console", "trace", "automation:job", "--count", "2", "--json"]
    env = server.environment({"REEVE_URL": server.url, "REEVE_KEY": server.key})
    with subprocess.Popen(command, env=env, stdout=-1, stderr=-1, text=True) as tracing:
        assert "Tracing" in tracing.stderr.readline()
        server.run("job")
        server.run("job")
        lines = tracing.communicate(timeout=PATIENCE)[0].splitlines()
    assert [json.loads(line)["message"] for line in lines] == ["start_run"] * 2
    assert not server.cli("console", "trace", "automation:job", "--for", "1ms", "--json").stdout


def test_mistakes_are_named(server):
    assert 'did you mean "nodes"' in refused(server, 2, "console", "nodse")
    assert node_ids(server)[0] in refused(server, 1, "console", "drain", "nobody")
    assert "nothing" in refused(server, 1, "console", "inspect", "automation:nothing")
    assert "shard" in refused(server, 2, "console", "timers", "--shard", "64")
    assert "--for" in refused(server, 2, "console", "trace", "courier:0", "--for", "soon")
    owner = expect(server.post("/v1/members", {"email": "a@example.com", "role": "owner"}), 201)
    assert "operator" in refused(server, 1, "console", "nodes", env={"REEVE_KEY": owner["key"]})


def test_piped_lines_run_until_one_fails(server):
    script = "\ufeff# Look\r\n\r\nreeve console outbox\r\ninspect 'workspace:default'  # why\nhelp"
    printed = server.cli("console", input=script).stdout
    assert "is empty" in printed and "members: 1" in printed and "trace ACTOR" in printed
    assert "reeve>" not in printed
    assert len(as_json(server, "console", input="shards\nquit\nnodes\n")["items"]) == 64
    stopped = server.cli("console", input="inspect\noutbox\n", check=False)
    assert (stopped.returncode, stopped.stdout) == (2, "")
    assert "See: help inspect" in stopped.stderr


def test_a_node_drains_and_resumes(make_cluster, receiver):
    cluster = make_cluster(*LOCAL_FLAGS, size=2)
    run = start_calling(cluster, receiver)
    node = cluster.owner_of(run["id"])
    (other,) = cluster.others(node)
    waited = refused(cluster, 1, "console", "drain", node.url, "--wait", "--timeout", "300ms")
    assert "stopped waiting after 300ms" in waited
    cluster.cancel(run)
    drained = as_json(cluster, "console", "drain", node.view()["id"][:-1], "--wait")
    assert (drained["state"], drained["shards"]) == ("drained", 0)
    assert "last" in refused(cluster, 1, "console", "drain", other.view()["id"])
    cluster.cli("console", "resume", drained["id"])
    cluster.wait_until_spread()


# In a terminal


def test_tab_completes_commands_options_nodes_and_actors(server, receiver, console):
    run = start_calling(server, receiver)
    node = node_ids(server)[0]
    for typed, completed in [
        ("insp\tautomation:c\t", "inspect automation:caller"),
        ("restart run:\t", f"restart run:{run['id']}"),
        ("trace run_\t", f"trace {run['id']}"),
        (f"drain {node[:-1]}\t--w\t", f"drain {node} --wait"),
        ("actors --kind wa\t", "actors --kind watcher"),
    ]:
        console.type(typed)
        console.ends_with(f"reeve> {completed}")
        console.press("C-c")
        console.ends_with("\nreeve>")
    console.type("t\t")
    console.shows(r"timers +top +trace +tree\nreeve> t\Z")


def test_history_outlasts_the_console_but_holds_no_key(server, console):
    console.type(f"outbox --key {server.key}\n")
    console.shows(r"has arrived.\nreeve>\Z")
    console.type("inspect workspace:default\n")
    console.shows(r"members: 1[^$]*reeve>\Z")
    console.press("C-d")
    console.ends_with("$")
    assert server.key not in (server.home / "state/reeve/console-history").read_text()

    console.reeve("console")
    console.ends_with("reeve>")
    console.press("Up")
    console.ends_with("reeve> inspect workspace:default")


def test_ctrl_c_ends_a_trace_and_not_the_console(server, console):
    server.save("job", steps=QUICK)
    console.type("trace automation:job\n")
    console.shows("EFFECTS")
    server.run("job")
    console.shows(r"start_run +20\d")
    console.press("C-c")
    console.ends_with("\nreeve>")
    console.type("nodse\n")
    console.shows(r'did you mean "nodes"\?\nSee: help\nreeve>\Z')


def test_top_follows_the_actors_and_the_window(server, receiver, console):
    console.type("top\n")
    assert "ACTOR\n" in console.shows("64/64 shards serving")
    run = start_calling(server, receiver, title="Evil \x1b[2J title")
    console.shows(rf"run +Evil .*\[2J title +calling .*{run['id']}")

    console.resize(56, 14)
    narrow = console.shows(r"\A(?=[^$]*ACTOR)(.*\n){13}q quits")
    assert "calling" in narrow and run["id"] not in narrow and "…" not in narrow.split("\n")[3]
    console.resize(120, 40)
    console.shows(rf"\A(?=(.*\n){{39}}q quits)[^$]*{run['id']}")
    console.press("q")
    console.ends_with("reeve> top\nreeve>")


@pytest.mark.parametrize("ending", ["q", "C-c", "C-z", signal.SIGTERM])
def test_top_gives_the_terminal_back(terminal, ending):
    before = terminal.state()
    terminal.reeve("console top")
    terminal.shows("q quits")
    assert terminal.state() != before
    if isinstance(ending, str):
        terminal.press(ending)
    else:
        os.kill(terminal.foreground_process(), ending)
    assert "q quits" not in terminal.ends_with("$")
    assert terminal.state() == before
    if ending == "C-z":
        terminal.type("fg\n")
        terminal.shows("q quits")


def test_top_outlasts_its_server_and_quits_while_that_is_frozen(server, terminal):
    terminal.reeve("console top")
    terminal.shows("q quits")
    server.kill()
    terminal.shows("no answer from")
    server.start()
    terminal.shows("peak")
    server.send_signal(signal.SIGSTOP)
    terminal.shows("stopped waiting for")
    terminal.press("q")
    terminal.ends_with("$")
