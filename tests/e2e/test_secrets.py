"""Secrets reach the service they are meant for, and can be read nowhere else."""

import base64
import json
from urllib.parse import quote

import pytest

from controls import key_of, raw, save_as
from hiding import assert_hidden
from makers import hex_hmac
from people import add_member, add_workspace
from support import Reply, drop, expect, hold, problem, step_of
from support.model import answer, tool, use
from support.steps import failure_of, gate, output_of

CORE = "Zq8vK2mXw7LpT4nB"
SECRET = f'sk/{CORE}+"é='  # Spelled differently in a URL and in JSON.


def send_secret(url, **beside):
    http = {
        "method": "POST",
        "url": url + "?key={{ secrets.KEY }}",
        "headers": {"X-Shop": "Key {{ secrets.KEY }}"},
        "json": {"key": "{{ secrets.KEY }}"},
    }
    return {"id": "send", "http": http, **beside}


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
    assert server.run("job")["status"] == "awaiting_approval"
    assert [call.headers["X-Key"] for call in receiver.calls()] == ["swordfish"]


def test_a_connectors_credentials_are_sent_and_hidden(server, receiver, model):
    token, header, signing, variable = (f"{word}-{CORE}" for word in ("t", "h", "s", "v"))
    sent = {"Authorization": f"Bearer {token}", "X-Api-Key": header}
    shop = {
        "description": "in the clear",
        "base_url": receiver.url,
        "token": token,
        "headers": {"X-Api-Key": header},
        "signing_secret": signing,
        "tools": [{"name": "echo", "method": "POST", "path": "/echo"}],
    }
    receiver.on("/echo", lambda call: Reply(body=[call.headers[name] for name in sent]))
    view = server.save("shop", "connectors", **shop)
    assert CORE not in str(view)
    expect(server.put("/v1/connectors/shop", {**view, "category": "edited"}), 200)
    tell = ["sh", "-c", 'echo "bad key $SHOP_KEY" >&2']
    server.save("local", "connectors", type="mcp", command=tell, env={"SHOP_KEY": variable})
    assert "bad key ***" in problem(server.get("/v1/connectors/local/tools"), 502)["detail"]
    refusal = problem(
        server.put("/v1/connectors/shop", {**shop, "token": [token], "x": token}), 422
    )
    assert CORE not in str(refusal)

    model.save_to(server)
    model.says(use(tool("shop__echo")), "Done.")
    steps = [
        {"id": "named", "action": {"connector": "shop", "tool": "echo"}, "approval": True},
        {"id": "picked", "agent": {"prompt": "Call it", "tools": ["shop"]}},
    ]
    run = server.run_steps(steps)
    server.approve(server.pending(run))
    server.wait_for(run, "succeeded")

    assert [{name: call.headers[name] for name in sent} for call in receiver.calls()] == [sent] * 2
    assert all(CORE.encode() not in call.body for call in model.calls())
    assert_hidden(server, CORE)
    server.assert_store_can_be_searched("in the clear")


def test_a_credential_written_into_a_step_is_sent_and_hidden(server, receiver):
    http = {"method": "GET", "url": receiver.url, "headers": {"Authorization": f"Bearer {CORE}"}}
    view = server.save("job", title="in the clear", steps=[{"id": "look", "http": http}])
    expect(server.put("/v1/automations/job", {**view, "description": "Edited"}), 200)
    output_of(server.run("job"))

    assert receiver.calls()[0].headers["Authorization"] == f"Bearer {CORE}"
    assert_hidden(server, CORE)
    server.assert_store_can_be_searched("in the clear")


def test_api_keys_are_shown_once_and_kept_nowhere(server):
    once = {"Idempotency-Key": "makes the server keep its reply"}
    keys = [add_member(server, "member").key, add_workspace(server).key]
    for path, body in [
        ("/v1/members", {"email": "in-the-clear@example.com"}),
        ("/v1/keys", {}),
        ("/v1/workspaces", {"name": "third"}),
    ]:
        keys.append(expect(server.post(path, body, headers=once), 201)["key"])
    server.save("job", steps=[{"id": "echo", "set": "{{ trigger }}"}])
    expect(server.post("/v1/automations/job/runs?wait=30s", key=keys[0]), 200)

    assert_hidden(server, *keys)
    assert [path.name for path in server.files_holding(server.key)] == ["owner.key"]
    assert server.key not in server.log
    server.assert_store_can_be_searched("in-the-clear@example.com")


