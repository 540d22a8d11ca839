"""Senders that read their reply, check the URL, or sign more than a body."""

import base64
import hmac
import json
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

import pytest

from example_files import apply_examples
from makers import NOTE, OTHER_SECRET, SECRET, Makers
from support import Reply, eventually, expect, hold, problem
from triggers import DONE, FORM, JSON, WAIT_FOR_GO, Hook

SMS = {
    "ToCountry": "US",
    "SmsMessageSid": "SM1",
    "NumMedia": "0",
    "SmsStatus": "received",
    "Body": f"{NOTE} & 1+1=2 <3",
    "FromCity": "",
    "To": "+18005551212",
    "From": "+12349013030",
    "MessageSid": "SM1",
}
# As in https://core.telegram.org/bots/api#update.
UPDATE = {
    "update_id": 10000,
    "message": {"message_id": 1365, "date": 1441645532, "chat": {"id": 1111111}, "text": NOTE},
}
WHATSAPP = {
    "object": "whatsapp_business_account",
    "entry": [
        {
            "id": "102290129340398",
            "changes": [{"field": "messages", "value": {"messages": [{"text": {"body": NOTE}}]}}],
        }
    ],
}
# The example of https://developers.facebook.com/docs/graph-api/webhooks/getting-started.
VERIFICATION = {
    "hub.mode": "subscribe",
    "hub.challenge": "1158201444",
    "hub.verify_token": "meatyhamhock",
}


@pytest.fixture(scope="module")
def makers():
    started = Makers()
    yield started
    started.close()


def hook_of(server, sender, *steps, name="hook", **stimulus):
    beside = {"steps": list(steps) or DONE}
    return Hook(server, name, beside, sender=sender, signing_secret=SECRET, **stimulus)


@pytest.fixture
def twilio(make_server, makers):
    """`twilio(hook, fields)` calls the server behind its public URL, as Twilio would."""
    server = make_server("--public-url", "https://reeve.example")

    def call(hook, fields, query="", signed_at=None, sent=None, secret=SECRET, headers=None):
        url = (signed_at or "https://reeve.example") + urlsplit(hook.url).path + query
        signature = makers.ask("twilio_sign", secret=secret, url=url, fields=fields)
        return server.post(
            urlsplit(hook.url).path + query,
            key=None,
            data=urlencode(fields, doseq=True) if sent is None else sent,
            headers={**FORM, "X-Twilio-Signature": signature, **(headers or {})},
        )

    call.server = server
    return call


def test_twilio_signs_the_url_and_the_fields(twilio, makers):
    hook = hook_of(twilio.server, "twilio")
    once = {"I-Twilio-Idempotency-Token": "4d7c9e1a"}
    reply = twilio(hook, SMS, "?team=a%20b", headers=once)
    assert (reply.status_code, reply.text) == (200, "<Response/>")
    assert reply.headers["Content-Type"] == "text/xml"
    entry = hook.newest()
    assert (entry["event"], entry["delivery_id"]) == ("message.received", "4d7c9e1a")
    run = twilio.server.get_run(entry["run_id"])
    assert run["stimulus"] == SMS and "x-twilio-signature" not in run["trigger"]["headers"]

    twilio(hook, SMS, headers=once)
    twilio(hook, {**SMS, "MessageStatus": "delivered"}, signed_at="https://reeve.example:443")
    twilio(hook, {"CallStatus": "ringing", "Tag": ["b", "a", "b"]})
    body = json.dumps({"EventType": "onMessageAdded"})
    hashed = "?bodySHA256=" + makers.ask("twilio_body_hash", body=body)
    twilio(hook, {}, hashed, sent=body, headers=JSON)
    assert hook.outcomes() == ["started", "duplicate", "started", "started", "started"]
    events = [entry["event"] for entry in twilio.server.deliveries("hook")[:3]]
    assert events == ["onMessageAdded", "call.ringing", "message.delivered"]

    for forged in (
        twilio(hook, SMS, secret=OTHER_SECRET),
        twilio(hook, SMS, sent=urlencode({**SMS, "Body": "changed"})),
        twilio(hook, {}, hashed, sent=body + " ", headers=JSON),
        twilio(hook, {}, sent=body, headers=JSON),
        twilio(hook, SMS, signed_at="https://other.example"),
    ):
        problem(forged, 401)
    reason = hook.newest()["reason"]
    assert "--public-url" in reason and urlsplit(hook.url).path not in reason


def test_twilio_runs_a_reply_as_twiml(twilio):
    twiml = "<Response><Message>You said {{ stimulus.Body }}</Message></Response>"
    step = {"id": "say", "respond": {"headers": {"Content-Type": "text/xml"}, "body": twiml}}
    reply = twilio(hook_of(twilio.server, "twilio", step), SMS)
    assert reply.text == twiml.replace("{{ stimulus.Body }}", f"{NOTE} &amp; 1+1=2 &lt;3")


def test_telegram_sends_its_secret_token(server):
    hook = hook_of(server, "telegram", events=["message", "callback_query"])
    token = {"X-Telegram-Bot-Api-Secret-Token": SECRET}
    run = hook.run(UPDATE, token)
    assert (run["trigger"]["event"], run["trigger"]["delivery_id"]) == ("message", "10000")
    assert run["stimulus"] == UPDATE and SECRET not in json.dumps(run)

    assert hook.outcome(UPDATE, token) == "duplicate"
    assert hook.outcome({"callback_query": {"id": "1"}, "update_id": 10001}, token) == "started"
    assert hook.outcome({"update_id": 10002, "message_reaction": {}}, token) == "filtered"
    for wrong in ({}, {"X-Telegram-Bot-Api-Secret-Token": SECRET[:-1]}):
        problem(hook.post({**UPDATE, "update_id": 10003}, wrong), 401)


