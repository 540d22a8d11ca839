"""The `reeve` command, as a person types it and as a script reads it."""

import json
import re
import subprocess
from urllib.parse import urlsplit

import pytest

from commands import as_json, line_with, refused, shell
from controls import act, loop, save_shop
from support import BINARY, PATIENCE, Reply, drop, eventually
from support.steps import gate, output_of, read_step, write_step

LOCAL = {"REEVE_URL": None, "REEVE_KEY": None}
ECHO = [{"id": "echo", "set": "{{ stimulus }}"}]

WITH_A_MODEL = """\
name: summary
prompt: Sum this up.
---
kind: model
name: default
api: openai_chat
base_url: http://127.0.0.1:9/v1
model: small
api_key: "{{ secrets.MODEL_KEY }}"
price: {input: 1, output: 2}
---
kind: secret
name: MODEL_KEY
value: a-key-for-the-model
"""


@pytest.fixture
def idle(make_server):
    """A home folder in which no server runs."""
    return make_server(start=False)


# The first minutes


def test_the_printed_commands_lead_from_a_fresh_server_to_a_finished_run(make_server):
    server = make_server()
    eventually(lambda: " init" in server.log)
    assert server.url in server.log
    assert str(server.data / "owner.key") in server.log
    assert server.key not in server.log

    hints = shell(server, line_with(server.log, " init"))
    applied = shell(server, line_with(hints, " apply "))
    assert "automation hello created" in applied
    assert "awaiting approval" in shell(server, line_with(hints, " run "))
    approved = shell(server, line_with(hints, " approve"))
    assert 'Say "Hello, world!"?' in approved
    assert approved.endswith("\nHello, world!\n")

    shell(server, line_with(applied, "curl "))
    eventually(lambda: len(server.approvals(status="pending")) == 1)


def test_init_never_overwrites(idle):
    (idle.home / "hello.yaml").write_text("mine")
    assert "already exists" in refused(idle, 1, "init")
    assert (idle.home / "hello.yaml").read_text() == "mine"
    idle.cli("init", "other.yaml")
    assert "automation hello is valid" in idle.cli("validate", "other.yaml").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "Usage"),
        (["aprove"], 'did you mean "approve"'),
        (["secret", "sett", "X"], 'did you mean "set"'),
        (["run", "job", "--folow"], 'did you mean "--follow"'),
        (["get", "automaton", "job"], 'did you mean "automation"'),
        (["run"], "NAME is required"),
        (["run", "job", "-d", "{name: 1}"], "not JSON"),
        (["run", "job", "-d", "@missing.json"], "missing.json"),
        (["run", "job", "--data", '{"a": 1}'], "a payload goes in -d"),
        (["approve", ""], "must not be empty"),
        (["cancel"], "--automation"),
        (["cancel", "run_1", "--automation", "job"], "excludes"),
        (["apply"], "-f"),
        (["runs", "--limit", "-1"], "--limit"),
        (["runs", "--url", "127.0.0.1:9"], "http://"),
        (["schedule", "0", "9", "*", "*", "*"], "quotes"),
        (["schedule", "0 9 * * *", "--timezone", "Europe/Dubln"], "Europe/Dublin"),
        (["secret", "set", "TOKEN", "hunter2"], "standard input"),
    ],
)
def test_wrong_usage_is_exit_2_and_names_the_cause(idle, arguments, said):
    assert said in refused(idle, 2, *arguments)


def test_version_and_help(idle):
    assert re.fullmatch(r"reeve \d+\.\d+\.\d+\n", idle.cli("--version").stdout)
    assert "--no-wait" in idle.cli("run", "--help").stdout
    assert "--no-wait" in idle.cli("help", "run").stdout


# Starting and finding the server


def test_a_flag_beats_a_variable_which_beats_the_file(make_server, tmp_path):
    config = tmp_path / "reeve.yaml"
    config.write_text(
        "public_url: https://file.example\nmin-interval: 5s\nallow_host: [127.0.0.1]\n"
    )
    variable = {"REEVE_PUBLIC_URL": "https://variable.example"}
    for flags, env, host in [
        ([], {}, "file.example"),
        ([], variable, "variable.example"),
        (["--public-url", "https://flag.example"], variable, "flag.example"),
    ]:
        server = make_server("--config", config, *flags, env=env)
        server.save("hook", stimulus={"type": "webhook"}, steps=ECHO)
        assert urlsplit(server.webhook("hook")["endpoint"]).hostname == host
    server.save("often", stimulus={"type": "schedule", "every": "5s"}, steps=ECHO)


