"""/schema.json takes what the server takes, and cannot drift from it."""

import copy
import re

import pytest
import yaml
from jsonschema import Draft7Validator

from support import ROOT, expect

URL = "https://api.example"
FAR_OFF = "q" * 20
CONNECTOR = {"kind": "connector", "base_url": URL}
MCP = {"kind": "connector", "type": "mcp"}
MODEL = {"kind": "model", "base_url": URL, "model": "m", "price": {"input": 1, "output": 1}}
ABOVE = {"tokens": 1000, "input": 2, "output": 2}
LIST = {"name": "a", "method": "GET", "path": "/", "paginate": {}}
SET = {"id": "inner", "set": 1}
SELECTING = {"from": "a", "as": "html", "select": {"a": {"css": "a"}}}
ESCALATE = {"after": "1h", "to": "role:admin"}


def step(**keys):
    return {"steps": [{"id": "one", **keys}]}


def stimulus(**keys):
    return {"stimulus": keys}


WATCHER = stimulus(type="continuous", autopilot={"tell_me_when": "it rains"})

# For each object of the schema, valid documents and where in them it stands.
PLACES = {
    "automation": [({}, "")],
    "stimulus": [
        (stimulus(), "stimulus"),
        (stimulus(type="schedule", cron="@daily"), "stimulus"),
        (stimulus(type="webhook"), "stimulus"),
        (stimulus(type="event", connector="shop"), "stimulus"),
        (stimulus(type="form"), "stimulus"),
        (stimulus(type="chat"), "stimulus"),
        (stimulus(type="poll", every="1h", http={"url": URL}, id="{{ item.id }}"), "stimulus"),
        (stimulus(type="continuous", interval="1h"), "stimulus"),
        (stimulus(type="mcp", tools=["shop"]), "stimulus"),
        (WATCHER, "stimulus"),
    ],
    "hmac": [(stimulus(type="webhook", sender="hmac", hmac={"header": "X-Sig"}), "stimulus.hmac")],
    "input": [(stimulus(inputs={"n": {}}), "stimulus.inputs.n")],
    "autopilot": [(WATCHER, "stimulus.autopilot")],
    "step": [(step(set=1), "steps.0")],
    "approval": [(step(approval={}), "steps.0.approval")],
    "escalate": [(step(approval={"escalate": ESCALATE}), "steps.0.approval.escalate")],
    "retry": [(step(set=1, retry={}), "steps.0.retry")],
    "http": [(step(http={"url": URL}), "steps.0.http")],
    "paginate": [(step(http={"url": URL, "paginate": {}}), "steps.0.http.paginate")],
    "action": [(step(action={"connector": "shop", "tool": "list"}), "steps.0.action")],
    "shell": [(step(shell={"run": "true"}), "steps.0.shell")],
    "library": [(step(library={"put": "a", "from": "b"}), "steps.0.library")],
    "agent": [(step(agent={"prompt": "Go"}), "steps.0.agent")],
    "wait": [(step(wait={"for": "1s"}), "steps.0.wait")],
    "each": [(step(each={"items": [], "steps": [SET]}), "steps.0.each")],
    "branch": [(step(choose=[{"steps": [SET]}]), "steps.0.choose.0")],
    "repeat": [(step(repeat={"steps": [SET], "until": "{{= true }}"}), "steps.0.repeat")],
    "call": [(step(call={"automation": "other"}), "steps.0.call")],
    "state": [(step(state={"set": "key", "value": 1}), "steps.0.state")],
    "respond": [(step(respond={}), "steps.0.respond")],
    "parse": [(step(parse={"from": "a", "as": kind}), "steps.0.parse") for kind in ("xlsx", "pdf")],
    "selection_rule": [(step(parse=SELECTING), "steps.0.parse.select.a")],
    "new_file": [(step(file={"filename": "a", "from": [], "as": "csv"}), "steps.0.file")],
    "autonomy": [({"autonomy": {}}, "autonomy")],
    "guardrail": [({"guardrails": [{"rule": "No"}]}, "guardrails.0")],
    "scope": [({"guardrails": [{"rule": "No", "scope": {"category": "a"}}]}, "guardrails.0.scope")],
    "budget": [({"budget": {}}, "budget")],
    "sandbox": [({"sandbox": {}}, "sandbox")],
    "repo": [({"sandbox": {"repo": {"connector": "hub", "name": "a/b"}}}, "sandbox.repo")],
    "concurrency": [({"concurrency": {}}, "concurrency")],
    "debounce": [({"debounce": {"for": "1s"}}, "debounce")],
    "model": [(MODEL, "")],
    "price": [(MODEL, "price")],
    "price_above": [({**MODEL, "price": {**MODEL["price"], "above": ABOVE}}, "price.above")],
    "connector": [
        (CONNECTOR, ""),
        ({"kind": "connector", "type": "github"}, ""),
        ({**MCP, "command": ["true"]}, ""),
        ({**MCP, "url": URL}, ""),
    ],
    "tool": [
        ({**CONNECTOR, "tools": [{"name": "a", "method": "GET", "path": "/"}]}, "tools.0"),
        ({**CONNECTOR, "tools": [{"name": "a", "graphql": "{ me }"}]}, "tools.0"),
    ],
    "tool_paginate": [({**CONNECTOR, "tools": [LIST]}, "tools.0.paginate")],
    "subscription": [
        ({"kind": "subscription", "url": URL, "signing_secret": "whsec_" + "a" * 32}, ""),
        ({"kind": "subscription", "connector": "slack", "channel": "C1"}, ""),
    ],
    "secret": [({"kind": "secret", "value": "a-secret-value"}, "")],
    "variable": [({"kind": "variable", "value": {"any": ["JSON"]}}, "")],
}

