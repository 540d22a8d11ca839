"""The served OpenAPI document is true of the server's real replies."""

import json
import re
from functools import reduce
from operator import getitem

import yaml
from jsonschema import Draft202012Validator

from makers import SECRET, hex_hmac
from openapi import closed
from people import add_member, operations
from polls import stimulus_of
from support import PATIENCE, ROOT, Reply, eventually, hold
from support.model import tool, use
from support.steps import gate, read_step, write_step
from visitors import Visitor, save_page
from watchers import ECHO, Slack, asleep, ended_check, finish

WAIT = {"wait": f"{PATIENCE}s"}
TINY_PREVIEWS = {"outputs": "preview", "preview_bytes": 1}


class Tour:
    """Makes requests, holds each request and reply to the document, and notes where it has been."""

    def __init__(self, server):
        self.server = server
        self.document = closed(server.read("/openapi.json"))
        self.visited = set()

    def resolve(self, node):
        if "$ref" not in node:
            return node
        _, _, group, name = node["$ref"].split("/")
        return self.document["components"][group][name]

    def check(self, value, described, content_type):
        schema = self.resolve(described)["content"][content_type]["schema"]
        whole = {**schema, "components": self.document["components"]}
        Draft202012Validator(whole).validate(value)

    def __call__(self, status, method, route, *names, body=None, query=None, **options):
        operation = self.document["paths"][route][method]
        shared = self.document["paths"][route].get("parameters", [])
        declared = {self.resolve(one)["name"] for one in shared + operation.get("parameters", [])}
        assert set(query or {}) <= declared
        if body is not None and status < 400:
            self.check(body, operation["requestBody"], "application/json")

        path = re.sub(r"\{\w+\}", "{}", route).format(*names)
        reply = self.server.request(method.upper(), path, json=body, params=query, **options)
        assert reply.status_code == status, f"{method} {path}: {reply.text}"
        described = self.resolve(operation["responses"][str(status) if status < 400 else "default"])
        if status < 400:
            self.visited.add((method, route))
        if "content" not in described:
            assert reply.content == b""
            return None
        content_type = reply.headers["Content-Type"].split(";")[0]
        value = reply.json() if content_type.endswith("json") else reply.text
        self.check(value, described, content_type)
        assert "ETag" in reply.headers or "ETag" not in described.get("headers", {})
        return value


def shop(url, **beside):
    tools = [
        {"name": "orders", "method": "GET", "path": "/orders", "description": "All of them"},
        {"name": "refund", "method": "POST", "path": "/refunds", "class": "payment", "cost_usd": 1},
    ]
    return {"category": "commerce", "base_url": url, "tools": tools, **beside}


def visit_resources(tour, model):
    definitions = {
        "secrets": {"value": "a-secret-value", "shared": True},
        "models": {
            "api": "openai_chat",
            "base_url": model.base_url,
            "model": "scripted",
            "api_key": "an-inline-key",
            "price": {"input": 3, "output": 15},
        },
        "automations": {
            "description": "Warns, since its model is unknown",
            "stimulus": {"type": "schedule", "cron": "0 9 29 2 *", "timezone": "Asia/Tokyo"},
            "prompt": "Say hello",
            "model": "absent",
        },
    }
    definitions["connectors"] = shop(model.url, token="an-inline-token", signing_secret=SECRET)
    definitions["variables"] = {"value": {"price": 1.5}, "description": "Any JSON"}
    definitions["subscriptions"] = {"events": "run.failed", "connector": "absent", "channel": "C1"}
    for kind, definition in definitions.items():
        route = f"/v1/{kind}/{{name}}"
        tour(201, "put", route, "one", body=definition, query={"dry_run": "true"})
        tour(201, "put", route, "one", body=definition)
        tour(200, "put", route, "one", body=definition)
        tour(412, "put", route, "one", body=definition, headers={"If-Match": '"9"'})
        tour(422, "put", route, "one", body={"unknown": 1})
        tour(200, "get", route, "one")
        assert tour(200, "get", f"/v1/{kind}", query={"limit": 1})["items"]
        tour(204, "delete", route, "one")
        tour(404, "get", route, "one")