def test_meta_checks_the_url_and_signs_the_body(server, makers):
    hook = hook_of(server, "meta", verify_token="meatyhamhock", body_dedupe_window="0s")
    assert "meatyhamhock" not in json.dumps(server.automation("hook"))

    def check(url, **changes):
        return server.get(url, key=None, params={**VERIFICATION, **changes})

    reply = check(hook.url)
    assert (reply.status_code, reply.text) == (200, "1158201444")
    assert reply.headers["Content-Type"] == "text/plain"
    problem(check(hook.url, **{"hub.verify_token": "guess"}), 403)
    problem(check(hook.url, **{"hub.challenge": "alert(1)"}), 400)
    problem(server.get(hook.url, key=None), 405)
    assert hook.outcomes() == ["skipped", "bad_signature", "bad_body"]

    body = json.dumps(WHATSAPP)  # Meta escapes all but ASCII too.
    signed, forged = (
        {**JSON, "X-Hub-Signature-256": "sha256=" + makers.ask("meta_sign", secret=key, body=body)}
        for key in (SECRET, OTHER_SECRET)
    )
    run = hook.run(body, signed)
    assert (run["stimulus"], run["trigger"]["event"]) == (WHATSAPP, "whatsapp_business_account")
    assert hook.outcome(body, signed) == "duplicate"
    problem(hook.post(body, forged), 401)

    connector = server.save(
        "app", "connectors", base_url="http://127.0.0.1:9", sender="meta", signing_secret=SECRET
    )
    assert check(connector["events_url"]).text == "1158201444"


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        # The second test case of RFC 2202 and of RFC 4231.
        ({"algorithm": "sha1", "prefix": "sha1="}, "sha1=effcdf6ae5eb2fa2d27416d5f184df9c259a7c79"),
        ({}, "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"),
        (
            {"algorithm": "sha512", "encoding": "base64", "prefix": "HMAC "},
            "HMAC "
            + base64.b64encode(
                hmac.digest(b"Jefe", b"what do ya want for nothing?", "sha512")
            ).decode(),
        ),
    ],
)
def test_hmac_checks_any_signature_of_the_body(server, scheme, expected):
    hook = Hook(server, sender="hmac", hmac={"header": "X-Proof", **scheme}, signing_secret="Jefe")
    body, headers = "what do ya want for nothing?", {"Content-Type": "text/plain"}
    run = hook.run(body, {**headers, "X-Proof": expected})
    assert "x-proof" not in run["trigger"]["headers"]
    problem(hook.post(body + "!", {**headers, "X-Proof": expected}), 401)
    problem(hook.post(body, {**headers, "X-Signature": expected}), 401)


def slash_command(makers, text, response_url="https://hooks.slack.example/1", trigger="13345.738"):
    """As in https://docs.slack.dev/interactivity/implementing-slash-commands."""
    fields = {
        "token": "gIkuvaNzQIHg97ATvDxqgjtO",
        "team_id": "T0001",
        "channel_id": "C2147483705",
        "user_id": "U2147483697",
        "command": "/order",
        "text": text,
        "response_url": response_url,
        "trigger_id": trigger,
    }
    signed = makers.slack(1, body=urlencode(fields))
    assert signed.maker_accepts
    return replace(signed, headers={**FORM, **signed.headers})


def test_the_slash_command_example_answers_first_and_follows_up(server, receiver, makers):
    apply_examples(server, receiver, "slack-command.yaml")
    receiver.on("/api/orders/1042", slow := hold(Reply(body={"status": "shipped"})))
    signed = slash_command(makers, "1042", receiver.url + "/commands/T0001/1")
    url = server.webhook("slack-command")["url"]

    for _ in range(2):
        reply = server.post(url, key=None, data=signed.body, headers=signed.headers)
        assert expect(reply, 200) == {"text": "Looking up order 1042…"}
    assert receiver.calls("/commands/T0001/1") == []
    slow.release()
    (run,) = server.runs("slack-command")
    server.wait_for(run, "succeeded")
    (follow_up,) = receiver.calls("/commands/T0001/1")
    assert follow_up.json == {"response_type": "in_channel", "text": "Order 1042 is shipped."}
    assert (run["trigger"]["event"], run["trigger"]["delivery_id"]) == ("/order", "13345.738")


def test_slack_is_told_nothing_unless_a_step_responds_in_time(server, makers):
    signed = slash_command(makers, "x")
    dialog = makers.slack(1, body=urlencode({"payload": json.dumps({"type": "view_submission"})}))
    silent = hook_of(server, "slack", name="silent")
    slow = hook_of(server, "slack", *WAIT_FOR_GO, {"id": "late", "respond": {"body": "x"}})
    for reply in (
        silent.post(signed.body, signed.headers),
        silent.post(dialog.body, {**FORM, **dialog.headers}),
        slow.post(signed.body, signed.headers),
    ):
        assert (reply.status_code, reply.content) == (200, b"")
    eventually(lambda: slow.runs()[0]["status"] == "waiting")


def test_a_users_text_mentions_nobody_in_a_reply_to_slack(server, makers):
    text = "<@{{ stimulus.user_id }}> said {{ stimulus.text }}"
    escaped = "<@U2147483697> said &lt;!channel&gt;"
    signed = slash_command(makers, "<!channel>")
    as_json = hook_of(server, "slack", {"id": "say", "respond": {"json": {"text": text}}})
    assert as_json.post(signed.body, signed.headers).json() == {"text": escaped}
    as_text = hook_of(server, "slack", {"id": "say", "respond": {"body": text}}, name="text")
    assert as_text.post(signed.body, signed.headers).text == escaped
