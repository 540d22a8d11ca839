"""Every route of the OpenAPI document, called by everyone who might call it."""

import json
import re

import pytest

from files import upload
from people import METHODS, add_member, add_workspace, operations
from support import eventually, expect, problem
from support.steps import failure_of, gate, output_of
from watchers import finish, start_watcher

# In every name and text of the first workspace, so that it shows if any of them gets out.
MARK = "firsts"
WATCHER = f"{MARK}-watch"
RANKS = ["viewer", "member", "admin", "owner", "operator"]
OPEN = {
    ("get", "/"),
    ("get", "/healthz"),
    ("get", "/readyz"),
    ("get", "/openapi.json"),
    ("get", "/schema.json"),
    ("get", "/assets/{path}"),
    ("post", "/v1/session"),
    ("get", "/forms/{secret}"),
    ("post", "/forms/{secret}"),
    ("get", "/chats/{secret}"),
    ("post", "/chats/{secret}"),
    ("get", "/chats/{secret}/files/{message}/{id}"),
    ("post", "/hooks"),
    ("post", "/mcp/{name}"),
    *((method, "/hooks/{secret}") for method in METHODS),
}

# These are about the whole server, and no other workspace may use them.
SERVER_WIDE = ("/v1/workspaces", "/v1/admin", "/metrics")

# The least that each route takes, as docs/people.md promises it. The first line that fits counts.
RIGHTS = [
    ("operator", r"\w+ /v1/(workspaces|admin).*"),
    # A viewer reads no credentials, nor who holds them.
    ("member", r"get /v1/(automations/.*/(webhook|page)|secrets.*|keys|members.*)"),
    ("member", r"get /v1/subscriptions.*"),
    ("admin", r"get /v1/(audit|connectors/.*/deliveries)"),
    ("admin", r"\w+ /v1/automations/.*/once-keys.*"),
    (
        "viewer",
        r"get /v1/(automations|deliveries|runs|approvals|models|connectors|library|files)\b.*",
    ),
    ("viewer", r"get /v1/(me|workspace|usage|threads.*|variables.*)"),
    ("viewer", r"\w+ /v1/(filters/.*|schedules/.*|session|sign-in-links)"),
    ("viewer", r"post /mcp|get /metrics"),
    (
        "member",
        r"\w+ /v1/(automations|deliveries|runs|approvals|library|files|keys|threads|chat)\b.*",
    ),
    ("admin", r"\w+ /v1/(models|connectors|subscriptions|secrets|members|workspace)\b.*"),
    ("admin", r"\w+ /v1/variables/.*"),
]


def least_rank(method, route):
    fitting = (rank for rank, pattern in RIGHTS if re.fullmatch(pattern, f"{method} {route}"))
    return RANKS.index(next(fitting))