def test_allowed_hosts_can_be_a_comma_separated_variable(make_server, receiver):
    server = make_server(env={"REEVE_ALLOW_HOST": "127.0.0.2:9, 127.0.0.1"})
    assert output_of(server.run_steps([read_step("read", receiver.on("/", 200))]))["status"] == 200


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("data: here\nlisen: 127.0.0.1:0\n", 'c.yaml:2: lisen: unknown key; did you mean "listen"'),
        ("min_interval: 1s\nmin-interval: 2s\n", "given twice"),
        ("listen: [a, b]\n", "must be text"),
        ("min_interval: soon\n", "min-interval"),
        ("- listen\n", "keys and values"),
    ],
)
def test_a_wrong_config_file_is_refused(idle, text, said):
    (idle.home / "c.yaml").write_text(text)
    assert said in refused(idle, 2, "serve", "--listen", "127.0.0.1:0", "--config", "c.yaml")


def test_a_path_in_a_config_file_may_start_at_home(idle):
    (idle.home / "c.yaml").write_text("tls_cert: ~/absent.pem\ntls_key: ~/absent.pem\n")
    done = idle.cli("serve", "--listen", "127.0.0.1:0", "--config", "c.yaml", check=False)
    assert str(idle.home / "absent.pem") in done.stderr


def test_the_last_started_server_is_found_wherever_its_data_is(server, tmp_path):
    server.save("job", steps=ECHO)
    elsewhere = {**LOCAL, "XDG_DATA_HOME": tmp_path / "empty"}
    assert "job" in server.cli("automations", env=elsewhere).stdout

    forgotten = {**elsewhere, "XDG_STATE_HOME": tmp_path / "empty"}
    assert "no server is running" in refused(server, 3, "automations", env=forgotten)
    assert "job" in server.cli("automations", "--data", server.data, env=forgotten).stdout
    assert "job" in server.cli("automations", env={**forgotten, "REEVE_DATA": server.data}).stdout


def test_a_server_that_is_gone_or_refuses_the_key_is_exit_3(server):
    assert "refused the key" in refused(server, 3, "runs", "--key", "not-the-key")
    server.kill()
    assert "no server is running" in refused(server, 3, "runs", env=LOCAL)
    assert server.url in refused(server, 3, "runs")


def test_the_owner_key_goes_only_to_the_running_local_server(server, receiver):
    other = receiver.on("/", 200).rstrip("/")
    server.cli("runs", env={**LOCAL, "REEVE_URL": server.url + "/"})
    assert "no key" in refused(server, 3, "runs", env={**LOCAL, "REEVE_URL": other})

    server.kill()
    (server.data / "url").write_text(other + "\n")  # As if the port had a new owner.
    refused(server, 3, "runs", env=LOCAL)
    assert receiver.calls() == []


def test_loopback_needs_no_proxy(server, receiver):
    proxy = receiver.on("/", 200)
    assert server.cli("runs", env={"http_proxy": proxy, "ALL_PROXY": proxy}).stdout == "No runs.\n"
    assert receiver.calls() == []


def test_a_wrong_url_is_told_from_an_empty_server(server, receiver):
    assert "no route /v1/v1/runs" in refused(server, 1, "runs", "--url", server.locate("/v1"))
    other = receiver.on("/v1/runs", Reply(body={"ok": True})).removesuffix("/v1/runs")
    assert "not a Reeve server" in refused(server, 1, "runs", "--url", other)


def test_each_post_has_a_fresh_idempotency_key(idle, receiver):
    path = "/v1/automations/job/pause"
    url = receiver.on(path, Reply(body={"name": "job"})).removesuffix(path)
    for _ in range(2):
        idle.cli("pause", "job", "--url", url, "--key", "some-key")
    assert len({call.key for call in receiver.calls()} - {None}) == 2


# Definitions