def visit_pages(tour):
    base = "/v1/automations/{name}/page"
    for kind, fields in (("form", {}), ("chat", {"files": ("a.txt", "text")})):
        save_page(tour.server, kind, kind)
        tour(200, "get", base, kind)
        secret = tour(200, "post", f"{base}/rotate", kind)["url"].rsplit("/", 1)[1]
        route = f"/{kind}s/{{secret}}"
        tour(404, "get", route, "unknown")
        tour(200, "get", route, secret)
        visitor = Visitor(tour.server, kind)
        parts = {"_token": (None, visitor.open().token), **fields}
        as_visitor = {"cookies": visitor.session.cookies, "allow_redirects": False}
        tour.server.forget_connections()
        tour(303, "post", route, secret, files=parts, **as_visitor)
        tour(200, "get", "/v1/runs/{id}", tour.server.runs(kind)[0]["id"])
        tour(200, "get", "/v1/automations/{name}/deliveries", kind)
    names = visitor.open().links["a.txt"].split("/")[-2:]
    tour.server.forget_connections()
    tour(200, "get", f"{route}/files/{{message}}/{{id}}", secret, *names, **as_visitor)


def visit_webhooks(tour):
    base = "/v1/automations/{name}"
    stimulus = {"type": "webhook", "filter": "n > 0", "dedupe_by": "n"}
    steps = [{"id": "echo", "set": "{{ stimulus }}"}]
    tour(201, "put", base, "hook", body={"stimulus": stimulus, "steps": steps})
    tour(200, "get", f"{base}/webhook", "hook")
    doors = tour(200, "post", f"{base}/webhook/rotate", "hook")
    secret = doors["url"].rsplit("/", 1)[1]
    tour(202, "post", "/hooks", body={"n": 1}, key=doors["token"])
    tour(401, "post", "/hooks", body={}, key=None)
    tour(200, "post", "/hooks/{secret}", secret, body={"n": 0}, key=None)
    tour(200, "post", f"{base}/versions/{{number}}/restore", "hook", 1)
    tour(200, "post", f"{base}/pause", "hook")
    tour(200, "post", f"{base}/resume", "hook")

    methods = ["GET", "PUT", "PATCH", "DELETE"]
    answer = [{"id": "answer", "respond": {"json": {"to": "{{ trigger.method }}"}}}]
    api = {"stimulus": {"type": "webhook", "methods": methods}, "steps": answer}
    tour(201, "put", base, "api", body=api)
    api_secret = tour(200, "get", f"{base}/webhook", "api")["url"].rsplit("/", 1)[1]
    for method in methods:
        tour(200, method.lower(), "/hooks/{secret}", api_secret, key=None)
    tour(204, "options", "/hooks/{secret}", api_secret, key=None)

    tour(
        201, "put", base, "served", body={"stimulus": {"type": "mcp", "tools": ["automation:api"]}}
    )
    token = tour(200, "get", f"{base}/webhook", "served")["token"]
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    tour(200, "post", "/mcp/{name}", "served", body=call, key=token)

    signed = {**stimulus, "sender": "github", "signing_secret": SECRET, "events": ["push"]}
    beside = {"debounce": {"for": "1s"}, "concurrency": {"limit": 2}, "retention": "7d"}
    tour(200, "put", base, "hook", body={"stimulus": signed, "steps": steps, **beside})
    tour(401, "post", "/hooks/{secret}", secret, body={}, key=None)
    assert len(tour(200, "get", f"{base}/versions", "hook")["items"]) == 2
    log = tour(200, "get", f"{base}/deliveries", "hook")["items"]
    assert len(log) == 3
    for entry in log:
        tour(200, "get", "/v1/deliveries/{id}", entry["id"])
        tour(200 if entry["replayable"] else 409, "get", "/v1/deliveries/{id}/payload", entry["id"])
    tour(200, "post", "/v1/deliveries/{id}/replay", log[1]["id"], query=WAIT)


