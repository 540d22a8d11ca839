"""The stores that releases wrote are sound, show what they showed, and their runs finish."""

import json
import re
from collections import Counter

import pytest

from openapi import EntrySchemas
from people import add_member, patch
from stores.setting import FINISHED, FOLDER, SECRET, Setting
from support import ROOT, Reply, eventually, expect
from support.api import ENDED
from support.own_network import in_own_network
from watchers import checks, finish

RELEASES = sorted(path.name.removesuffix(".tar.xz") for path in FOLDER.glob("*.tar.xz"))
# The idempotency keys under which an earlier release itself finishes the runs of its store.
KEYS = {
    "0.1.0": {
        ("/approved", "0368c7e214fb1b2e653e856c5ce3a23b"),
        ("/approved", "44f9066426ce52d2aece7bfaa993dee7"),
        ("/before", "191b06a662b057c4594c748209fdbb9a"),
        ("/dear", "35a4d016ca2851a08d3ee71c925e47b9"),
        ("/doubt", "654362fbb167edabc4abe0f96a8f92fc"),
        ("/paid", "84baa2493431f2d54b77a5f1b2cfbefe"),
        ("/refunds", "2dda1ba3d217ca5e74c09d27c7818edf"),
        ("/refunds", "7cb809792cd50f9d2c397a78b587d879"),
        ("/woke", "dda6e96e7a25d2124fea7e7b6e68d18c"),
        ("/write", "56518e45305e2eae81147a4095186a8e"),
    }
}


def still_shown(now, then):
    """`now` without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: still_shown(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(still_shown, now, then))
    return now


def check_reading(server, manifest):
    for path, then in manifest["views"].items():
        assert still_shown(server.read(path), then) == then, path
    for path, items in manifest["lists"].items():
        now = server.items(path)
        for then in items:
            assert then in [still_shown(item, then) for item in now], path
    for email, key in manifest["keys"].items():
        assert expect(server.get("/v1/me", key=key), 200)["email"] == email


def check_entries_fit_the_api(server):
    schemas = EntrySchemas(server)
    for run in server.runs():
        for entry in server.transcript(run):
            schemas.check(entry)


def check_repeats_are_known(server, manifest):
    again = server.post("/v1/automations/mended/runs", headers={"Idempotency-Key": "once"})
    assert expect(again, 200, 202)["id"] == manifest["started_once"]
    expect(server.deliver(manifest["webhook_token"], {"n": 1}), 202)
    assert server.deliveries("hook")[0]["outcome"] == "duplicate"


def check_approvers_bind_old_approvals(server, manifest):
    expect(patch(server, "/v1/workspace", approvers={"payment": ["role:admin"]}), 200)
    refund = server.pending(manifest["runs"]["agent"])
    expect(add_member(server, "member").decide(refund, "approve"), 403)


def finish_runs(server, manifest):
    def nothing_waits():
        for approval in server.approvals(status="pending"):
            assert "changed" not in approval["message"]
            server.decide(approval, "approve")  # One has expired, perhaps just now.
        runs = [server.get_run(run) for run in manifest["runs"].values()] + server.runs()
        waiting = [run for run in runs if run["status"] not in ENDED]
        assert not waiting, waiting
        return not server.approvals(status="pending")

    expect(server.send_event(manifest["runs"]["event"], "go"), 202)
    eventually(nothing_waits, what="every run to end")
    for kind, expected in manifest["runs"].items():
        run = server.get_run(expected)
        assert (run["error"] or {}).get("cause") == expected["cause"], (kind, run["error"])
        assert (run["output"] or {}).get("value") == expected["output"], kind


def check_calls(receiver, manifest):
    """Each call that was still to come was made once, and no other."""

    def all_made():
        made = Counter(call.path for call in receiver.calls() if call.path != "/mcp")
        assert made == Counter(manifest["calls"])
        return True

    eventually(all_made, what="the remaining calls")
    assert {call.headers["X-Token"] for call in receiver.calls("/approved")} == {SECRET}
    for path, body in manifest.get("bodies", {}).items():
        assert [call.json for call in receiver.calls(path)] == [body]


@in_own_network
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("store", ["embedded", "postgres"])
def test_a_kept_store_is_read_and_finished(make_embedded_server, request, release, store):
    with Setting(make_embedded_server) as setting:
        server, manifest = setting.server, setting.unpack(release)
        setting.receiver.on("/page-2", Reply(body=[2]))
        setting.model.says(lambda asked: finish() if "finish_check" in asked.tools else "Done.")
        flags = []
        if store == "postgres":
            flags = ["--store", request.getfixturevalue("make_database")().url]
            setting.cli("migrate", *flags)
            server.flags += flags
        found = json.loads(setting.cli("verify", *flags, "--json").stdout)
        assert found["sound"] and found["unfinished_runs"] and found["sealed_values_opened"]

        check_reading(server.start(), manifest)
        check_entries_fit_the_api(server)
        check_repeats_are_known(server, manifest)
        check_approvers_bind_old_approvals(server, manifest)
        checks_so_far = len(checks(server, "asleep"))
        assert server.stop() == 0

        setting.set_clock(FINISHED)
        finish_runs(server.start(), manifest)
        check_calls(setting.receiver, manifest)
        assert KEYS.get(release, set()) <= {
            (call.path, call.key) for call in setting.receiver.calls()
        }
        (woken,) = eventually(lambda: checks(server, "asleep")[checks_so_far:], what="a check")
        assert server.finished(woken)["status"] == "succeeded"
        assert any("No order is late" in prompt for prompt in setting.model.prompts())
        assert not setting.model.rejections
        assert server.stop() == 0
        setting.cli("verify", *flags)


def enumerators(name):
    """The names and values of an enum in keys.hpp."""
    body = re.search(
        rf"enum class {name} .*?}};", (ROOT / "runtime/records/keys.hpp").read_text(), re.S
    )
    pairs = re.findall(r"(\w+) = (?:0x(\w+)|'(\w)')", body[0])
    return {name: int(digits, 16) if digits else ord(letter) for name, digits, letter in pairs}


@in_own_network
def test_the_store_of_this_release_holds_every_kind_of_record(make_embedded_server, make_database):
    with Setting(make_embedded_server) as setting:
        setting.unpack(setting.release)
        database = make_database()
        setting.cli("migrate", "--store", database.url)
    tables = ("kept", "churning", "expiring")
    rows = database.sql("".join(f"select encode(key, 'hex') from reeve.{t};" for t in tables))
    keys = [bytes.fromhex(key) for (key,) in rows]

    families, parts = enumerators("family"), enumerators("run_part")
    held = {key[1] for key in keys}
    held_parts = {key[18] for key in keys if key[1] == families["run_part"]}
    # No server takes a store that is being filled.
    assert {name for name, family in families.items() if family not in held} == {"filling"}
    assert held_parts == set(parts.values())
