"""Input past a stated limit gets a clear refusal, and the server goes on serving."""

import gzip

from support import Reply, expect, problem
from support.steps import failure_of, output_of, read_step

MEGABYTE = 1024 * 1024
BODY_LIMIT = 26 * MEGABYTE
JSON = {"Content-Type": "application/json"}
RUNS = "/v1/automations/job/runs?wait=30s"


def test_a_body_may_have_26_mb_after_inflating(server):
    server.save("job", steps=[{"id": "ok", "set": True}])

    def body(size):
        return b'{"n":1' + b" " * (size - 7) + b"}"

    assert expect(server.post(RUNS, data=body(BODY_LIMIT), headers=JSON), 200)["stimulus"]["n"] == 1
    too_large = body(BODY_LIMIT + 1)
    assert "26" in problem(server.post(RUNS, data=too_large, headers=JSON), 413)["detail"]
    zipped = {**JSON, "Content-Encoding": "gzip"}
    problem(server.post(RUNS, data=gzip.compress(too_large, 1), headers=zipped), 413)
    assert len(server.runs("job")) == 1


def test_json_may_nest_128_deep(server):
    server.save("job", steps=[{"id": "wrap", "set": {"inner": "{{ stimulus }}"}}])

    def nested(depth):
        return "[" * depth + "]" * depth

    run = expect(server.post(RUNS, data=nested(128), headers=JSON), 200)
    for depth in (129, 100_000):
        assert "128" in problem(server.post(RUNS, data=nested(depth), headers=JSON), 400)["detail"]

    server.restart()
    assert str(server.get_run(run)["stimulus"]) == nested(128)
    assert server.get_run(run) == run
    assert server.transcript(run)[-1]["type"] == "run_finished"


def test_broken_json_names_its_fault(server):
    server.save("job", steps=[{"id": "ok", "set": True}])
    assert "JSON" in problem(server.post(RUNS, data='{"n": ', headers=JSON), 400)["detail"]
    assert server.runs("job") == []


def test_a_definition_may_have_500_steps(server):
    steps = [{"id": f"s{index}", "set": index} for index in range(501)]

    assert output_of(server.run_steps(steps[:500])) == 499
    nested = [{"id": "loop", "each": {"items": [1], "steps": steps[:500]}}]
    for too_many in (steps, nested):
        refusal = problem(server.put("/v1/automations/job", {"steps": too_many}), 422)
        assert "500" in refusal["errors"][0]["message"]


def test_a_definition_may_have_1_mb_with_its_aliases_expanded(server):
    levels = "".join(
        f"      l{level + 1}: &l{level + 1} [{', '.join([f'*l{level}'] * 9)}]\n"
        for level in range(12)
    )
    start = "steps:\n  - id: big\n    set:\n"
    for text in (
        f"{start}      l0: &l0 laughter\n{levels}",
        f"{start}      text: {'x' * MEGABYTE}\n",
    ):
        refusal = problem(server.put_yaml("/v1/automations/job", text), 422)
        assert "1 MB" in refusal["errors"][0]["message"]
    for text in (f"{start}      self: &self [*self]\n", f"{start}      deep: {'[' * 100_000}\n"):
        problem(server.put_yaml("/v1/automations/job", text), 422)


def test_a_reply_past_26_mb_fails_the_step(server, receiver):
    huge = b"x" * (BODY_LIMIT + 1)
    zipped = Reply(body=gzip.compress(huge, 1), headers={"Content-Encoding": "gzip"})
    for path, reply in (("/plain", Reply(body=huge)), ("/zipped", zipped)):
        run = server.run_steps([read_step("fetch", receiver.on(path, reply))])
        assert "26" in failure_of(run, step="fetch")
        assert len(receiver.calls(path)) == 1


def test_an_output_past_26_mb_fails_the_step(server):
    for value in (["{{ stimulus.text }}"] * 27, "{{ stimulus.text }}" * 27):
        run = server.run_steps([{"id": "grow", "set": value}], {"text": "x" * MEGABYTE})
        assert "26" in failure_of(run, step="grow")


def loop_over_items(steps):
    return [{"id": "loop", "each": {"items": "{{ stimulus.items }}", "steps": steps}}]


def test_an_each_may_have_10000_items(server):
    server.save("job", steps=loop_over_items([{"id": "copy", "set": "{{ item }}"}]))
    items = list(range(10_000))

    assert output_of(server.run("job", {"items": items})) == items
    message = failure_of(server.run("job", {"items": [*items, 0]}), step="loop")
    assert "10000" in message.replace(",", "")


def test_a_run_may_take_100000_steps(server):
    steps = loop_over_items([{"id": f"s{index}", "set": 0} for index in range(101)])
    server.save("job", steps=steps)

    response = server.post("/v1/automations/job/runs?wait=4m", {"items": [0] * 1000}, timeout=300)

    assert "100000" in failure_of(expect(response, 200)).replace(",", "")
