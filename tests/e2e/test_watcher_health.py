"""What an automation's view says of its watcher's checks."""

import pytest

from people import add_member
from support import expect
from watchers import ASK, WATCH, asleep, check_now, checks, finish, start_watcher, the_question

pytestmark = pytest.mark.usefixtures("quiet_watch")


def test_failing_checks_show_and_lower_the_success_rate(server, model):
    assert server.save("job", prompt="Hello")["last_check"] is None
    model.says(finish("act", "Order 1 is late"), 401)
    server.finished(start_watcher(server)["run_id"])
    *_, failed = [check_now(server) for _ in range(3)]
    expect(server.post(WATCH + "/messages", {"text": "Are you there?"}), 200)

    viewer = add_member(server, "viewer")
    view = viewer.automation("watch")
    fields = ("id", "outcome", "reason", "created_at")
    assert view["last_check"] == {field: failed[field] for field in fields}
    assert failed["outcome"] == "failed" and "401" in failed["reason"]
    assert (view["stats"]["failed_checks"], view["stats"]["success_rate"]) == (3, 0.25)
    (listed,) = (one for one in viewer.items("/v1/automations") if one["name"] == "watch")
    assert listed["last_check"] == view["last_check"]
    assert expect(server.put(WATCH, view), 200)["version"] == view["version"]


@pytest.mark.parametrize(("lapses_after", "answer"), [("1h", "rejected"), ("200ms", "expired")])
def test_a_question_without_a_yes_is_a_quiet_check(server, model, lapses_after, answer):
    model.says(finish(**ASK))
    start_watcher(server, question_lapses_after=lapses_after)
    if answer == "rejected":
        assert checks(server)[0]["outcome"] == "asked"
        add_member(server, "member").reject(the_question(server))
    asleep(server)

    (check,) = checks(server)
    assert (check["outcome"], check["question"], check["answer"]) == (
        "quiet",
        ASK["question"],
        answer,
    )
    assert server.items(WATCH + "/checks") == server.runs() == []
    view = server.automation("watch")
    assert (view["stats"]["quiet_checks"], view["last_check"]["outcome"]) == (1, "quiet")
