"""The job Reeve exists for, played from examples/pr-summary.yaml against any model."""

import functools
import json

import yaml

from .api import expect, step_of
from .server import ROOT
from .waiting import PATIENCE, eventually

PAYLOADS = ROOT / "tests/e2e/node_modules/@octokit/webhooks-examples/api.github.com/index.json"


@functools.cache
def pull_request_payloads(action):
    """GitHub's real `pull_request` payloads with this action."""
    events = json.loads(PAYLOADS.read_text())
    (event,) = (event for event in events if event["name"] == "pull_request")
    return [payload for payload in event["examples"] if payload["action"] == action]


def apply_examples(server, receiver, base_url, **model_changes):
    """Applies the two examples with `reeve apply`, pointed at loopback services."""
    model = yaml.safe_load((ROOT / "examples/local-model.yaml").read_text())
    job = (ROOT / "examples/pr-summary.yaml").read_text()
    assert job.count("https://chat.example") == 1
    folder = server.home / "definitions"
    folder.mkdir()
    (folder / "model.yaml").write_text(yaml.dump({**model, "base_url": base_url, **model_changes}))
    (folder / "job.yaml").write_text(job.replace("https://chat.example", receiver.url))
    server.cli("apply", "-f", folder)


def send_pull_request(server, payload, delivery_id):
    headers = {"X-GitHub-Event": "pull_request", "X-GitHub-Delivery": delivery_id}
    expect(server.deliver(server.webhook("pr-summary")["token"], payload, headers=headers), 202)


def run_main_job(server, receiver, base_url, patience=PATIENCE, **model_changes):
    """Webhook, summary, approval, kill -9, `reeve approve`, one call. Returns the finished run.

    `patience` is how many seconds the model may take; `model_changes` override its definition.
    """
    apply_examples(server, receiver, base_url, **model_changes)
    opened = pull_request_payloads("opened")[0]
    send_pull_request(server, pull_request_payloads("closed")[0], "closed-1")
    send_pull_request(server, opened, "opened-1")
    outcomes = [delivery["outcome"] for delivery in server.deliveries("pr-summary")]
    assert outcomes == ["started", "filtered"]

    (run,) = server.runs("pr-summary")
    eventually(lambda: server.get_run(run)["status"] not in ("queued", "running"), patience)
    waiting = server.wait_for(run, "awaiting_approval")
    summary = step_of(waiting, "summary")["output"]
    assert isinstance(summary, str) and summary.strip()
    approval = server.pending(run)
    posted = {"text": summary, "link": opened["pull_request"]["html_url"]}
    assert approval["message"] == f"Post this summary? {summary}"
    assert approval["action"]["body"] == posted

    server.restart()

    assert server.get_run(run) == waiting
    assert server.pending(run) == approval
    assert receiver.calls() == []
    server.cli("approve", approval["id"])
    done = server.wait_for(run, "succeeded")
    (call,) = receiver.calls()
    assert (call.method, call.path, call.json) == ("POST", "/hooks/reviews", posted)
    assert done["stimulus"] == opened
    assert done["output"]["value"] == summary
    assert step_of(done, "summary") == step_of(waiting, "summary")
    return done