def visit_runs(tour, receiver):
    each = {"items": [1], "steps": [{"id": "stop", "fail": "On purpose"}]}
    steps = [
        read_step("read", receiver.url, retry={"attempts": 2}),
        {"id": "think", "agent": {"prompt": "Say something"}},
        {"id": "loop", "each": each, "on_error": "continue"},
        {"id": "never", "if": "stimulus.n == 0", "set": 1},
        write_step("write", receiver.url, approval={"message": "Go?", "expires_after": "1h"}),
        {"id": "hold", "wait": {"event": "go"}},
    ]
    inputs = {"n": {"type": "integer", "default": 1}}
    job = {"stimulus": {"inputs": inputs}, "steps": steps, "autonomy": {"write": "auto"}}
    tour(201, "put", "/v1/automations/{name}", "job", body=job)
    start = ("post", "/v1/automations/{name}/runs", "job")
    tour(422, *start, body={"n": "one"})
    approved, rejected, cancelled, _ = (
        tour(202, *start, body={}, query=WAIT)["id"] for _ in range(4)
    )

    for run, verb in [(approved, "approve"), (rejected, "reject")]:
        (approval,) = tour(200, "get", "/v1/approvals", query={"run": run})["items"]
        tour(200, "get", "/v1/approvals/{id}", approval["id"])
        tour(200, "post", f"/v1/approvals/{{id}}/{verb}", approval["id"], body={"comment": "Seen"})
        tour(409, "post", f"/v1/approvals/{{id}}/{verb}", approval["id"])
    tour.server.wait_for(approved, "waiting")
    tour(202, "get", "/v1/runs/{id}", approved, query=WAIT)
    tour(202, "post", "/v1/runs/{id}/events/{name}", approved, "go", body={"n": 1})
    tour.server.wait_for(approved, "succeeded")
    tour(200, "post", "/v1/runs/{id}/cancel", cancelled)
    for run in (approved, rejected, cancelled):
        tour.server.finished(run)
        for route in ("", "/transcript", "/stream"):
            tour(200, "get", "/v1/runs/{id}" + route, run)
            tour(200, "get", "/v1/runs/{id}" + route, run, query=TINY_PREVIEWS)
        tour(200, "get", "/v1/runs/{id}/stimulus", run)
        tour(200 if run == approved else 409, "get", "/v1/runs/{id}/output", run)
    first_step = tour.server.get_run(approved)["steps"][0]["id"]
    tour(200, "get", "/v1/runs/{id}/steps/{address}/output", approved, first_step)

    tour(202, "post", "/v1/runs/{id}/retry", rejected, body={}, query=WAIT)
    tour(200, "post", "/v1/runs/cancel", body={"automation": "job"})
    eventually(lambda: len(tour.server.runs("job", status="cancelled")) == 4)
    tour(200, "post", "/v1/runs/retry", body={"automation": "job", "status": "cancelled"})
    assert tour(200, "get", "/v1/runs", query={"limit": 5})["next_cursor"]
    assert tour(200, "get", "/v1/automations/{name}", "job")["last_run"]
    tour(200, "get", "/v1/automations")