# The server takes these under `stimulus` or `autonomy`, and also at the top without offering them.
UNOFFERED = {"automation": {"inputs", "thread", "earn_after"}}

# These choose among an object's forms, so adding one changes which keys belong.
FORM_KEYS = {"kind", "type", "autopilot", "graphql", "command", "url", "connector"}

MISTAKES = [
    {"name": "Refund Desk"},
    {"trigger": {"type": "webhook"}},
    {"prompt": "Go", **step(set=1)},
    stimulus(type="cron"),
    stimulus(cron="@daily"),
    stimulus(type="schedule"),
    stimulus(type="schedule", cron="@daily", every="1h"),
    stimulus(type="schedule", every=60),
    stimulus(type="schedule", every="1 hour and a bit"),
    stimulus(type="event"),
    stimulus(type="chat", inputs={"n": {}}),
    stimulus(thread={}),
    step(agent={"prompt": "Go", "message": "Go"}),
    stimulus(type="event", connector="shop", sender="github"),
    stimulus(type="continuous", autopilot={}),
    stimulus(type="continuous", interval="1h", autopilot={"tell_me_when": "it rains"}),
    {"steps": [{"set": 1}]},
    {"steps": {"id": "one", "set": 1}},
    step(),
    step(set=1, fail="No"),
    step(set=1, fail="No", approval=True),
    step(set=1, approval="yes"),
    step(set=1, retry=3),
    step(http={"url": URL, "timeout": "1s"}),
    step(http={"method": "GET"}),
    step(action={"connector": "shop", "tool": "list", "args": {}}),
    step(wait={"for": "1s", "event": "go"}),
    step(wait={"for": "1s", "filter": "a exists"}),
    step(each={"items": "stimulus.orders", "steps": [SET]}),
    step(each={"items": [], "steps": [{"id": "inner", "sett": 1}]}),
    step(each={"items": [], "steps": [SET], "once_for": "1d"}),
    step(choose=[]),
    step(choose={"if": "stimulus.a exists", "steps": [SET]}),
    step(parallel=[[SET]]),
    step(parallel={"one": []}),
    step(repeat={"steps": [SET]}),
    step(call={"automation": "other", "args": {}}),
    step(state={"get": "a", "set": "a", "value": 1}),
    step(state={"get": "a", "ttl": "1h"}),
    step(state={"append": "a"}),
    step(respond={"json": 1, "body": "a"}),
    step(respond={"status": 100}),
    step(parse={"from": "a"}),
    step(parse={**SELECTING, "select": {"a": {"selector": "a"}}}),
    step(file={"from": "a", "as": "pdf", "filename": "a"}),
    stimulus(type="webhook", methods=["HEAD"]),
    step(set=1, idempotency_key="{{ stimulus.id }}"),
    step(approval={"quorum": 0}),
    step(approval={"escalate": {"after": "1h"}}),
    {"on_failure": SET, **step(set=1)},
    {"autonomy": {"payment": "earn"}},
    {"budget": {"cost_usd": "$5"}},
    {"guardrails": [{"rule": "No", "match": False}]},
    {"guardrails": [{"rule": "No", "scope": {"category": "a", "connector": "b"}}]},
    {**MODEL, "price": {"input": 1}},
    {**MODEL, "base_url": "localhost:8080"},
    {"kind": "connector"},
    {**CONNECTOR, "command": ["true"]},
    {**CONNECTOR, "tools": [{"name": "a", "method": "GET", "path": "orders"}]},
    MCP,
    {**MCP, "command": "server --flag"},
    {"kind": "subscription", "url": URL},
    {"kind": "subscription", "connector": "slack", "channel": "C1", "events": ["run.done"]},
    {"kind": "secret", "value": 1234},
    {"kind": "variable"},
    {**CONNECTOR, "base_url": "{{ secrets.URL }}"},
]