class Estate:
    """A workspace with one of everything, and for each route a request that would succeed."""

    def __init__(self, server, url, model):
        self.server = server
        hook = {"stimulus": {"type": "webhook"}, "steps": [gate(message=MARK)]}
        self.definitions = {
            "automations": hook,
            "models": {"base_url": url, "model": "m", "price": {"input": 1, "output": 1}},
            "connectors": {"type": "slack", "base_url": url, "signing_secret": "for-events"},
            "secrets": {"value": "a-secret-value", "shared": True},
            "variables": {"value": MARK},
            "subscriptions": {"events": ["check.failed"], "connector": MARK, "channel": MARK},
        }
        for kind, definition in self.definitions.items():
            server.save(MARK, kind, **definition)
        expect(server.put(f"/v1/library/{MARK}", data=MARK), 201)
        self.doors = server.webhook(MARK)
        expect(server.deliver(self.doors["token"], {MARK: 1}), 202)
        (delivery,) = server.deliveries(MARK)
        server.save(f"{MARK}-form", stimulus={"type": "form"}, steps=[gate(message=MARK)])
        poll = {"type": "poll", "every": "1h", "http": {"url": url}, "id": "{{ item.id }}"}
        server.save(f"{MARK}-poll", stimulus=poll, steps=[gate(message=MARK)], enabled=False)
        self.ended = server.wait_for(delivery["run_id"], "awaiting_approval")["id"]
        expect(server.cancel(self.ended), 200)
        once = {"items": [MARK], "once_by": "{{ item }}", "steps": [{"id": "say", "set": MARK}]}
        steps = [
            {"id": "keep", "state": {"set": MARK, "value": MARK}},
            {"id": "once", "each": once},
        ]
        self.file = upload(server, MARK.encode())
        self.succeeded = server.run_steps(steps, self.file, name=f"{MARK}-done")["id"]
        paid = {"id": "paid", "http": {"method": "GET", "url": url, "cost_usd": 0.5}}
        steps = [paid, gate(message=MARK), {"id": "hold", "wait": {"event": "go"}}]
        server.save(f"{MARK}-job", steps=steps)
        self.runs = [server.run(f"{MARK}-job")["id"] for _ in range(3)]
        self.approvals = [server.pending(run)["id"] for run in self.runs]
        self.delivery = delivery["id"]
        self.member = add_member(server, "viewer", f"{MARK}@example.com").view["id"]
        self.key = expect(server.post("/v1/keys", {"member_id": self.member}), 201)["id"]

        model.save_to(server, f"{MARK}-free", price={"input": 0, "output": 0})
        model.says(MARK, finish(summary=MARK, notes=[MARK]))
        thread = {"text": MARK, "shared": True, "model": f"{MARK}-free"}
        thread = expect(server.post("/v1/threads", thread), 201)
        self.thread = thread["id"]
        server.finished(thread["run_id"])
        eventually(lambda: server.read(f"/v1/threads/{self.thread}")["status"] == "idle")
        self.check = start_watcher(server, WATCHER, model=f"{MARK}-free", tools=[])["id"]
        self.note = server.items(f"/v1/automations/{WATCHER}/notes")[0]["id"]
        model.says(finish(summary=MARK))

    def names_for(self, route):
        ids = {
            "/v1/runs/{id}/cancel": [self.runs[2]],
            "/v1/runs/{id}/events": [self.runs[0], "go"],
            "/v1/runs/{id}/output": [self.succeeded],
            "/v1/runs/{id}/steps": [self.runs[0], "paid"],
            "/v1/runs/": [self.ended],
            "/v1/approvals/{id}/reject": [self.approvals[1]],
            "/v1/approvals/": [self.approvals[0]],
            "/v1/automations/{name}/checks": [WATCHER],
            "/v1/automations/{name}/messages": [WATCHER],
            "/v1/automations/{name}/notes": [WATCHER, self.note],
            "/v1/automations/{name}/page": [f"{MARK}-form"],
            "/v1/automations/{name}/poll": [f"{MARK}-poll"],
            "/v1/automations/{name}/state": [f"{MARK}-done", MARK],
            "/v1/automations/{name}/once-keys": [f"{MARK}-done", "once", MARK],
            "/v1/automations/{name}/versions/": [MARK, 1],
            "/v1/files/": [self.file["file_id"]],
            "/v1/threads/": [self.thread],
            "/v1/deliveries/": [self.delivery],
            "/v1/members/": [self.member],
            "/v1/keys/": [self.key],
            "/v1/workspaces/": ["default"],
            "/v1/admin/actors/": [self.ended],
        }
        return next((names for start, names in ids.items() if route.startswith(start)), [MARK])

    def body_for(self, method, route):
        if method == "put" and "/state/" in route:
            return {"value": MARK}
        if method == "put":
            return self.definitions.get(route.split("/")[2], {})
        bodies = {
            "/mcp": {
                "jsonrpc": "2.0",
                "id": 1,
                "method": "tools/call",
                "params": {"name": "list_automations"},
            },
            "/v1/runs/cancel": {"automation": MARK},
            "/v1/runs/retry": {"automation": MARK},
            "/v1/automations/{name}/messages": {"text": "Hello"},
            "/v1/chat": {"text": f"{WATCHER}, hello"},
            "/v1/threads/{id}": {"title": "Renamed"},
            "/v1/threads/{id}/messages": {"text": "Hello"},
            "/v1/members": {"email": "new@example.com"},
            "/v1/members/{id}": {"name": "Renamed"},
            "/v1/workspace": {"monthly_usd": 100},
            "/v1/workspaces": {"name": "third"},
            "/v1/workspaces/{name}": {"credits_usd": 100},
            "/v1/filters/test": {"filter": "a exists"},
            "/v1/schedules/preview": {"cron": "@daily"},
        }
        return bodies.get(route) if method in ("post", "patch") else None

    def routes(self):
        """Every route that takes a key: first those that read, and last those that delete."""
        found = operations(self.server.read("/openapi.json")) - OPEN
        assert len(found) > 80
        order = ["get", "post", "patch", "put", "delete"]
        return sorted(found, key=lambda one: (order.index(one[0]), one[1]))

    def ask(self, key, method, route):
        path = re.sub(r"\{\w+\}", "{}", route).format(*self.names_for(route))
        body = self.body_for(method, route)
        return self.server.request(method.upper(), path, json=body, key=key)

    def state(self):
        """All that the operator can read of this workspace."""
        key = self.server.key
        replies = {
            route: self.ask(key, method, route)
            for method, route in self.routes()
            if method == "get" and not route.startswith(SERVER_WIDE)
        }
        assert {reply.status_code for reply in replies.values()} == {200}
        return {route: reply.text for route, reply in replies.items()}


@pytest.fixture
def estate(server, receiver, model):
    return Estate(server, receiver.url, model)


