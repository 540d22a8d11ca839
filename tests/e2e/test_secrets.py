"""Secrets reach the service they are meant for, and can be read nowhere else."""

import json
from urllib.parse import quote

import pytest

from controls import key_of, raw, save_as
from support import Reply, drop, expect, problem, step_of
from support.steps import failure_of, gate, output_of

CORE = "Zq8vK2mXw7Lp"
SECRET = f'sk/{CORE}+"é='  # Spelled differently in a URL and in JSON.


def send_secret(url, **beside):
    http = {
        "method": "POST",
        "url": url + "?key={{ secrets.KEY }}",
        "headers": {"X-Shop": "Key {{ secrets.KEY }}"},
        "json": {"key": "{{ secrets.KEY }}"},
    }
    return {"id": "send", "http": http, **beside}


def assert_hidden(server, text):
    """Neither the API nor the log nor the data folder may hold `text`."""
    seen = [server.log, server.approvals()]
    seen += [server.items(f"/v1/{kind}") for kind in ("secrets", "models")]
    for listed in server.items("/v1/automations"):
        seen += [server.automation(listed["name"])]
        seen += server.items(f"/v1/automations/{listed['name']}/versions")
    for run in server.runs():
        seen += [server.get_run(run), server.transcript(run)]
    for thing in seen:
        assert text not in json.dumps(thing)
    assert server.files_holding(text) == []


def test_a_secret_is_saved_listed_and_deleted_but_never_returned(server):
    created = expect(server.put("/v1/secrets/KEY", {"value": SECRET}), 201)
    assert (created["name"], created["shared"], created["version"]) == ("KEY", False, 1)
    assert "value" not in created
    assert "value" not in server.read("/v1/secrets/KEY")
    assert server.save_secret("KEY", SECRET)["version"] == 1
    assert server.save_secret("KEY", SECRET + "2")["version"] == 2
    refusal = problem(server.put("/v1/secrets/KEY", {"value": SECRET, "shared": "often"}), 422)
    assert CORE not in str(refusal)
    assert_hidden(server, CORE)

    expect(server.delete("/v1/secrets/KEY"), 204)
    assert server.items("/v1/secrets") == []
    problem(server.put("/v1/secrets/KEY", {}), 422)


@pytest.mark.parametrize("status", [200, 400])
def test_a_secret_that_a_service_echoes_is_masked_everywhere(server, receiver, status):
    def echo(call):
        body = {"value": call.json["key"], "raw": call.body.decode(), "url": call.target, SECRET: 1}
        return Reply(status, body, {"X-Echo": quote(SECRET, safe="")})

    server.save_secret("KEY", SECRET)
    run = server.run_steps([send_secret(receiver.on("/echo", echo), approval=True)])
    server.restart()
    server.approve(server.pending(run))
    run = server.wait_for(run, "succeeded" if status == 200 else "failed")

    (call,) = receiver.calls()
    assert call.query == call.json == {"key": SECRET}
    assert call.headers["X-Shop"].encode("latin1").decode() == f"Key {SECRET}"
    if status == 200:
        assert "*" in step_of(run, "send")["output"]["body"]["value"]
    assert_hidden(server, CORE)


def test_a_secret_is_in_no_message_about_a_call_that_broke(server, receiver, make_receiver):
    server.save_secret("KEY", SECRET)
    failure_of(server.run_steps([send_secret(make_receiver(start=False).url + "/")]))
    in_doubt = server.run_steps([send_secret(receiver.on("/drop", drop()))])
    assert server.pending(in_doubt)["kind"] == "in_doubt"
    assert_hidden(server, CORE)


def test_a_secret_is_resolved_when_the_call_is_made(server, receiver):
    server.save_secret("KEY", "the-old-value")
    run = server.run_steps([send_secret(receiver.url + "/", approval=True)])
    server.save_secret("KEY", "the-new-value")

    server.approve(server.pending(run))

    server.wait_for(run, "succeeded")
    assert [call.json for call in receiver.calls()] == [{"key": "the-new-value"}]