@pytest.fixture
def schema(server):
    return expect(server.get("/schema.json", key=None), 200)


def faults(schema, document):
    return [error.message for error in Draft7Validator(schema).iter_errors(document)]


def try_saving(server, document, query="?dry_run=true"):
    return server.put(f"/v1/{document.get('kind', 'automation')}s/one{query}", document)


def with_key(document, place, key, value):
    node = changed = copy.deepcopy(document)
    for part in filter(None, place.split(".")):
        node = node[int(part) if part.isdigit() else part]
    node[key] = value
    return changed


def offered(server, document):
    """What the server says that it expected in place of `FAR_OFF`; None if it lists nothing."""
    for error in try_saving(server, document).json().get("errors", []):
        if found := re.search(f"`{FAR_OFF}`; expected one of: (.*)", error["message"]):
            return set(found[1].split(", "))
    return None


def forbids(schema, document, key):
    """Whether the schema objects to the key itself, which must hold `FAR_OFF`."""
    return any(
        (error.validator is None and error.instance == FAR_OFF)
        or ("propertyNames" in error.schema_path and error.instance == key)
        for error in Draft7Validator(schema).iter_errors(document)
    )


def resolved(schema, node):
    return schema["definitions"][node["$ref"].rsplit("/", 1)[1]] if "$ref" in node else node


def test_it_is_a_schema_and_describes_every_key(schema):
    Draft7Validator.check_schema(schema)
    objects = {name: one for name, one in schema["definitions"].items() if "properties" in one}

    assert set(objects) == set(PLACES)
    for name, one in objects.items():
        assert one["additionalProperties"] is False
        for key, described in one["properties"].items():
            assert described["description"].endswith("."), f"{name}.{key}"
            # A comma in a YAML flow mapping would have cut the description, and made a key.
            assert None not in described.values(), f"{name}.{key}"


def test_it_lists_the_name_and_title_of_each_data_file(schema):
    def titles(folder):
        files = (ROOT / "runtime" / folder).glob("*.yaml")
        return {file.stem: yaml.safe_load(file.read_text())["title"] for file in files}

    def listed(node):
        return dict(zip(node["enum"], node["enumDescriptions"], strict=True))

    assert listed(schema["definitions"]["sender"]) == titles("webhook/senders")
    types = {"http": "Any HTTP API", "mcp": "MCP server", **titles("connectors/ready_made")}
    assert listed(schema["definitions"]["connector"]["properties"]["type"]) == types
    assert "x-one-of" not in str(schema)


def test_every_example_passes(schema):
    files = sorted((ROOT / "examples").glob("*.yaml"))
    assert len(files) > 10
    for file in files:
        for document in yaml.safe_load_all(file.read_text()):
            assert faults(schema, document) == [], file.name