def test_apply_orders_documents_and_says_what_changed(server):
    def results(text, *flags):
        items = as_json(server, "apply", "-f", "-", *flags, input=text)["items"]
        assert [item["kind"] for item in items] == ["secret", "model", "automation"]
        assert [item["warnings"] for item in items] == [[], [], []]
        return [item["result"] for item in items]

    assert results(WITH_A_MODEL, "--dry-run") == ["created"] * 3
    assert server.items("/v1/secrets") == server.items("/v1/automations") == []
    assert results(WITH_A_MODEL) == ["created"] * 3
    edited = WITH_A_MODEL.replace("Sum this up", "Shorten this")
    assert results(edited, "--dry-run") == ["unchanged", "unchanged", "updated"]
    assert results(edited) == ["unchanged", "unchanged", "updated"]
    assert [item["version"] for item in as_json(server, "versions", "summary")["items"]] == [2, 1]
    assert "small" in line_with(server.cli("models").stdout, "default")


def test_one_fault_in_a_folder_stops_all_of_it(server):
    folder = server.home / "flows"
    (folder / ".hidden").mkdir(parents=True)
    (folder / "deep").mkdir()
    (folder / ".hidden" / "ci.yaml").write_text("on: push\n")
    (folder / "notes.txt").write_text("not a definition")
    (folder / "a.json").write_text(json.dumps({"name": "first", "steps": ECHO}))
    second = folder / "deep" / "b.yml"

    second.write_text("name: second\n\ntitel: Second\nsteps: [{id: a, set: 1}]\n")
    assert "flows/deep/b.yml:3: titel: " in refused(server, 2, "apply", "flows")
    second.write_text("name: first\nsteps: [{id: a, set: 1}]\n")
    assert "also defined at flows/a.json:1" in refused(server, 2, "apply", "flows")
    assert server.items("/v1/automations") == []

    second.write_bytes(b"\xef\xbb\xbfname: second\r\nsteps: [{id: a, set: 1}]\r\n")
    assert server.cli("apply", "-f", "flows", "-f", "flows/a.json").stdout.count("created") == 2


def test_a_fault_that_only_the_server_sees_has_its_line_in_the_file(make_server):
    server = make_server()
    text = "name: fine\nprompt: Hi\n---\nname: fast\nstimulus:\n  type: schedule\n  every: 5s\n"
    server.cli("validate", "-", input=text)
    assert "<stdin>:7: stimulus.every: " in refused(server, 2, "apply", "-", input=text)
    (error,) = as_json(server, "apply", "-", input=text, check=False)["errors"]
    assert (error["file"], error["line"], error["path"]) == ("<stdin>", 7, "stimulus.every")
    assert server.items("/v1/automations") == []


def test_apply_shows_warnings_and_fire_times(server):
    stimulus = {"type": "schedule", "cron": "0 9 * * *", "timezone": "Asia/Tokyo"}
    text = json.dumps({"name": "daily", "stimulus": stimulus, "prompt": "Hi"})
    done = server.cli("apply", "-", input=text)
    assert done.stdout.count("09:00:00 JST") == 3
    assert re.search(r"warning: <stdin>:\d+: .*default", done.stderr)
    next_run = server.automation("daily")["next_run_at"]
    assert as_json(server, "schedule", "daily")["times"][0] == next_run


def test_get_pause_resume_and_delete(server):
    server.save("job", stimulus={"type": "schedule", "every": "1h"}, steps=ECHO)
    server.cli("pause", "job")
    assert "paused" in line_with(server.cli("automations").stdout, "every 1h")
    assert "next run is in " in server.cli("resume", "job").stdout
    saved = server.cli("get", "automation", "job").stdout
    assert "unchanged" in server.cli("apply", "-", input=saved).stdout
    server.cli("delete", "automation", "job")
    assert "job" in refused(server, 1, "get", "automation", "job")
    assert as_json(server, "get", "automation", "job", check=False)["status"] == 404


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("s3cret-value\n", "s3cret-value"),
        ("s3cret-value\r\n", "s3cret-value"),
        ("\ufeffs3cret-value\r\n", "s3cret-value"),
        ("two\n\n", "two\n"),
    ],
)
def test_a_secret_loses_one_line_break(server, receiver, typed, value):
    server.cli("secret", "set", "TOKEN", "--shared", input="an-older-value")
    server.cli("secret", "set", "TOKEN", input=typed)
    assert line_with(server.cli("secrets").stdout, "TOKEN").split()[1] == "yes"
    server.run_steps([write_step("send", receiver.on("/", 200), {"token": "{{ secrets.TOKEN }}"})])
    assert receiver.calls()[0].json == {"token": value}