def visit_flow(tour, receiver):
    server, base = tour.server, "/v1/automations/{name}"
    approval = {
        "edit": "cents",
        "drop": True,
        "inputs": {"memo": {"type": "string", "default": "None", "description": "For the books"}},
        "on_reject": "continue",
        "quorum": 2,
        "exclude_starter": True,
        "escalate": {"after": "1ms", "to": "role:admin"},
    }
    pay = write_step("pay", receiver.url, "{{ item }}", idempotency_key="{{ item[0].id }}")
    items = [{"id": "a", "cents": 1}, {"id": "b", "cents": 2}]
    each = {"items": items, "once_by": "{{ item.id }}", "batch": 2, "steps": [pay]}
    steps = [
        {"id": "pick", "choose": [{"steps": [{"id": "sum", "code": "console.log(1); return 2"}]}]},
        {"id": "both", "parallel": {"one": [{"id": "count", "state": {"add": "runs"}}]}},
        {"id": "poll", "repeat": {"steps": [{"id": "look", "set": 1}], "until": "{{= true }}"}},
        {"id": "ask", "call": {"automation": "child"}},
        {"id": "bill", "each": each, "approval": approval},
        {"id": "end", "fail": "On purpose"},
    ]
    server.save("child", steps=ECHO)
    flow = {"steps": steps, "on_failure": [{"id": "tidy", "set": "{{ run.error }}"}]}
    tour(201, "put", base, "flow", body=flow)
    run = server.run("flow")["id"]
    eventually(lambda: server.pending(run)["escalate"]["escalated"])
    approve = ("post", "/v1/approvals/{id}/approve", server.pending(run)["id"])
    first, second = (add_member(server, role).key for role in ("member", "owner"))
    changes = {"edits": {"[1].cents": 3}, "drop": [0], "inputs": {"memo": "May"}, "revision": 0}
    assert tour(200, *approve, body=changes, key=first)["status"] == "pending"
    tour(409, *approve, body={"revision": 0}, key=second)
    tour(200, *approve, body={"revision": 1}, key=second)
    server.finished(run)
    ended = tour(200, "get", "/v1/runs/{id}", run)
    assert ended["on_failure"] and ended["steps"][4]["left_out"] == 1
    assert tour(200, "get", "/v1/runs/{id}", ended["steps"][3]["run_id"])["parent_run_id"] == run
    tour(200, "get", "/v1/runs/{id}/transcript", run, query={"limit": 1000})

    key = (f"{base}/state/{{key}}", "flow", "last/ticket")
    tour(200, "put", *key, body={"value": [1], "ttl": "1h"})
    tour(200, "get", *key)
    assert len(tour(200, "get", f"{base}/state", "flow")["items"]) == 2
    tour(204, "delete", *key)
    wanted = {"step": "bill", "status": "finished"}
    (taken,) = tour(200, "get", f"{base}/once-keys", "flow", query=wanted)["items"]
    tour(204, "delete", f"{base}/once-keys/{{step}}/{{key}}", "flow", "bill", taken["id"])


def visit_tools(tour, receiver, model):
    connector = "/v1/connectors/{name}"
    tour(201, "put", connector, "shop", body=shop(receiver.url))
    tour(201, "put", connector, "chat", body={"type": "slack", "base_url": receiver.url})
    for name in ("shop", "chat"):
        assert tour(200, "get", f"{connector}/tools", name)["items"]

    steps = [
        {"id": "list", "action": {"connector": "shop", "tool": "orders", "with": {"page": 1}}},
        {"id": "think", "agent": {"prompt": "Refund the last", "tools": ["shop"]}},
        {"id": "never", "if": "stimulus.n == 0", "shell": {"run": "true", "env": {"A": "b"}}},
    ]
    controls = {
        "autonomy": {"write": "earn", "earn_after": 3},
        "guardrails": [{"rule": "No chat", "scope": {"connector": "chat"}, "match": True}],
        "budget": {"cost_usd": 3, "daily_usd": 9},
        "sandbox": {"library": "read_only"},
    }
    base = "/v1/automations/{name}"
    tour(201, "put", base, "desk", body={"steps": steps, **controls})
    refund = use(tool("shop__refund", {"order": 1}))
    model.says(refund, "Done.", refund)
    dry_run = tour(200, "post", f"{base}/runs", "desk", query={**WAIT, "dry_run": "true"})
    run = tour(202, "post", f"{base}/runs", "desk", query=WAIT)
    (approval,) = tour(200, "get", "/v1/approvals", query={"run": run["id"]})["items"]
    tour(200, "post", "/v1/approvals/{id}/reject", approval["id"], body={"stop": True})
    for one in (dry_run, tour.server.finished(run)):
        tour(200, "get", "/v1/runs/{id}/transcript", one["id"])
    tour(200, "get", f"{base}/trust", "desk")
    assert tour(200, "get", "/v1/usage", query={"automation": "desk"})["by_model"]


def visit_events(tour, receiver):
    source = shop(receiver.url, signing_secret=SECRET, sender="github")
    url = tour(201, "put", "/v1/connectors/{name}", "source", body=source)["events_url"]
    listener = {"stimulus": {"type": "event", "connector": "source"}, "steps": [gate()]}
    tour(201, "put", "/v1/automations/{name}", "listener", body=listener)
    headers = {"X-GitHub-Event": "push", "X-Hub-Signature-256": "sha256=" + hex_hmac(SECRET, b"{}")}
    tour(200, "post", "/hooks/{secret}", url.rsplit("/", 1)[1], body={}, key=None, headers=headers)
    (entry,) = tour(200, "get", "/v1/automations/{name}/deliveries", "listener")["items"]
    tour(200, "get", "/v1/runs/{id}", entry["run_id"])