@pytest.mark.parametrize("rank", RANKS)
def test_a_role_has_exactly_its_rights(server, estate, rank):
    caller = server if rank == "operator" else add_member(server, rank)
    allowed = [one for one in estate.routes() if least_rank(*one) <= RANKS.index(rank)]
    before = estate.state()
    for method, route in estate.routes():
        if (method, route) not in allowed:
            detail = problem(estate.ask(caller.key, method, route), 403)["detail"]
            assert RANKS[least_rank(method, route)] in detail
    assert estate.state() == before

    if rank == "member":
        # Someone else's key is not theirs to revoke, nor their thread to delete.
        problem(caller.delete(f"/v1/threads/{estate.thread}"), 403)
        estate.thread = expect(caller.post("/v1/threads"), 201)["id"]
        problem(caller.delete(f"/v1/keys/{estate.key}"), 403)
        estate.key = expect(caller.post("/v1/keys"), 201)["id"]
    for method, route in allowed:
        reply = estate.ask(caller.key, method, route)
        if route.startswith("/v1/admin/nodes/"):
            problem(reply, 404)  # No real node is named, since draining one would upset the rest.
        else:
            assert 200 <= reply.status_code < 300, f"{method} {route}: {reply.text}"


def test_a_viewer_is_shown_no_way_in(server, estate):
    viewer = add_member(server, "viewer")
    events_url = server.read(f"/v1/connectors/{MARK}")["events_url"]
    ways_in = [
        estate.doors["token"],
        *(u.split("/")[-1] for u in (estate.doors["url"], events_url)),
    ]
    for method, route in estate.routes():
        text = estate.ask(viewer.key, method, route).text
        assert not [secret for secret in ways_in if secret in text], f"{method} {route}"


def test_nothing_but_an_api_key_opens_the_api(server, estate):
    revoked = add_member(server, "owner")
    expect(server.delete(revoked.path), 204)
    url_secret = estate.doors["url"].rsplit("/", 1)[1]
    before = estate.state()
    for method, route in estate.routes():
        for key in (None, estate.doors["token"], url_secret, revoked.key, server.key[:-1]):
            reply = estate.ask(key, method, route)
            assert MARK not in str(problem(reply, 401))
            assert reply.headers["WWW-Authenticate"].startswith("Bearer")
    # Nor does an API key open a webhook's doors.
    expect(server.deliver(server.key, {}), 202)
    problem(server.post(f"/hooks/{server.key}", {}, key=None), 404)
    assert estate.state() == before


def test_another_workspaces_owner_sees_and_changes_nothing(server, estate):
    stranger = add_workspace(server)
    before = estate.state()
    for method, route in estate.routes():
        reply = estate.ask(stranger.key, method, route)
        is_aimed = "{" in route or MARK in json.dumps(estate.body_for(method, route))
        if route.startswith(SERVER_WIDE):
            problem(reply, 403)
        elif method == "put" and "/state/" not in route:
            expect(reply, 201)  # The name is free in their own workspace.
            expect(estate.ask(stranger.key, "delete", route), 204)
        elif is_aimed:
            problem(reply, 404)
        else:
            expect(reply, 200, 201, 204)
            assert MARK not in reply.text, f"{method} {route}"

    for path in (
        f"/v1/runs?automation={MARK}",
        f"/v1/runs/{estate.runs[0]}?wait=1s",
        f"/v1/approvals?run={estate.runs[0]}",
        f"/v1/runs/{estate.check}",
        f"/v1/runs/{estate.check}/transcript",
        f"/v1/approvals?automation={MARK}-job",
    ):
        problem(stranger.get(path), 404)
    problem(stranger.post("/v1/keys", {"member_id": estate.member}), 404)
    assert stranger.read("/v1/usage", automation=f"{MARK}-job")["cost_usd"] == 0
    assert server.read("/v1/usage")["cost_usd"] == 1.5
    assert estate.state() == before


def test_runs_and_events_stay_in_their_workspace(server, estate, receiver):
    stranger = add_workspace(server)
    calls = len(receiver.calls())
    for kind in (
        {"http": {"method": "POST", "url": receiver.url, "body": f"{{{{ secrets.{MARK} }}}}"}},
        {"agent": {"prompt": "Think", "model": MARK}},
        {"action": {"connector": MARK, "tool": "list_channels"}},
    ):
        failure_of(stranger.run_steps([{"id": "borrow", **kind}]), "not_configured")
    assert len(receiver.calls()) == calls

    stranger.save(MARK, stimulus={"type": "webhook"}, steps=[{"id": "own", "set": "theirs"}])
    expect(server.deliver(estate.doors["token"], {"n": 2}), 202)
    assert stranger.deliveries(MARK) == []
    assert output_of(stranger.run(MARK)) == "theirs"
