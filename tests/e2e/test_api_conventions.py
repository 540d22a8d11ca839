"""What holds on every route: keys, problems, paging, idempotency, versions and numbers."""

import stat

from support import Reply, at_once, expect, problem, step_of
from support.steps import gate, output_of, write_step

ECHO = [{"id": "echo", "set": "{{ stimulus }}"}]


def test_everything_under_v1_needs_a_key(server):
    server.save("job", stimulus={"type": "webhook"}, steps=ECHO)
    routes = [
        ("GET", "/v1/automations"),
        ("GET", "/v1/automations/job/webhook"),
        ("PUT", "/v1/secrets/KEY"),
        ("DELETE", "/v1/automations/job"),
        ("POST", "/v1/automations/job/runs"),
        ("GET", "/v1/runs"),
        ("GET", "/v1/approvals"),
        ("POST", "/v1/filters/test"),
    ]
    for key in (None, "wrong", server.key[:-1], server.key + "x", server.webhook("job")["token"]):
        for method, path in routes:
            response = server.request(method, path, key=key)
            problem(response, 401)
            assert response.headers["WWW-Authenticate"].startswith("Bearer")
    assert server.runs("job") == []


def test_health_and_the_api_description_are_open(server):
    assert expect(server.get("/healthz", key=None), 200) == {"status": "ok"}
    assert expect(server.get("/readyz", key=None), 200) == {"status": "ok"}
    assert "/v1/runs" in expect(server.get("/openapi.json", key=None), 200)["paths"]


def test_the_owner_key_is_private_stored_hashed_and_lasts(server):
    key, key_file = server.key, server.data / "owner.key"
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert server.files_holding(key) == [key_file]

    server.restart()

    expect(server.get("/v1/runs", key=key), 200)
    assert key not in server.log


def test_the_owner_key_can_be_supplied(make_server):
    server = make_server(env={"REEVE_OWNER_KEY": "a-key-of-my-own"})
    expect(server.get("/v1/runs", key="a-key-of-my-own"), 200)
    assert server.files_holding("a-key-of-my-own") == []


def test_unknown_things_are_404_problems(server):
    run = server.run_steps(ECHO)
    near_miss = run["id"][:-1] + ("1" if run["id"].endswith("0") else "0")
    for path in (
        "/nothing",
        "/v1/nothing",
        "/v1/automations/nothing",
        "/v1/automations/nothing/versions",
        "/v1/automations/%FF%00",
        "/v1/models/nothing",
        "/v1/secrets/NOTHING",
        "/v1/runs/run_nothing",
        f"/v1/runs/{near_miss}",
        f"/v1/runs/{near_miss}/transcript",
        f"/v1/runs/{near_miss}/stream",
        f"/v1/approvals/{run['id']}",
        "/v1/deliveries/dlv_nothing",
    ):
        problem(server.get(path), 404)
    for path in (
        "/v1/automations/nothing/runs",
        "/v1/automations/nothing/pause",
        f"/v1/runs/{near_miss}/cancel",
        f"/v1/runs/{near_miss}/retry",
        "/v1/approvals/apr_nothing/approve",
    ):
        problem(server.post(path), 404)
    problem(server.delete("/v1/automations/nothing"), 404)


def test_a_wrong_method_names_the_right_ones(server):
    response = server.post("/v1/automations/job")
    problem(response, 405)
    assert {"GET", "PUT", "DELETE"} <= set(response.headers["Allow"].replace(",", " ").split())


def test_a_bad_query_value_is_400_and_is_named(server):
    run = server.run_steps(ECHO)
    for query in ("limit=0", "limit=-1", "limit=1001", "limit=x", "status=done", "cursor=%21%3F"):
        assert query.split("=")[0] in problem(server.get(f"/v1/runs?{query}"), 400)["detail"]
    for query in ("wait=soon", "wait=11m"):
        assert "wait" in problem(server.get(f"/v1/runs/{run['id']}?{query}"), 400)["detail"]
        problem(server.post(f"/v1/automations/job/runs?{query}"), 400)
    assert len(server.runs("job")) == 1