def visit_polls(tour, receiver):
    base = "/v1/automations/{name}"
    held = hold(Reply(body=[{"id": 1}]))
    read = {"http": {"url": receiver.on("/list", held, Reply(body=[{"id": 2}, {"id": 1}]), 404)}}
    body = {"stimulus": stimulus_of(read), "steps": ECHO, "enabled": False}
    tour(201, "put", base, "polled", body=body)
    tour(202, "post", f"{base}/poll", "polled")
    receiver.wait_for(1, "/list")
    held.release()
    for outcome in ("found", "failed"):
        polled = tour(200, "post", f"{base}/poll", "polled", query=WAIT)
        assert polled["last_poll"]["outcome"] == outcome
    tour(200, "get", f"{base}/poll", "polled")
    tour(200, "get", f"{base}/deliveries", "polled")
    tour(200, "get", base, "polled")


def visit_watchers(tour, model):
    server, base = tour.server, "/v1/automations/{name}"
    autopilot = {"tell_me_when": "it rains", "ask_me_before": "", "done_when": "it is dry"}
    stimulus = {"type": "continuous", "autopilot": {**autopilot, "tools": ["shop"]}}
    model.says(finish(notes=["Clouds"]))
    tour(201, "put", base, "watch", body={"stimulus": stimulus, "steps": ECHO})
    ended_check(server)
    (note,) = tour(200, "get", f"{base}/notes", "watch")["items"]
    tour(204, "delete", f"{base}/notes/{{id}}", "watch", note["id"])

    text = {"text": "watch, is it raining?"}
    for route, *names in [(f"{base}/messages", "watch"), ("/v1/chat",)]:
        turn = hold(finish("act", findings=["Rain"]))
        model.says(turn)
        tour(202, "post", route, *names, body=text, query={"wait": "1ms"})
        assert tour(200, "post", route, *names, body=text)["busy"]
        turn.release()
        asleep(server)
        assert tour(200, "post", route, *names, body=text)["run_id"]
    tour(200, "get", f"{base}/messages", "watch")

    turn = hold(finish("ask", question="Close up?", done=True))
    model.says(401, turn)
    assert tour(200, "post", f"{base}/checks", "watch", query=WAIT)["reason"]
    check = tour(202, "post", f"{base}/checks", "watch")["id"]
    turn.release()
    question = server.pending(check)["id"]
    tour(409, "post", f"{base}/checks", "watch")
    tour(200, "post", "/v1/approvals/{id}/approve", question)
    eventually(lambda: server.automation("watch")["state"] == "goal_met")
    tour(200, "get", base, "watch")
    assert len(tour(200, "get", f"{base}/checks", "watch", query={"quiet": "true"})["items"]) == 3
    for route in ("", "/transcript", "/stream"):
        tour(200, "get", "/v1/runs/{id}" + route, check)


def visit_threads(tour, model):
    model.says(use(tool("shop__refund", {"order": 1})), "Done.")
    settings = {"title": "Refunds", "tools": ["shop"], "budget": {"cost_usd": 3}, "shared": True}
    made = tour(201, "post", "/v1/threads", body={"text": "Refund the last", **settings})
    route = "/v1/threads/{id}"
    tour(200, "post", "/v1/approvals/{id}/approve", tour.server.pending(made["run_id"])["id"])
    reply = tour(202, "post", f"{route}/messages", made["id"], body={"text": "Thanks"})
    tour.server.finished(reply["id"])
    tour(200, "post", f"{route}/messages", made["id"], body={"text": "Bye"}, query=WAIT)
    assert len(tour(200, "get", f"{route}/messages", made["id"])["items"]) == 6
    tour(200, "patch", route, made["id"], body={"archived": True})
    assert tour(200, "get", route, made["id"])["cost_by_automation"]
    tour(200, "get", "/v1/threads", query={"automations": "true", "archived": "true"})
    assert None in [row["automation"] for row in tour(200, "get", "/v1/usage")["by_automation"]]

    yearly = {"type": "schedule", "cron": "0 9 29 2 *"}
    for name, definition in {
        "inner": {"stimulus": {**yearly, "thread": "continue"}},
        "outer": {"stimulus": yearly, "thread": made["id"]},
    }.items():
        tour(201, "put", "/v1/automations/{name}", name, body={**definition, "prompt": "Go on"})
    tour(204, "delete", route, made["id"])


