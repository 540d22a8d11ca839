"""Schemathesis makes requests from the OpenAPI document, good and bad, and none gets a 5xx.

SCHEMATHESIS_SECONDS=180 SCHEMATHESIS_SEED=2 tools/test tests/e2e/test_generated_requests.py
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import support
from files import upload
from people import add_member, operations
from stores.setting import Setting
from support import expect
from support.own_network import in_own_network
from visitors import Visitor, save_page
from watchers import finish

HOOKS = Path(support.__file__).with_name("schemathesis_hooks.py")
SECONDS = os.environ.get("SCHEMATHESIS_SECONDS")
SEED = os.environ.get("SCHEMATHESIS_SEED", "1")
DRAIN = "/v1/admin/nodes/{id}/drain"
KINDS = ("automations", "models", "connectors", "subscriptions", "secrets")
# What these fields of a body or a query must look like, which the document does not say.
FIELDS = {
    "automation": ["approval", "agent", "asleep"],
    "base_url": ["http://127.0.0.1:7001", "http://127.0.0.1:7002/v1"],
    "connector": ["shop", "spare", "tools"],
    "cron": ["*/5 * * * *", "0 9 29 2 *"],
    "email": [f"person-{number}@example.com" for number in range(20)],
    "filter": ["a == 1", "[*] exists"],
    "match": ['class == "payment"'],
    "model": ["default", "spare"],
    "name": ["spare"],
    "signing_secret": ["whsec_" + "a" * 32],
    "text": ["asleep, is all well?"],
    "timezone": ["Europe/Dublin"],
    "tools": ["shop", "shop.refund"],
    "url": ["http://127.0.0.1:7001/generated"],
}
STOCKS = {
    "/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
    "/v1/automations/{name}": {"steps": [{"id": "one", "set": 1}]},
    "/v1/connectors/{name}": {"type": "slack", "base_url": "http://127.0.0.1:7001"},
    "/v1/subscriptions/{name}": {"connector": "spare", "channel": "C1"},
}


def add_spares(server, setting):
    """Things to replace and delete, so that the others stay."""
    for kind in ("automations", "connectors", "subscriptions"):
        server.save("spare", kind, **STOCKS[f"/v1/{kind}/{{name}}"])
    setting.model.save_to(server, "spare")
    server.save_secret("spare", "a spare secret")
    expect(server.put("/v1/library/spare", data=b"spare"), 201)
    viewer = add_member(server, "viewer", "spare@example.com").view
    file = upload(server)
    server.run_steps([{"id": "keep", "set": 1}], file, name="holder")
    save_page(server, "form", "open-form", inputs={"name": {"type": "string"}})
    save_page(server, "chat", "open-chat")
    visitor = Visitor(server, "open-chat")
    link = visitor.say("Hello", ("a.bin", b"\xff")).links["a.bin"]
    server.save("served", stimulus={"type": "mcp", "tools": ["automation:holder"]})
    return {
        "chat_file": link.split("/")[-2:],
        "cookie": "; ".join(f"{one.name}={one.value}" for one in visitor.session.cookies),
        "file": file["file_id"],
        "member": add_member(server, "member").view["id"],
        "key": expect(server.post("/v1/keys", {"member_id": viewer["id"]}), 201)["id"],
        "thread": expect(server.post("/v1/threads", {"shared": True}), 201)["id"],
    }


def make_plan(server, manifest, spares):
    """For schemathesis_hooks.py. Of `names`, the first pattern that fits an operation counts."""

    def all_of(path, field="id", **params):
        return [item[field] for item in server.items(path, **params)]

    def secret_of(name):
        return server.read(f"/v1/automations/{name}/page")["url"].rsplit("/", 1)[1]

    # Only the operator may save a command, so another owner makes most of the requests.
    owner = add_member(server, "owner")
    page = server.get("/", headers={"Accept": "text/html"}).text
    watcher, threads = ["asleep"], all_of("/v1/threads")
    finished = all_of("/v1/runs", status="succeeded")[0]
    names = {
        ".* /v1/automations/{name}/notes/": {
            "name": watcher,
            "id": all_of("/v1/automations/asleep/notes"),
        },
        ".* /v1/automations/{name}/once-keys/": {"name": ["state"], "step": ["loop"], "key": ["a"]},
        ".* /v1/automations/{name}/state/": {"name": ["state"], "key": ["runs", "spare"]},
        ".* /v1/variables/": {"name": ["RATE", "spare"]},
        ".* /v1/automations/{name}/(checks|notes|messages)": {"name": watcher},
        ".* /v1/automations/{name}/(webhook|deliveries)": {"name": ["burst"]},
        # An MCP server that cannot be reached rightly gives 502.
        ".* /v1/connectors/{name}/tools": {"name": ["shop", "tools"]},
        f"(PUT|DELETE) /v1/({'|'.join(KINDS)})/": {"name": ["spare"]},
        **{f".* /v1/{kind}/": {"name": all_of(f"/v1/{kind}", "name")} for kind in KINDS},
        "(PUT|DELETE) /v1/library/": {"path": ["spare"]},
        ".* /v1/files/": {"id": [spares["file"]]},
        ".* /v1/library/": {"path": ["note"]},
        "DELETE /v1/threads/": {"id": [spares["thread"]]},
        ".* /v1/threads/": {"id": threads},
        ".* /v1/members/": {"id": [spares["member"]]},
        ".* /v1/keys/": {"id": [spares["key"]]},
        ".* /v1/workspaces/": {"name": ["second"]},
        # The stream of an unfinished run has no end.
        ".* /v1/runs/{id}/stream": {"id": all_of("/v1/runs", status="succeeded")},
        ".* /v1/runs/{id}/steps/": {
            "id": [finished],
            "address": [step["id"] for step in server.get_run(finished)["steps"]],
        },
        ".* /v1/runs/{id}": {"id": all_of("/v1/runs")},
        ".* /v1/approvals/": {"id": all_of("/v1/approvals")},
        ".* /v1/deliveries/": {"id": all_of("/v1/automations/hook/deliveries")},
        ".* /v1/admin/nodes/": {"id": all_of("/v1/admin/nodes")},
        ".* /v1/admin/actors/": {"id": ["automation:hook", "watcher:asleep", *all_of("/v1/runs")]},
        ".* /hooks/": {"secret": [server.webhook("hook")["url"].rsplit("/", 1)[1]]},
        ".* /forms/": {"secret": [secret_of("open-form")]},
        ".* /chats/{secret}/files/": {
            "secret": [secret_of("open-chat")],
            "message": spares["chat_file"][:1],
            "id": spares["chat_file"][1:],
        },
        ".* /chats/": {"secret": [secret_of("open-chat")]},
        ".* /mcp/": {"name": ["served"]},
        ".* /assets/": {"path": re.findall(r'/assets/([^"]+)', page)},
    }
    people = {*all_of("/v1/members"), *all_of("/v1/keys"), "default"}
    keys = {"operator": server.key, "owner": owner.key, "webhook": manifest["webhook_token"]}
    keys |= {"served": server.webhook("served")["token"], "visitor": spares["cookie"]}
    needed = [
        *people,
        *threads,
        *(name for kind in KINDS for name in all_of(f"/v1/{kind}", "name")),
    ]
    return {"names": names, "fields": FIELDS, "stocks": STOCKS, "keys": keys, "needed": needed}


def run_schemathesis(server, folder):
    """Gives how often each method, route and status came."""
    length = ["--max-time", SECONDS] if SECONDS else ["--phases", "fuzzing", "--max-examples", "10"]
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", server.url + "/openapi.json"),
        *("--checks", "not_a_server_error", "--exclude-path", DRAIN, "--seed", SEED, *length),
        *("--suppress-health-check", "all", "--request-timeout", str(support.PATIENCE)),
        *("--max-redirects", "0", "--warnings", "off"),
        *("--generation-with-security-parameters", "false"),
    ]
    env = server.environment({"SCHEMATHESIS_HOOKS": HOOKS})
    assert subprocess.run(command, cwd=folder, env=env, check=False).returncode == 0
    lines = (folder / "replies.txt").read_text().splitlines()
    return Counter((method, route, int(status)) for method, route, status in map(str.split, lines))


@in_own_network
@pytest.mark.timeout(300 + int(SECONDS or 0))
def test_no_generated_request_gets_a_server_error(make_embedded_server, tmp_path):
    with Setting(make_embedded_server) as setting:
        server, manifest = setting.server, setting.unpack(setting.release)
        setting.model.says(lambda asked: finish() if "finish_check" in asked.tools else "Done.")
        server.env["PATH"] = tmp_path  # A generated connector's `command` finds no program.
        plan = make_plan(server.start(), manifest, add_spares(server, setting))
        (tmp_path / "plan.json").write_text(json.dumps(plan))
        replies = run_schemathesis(server, tmp_path)

        by_class = Counter(f"{status // 100}xx" for *_, status in replies.elements())
        served = {(method, route) for method, route, status in replies if status < 300}
        reached = {
            (method, route) for method, route, status in replies if status not in (401, 403, 404)
        }
        # Schemathesis reads the document, and does not test that route.
        wanted = operations(server.read("/openapi.json")) - {
            ("post", DRAIN),
            ("get", "/openapi.json"),
        }
        print(f"{dict(by_class)}; {len(served & wanted)} of {len(wanted)} operations gave a 2xx")
        assert not by_class["5xx"]
        assert sorted(wanted - reached) == []
        assert server.stop() == 0
        setting.cli("verify")