def test_a_bad_definition_lists_every_fault_with_its_line(server):
    text = """name: job
titel: Job
steps:
  - id: first
    set: "{{ steps.second.output }}"
  - id: second
    if: stimulus.total >
    set: 1
  - id: third
    wait: {for: soon}
"""
    errors = problem(server.put_yaml("/v1/automations/job", text), 422)["errors"]

    assert [(error["path"], error["line"]) for error in errors] == [
        ("titel", 2),
        ("steps[0].set", 5),
        ("steps[1].if", 7),
        ("steps[2].wait.for", 10),
    ]
    assert "did you mean" in errors[0]["message"].lower()
    assert "title" in errors[0]["message"]
    problem(server.get("/v1/automations/job"), 404)


def test_what_is_no_definition_is_refused(server):
    for text in ("", "[1, 2]", "words", "steps: [", "name: other", "title: a\n---\ntitle: b"):
        assert problem(server.put_yaml("/v1/automations/job", text), 422)["errors"]
    problem(server.put("/v1/automations/Not_A_Name", {"steps": ECHO}), 422)
    assert server.items("/v1/automations") == []


def test_yaml_as_an_editor_saves_it_equals_json(server):
    saved = server.save("job", title="Café", steps=[{"id": "one", "set": ["no", "010", 1.5]}])
    text = '\ufeff---\r\ntitle: Café\r\nsteps:\r\n  - id: one\r\n    set: [no, "010", 1.5]\r\n'
    assert expect(server.put_yaml("/v1/automations/job", text), 200) == saved


def test_a_dry_run_checks_without_saving(server):
    path = "/v1/automations/job?dry_run=true"
    assert expect(server.put(path, {"steps": ECHO}), 201)["name"] == "job"
    problem(server.put(path, {"stepps": ECHO}), 422)
    problem(server.get("/v1/automations/job"), 404)


def test_lists_page_newest_first_without_gaps_while_they_grow(server):
    names = ["a", "b", "c"]
    for name in names:
        server.save(name, steps=ECHO)
    newest_first = [server.run(names[index % 3])["id"] for index in range(53)][::-1]

    first = server.read("/v1/runs")
    assert [run["id"] for run in first["items"]] == newest_first[:50]
    latest = server.run("a")["id"]
    rest = server.read("/v1/runs", cursor=first["next_cursor"], limit=3)

    assert [run["id"] for run in rest["items"]] == newest_first[50:]
    assert rest["next_cursor"] is None
    assert [run["id"] for run in server.runs(limit=7)] == [latest, *newest_first]
    assert [run["id"] for run in server.runs("b", limit=4)] == newest_first[::3]
    assert [one["name"] for one in server.items("/v1/automations", limit=1)] == names[::-1]
    assert server.read("/v1/models") == {"items": [], "next_cursor": None}


def start_with_key(server, key, body, name="job"):
    return server.post(f"/v1/automations/{name}/runs", body, headers={"Idempotency-Key": key})


def test_an_idempotency_key_names_one_run_also_after_a_restart(server):
    server.save("job", steps=ECHO)
    server.save("other", steps=ECHO)
    first = expect(start_with_key(server, "k", {"n": 1}), 202)

    for _ in range(2):
        assert expect(start_with_key(server, "k", {"n": 1}), 200, 202)["id"] == first["id"]
        problem(start_with_key(server, "k", {"n": 2}), 409)
        assert len(server.runs("job")) == 1
        server.restart()

    assert expect(start_with_key(server, "k2", {"n": 1}), 202)["id"] != first["id"]
    assert expect(start_with_key(server, "k", {"n": 2}, "other"), 202)["automation"] == "other"


def test_twenty_requests_at_once_with_one_key_start_one_run(server, receiver):
    server.save("job", steps=[write_step("pay", receiver.url)])

    runs = at_once(20, lambda _: expect(start_with_key(server, "k", {"n": 1}), 200, 202))

    (run,) = server.runs("job")
    assert {one["id"] for one in runs} == {run["id"]}
    server.wait_for(run, "succeeded")
    assert len(receiver.calls()) == 1


