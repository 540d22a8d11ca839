"""What becomes of a delivery: de-duplication, filters, the log and replay."""

import json
import time

from makers import SECRET, hex_hmac
from support import PATIENCE, at_once, expect, parse_time, problem, sleep_until
from triggers import JSON, Hook, case_file

ID_HEADERS = [
    "X-Event-Id",
    "X-Hoplite-Event-Id",
    "Idempotency-Key",
    "webhook-id",
    "svix-id",
    "X-GitHub-Delivery",
    "Linear-Delivery",
    "X-Linear-Delivery",
    "X-Gitlab-Event-UUID",
    "X-Shopify-Webhook-Id",
]


def event_id(value):
    return {"X-Event-Id": value}


def replay(server, entry, **options):
    return server.post(f"/v1/deliveries/{entry['id']}/replay?wait={PATIENCE}s", **options)


def test_the_first_id_header_there_is_names_the_delivery(server):
    hook = Hook(server)
    for index, name in enumerate(ID_HEADERS):
        lesser = {later: f"lesser-{later}" for later in ID_HEADERS[index + 1 :]}
        first = hook.send({"same": "body"}, {**lesser, name: f"id-{index}"})
        again = hook.send({"another": "body"}, {name.upper(): f"id-{index}"})

        assert (first["outcome"], first["delivery_id"]) == ("started", f"id-{index}"), name
        assert again["outcome"] == "duplicate", name
        assert f"id-{index}" in again["reason"]
        assert first["run_id"] in again["reason"]
    assert len(hook.runs()) == len(ID_HEADERS)


def test_dedupe_by_comes_before_headers_and_keeps_every_digit(server):
    hook = Hook(server, dedupe_by="order.id")
    large = 9007199254740992
    assert hook.outcome({"order": {"id": large}}, event_id("a")) == "started"
    assert hook.outcome({"order": {"id": large}, "n": 2}, event_id("b")) == "duplicate"
    assert hook.outcome({"order": {"id": large + 1}}, event_id("a")) == "started"
    # Without the field, the next source of an id holds.
    assert hook.outcome({"n": 1}, event_id("c")) == "started"
    assert hook.outcome({"n": 2}, event_id("d")) == "started"
    assert hook.outcome({"n": 3}, event_id("c")) == "duplicate"
    assert hook.outcome({"order": {"id": None}}, event_id("e")) == "started"
    assert hook.outcome({"order": {"id": None}}, event_id("f")) == "started"


def test_without_an_id_the_body_is_the_id(server):
    hook, unhashed = Hook(server), Hook(server, "unhashed", body_dedupe_window="0s")
    assert [hook.outcome({"n": n}) for n in (1, 2, 1)] == ["started", "started", "duplicate"]
    assert [hook.outcome({"n": n}, event_id("")) for n in (3, 4)] == ["started", "started"]
    assert [unhashed.outcome({"n": 1}) for _ in range(2)] == ["started", "started"]
    assert [unhashed.outcome({}, event_id("a")) for _ in range(2)] == ["started", "duplicate"]


def test_ids_belong_to_one_automation_and_outlive_its_edits(server):
    hook, other = Hook(server), Hook(server, "other")
    long_ids = ["x" * 2000 + ending for ending in "ab"]
    for one in ("a", *long_ids):
        assert hook.outcome({}, event_id(one)) == other.outcome({}, event_id(one)) == "started"
    hook.edit({"title": "Edited"})
    assert hook.outcome({}, event_id("a")) == "duplicate"
    expect(server.delete(hook.path), 204)
    assert Hook(server).outcome({}, event_id("a")) == "started"


def test_each_window_forgets_only_its_own_kind(server):
    short_ids = Hook(server, "short-ids", dedupe_window="1s")
    short_bodies = Hook(server, "short-bodies", body_dedupe_window="1s")

    def outcomes(hook):
        return hook.outcome({"n": 1}, event_id("a")), hook.outcome({"n": 2})

    assert outcomes(short_ids) == outcomes(short_bodies) == ("started", "started")
    sleep_until(time.time() + 1.05)
    assert outcomes(short_ids) == ("started", "duplicate")
    assert outcomes(short_bodies) == ("duplicate", "started")


def test_one_id_three_times_across_a_kill_is_one_run(server):
    hook = Hook(server)
    expect(hook.post({"n": 1}, event_id("a"), bearer=True), 202)
    expect(hook.post({"n": 2}, event_id("a")), 200)
    server.restart()
    expect(hook.post({"n": 3}, event_id("a"), bearer=True), 202)

    assert hook.outcomes() == ["started", "duplicate", "duplicate"]
    (run,) = hook.runs()
    assert server.wait_for(run, "succeeded")["stimulus"] == {"n": 1}


def test_one_id_twenty_times_at_once_is_one_run(server):
    hook = Hook(server)
    replies = at_once(20, lambda n: hook.post({"n": n}, event_id("a")))
    assert {reply.status_code for reply in replies} == {200}
    assert sorted(hook.outcomes()) == ["duplicate"] * 19 + ["started"]
    assert len(hook.runs()) == 1