def test_a_delivery_that_quotes_its_own_door_does_not_give_it_away(server, receiver):
    steps = [{"id": "echo", "set": ["{{ stimulus }}", "{{ trigger }}"]}]
    signing = {"sender": "github", "signing_secret": CORE}
    source = server.save("source", "connectors", base_url=receiver.url, **signing)
    server.save("listener", stimulus={"type": "event", "connector": "source"}, steps=steps)
    server.save("hook", stimulus={"type": "webhook", "filter": 'url contains "/"'}, steps=steps)
    server.save("picky", stimulus={"type": "webhook", "filter": 'url == ""'}, steps=steps)
    rotate = server.post("/v1/automations/hook/webhook/rotate", headers={"Idempotency-Key": "k"})
    doors = expect(rotate, 200)
    urls = [doors["url"], server.webhook("picky")["url"], source["events_url"]]

    for url in urls:
        body = json.dumps({"url": url, "note": "in the clear"}).encode()
        signed = {"X-GitHub-Event": "meta", "X-Hub-Signature-256": "sha256=" + hex_hmac(CORE, body)}
        for headers in (signed, {}):
            server.post(url, data=body, headers={"X-Forwarded-Uri": url, **headers}, key=None)
    expect(server.deliver(doors["token"], {"url": "/"}), 202)

    assert len([server.wait_for(run, "succeeded") for run in server.runs()]) == 4
    assert_hidden(server, CORE, doors["token"], *(url.rsplit("/", 1)[1] for url in urls))
    server.assert_store_can_be_searched("in the clear")


def test_a_payload_that_quotes_a_secret_is_shown_masked(server):
    server.save_secret("TOKEN", SECRET)
    stimulus = {"type": "webhook", "filter": 'event == "wanted" or keep exists'}
    server.save("job", stimulus=stimulus, steps=[{"id": "say", "set": "hello"}])
    token = server.webhook("job")["token"]
    server.deliver(token, {"event": SECRET})
    server.deliver(token, {"event": SECRET, "keep": 7}, headers={"X-Note": quote(SECRET, safe="")})

    log = server.deliveries("job")
    wholes = [server.read(f"/v1/deliveries/{one['id']}") for one in log]
    run = server.get_run(server.runs("job")[0])
    assert [one["outcome"] for one in log] == ["started", "filtered"]
    assert run["stimulus"] == wholes[0]["payload"] == {"event": "********", "keep": 7}
    assert CORE not in json.dumps([log, wholes, run, server.runs("job")])


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_a_secret_is_masked_within_longer_base64(server, user):
    server.save_secret("TOKEN", SECRET)
    basic = base64.b64encode(f"{user}:{SECRET}\n".encode()).decode()

    shown = output_of(server.run_steps([{"id": "say", "set": "{{ stimulus.b }}"}], {"b": basic}))

    assert "********" in shown
    assert len(shown.replace("********", "")) <= 12


def test_live_text_hides_a_secret_that_comes_in_pieces(server, model):
    server.save_secret("KEY", CORE)
    model.save_to(server)
    turn = hold(answer(["It is ", CORE[:5], CORE[5:], " I think", *[" so"] * 9], stall=True))
    model.says(turn)
    server.save("job", prompt="Tell")
    with server.get(f"/v1/runs/{server.start_run('job')['id']}/stream", stream=True) as stream:
        turn.released.set()
        live = ""
        for line in stream.iter_lines(chunk_size=1):
            if line.startswith(b"data:") and (event := json.loads(line[5:]))["type"] == "text":
                live += event["text"]
                if "I think" in live:
                    turn.release()
    assert live.startswith("It is ******** I think")
