"""A real pull request becomes an approved summary, across a kill -9."""

from support import step_of
from support.main_job import apply_examples, pull_request_payloads, run_main_job, send_pull_request

SUMMARY = "Updates the README. A small change that is ready for master."


def test_a_pull_request_is_summarised_approved_after_a_kill_and_posted_once(
    server, receiver, model
):
    model.says(SUMMARY)

    run = run_main_job(server, receiver, model.base_url)

    assert run["output"] == {"format": "plainText", "value": SUMMARY}
    assert run["title"] == "Codertocat/Hello-World#2: Update the README with new information."
    assert run["trigger"]["type"] == "webhook"
    assert run["trigger"]["delivery_id"] == "opened-1"
    assert step_of(run, "post")["attempts"] == 1
    (prompt,) = model.prompts()
    assert "Update the README with new information." in prompt
    assert "This is a pretty simple change that we need to pull into master." in prompt

    # GitHub redelivers, after one more crash.
    server.restart()
    send_pull_request(server, run["stimulus"], "opened-1")
    assert server.deliveries("pr-summary")[0]["outcome"] == "duplicate"
    assert len(server.runs("pr-summary")) == len(receiver.calls()) == len(model.calls()) == 1


def test_a_pull_request_without_a_description_is_summarised_too(server, receiver, model):
    apply_examples(server, receiver, model.base_url)
    (bare,) = (one for one in pull_request_payloads("opened") if not one["pull_request"]["body"])

    send_pull_request(server, bare, "opened-2")

    (run,) = server.runs("pr-summary")
    server.reject(server.pending(run))
    assert server.wait_for(run, "cancelled")["error"]["cause"] == "rejected"
    assert receiver.calls() == []