def test_a_refused_delivery_does_not_use_its_id_up(server):
    hook = Hook(server, sender="github", signing_secret=SECRET)

    def post(body, secret=SECRET):
        signature = {"X-Hub-Signature-256": "sha256=" + hex_hmac(secret, body)}
        headers = {**JSON, **signature, "X-GitHub-Event": "push", "X-GitHub-Delivery": "a"}
        return hook.post(body, headers)

    problem(post("{}", "wrong"), 401)
    problem(post('{"cut": '), 400)
    hook.command("pause")
    expect(post("{}"), 200)
    hook.command("resume")
    expect(post("{}"), 200)

    assert hook.outcomes() == ["bad_signature", "bad_body", "paused", "started"]
    started, paused, bad_body, bad_signature = server.deliveries("hook")
    assert "signature" in bad_signature["reason"].lower()
    assert "JSON" in bad_body["reason"]
    assert "paused" in paused["reason"]
    assert [run["id"] for run in hook.runs()] == [started["run_id"]]
    for entry in (bad_signature, bad_body):
        assert (entry["run_id"], entry["replayable"]) == (None, False)
        problem(replay(server, entry), 409)


def test_filter_cases_agree_between_the_tester_and_a_real_webhook(server):
    table = json.loads(case_file("filters.json"))
    hook = Hook(server)
    assert table["cases"]
    for index, case in enumerate(table["cases"]):
        text = case["filter"]
        tried = server.post("/v1/filters/test", {"filter": text, "payload": table["payload"]})
        if case.get("refused"):
            assert problem(tried, 422)["errors"], text
            saved = server.put(hook.path, {"stimulus": {"type": "webhook", "filter": text}})
            assert [fault["path"] for fault in problem(saved, 422)["errors"]] == ["stimulus.filter"]
            continue
        verdict = expect(tried, 200)
        assert verdict["matches"] is case["matches"], text
        assert bool(verdict["warnings"]) is case.get("warns", False), text
        assert bool(hook.edit(filter=text)["warnings"]) is case.get("warns", False), text
        outcome = hook.outcome(table["payload"], event_id(str(index)))
        assert outcome == ("started" if case["matches"] else "filtered"), text


def test_a_filtered_delivery_says_which_test_failed_on_what_value(server):
    hook = Hook(server, filter='action == "opened" and order.total > 100')
    small = hook.send({"action": "opened", "order": {"total": 42}}, {"X-Tenant": "acme"})
    absent = hook.send({"action": "opened"})

    assert (small["outcome"], small["run_id"]) == ("filtered", None)
    assert "order.total > 100" in small["reason"]
    assert "42" in small["reason"]
    assert "order.total" in absent["reason"]
    whole = server.read(f"/v1/deliveries/{small['id']}")
    assert whole["payload"] == {"action": "opened", "order": {"total": 42}}
    assert whole["headers"]["x-tenant"] == "acme"


def test_the_log_is_paged_and_filtered_and_outlives_a_kill(server):
    hook = Hook(server, filter="n != 0")
    began = time.time()
    entries = [hook.send({"n": n % 2, "serial": n}) for n in range(7)][::-1]
    server.restart()

    assert server.deliveries("hook", limit=2) == entries
    for outcome in ("started", "filtered", "paused"):
        wanted = [entry for entry in entries if entry["outcome"] == outcome]
        assert server.deliveries("hook", outcome=outcome, limit=2) == wanted
    assert {(entry["automation"], entry["type"]) for entry in entries} == {("hook", "webhook")}
    assert all(began - 0.01 <= parse_time(entry["time"]) <= time.time() for entry in entries)
    problem(server.get(f"{hook.path}/deliveries?outcome=lost"), 400)
    problem(server.get("/v1/deliveries/dlv_unknown"), 404)


def test_replay_runs_a_delivery_anew_whatever_stopped_it(server):
    hook = Hook(server, filter="n > 0")
    entries = [hook.send({"n": n}, {"X-Tenant": "acme"}) for n in (1, 1, 0)]
    hook.command("pause")
    entries.append(hook.send({"n": 2}, {"X-Tenant": "acme"}))
    steps = [{"id": "echo", "set": "{{ stimulus.n }}"}]
    hook.edit({"steps": steps, "debounce": {"for": "1h"}}, filter="n > 0")
    server.restart()

    for entry, n in zip(entries, (1, 1, 0, 2), strict=True):
        run = expect(replay(server, entry), 200)
        assert (run["version"], run["output"]["value"]) == (2, n), entry
        assert run["trigger"]["headers"]["x-tenant"] == "acme"
        logged = hook.newest()
        assert (logged["type"], logged["outcome"]) == ("replay", "started")
        assert logged["run_id"] == run["id"]
    assert len(hook.runs()) == 5

    keyed = [replay(server, entries[0], headers={"Idempotency-Key": "k"}) for _ in range(2)]
    assert expect(keyed[0], 200)["id"] == expect(keyed[1], 200)["id"]
    assert len(hook.runs()) == 6


def test_only_ten_idle_deliveries_a_second_keep_their_body(server):
    hook = Hook(server, filter="wanted exists")
    began = time.time()
    at_once(12, lambda sender: [expect(hook.post([sender, n]), 200) for n in range(5)])
    seconds = int(time.time() - began) + 2
    assert hook.send({"wanted": True})["replayable"] is True

    filtered = server.deliveries("hook", outcome="filtered")
    dropped = [entry for entry in filtered if not entry["replayable"]]
    assert len(filtered) == 60
    assert 10 <= len(filtered) - len(dropped) <= 10 * seconds
    for entry in dropped[:3]:
        assert entry["reason"]
        problem(replay(server, entry), 409)


def test_one_body_under_two_event_names_is_two_events(server):
    hook = Hook(server)
    for header in ("X-Event-Type", "X-Shopify-Topic"):
        outcomes = [hook.outcome({"id": 7}, {header: name}) for name in ("made", "gone", "made")]
        assert outcomes == ["started", "started", "duplicate"]