def test_what_the_server_gives_back_passes(server, schema):
    for places in PLACES.values():
        for document, _ in places:
            labelled = {"$schema": server.url + "/schema.json", **document}
            view = expect(try_saving(server, labelled, ""), 200, 201)
            assert "$schema" not in view
            kind = {"kind": document.get("kind", "automation")}
            assert faults(schema, labelled) == faults(schema, {**kind, **view}) == [], view


def test_expressions_variables_and_called_automations_pass(server, schema):
    each = {"items": "{{= [1, 2] }}", "once_by": "{{= item }}", "steps": [SET]}
    for document in [
        {**MODEL, "base_url": "{{ vars.HOST }}/v1"},
        {**CONNECTOR, "base_url": "{{ vars.HOST }}"},
        {**MCP, "url": "{{ vars.HOST }}/mcp"},
        step(each=each, **{"if": "{{= 1 < 2 }}"}),
        step(wait={"for": "{{= 2 * 3 }}s"}),
        step(action={"connector": "shop", "tool": "list", "with": "{{= {page: 1} }}"}),
        step(agent={"prompt": "Go", "tools": ["automation:other"]}),
        step(state={"add": 7}),
        {**step(code="return 1"), "x-code-lines": {"steps[0].code": 9}},
    ]:
        expect(try_saving(server, document), 201)
        assert faults(schema, document) == [], document


def test_typical_mistakes_fail_as_they_do_on_the_server(server, schema):
    for document in MISTAKES:
        expect(try_saving(server, document), 422)
        assert faults(schema, document), document
    assert faults(schema, {"kind": "workflow"})


def test_each_object_has_exactly_the_keys_that_the_server_reads(server, schema):
    for name, places in PLACES.items():
        described = set(schema["definitions"][name]["properties"])
        read_anywhere = set(UNOFFERED.get(name, ()))
        for document, place in places:
            read = offered(server, with_key(document, place, FAR_OFF, 1))
            read_anywhere |= read
            for key in described - FORM_KEYS - UNOFFERED.get(name, set()):
                refused = forbids(schema, with_key(document, place, key, FAR_OFF), key)
                assert refused == (key not in read), f"{key} in {document}"
        assert described == read_anywhere, name


def refuses_at(server, document, key):
    errors = try_saving(server, document).json().get("errors", [])
    return any(re.search(rf"(^|\.){key}$", error["path"]) for error in errors)


def test_each_choice_has_exactly_the_values_that_the_server_reads(server, schema):
    checked = 0
    for name, places in PLACES.items():
        for key, described in schema["definitions"][name]["properties"].items():
            if key == "kind":
                continue
            choices = resolved(schema, described.get("anyOf", [described])[0]).get("enum", ())
            lists = [offered(server, with_key(*at, key, FAR_OFF)) for at in places]
            for value in set(choices).union(*filter(None, lists)):
                # A value may need other keys beside it, so only a fault at this one counts.
                refusals = [refuses_at(server, with_key(*at, key, value), key) for at in places]
                assert (value in choices) == (not all(refusals)), (name, key, value)
                checked += 1
    assert checked > 100


def test_every_key_that_the_readers_name_is_in_the_schema(schema):
    """This finds a new kind of object, or a key that the server takes without offering it."""
    not_of_definitions = ("sender.cpp", "connector_types.cpp", "settings.cpp")
    folders = (ROOT / "runtime/definition", ROOT / "runtime/steps")
    readers = [file for folder in folders for file in folder.rglob("*.cpp")]
    source = "".join(file.read_text() for file in readers if file.name not in not_of_definitions)
    named = set(re.findall(r'\.(?:get\w*|require|drop)\(\s*"([^"]+)"', source))
    objects = [schema["definitions"][name] for name in PLACES]
    patterns = [pattern for one in objects for pattern in one.get("patternProperties", ())]
    left = named.difference(*(one["properties"] for one in objects))

    assert len(named) > 100
    assert [key for key in left if not re.search("|".join(patterns), key)] == []