def visit_outgoing(tour, receiver):
    route = "/v1/subscriptions/{name}"
    pager = {"url": receiver.on("/pager", 500), "signing_secret": "whsec_" + "a" * 32}
    tour(201, "put", route, "pager", body={**pager, "automations": ["watch"]})
    tour.server.run("watch")
    eventually(lambda: tour(200, "get", f"{route}/deliveries", "pager")["items"][0]["last_status"])

    slack = {"type": "slack", "base_url": receiver.url, "signing_secret": SECRET}
    tour(201, "put", "/v1/connectors/{name}", "slack", body=slack)
    Slack(tour.server, receiver).mention("watch, hello", "U9")
    eventually(lambda: tour(200, "get", "/v1/connectors/{name}/deliveries", "slack")["items"])


def visit_library(tour):
    file = ("/v1/library/{path}", "notes/today.txt")
    tour(201, "put", *file, data=b"one")
    tour(200, "put", *file, data=b"two")
    assert tour(200, "get", *file) == "two"
    assert tour(200, "get", "/v1/library", query={"prefix": "notes/"})["items"]
    tour(204, "delete", *file)


def visit_files(tour):
    file = tour(201, "post", "/v1/files", data=b"one", query={"filename": "a.txt"})
    tour.server.run_steps([{"id": "keep", "set": 1}], file, name="holder")
    assert tour(200, "get", "/v1/files/{id}", file["file_id"]) == "one"


def visit_people(tour):
    tour(200, "get", "/v1/me")
    member = tour(201, "post", "/v1/members", body={"email": "a@example.com", "role": "admin"})
    tour(200, "patch", "/v1/members/{id}", member["id"], body={"slack_user_id": "U1"})
    tour(200, "get", "/v1/members/{id}", member["id"])
    key = tour(201, "post", "/v1/keys", body={"member_id": member["id"]})
    for listed in ("members", "keys"):
        tour(200, "get", f"/v1/{listed}")
    tour(204, "delete", "/v1/keys/{id}", key["id"])
    tour(204, "delete", "/v1/members/{id}", member["id"])

    settings = {"guardrails": [{"rule": "Be kind"}], "monthly_usd": 9, "judge_model": "absent"}
    assert tour(200, "patch", "/v1/workspace", body=settings)["warnings"]
    tour(200, "get", "/v1/workspace")
    second = {"name": "second", "owner": {"email": "b@example.com"}, "credits_usd": 2.5}
    tour(201, "post", "/v1/workspaces", body=second)
    limits = {"min_interval": "1h", "max_enabled_automations": 3, "credits_usd": None}
    tour(200, "patch", "/v1/workspaces/{name}", "second", body=limits)
    tour(200, "get", "/v1/workspaces/{name}", "second")
    tour(200, "get", "/v1/workspaces")
    tour(200, "get", "/v1/audit", query={"limit": 1000})


def visit_admin(tour, receiver):
    slow = hold(Reply(body="late"))
    steps = [{"id": "nap", "wait": {"for": "1ms"}}, read_step("slow", receiver.on("/slow", slow))]
    tour.server.save("slow", steps=steps)
    run = tour.server.start_run("slow")["id"]
    eventually(lambda: tour(200, "get", "/v1/admin/actors", query={"kind": "run"})["items"])
    actor = "/v1/admin/actors/{id}"
    tour(200, "get", f"{actor}/trace", run)
    slow.release()
    tour.server.finished(run)
    assert tour(200, "get", f"{actor}/trace", run, query={"after": 0})["items"]
    for one in (run, "automation:slow", "watcher:watch", "workspace:default", "courier:0"):
        tour(200, "get", actor, one)
    tour(200, "post", f"{actor}/restart", run)
    tour(200, "post", f"{actor}/passivate", "automation:hook")
    for listed in ("shards", "timers", "outbox", "backup"):
        tour(200, "get", f"/v1/admin/{listed}")
    tour(200, "get", "/metrics")

    *others, node = tour(200, "get", "/v1/admin/nodes")["items"]
    tour(200 if others else 409, "post", "/v1/admin/nodes/{id}/drain", node["id"])
    tour(200, "post", "/v1/admin/nodes/{id}/resume", node["id"])
    # Only a cluster can spare a node.
    if not others:
        tour.visited.add(("post", "/v1/admin/nodes/{id}/drain"))