# Runs


def test_payloads_and_inputs(server):
    inputs = {"count": {"type": "integer"}, "zip": {"type": "string", "required": True}}
    server.save("typed", stimulus={"inputs": inputs}, steps=ECHO)
    server.save("show", steps=ECHO)
    big = {"id": 2**100, "list": [1, "é"]}
    (server.home / "big.json").write_text(json.dumps(big))
    (server.home / "wide.json").write_text(json.dumps(big, ensure_ascii=False), "utf-16")

    for source in [json.dumps(big), "@big.json", "@wide.json", "-"]:
        assert output_of(as_json(server, "run", "show", "-d", source, input=json.dumps(big))) == big
    assert output_of(as_json(server, "run", "show", "-d", "[1,2]")) == [1, 2]
    given = ["--input", "count=3", "--input", "zip=10115", "--input", "note=a=b,c"]
    expected = {"count": 3, "zip": "10115", "note": "a=b,c"}
    assert output_of(as_json(server, "run", *given, "typed")) == expected
    padded = as_json(server, "run", "typed", "--input", "count=007", "--input", "zip=007")
    assert output_of(padded) == {"count": 7, "zip": "007"}
    assert "zip" in refused(server, 2, "run", "typed")
    assert "NAME=VALUE" in refused(server, 2, "run", "typed", "--input", "zip")


def test_a_failed_run_is_exit_1_and_can_be_retried(server, receiver):
    server.save("job", steps=[read_step("fetch", receiver.on("/", 404, 404, 404, 200))])
    done = server.cli("run", "job", check=False)
    assert done.returncode == 1
    assert "failed at step fetch (step_error)" in done.stdout
    (run,) = server.runs()
    assert "[fetch] got status 404" in server.cli("logs", run["id"]).stdout
    assert line_with(server.cli("show", run["id"]).stdout, "fetch ").split()[1] == "failed"
    assert run["id"] in server.cli("runs", "job", "--status", "failed").stdout
    assert server.cli("runs", "--status", "succeeded").stdout == "No runs.\n"

    refused(server, 1, "retry", run["id"])
    assert server.cli("retry", "--automation", "job").stdout == "Retried 1 run of job\n"
    last = server.finished(server.runs()[0])
    assert "succeeded" in server.cli("retry", last["id"]).stdout


def test_events_and_cancelling(server):
    server.save("job", steps=[{"id": "hold", "wait": {"event": "paid"}}])
    runs = [server.cli("run", "job", "--no-wait").stdout.strip() for _ in range(3)]
    assert "is waiting" in server.cli("run", "job").stdout
    assert '{"sum":5}' in server.cli("event", runs[0], "paid", "-d", '{"sum": 5}').stdout
    assert server.cli("cancel", runs[1]).stdout == f"{runs[1]} is cancelled\n"
    refused(server, 1, "cancel", runs[1])
    assert as_json(server, "cancel", "--automation", "job") == {"count": 2}
    assert len(as_json(server, "runs", "--limit", "3")["items"]) == 3
    assert len(json.loads(server.cli("--json", "runs", "--limit", "0").stdout)["items"]) == 4


def test_following_outlasts_a_restart_on_another_port(server):
    run = server.run_steps([{"id": "before", "set": 1}, gate(), {"id": "after", "set": 2}])
    printed = server.home / "followed.jsonl"
    with printed.open("w") as output:
        command = [BINARY, "logs", "-f", run["id"], "--json"]
        follower = subprocess.Popen(command, env=server.environment(), stdout=output)
    try:
        eventually(lambda: "approval_requested" in printed.read_text())
        server.kill()
        server.port = 0
        server.start()
        server.approve(server.pending(run))
        assert follower.wait(PATIENCE) == 0
    finally:
        follower.kill()
    assert [json.loads(line) for line in printed.read_text().splitlines()] == server.transcript(run)


def test_run_can_follow_a_model(server, model):
    model.save_to(server)
    server.save("job", prompt="Name a colour.")
    printed = server.cli("run", "job", "--follow").stdout
    for said in ["Name a colour.", "[agent] answer:", "charged $", "run succeeded"]:
        assert said in printed


