"""The `reeve` command with watchers: their checks, questions, notes and messages."""

import json
import re
import subprocess

import pytest

from commands import as_json, line_with, refused, shell, table
from support import BINARY, PATIENCE, hold
from watchers import ECHO, asleep, check_now, checks, ended_check, finish, notes, start_watcher

ASK = finish("ask", "Order 7 is late", question="Refund it?", findings=["Due on Monday"])


@pytest.fixture
def watch(server, model):
    """A watcher whose first check was quiet."""
    model.save_to(server)
    model.says(finish())
    start_watcher(server, beside={"title": "Order Watch"}, done_when="every order has arrived")


def test_a_watcher_is_applied_and_listed_as_one(server, model):
    model.save_to(server)
    model.says(finish())
    autopilot = {"tell_me_when": "an order is late", "how_often": "daily"}
    file = {"name": "watch", "stimulus": {"type": "continuous", "autopilot": autopilot}}
    printed = server.cli("apply", "-", input=json.dumps({**file, "steps": ECHO})).stdout
    assert "A watcher" in printed
    ended_check(server)
    asleep(server)
    assert "Nothing new" in shell(server, line_with(printed, "its checks").split(":", 1)[1])
    assert table(server.cli("automations").stdout)[1][2:4] == ["watcher, daily", "in 23h"]
    assert "(in 23h)" in server.cli("schedule", "watch").stdout


def test_quiet_checks_are_hidden_or_folded(server, model, watch):
    assert "checks watch --quiet" in server.cli("checks", "watch").stdout
    model.says(finish("act", "Order 7 is late"), finish(), finish(), finish(summary="All calm"))
    acted, *_ = [check_now(server) for _ in range(4)]

    (_, only) = table(server.cli("checks", "watch").stdout)
    assert only[0] == acted["id"]
    assert only[2:] == ["acted", "$0.0006", acted["run_id"], "Order 7 is late"]
    _, folded, middle, first = table(server.cli("checks", "watch", "--quiet").stdout)
    assert [folded[0], *folded[2:]] == ["3 quiet checks", "quiet", "$0.0018", "-", "All calm"]
    assert re.fullmatch(r"(now|\d+s ago) to (now|\d+s ago)", folded[1])
    assert [middle[0], first[0]] == [acted["id"], checks(server)[0]["id"]]
    assert as_json(server, "checks", "watch", "--quiet")["items"] == checks(server)[::-1]
    assert "the newest 2" in server.cli("checks", "watch", "--quiet", "-n", "2").stderr


def test_a_check_shows_its_decision_and_the_run_that_it_began(server, model, watch):
    assert "was quiet: Nothing new" in server.cli("check", "watch").stdout
    model.says(finish("act", "Order 7 is late", findings=["Due on Monday"]))
    printed = server.cli("check", "watch").stdout
    check = checks(server)[-1]
    assert printed.startswith(f"{check['id']} acted: Order 7 is late\n  - Due on Monday\n")
    assert f"{check['run_id']} succeeded" in printed
    assert as_json(server, "check", "watch") == checks(server)[-1]

    for flags in ([], ["-f"]):
        logs = server.cli("logs", check["id"], *flags).stdout
        assert "an order is late" in logs and "Order 7 is late" in logs
        assert '"seq"' not in logs


def test_a_failed_check_exits_with_1_and_says_where_to_look(server, model, watch):
    model.says(401)
    done = server.cli("check", "watch", check=False)
    check = checks(server)[-1]
    assert done.returncode == 1
    assert f"{check['id']} failed: {check['reason']}" in done.stdout
    assert "run failed" in shell(server, line_with(done.stdout, "See why:").split(":", 1)[1])
    again = line_with(server.cli("show", check["id"]).stdout, "Try again:")
    model.says(finish())
    assert "was quiet" in shell(server, again.split(":", 1)[1])


