"""The `reeve` command with threads and subscriptions."""

import pytest

from commands import as_json, line_with, refused, shell, table
from people import add_member
from support import eventually
from support.model import tool, use

SUBSCRIPTIONS = """\
kind: subscription
name: to-chat
events: run.failed
automations: [job, other]
connector: chat
channel: "#alerts"
---
name: job
steps: [{id: one, set: 1}]
---
kind: subscription
name: to-pager
url: URL/events
signing_secret: whsec_c2lnbmluZy1rZXktb2YtdGhlLXBhZ2Vy
---
kind: connector
name: chat
type: slack
base_url: URL
"""


@pytest.fixture
def thread(server, model):
    model.save_to(server)
    return server.cli("thread", "new", "--title", "Plans").stdout.strip()


def test_a_thread_is_started_continued_and_read(server, model):
    model.save_to(server, "small")
    model.says("Paris.", "About two million.\nMore with the suburbs.")
    assert "thread new" in server.cli("threads").stdout
    first = server.cli("thread", "new", "The capital of France?", "--model", "small")
    assert first.stdout == "Paris.\n"
    send = line_with(first.stderr, "Go on with:").split(":", 1)[1]
    assert shell(server, "echo 'How big?' |" + send.replace("TEXT", "-")).startswith("About two")
    assert "Paris." in model.prompts()[-1]

    eventually(lambda: server.items("/v1/threads")[0]["status"] == "idle")
    (_, (thread, *cells)) = table(server.cli("threads").stdout)
    assert cells[1::2] == ["idle, private", "$0.0012"] and cells[-1] == "The capital of France?"
    lines = server.cli("thread", "show", thread).stdout.splitlines()
    assert [line[2:] for line in lines if line.startswith("  ")] == [
        *("The capital of France?", "Paris."),
        *("How big?", "About two million.", "More with the suburbs."),
    ]
    latest = server.cli("thread", "show", thread, "-n", "1")
    assert "How big?" not in latest.stdout and "--limit" in latest.stderr
    whole = as_json(server, "thread", "show", thread)
    assert whole.pop("messages") == server.read(f"/v1/threads/{thread}/messages")
    assert whole == as_json(server, "get", "thread", thread)

    assert as_json(server, "thread", "send", thread, "Again")["thread_id"] == thread
    assert "run succeeded" in server.cli("thread", "send", thread, "Again", "-f").stdout
    run = server.cli("thread", "send", thread, "Again", "--no-wait").stdout.strip()
    assert server.finished(run)["thread_id"] == thread


def test_a_thread_is_shared_renamed_archived_and_deleted(server, thread):
    colleague = ("--key", add_member(server, "member").key)
    refused(server, 1, "thread", "show", thread, *colleague)
    server.cli("thread", "share", thread)
    server.cli("thread", "rename", thread, "Next year")
    assert "Next year" in server.cli("threads", *colleague).stdout
    server.cli("thread", "unshare", thread)
    assert thread not in server.cli("threads", *colleague).stdout

    server.cli("thread", "archive", thread)
    assert thread not in server.cli("threads").stdout
    assert "idle, private, archived" in server.cli("threads", "--archived").stdout
    server.cli("thread", "unarchive", thread)
    assert thread in server.cli("thread").stdout
    server.cli("thread", "delete", thread)
    assert thread in refused(server, 1, "delete", "thread", thread)


def test_an_automations_threads_are_listed_on_request(server, thread):
    server.save("job", prompt="Think")
    run = server.run("job")
    assert run["thread_id"] in line_with(server.cli("show", run["id"]).stdout, "Thread")
    assert len(table(server.cli("threads").stdout)) == 2
    assert table(server.cli("threads", "--automations").stdout)[1][:2] == [run["thread_id"], "job"]


def test_a_reply_has_no_automation_in_approvals_runs_and_usage(server, model, receiver):
    model.save_to(server)
    tools = [{"name": "ship", "method": "POST", "path": "/ship"}]
    server.save("shop", "connectors", base_url=receiver.url, tools=tools)
    model.says(use(tool("shop__ship")), "Shipped.")
    settings = "autonomy: {write: ask}"
    new = ("thread", "new", "Ship it", "--tool", "shop", "--shared", "--settings", "-")
    printed = server.cli(*new, input=settings).stdout
    assert table(server.cli("approvals").stdout)[1][1] == "(thread)"
    said = shell(server, line_with(printed, " approve "))
    assert " of (thread):" in said and said.endswith("Shipped.\n")
    assert "a reply in a thread" in server.cli("show", printed.split()[0]).stdout
    eventually(lambda: server.read("/v1/usage")["cost_usd"] == 0.0012, what="the ledger to hear")
    assert ["(threads)", "$0.0012"] in [line[:2] for line in table(server.cli("usage").stdout)]


def test_a_failed_reply_exits_with_1_and_is_sent_again_not_retried(server, model, thread):
    model.says(401, "Hello.")
    done = server.cli("thread", "send", thread, "Hello?", check=False)
    assert done.returncode == 1 and "provider_auth" in done.stdout
    assert shell(server, line_with(done.stdout, "Try again:").split(":", 1)[1]) == "Hello.\n"
    assert "colour" in refused(server, 2, "thread", "new", "--settings", "-", input="colour: red")
    assert "absent" in server.cli("thread", "new", "--model", "absent").stderr


def test_subscriptions_are_applied_listed_logged_and_deleted(server, receiver):
    assert "kind: subscription" in server.cli("subscriptions").stdout
    files = SUBSCRIPTIONS.replace("URL", receiver.url)
    for command in (["validate"], ["apply", "--dry-run"], ["apply"]):
        done = server.cli(*command, "-", input=files)
        assert done.stderr == ""
        kinds = [line.split()[0] for line in done.stdout.splitlines()]
        assert kinds == ["connector", "subscription", "subscription", "automation"]
    faulty = files.replace("run.failed", "run.faild")
    assert "<stdin>:3: events" in refused(server, 2, "validate", "-", input=faulty)
    assert sorted(table(server.cli("subscriptions").stdout)[1:]) == [
        ["to-chat", "run.failed", "job, other", "#alerts through chat"],
        ["to-pager", "all", "all", f"{receiver.url}/events"],
    ]

    receiver.on("/events", 500)
    server.run("job")
    log = ("deliveries", "--subscription", "to-pager")
    eventually(lambda: "500" in table(server.cli(*log).stdout)[-1][-1])
    assert table(server.cli(*log).stdout)[1][2:4] == ["run.succeeded", "pending"]
    assert "Nothing was sent" in server.cli("deliveries", "--connector", "chat").stdout
    assert "--subscription" in refused(server, 2, "deliveries")
    assert "excludes" in refused(server, 2, *log, "job")

    assert as_json(server, "get", "subscription", "to-pager")["signing_secret"] == "********"
    server.cli("delete", "subscription", "to-pager")
    assert "to-pager" in refused(server, 1, *log)