def visit_web_app(tour):
    page = tour(200, "get", "/", key=None, headers={"Accept": "text/html"})
    tour(200, "get", "/assets/{path}", re.search(r'/assets/([^"]+\.js)', page)[1], key=None)
    tour(204, "get", "/v1/session", query={"optional": "true"}, key=None)
    link = tour(201, "post", "/v1/sign-in-links", body={"expires_after": "1h"})
    tour(200, "post", "/v1/session", body={"code": link["url"].split("#")[1]}, key=None)
    tour(200, "get", "/v1/session")
    tour(204, "delete", "/v1/session")


def test_every_route_responds_as_the_document_says(server, receiver, model):
    tour = Tour(server)
    for route in ("/", "/healthz", "/readyz", "/openapi.json", "/schema.json"):
        tour(200, "get", route, key=None)
    tour(200, "post", "/v1/filters/test", body={"filter": "payload.a == 1", "payload": {}})
    tour(200, "post", "/v1/filters/test", body={"filter": "a == 1", "payload": {"a": 1}})
    tour(200, "post", "/v1/schedules/preview", body={"cron": "@daily"})
    tour(200, "get", "/v1/schedules/presets")
    tour(200, "post", "/mcp", body={"jsonrpc": "2.0", "id": 1, "method": "ping"})
    tour(202, "post", "/mcp", body={"jsonrpc": "2.0", "method": "notifications/initialized"})
    visit_resources(tour, model)
    visit_webhooks(tour)
    visit_pages(tour)
    model.save_to(server)
    visit_runs(tour, receiver)
    visit_flow(tour, receiver)
    visit_tools(tour, receiver, model)
    visit_events(tour, receiver)
    visit_watchers(tour, model)
    visit_polls(tour, receiver)
    visit_threads(tour, model)
    visit_outgoing(tour, receiver)
    visit_library(tour)
    visit_files(tour)
    visit_admin(tour, receiver)
    visit_people(tour)
    visit_web_app(tour)
    assert tour.visited == operations(tour.document)


def test_the_served_document_is_the_file_with_the_shapes_of_definitions_copied_in(server):
    document = server.read("/openapi.json")
    source = yaml.safe_load((ROOT / "net/gateway/openapi.yaml").read_text())
    definitions = server.read("/schema.json")["definitions"]

    for name, schema in document["components"]["schemas"].items():
        Draft202012Validator.check_schema(schema)
        target = source["components"]["schemas"][name].get("$ref", "")
        if target.startswith("data/schema.yaml"):
            original = reduce(getitem, target.split("/")[3:], definitions)
            assert list(schema.get("properties", {})) == list(original.get("properties", {}))
            assert schema.get("enum") == original.get("enum")
            source["components"]["schemas"][name] = schema
    assert document == source
    for target in re.findall(r'"\$ref": "([^"]*)"', json.dumps(document)):
        assert reduce(getitem, target.split("/"), {"#": document})


def test_the_examples_fit_the_document(server):
    components = closed(server.read("/openapi.json"))["components"]
    files = [path.read_text() for path in (ROOT / "examples").rglob("*.yaml")]
    examples = [example for text in files for example in yaml.safe_load_all(text)]
    assert examples
    for example in examples:
        name = example.get("kind", "automation").title() + "Definition"
        schema = {"$ref": f"#/components/schemas/{name}", "components": components}
        Draft202012Validator(schema).validate(example)


def test_the_document_leaves_no_route_out(server):
    table = re.findall(r'\{"([A-Z]+)", "(/[^"]*)"', (ROOT / "net/gateway/routes.cpp").read_text())
    routes = {(method.lower(), path) for method, path in table}
    assert routes == operations(server.read("/openapi.json"))