def test_a_question_is_answered_with_yes_or_no(server, model, watch):
    model.says(ASK)
    printed = server.cli("check", "watch").stdout
    assert "Refund it?" in printed and "- Due on Monday" in printed
    assert table(server.cli("approvals").stdout)[1][3::2] == ["Yes or No?", "Refund it?"]
    assert "Refund it?" in refused(server, 1, "check", "watch")

    said = shell(server, line_with(printed, "Yes: ").removeprefix("Yes:"))
    assert said.startswith("Said yes to ")
    assert f"{checks(server)[-1]['run_id']} succeeded" in said

    check = as_json(server, "check", "watch")
    said = server.cli("reject", check["id"]).stdout
    assert said.startswith("Said no to ") and said.endswith("No run was started\n")
    statuses = [line[3] for line in table(server.cli("approvals", "-s", "all").stdout)]
    assert statuses == ["STATUS", "No", "Yes"]
    outcomes = [line[2] for line in table(server.cli("checks", "watch", "--quiet").stdout)]
    assert outcomes[:3] == ["OUTCOME", "asked: no", "asked: yes"]


def test_a_met_goal_is_shown_with_how_to_resume(server, model, watch):
    model.says(finish(done=True), finish())
    assert "Stopped: goal met" in server.cli("check", "watch").stdout
    assert "Stopped: goal met" in server.cli("checks", "watch").stdout
    assert "Stopped: goal met" in server.cli("schedule", "watch").stderr
    definition = server.cli("get", "automation", "watch").stdout
    assert "Stopped: goal met" in server.cli("apply", "-", input=definition).stdout
    assert as_json(server, "automations")["items"][0]["state"] == "goal_met"

    listed = server.cli("automations").stdout
    assert table(listed)[1][1] == "Stopped: goal met"
    assert "watch is active" in shell(server, line_with(listed, "Resume").split(":", 1)[1])
    assert "goal" not in server.cli("automations").stdout


def test_notes_are_listed_and_deleted(server, model, watch):
    assert server.cli("notes", "watch").stdout == "No notes.\n"
    model.says(finish(notes=["Order 7 ships by sea", "Order 8 is a gift"]))
    check_now(server)
    _, newer, older = table(server.cli("notes", "watch").stdout)
    assert [newer[2], older[2]] == ["Order 8 is a gift", "Order 7 ships by sea"]
    server.cli("note", "delete", "watch", older[0])
    assert notes(server) == ["Order 8 is a gift"]
    assert older[0] in refused(server, 1, "note", "delete", "watch", older[0])
    assert "delete" in refused(server, 2, "note")


def test_a_message_goes_by_name_or_by_how_it_begins(server, model, watch):
    model.says(finish(summary="Two are waiting"))
    for words, text in [
        (["watch", "What is waiting?"], None),
        (["@reeve Order Watch, and now?"], None),
        (["watch", "-"], "From a pipe\n"),
    ]:
        assert server.cli("message", *words, input=text).stdout == "Two are waiting\n"
    listed = table(server.cli("messages", "watch").stdout)[1:]
    assert [line[3] for line in listed] == ["From a pipe", "and now?", "What is waiting?"]
    assert "There are: watch" in refused(server, 1, "message", "Anyone there?")
    assert "quotes" in refused(server, 2, "message", "watch", "what", "now")
    assert "message NAME" in refused(server, 2, "message")
    refused(server, 2, "message", "watch", "")

    model.says(ASK)
    printed = server.cli("message", "watch", "Sort it out").stdout
    assert printed.count("Refund it?") == 1
    assert "succeeded" in shell(server, line_with(printed, "Yes: ").removeprefix("Yes:"))


def test_a_slow_reply_is_waited_for_and_meanwhile_the_watcher_is_busy(server, model, watch):
    turn = hold(finish("act", "On it"))
    model.says(turn)
    with subprocess.Popen(
        [BINARY, "message", "watch", "Refund order 7"],
        env=server.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as waiting:
        assert "Ctrl-C" in waiting.stderr.readline()
        busy = server.cli("message", "watch", "Hello?", check=False)
        turn.release()
        printed, _ = waiting.communicate(timeout=PATIENCE)
    assert (busy.returncode, waiting.returncode) == (1, 0)
    assert "in the middle of a check" in busy.stdout
    assert printed.startswith("On it\nrun_") and "succeeded" in printed
