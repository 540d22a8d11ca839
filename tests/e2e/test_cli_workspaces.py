"""The `reeve` command with people, workspaces and the Library."""

import re
import subprocess

import pytest

from commands import as_json, line_with, refused, table
from support import BINARY

SECRET_AND_COMMAND = """\
{kind: secret, name: KEY, value: a-secret-value}
---
{kind: connector, name: local, type: mcp, command: [cat]}
"""


def key_in(done):
    """The environment of whoever is given the key that a command printed."""
    return dict([line_with(done.stdout, "REEVE_KEY=").split("=")])


def named_command(message):
    return re.search(r"`reeve ([^`]+)`", message)[1].split()


def test_a_member_is_added_refused_raised_and_removed(server):
    assert server.cli("whoami").stdout == "owner@localhost (owner, operator) in workspace default\n"
    theirs = key_in(server.cli("member", "add", "a@example.com", "--role", "viewer", "--name", "A"))
    assert table(server.cli("members").stdout)[1][1:4] == ["a@example.com", "viewer", "A"]

    server.cli(*named_command(refused(server, 1, "audit", env=theirs)))
    assert table(server.cli("audit", env=theirs).stdout)[1][1:] == [
        "owner@localhost",
        "member.changed",
        "a@example.com",
        '{"role":"admin"}',
    ]
    said = refused(server, 1, "apply", "-", input=SECRET_AND_COMMAND, env=theirs)
    assert "connector local" in said and "operator" in said
    assert server.items("/v1/secrets") == []

    flags = ("--slack-user-id", "U1", "--no-commit-credit", "--email", "b@example.com")
    view = as_json(server, "member", "set", "A@example.com", *flags)
    assert (view["slack_user_id"], view["commit_credit"]) == ("U1", False)
    view = as_json(server, "member", "set", view["id"], "--slack-user-id", "")
    assert (view["slack_user_id"], view["commit_credit"], view["role"]) == (None, False, "admin")
    assert as_json(server, "whoami", env=theirs)["email"] == "b@example.com"

    assert "members" in refused(server, 1, "member", "remove", "a@example.com")
    server.cli("member", "remove", "b@example.com")
    refused(server, 3, "whoami", env=theirs)


def test_a_key_is_created_and_revoked(server):
    server.cli("member", "add", "a@example.com")
    theirs = key_in(server.cli("key", "create", "laptop", "--member", "a@example.com"))
    _, newest, _ = table(server.cli("keys", env=theirs).stdout)
    assert (newest[1], newest[3]) == ("a@example.com", "laptop")
    assert theirs["REEVE_KEY"] not in refused(server, 2, "key", "revoke", theirs["REEVE_KEY"])

    server.cli("key", "revoke", newest[0])
    refused(server, 3, "keys", env=theirs)
    assert as_json(server, "key", "create")["email"] == "owner@localhost"


def test_workspaces_are_created_set_and_shown(server):
    made = server.cli("workspace", "create", "second", "--owner", "a@example.com", "credits_usd=5")
    theirs = key_in(made)
    rules = "guardrails:\n  - {rule: Be kind, scope: {category: chat}}\nmonthly_usd: 1\n"
    done = server.cli("workspace", "set", "-f", "-", "monthly_usd=20.5", input=rules, env=theirs)
    assert "warning: guardrails[0].scope" in done.stderr
    shown = table(server.cli("workspace", env=theirs).stdout)
    assert shown == table(server.cli("workspace", "show", "-w", "second").stdout)
    assert ["monthly_usd", "$20.5"] in shown and ["credits_usd", "$5"] in shown
    assert shown[-1] == ["Be kind", "category chat", "the judge says so"]

    said = refused(server, 1, "workspace", "set", "min_interval=2h", env=theirs)
    server.cli(*(word.replace("VALUE", "2h") for word in named_command(said)))
    view = as_json(server, "workspace", "set", "monthly_usd=", env=theirs)
    assert (view["min_interval"], view["monthly_usd"]) == ("2h", None)
    assert table(server.cli("workspaces").stdout)[1][:4] == ["second", "$0", "-", "$5"]
    assert "operator" in refused(server, 1, "workspaces", env=theirs)
    assert as_json(server, "workspace", "show")["guardrails"] == []


def test_a_secret_is_shared_without_its_value_being_given_again(server):
    assert "empty" in refused(server, 2, "secret", "set", "KEY", "--shared")
    server.cli("secret", "set", "KEY", input="a-secret-value")
    assert "empty" in refused(server, 2, "secret", "set", "KEY")
    assert "the value that it had" in server.cli("secret", "set", "KEY", "--shared").stdout
    assert as_json(server, "secret", "set", "KEY", input="another-value")["shared"] is True
    assert as_json(server, "secret", "set", "KEY", "--no-shared")["shared"] is False


def test_the_library_keeps_every_byte_under_any_name(server):
    content = bytes(range(256)) + b"\r\n"
    name = "größe #1?.bin"
    (server.home / name).write_bytes(content)
    server.cli("library", "put", name, "a b/")
    server.cli("library", "put", "-", "empty.txt")
    assert [cells[:2] for cells in table(server.cli("library", "ls").stdout)[1:]] == [
        [f"a b/{name}", "258"],
        ["empty.txt", "0"],
    ]
    assert len(as_json(server, "library", "ls", "a b/")["items"]) == 1

    get = [BINARY, "library", "get", f"a b/{name}"]
    assert subprocess.check_output(get, env=server.environment()) == content
    with open("/dev/full", "w") as full:
        assert subprocess.call(get, env=server.environment(), stdout=full) == 1
    assert server.cli("library", "get", "empty.txt").stdout == ""
    server.cli("library", "put", "-", "ls", input="named like a command")
    assert server.cli("library", "get", "ls").stdout == "named like a command"
    server.cli("library", "rm", "empty.txt")
    assert "empty.txt" in refused(server, 1, "library", "get", "empty.txt")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["member", "ad", "a@example.com"], 'did you mean "add"'),
        (["member", "add", "a@example.com", "--role", "admn"], "admin"),
        (["member", "set", "owner@localhost"], "--role"),
        (["member", "set", "owner@localhost", "admin"], "too many arguments"),
        (["workspace", "set"], "monthly_usd=200"),
        (["workspace", "set", "monthly_usd", "5"], "NAME=VALUE"),
        (["workspace", "set", "montly_usd=5"], "monthly_usd"),
        (["workspace", "set", "-f", "-"], "guardrails"),
        (["library", "put", "-"], "PATH"),
        (["library", "put", "absent.txt"], "absent.txt"),
        (["library", "get", "../owner.key"], ".."),
    ],
)
def test_wrong_usage_is_exit_2_and_names_the_cause(server, arguments, said):
    assert said in refused(server, 2, *arguments)


def test_a_workspace_shows_its_autonomy_and_approvers(server):
    settings = "autonomy: {write: ask}\napprovers: {payment: [owner@localhost, 'role:admin']}\n"
    for done in (
        server.cli("workspace", "set", "-f", "-", input=settings),
        server.cli("workspace", "show"),
    ):
        assert ["autonomy", "write: ask"] in table(done.stdout)
        assert ["approvers", "payment: owner@localhost, role:admin"] in table(done.stdout)