def test_a_refused_request_does_not_use_its_key_up(server):
    inputs = {"n": {"type": "integer", "required": True}}
    server.save("job", stimulus={"type": "on_demand", "inputs": inputs}, steps=ECHO)
    problem(start_with_key(server, "k", {}), 422)
    expect(start_with_key(server, "k", {"n": 1}), 202)


def test_other_posts_honour_the_idempotency_key_too(server):
    def twice(path, body=None):
        first, second = (
            expect(server.post(path, body, headers={"Idempotency-Key": "k"}), 200, 202)
            for _ in range(2)
        )
        return first, second

    server.save("job", stimulus={"type": "webhook"}, steps=[gate("one"), gate("two")])
    run = server.run("job")

    approve = f"/v1/approvals/{server.pending(run)['id']}/approve"
    first, second = twice(approve, {"comment": "yes"})
    assert first == second
    problem(server.post(approve, {"comment": "no"}, headers={"Idempotency-Key": "k"}), 409)

    server.pending(run)
    first, second = twice(f"/v1/runs/{run['id']}/cancel")
    assert first["status"] == second["status"] == "cancelled"

    first, second = twice(f"/v1/runs/{run['id']}/retry")
    assert first["id"] == second["id"] != run["id"]

    first, second = twice("/v1/runs/cancel", {"automation": "job"})
    assert first == second == {"count": 1}

    first, second = twice("/v1/automations/job/webhook/rotate")
    assert first == second == server.webhook("job")
    assert server.files_holding(first["token"]) == []


def test_if_match_refuses_a_stale_edit(server):
    def edit(title, version):
        return server.put("/v1/automations/job", {"title": title}, headers={"If-Match": version})

    problem(edit("Nothing is there yet", '"1"'), 412)
    tag = server.put("/v1/automations/job", {"title": "First"}).headers["ETag"]
    assert server.get("/v1/automations/job").headers["ETag"] == tag

    statuses = at_once(10, lambda index: edit(f"Editor {index}", tag).status_code)

    assert sorted(statuses) == [200] + [412] * 9
    view = server.automation("job")
    assert (view["version"], view["title"]) == (2, f"Editor {statuses.index(200)}")


def test_put_accepts_what_get_gave_and_changes_nothing(server, receiver, model):
    server.save_secret("TOKEN", "a-secret-value", shared=True)
    model.save_to(server, api_key="an-inline-key")
    server.save(
        "job",
        stimulus={"type": "webhook", "sender": "github", "signing_secret": "an-inline-secret"},
        concurrency={"limit": 2, "key": "{{ stimulus.n }}"},
        steps=[
            {"id": "think", "agent": {"prompt": "Think", "output_schema": {"type": "string"}}},
            {"id": "loop", "each": {"items": [1], "steps": [write_step("send", receiver.url)]}},
            gate(message="Go?", expires_after="90m"),
        ],
    )
    server.save("short", prompt="Think")
    server.run("job", {"n": 1})

    for path in ("automations/job", "automations/short", "models/default", "secrets/TOKEN"):
        before = server.read(f"/v1/{path}")
        assert expect(server.put(f"/v1/{path}", before), 200)["version"] == 1
        assert server.read(f"/v1/{path}") == before


def test_integers_keep_every_digit(server, receiver):
    numbers = [2**53 + 1, -(2**63), 2**64 - 1, 2**64, -(10**30) - 1]
    steps = [
        {"id": "wrong", "if": f"stimulus.ids[0] == {2**53}", "fail": "a digit was lost"},
        gate(),
        write_step("send", receiver.url + "/echo/{{ stimulus.ids[0] }}", "{{ stimulus.ids }}"),
        {"id": "text", "set": '{{ steps.send.output.body | join(" ") }}'},
        {"id": "literal", "if": f"stimulus.ids[2] == {2**64 - 1}", "set": numbers},
    ]
    receiver.on("/echo/9007199254740993", lambda call: Reply(body=call.json))
    run = server.run_steps(steps, {"ids": numbers})

    server.restart()
    server.approve(server.pending(run))

    run = server.finished(run)
    assert output_of(run) == run["stimulus"]["ids"] == receiver.calls()[0].json == numbers
    assert step_of(run, "text")["output"] == " ".join(map(str, numbers))