def test_a_missing_secret_warns_and_fails_the_run_before_its_first_step(server, receiver):
    steps = [gate(), send_secret(receiver.url + "/")]
    (warning, *_) = server.save("job", steps=steps)["warnings"]
    assert "reeve secret set KEY" in warning["message"]

    run = server.run("job")
    assert "KEY" in failure_of(run, "not_configured")
    assert run["steps"] == []

    server.save_secret("KEY", SECRET)
    run = server.run("job")
    expect(server.delete("/v1/secrets/KEY"), 204)
    server.approve(server.pending(run))
    failure_of(server.finished(run), "not_configured")
    assert receiver.calls() == []


def test_a_secret_is_refused_where_it_could_leak(server, receiver):
    secret = "{{ secrets.KEY }}"
    server.save_secret("KEY", SECRET, shared=True)
    for kind in (
        {"set": secret},
        {"fail": secret},
        {"agent": {"prompt": secret}},
        {"approval": {"message": secret}},
        {"if": 'secrets.KEY starts_with "a"', "set": 1},
        {"http": {"method": "GET", "url": "{{ stimulus.url }}", "headers": {"X-Key": secret}}},
        {"http": {"method": "GET", "url": receiver.url + "{{ stimulus.x }}/" + secret}},
        {"http": {"method": "POST", "url": receiver.url, "body": "{{ secrets.KEY | length }}"}},
    ):
        problem(server.put("/v1/automations/job", {"steps": [{"id": "leak", **kind}]}), 422)
    for field in ("output", "run_title"):
        problem(server.put("/v1/automations/job", {"steps": [gate()], field: secret}), 422)


@pytest.mark.parametrize("api_key", [CORE, "{{ secrets.MODEL_KEY }}"])
def test_a_models_key_is_sent_and_hidden(server, model, api_key):
    server.save_secret("MODEL_KEY", CORE if "{{" in api_key else "an-unused-value")
    view = model.save_to(server, api_key=api_key)
    assert view["api_key"] == ("********" if api_key == CORE else api_key)
    expect(server.put("/v1/models/default", {**view, "max_output_tokens": 99}), 200)
    server.save("job", prompt="Think")
    server.restart()
    model.says(f"Your key is {CORE}", Reply(401, {"error": {"message": f"Bad key {CORE}"}}))

    output_of(server.run("job"))
    failure_of(server.run("job"), "provider_auth")

    assert [call.headers["Authorization"] for call in model.calls()] == [f"Bearer {CORE}"] * 2
    assert_hidden(server, CORE)


def test_webhook_credentials_are_encrypted_at_rest(server):
    stimulus = {"type": "webhook", "sender": "github", "signing_secret": CORE}
    view = server.save("job", stimulus=stimulus, steps=[gate()])
    webhook = server.webhook("job")

    assert view["stimulus"]["signing_secret"] == "********"
    for credential in (CORE, webhook["token"], webhook["url"].rsplit("/", 1)[1]):
        assert_hidden(server, credential)


def test_a_step_may_name_a_secret_if_an_admin_saved_it_or_shared_the_secret(server, receiver):
    member = key_of(server, "member")
    server.save_secret("KEY", "swordfish")
    steps = [gate(), raw("GET", receiver.url + "/", headers={"X-Key": "{{ secrets.KEY }}"})]
    (warning,) = save_as(server, member, steps)["warnings"]
    assert "reeve secret set KEY --shared" in warning["message"]
    assert failure_of(server.run("job"), "not_configured") == warning["message"]

    server.save_secret("KEY", "swordfish", shared=True)
    first, second = server.run("job"), server.run("job")
    server.approve(server.pending(first))
    server.wait_for(first, "succeeded")
    server.save_secret("KEY", "swordfish")
    server.approve(server.pending(second))
    failure_of(server.finished(second), "not_configured", "raw")

    assert server.run_steps(steps)["status"] == "awaiting_approval"
    save_as(server, member, steps, title="Edited")
    failure_of(server.run("job"), "not_configured")
    assert [call.headers["X-Key"] for call in receiver.calls()] == ["swordfish"]