def test_payloads_cannot_drive_the_terminal_or_skew_a_table(server):
    name = "é\x1b[2J\x9b\u202e\r\x07\nb"
    steps = [gate(message="{{ stimulus.name }}")]
    run = server.run_steps(steps, {"name": name}, run_title="{{ stimulus.name }}")
    for arguments in [["runs"], ["approvals"], ["show", run["id"]], ["logs", run["id"]]]:
        for flags in [[], ["--json"]]:
            printed = server.cli(*arguments, *flags).stdout
            assert "é" in printed
            assert printed.replace("\n", "").isprintable(), printed
    assert as_json(server, "show", run["id"])["stimulus"] == {"name": name}

    server.run_steps([{"id": "ab", "set": "ééééé"}], name="job", run_title="ééééé")
    heading, *rows = server.cli("runs").stdout.splitlines()
    assert [row.index("é") for row in rows] == [heading.index("TITLE")] * 2


# Approvals


def test_approve_never_guesses_between_several(server):
    assert "no approval is pending" in refused(server, 1, "approve")
    first = server.run_steps([gate(message="Go?")])
    second, third = server.run("job"), server.run("job")
    approval = server.pending(first)["id"]
    assert approval in refused(server, 2, "approve")
    assert len(server.cli("approvals").stdout.splitlines()) == 4

    assert "succeeded" in server.cli("approve", approval, "--comment", "Looks right").stdout
    assert server.read(f"/v1/approvals/{approval}")["comment"] == "Looks right"
    refused(server, 1, "reject", approval)
    assert "was cancelled" in server.cli("reject", second["id"]).stdout
    assert as_json(server, "approve")["run_id"] == third["id"]
    assert len(as_json(server, "approvals", "--status", "all")["items"]) == 3


def test_a_batchs_approval_shows_the_actions_that_it_covers(server, receiver):
    save_shop(server, receiver)
    inner = [act("delete_order", {"id": "{{ item }}"}), write_step("tell", receiver.url)]
    server.save("job", steps=[loop([1, 2], *inner, approval=True)])

    shown = server.cli("run", "job").stdout

    assert f"- shop.delete_order (destructive): DELETE {receiver.url}/orders/{{id}}" in shown
    assert '{"id":"{{ item }}"}' in shown
    assert f"- POST {receiver.url} by step tell" in shown


def test_a_failed_replys_body_is_logged_once(server, receiver):
    save_shop(server, receiver)
    receiver.on("/notes", Reply(404, {"error": "gone"}))
    run = server.run_steps([act("note")])
    assert line_with(server.cli("logs", run["id"]).stdout, "[note] failed").count("gone") == 1


def test_a_write_in_doubt_can_be_skipped(server, receiver):
    url = receiver.on("/pay", drop())
    server.save("job", steps=[write_step("pay", url)])
    printed = server.cli("run", "job", env=LOCAL).stdout
    assert f"POST {url}" in printed
    assert "succeeded" in shell(server, line_with(printed, "approve --skip apr_"))
    assert len(receiver.calls()) == 1


# Triggers


def test_deliveries_say_why_and_can_be_replayed(server):
    server.save("hook", stimulus={"type": "webhook", "filter": 'action == "opened"'}, steps=ECHO)
    old = as_json(server, "webhook", "hook")["token"]
    printed = server.cli("webhook", "hook", "--rotate").stdout
    token = server.webhook("hook")["token"]
    assert token != old
    assert token in printed

    server.deliver(token, {"action": "closed"})
    row = line_with(server.cli("deliveries", "hook").stdout, "filtered")
    assert "closed" in row
    assert output_of(as_json(server, "replay", row.split()[0])) == {"action": "closed"}


def test_filters_and_schedules_can_be_tried_without_a_server(idle):
    assert as_json(idle, "filter", "total > 5", "-d", '{"total": 6}')["matches"] is True
    assert "payload." in refused(idle, 1, "filter", "payload.total > 5", "-d", '{"total": 6}')
    refused(idle, 2, "filter", "total >", "-d", "{}")

    preview = as_json(idle, "schedule", "30 9 * * *", "--timezone", "asia/tokyo", "--count", "2")
    assert "09:30" in preview["description"]
    assert [time[10:] for time in preview["times"]] == ["T00:30:00Z"] * 2
