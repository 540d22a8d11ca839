"""The served OpenAPI document is true of the server's real replies."""

import re

import yaml
from jsonschema import Draft202012Validator

from makers import SECRET
from support import PATIENCE, ROOT, eventually, problem
from support.steps import read_step, write_step

METHODS = ("get", "put", "post", "delete")
WAIT = {"wait": f"{PATIENCE}s"}


def operations(document):
    return {
        (method, route)
        for route, item in document["paths"].items()
        for method in METHODS
        if method in item
    }


def closed(node, is_base=False):
    """A copy in which an object may have no field that the document leaves out.

    Clients must tolerate new fields, so the document itself cannot say that. A named schema is
    closed where it is used, not where it is defined, because others extend it.
    """
    if isinstance(node, list):
        return [closed(one, is_base) for one in node]
    if not isinstance(node, dict):
        return node
    copy = {}
    for key, value in node.items():
        if key == "schemas":
            copy[key] = {name: closed(schema, True) for name, schema in value.items()}
        else:
            copy[key] = closed(value, key == "allOf")
    describes_object = "properties" in node or "/schemas/" in node.get("$ref", "")
    if describes_object and not is_base:
        copy["unevaluatedProperties"] = False
    return copy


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
    tour(200, "post", f"{base}/pause", "hook")
    tour(200, "post", f"{base}/resume", "hook")

    signed = {**stimulus, "sender": "github", "signing_secret": SECRET, "events": ["push"]}
    beside = {"debounce": {"for": "1s"}, "concurrency": {"limit": 2}, "retention": "7d"}
    tour(200, "put", base, "hook", body={"stimulus": signed, "steps": steps, **beside})
    tour(401, "post", "/hooks/{secret}", secret, body={}, key=None)
    assert len(tour(200, "get", f"{base}/versions", "hook")["items"]) == 2
    log = tour(200, "get", f"{base}/deliveries", "hook")["items"]
    assert len(log) == 3
    for entry in log:
        tour(200, "get", "/v1/deliveries/{id}", entry["id"])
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

    tour(202, "post", "/v1/runs/{id}/retry", rejected, body={}, query=WAIT)
    tour(200, "post", "/v1/runs/cancel", body={"automation": "job"})
    eventually(lambda: len(tour.server.runs("job", status="cancelled")) == 4)
    tour(200, "post", "/v1/runs/retry", body={"automation": "job", "status": "cancelled"})
    assert tour(200, "get", "/v1/runs", query={"limit": 5})["next_cursor"]
    assert tour(200, "get", "/v1/automations/{name}", "job")["last_run"]
    tour(200, "get", "/v1/automations")


def test_every_route_answers_as_the_document_says(server, receiver, model):
    tour = Tour(server)
    for route in ("/", "/healthz", "/readyz", "/openapi.json"):
        tour(200, "get", route, key=None)
    tour(200, "post", "/v1/filters/test", body={"filter": "payload.a == 1", "payload": {}})
    tour(200, "post", "/v1/filters/test", body={"filter": "a == 1", "payload": {"a": 1}})
    tour(200, "post", "/v1/schedules/preview", body={"cron": "@daily"})
    tour(200, "get", "/v1/schedules/presets")
    visit_resources(tour, model)
    visit_webhooks(tour)
    model.save_to(server)
    visit_runs(tour, receiver)
    assert tour.visited == operations(tour.document)


def test_the_served_document_is_the_file_and_its_schemas_are_valid(server):
    document = server.read("/openapi.json")
    assert document == yaml.safe_load((ROOT / "net/gateway/openapi.yaml").read_text())
    for schema in document["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)


def test_every_v1_route_refuses_a_missing_or_wrong_key(server):
    document = server.read("/openapi.json")
    guarded = [one for one in operations(document) if one[1].startswith("/v1/")]
    assert len(guarded) > 30
    for method, route in guarded:
        assert "security" not in document["paths"][route][method]
        for key in (None, "wrong", server.key[:-1]):
            reply = server.request(method.upper(), re.sub(r"\{\w+\}", "x", route), key=key)
            problem(reply, 401)
            assert reply.headers["WWW-Authenticate"].startswith("Bearer")
