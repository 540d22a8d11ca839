"""`code` steps: their results, logs and errors, and what they cannot keep or change."""

from controls import loop
from flows import MASK, bodies, code, logs_of, post, refusal, value, when
from hiding import assert_hidden
from support import Reply, expect, problem, step_of
from support.steps import failure_of, gate, output_of, read_step

WITH_LINES = """\
steps:
  - id: first
    code: |
      const n = stimulus.n;

      if (n === 1) throw new Error("one");
      return n;
  - id: second
    code: if (stimulus.n === 2) null.x; return 0
  - id: third
    code: |-
      throw new RangeError("three")
"""


def test_numbers_are_exact_on_the_way_in_and_out(server, receiver):
    usage = '[{"id": 9007199254740993, "units": 1005}, {"id": 2, "units": 1}]'
    url = receiver.on("/usage", Reply(body=usage, headers={"Content-Type": "application/json"}))
    source = """
        const price = new Decimal("0.001");
        return steps.usage.output.body
          .map(row => ({id: row.id, kind: typeof row.id, sum: price.times(row.units)}))
          .filter(line => line.sum.gte(1));
    """
    steps = [
        read_step("usage", url),
        code("lines", source),
        post(receiver, "send", "{{ steps.lines.output }}"),
    ]

    output_of(server.run_steps(steps))

    (sent,) = receiver.calls("/send")
    assert sent.body == b'[{"id":9007199254740993,"kind":"bigint","sum":1.005}]'
    for source, named in [
        ("return {lines: [{total: 0 / 0}]}", "lines[0].total"),
        ("return {name: stimulus.name}", "name"),
        ("stimulus.n + 1", "`return`"),
    ]:
        assert named in failure_of(server.run_steps([code("unfit", source)]), step="unfit")


def test_errors_name_the_definitions_line(server):
    path = "/v1/automations/job"
    broken = problem(server.put_yaml(path, WITH_LINES.replace("return n;", "return n n;")), 422)
    expect(server.put_yaml(path, WITH_LINES), 201)
    server.restart()

    assert [(one["path"], one["line"]) for one in broken["errors"]] == [("steps[0].code", 7)]
    assert failure_of(server.run("job", {"n": 1}), step="first") == "line 6: Error: one"
    assert failure_of(server.run("job", {"n": 2}), step="second").startswith("line 9: TypeError")
    assert failure_of(server.run("job", {"n": 3}), step="third").startswith("line 12: RangeError")
    expect(server.put_yaml(path, "# A comment moves the code.\n" + WITH_LINES), 200)
    assert failure_of(server.run("job", {"n": 1})).startswith("line 7:")
    file = server.home / "broken.yaml"
    file.write_text("name: job\n" + WITH_LINES.replace("return n;", "return n n;"))
    checked = server.cli("validate", file, check=False)
    assert checked.returncode != 0
    assert "broken.yaml:8" in checked.stdout + checked.stderr


def test_saving_checks_what_it_reads_and_lets_it_have_its_own_names(server):
    own = """
        const run = 1, steps = [2];
        let sum = run + steps.length;
        for (const [index, item] of [{n: 4}].entries()) sum += item.n + index;
        return sum;
    """
    (warning,) = server.save("job", steps=[code("one", "return '{{ stimulus.n }}'")])["warnings"]

    assert "no templates" in warning["message"]
    assert output_of(server.run("job", {"n": 1})) == "{{ stimulus.n }}"
    assert output_of(server.run_steps([code("own", own)])) == 6
    assert "secret" in refusal(server, [code("one", "return secrets.KEY")])
    assert "a minute" in refusal(server, [code("one", "return 1", timeout="2m")])
    assert "steps[0].code" in refusal(server, [code("one", "}); (function () {")])
    server.save_secret("KEY", "a secret of some length", shared=True)
    roundabout = code("one", "return eval('typeof secr' + 'ets') + typeof globalThis.secrets")
    assert output_of(server.run_steps([roundabout])) == "undefinedundefined"


def test_logs_go_to_the_transcript_once_and_in_order(server):
    steps = [
        code("first", "console.log('one', {n: 1}); console.error('two'); return 1"),
        code(
            "quiet", "console.log('private' + ' words'); return 'private' + ' sum'", sensitive=True
        ),
        code("skipped", "console.log('never'); return 0", **when("stimulus.n == 1")),
        code("last", "console.log('three'); throw 'up'"),
        code("later", "console.log('never'); return 0"),
    ]

    run = server.run_steps(steps, {"n": 0})

    assert "up" in failure_of(run, step="last")
    first, *others = logs_of(server, run)
    assert first[0] == "first"
    assert first[1].startswith("one {")
    assert others == [("first", "two"), ("last", "three")]
    assert step_of(run, "quiet")["output"] == MASK
    assert_hidden(server, "private words", "private sum")


def test_steps_in_a_row_see_what_was_stored(server, receiver):
    chain = [
        code("a", "if (item === 2) throw new Error('two'); return {n: item}", on_error="continue"),
        code("b", "const a = steps.a.output; if (a) a.n *= 10; return a?.n ?? 'none'"),
        code("c", "return [steps.a.output?.n ?? null, steps.b.output, steps.a.status]"),
    ]
    chain[0] |= when("item != 3")
    steps = [
        code("id", "return uuid()"),
        code("same", "return steps.id.output"),
        loop([1, 2, 3, 4], *chain),
        gate(),
        post(receiver, "send", "{{= [steps.id.output, steps.same.output, steps.loop.output] }}"),
    ]
    run = server.run_steps(steps)
    server.restart()
    server.approve(server.pending(run))

    run = server.finished(run)

    made = step_of(run, "id")["output"]
    items = [
        [1, 10, "succeeded"],
        [None, "none", "failed"],
        [None, "none", "skipped"],
        [4, 40, "succeeded"],
    ]
    assert bodies(receiver) == [[made, made, items]]
    assert [warning["step"] for warning in run["warnings"]] == ["loop[1].a"]


def test_nothing_that_a_script_leaves_reaches_another(server):
    look = """
        const seen = [globalThis.left ?? null, [].left ?? null, Decimal.precision,
                      JSON.stringify(1), stimulus.list.length];
    """
    leave = """
        globalThis.left = Array.prototype.left = 1;
        Decimal.set({precision: 2});
        JSON.stringify = () => "mine";
        stimulus.list.push(0);
    """
    source = f"{look}{leave}return seen;"
    server.save("job", steps=[loop([1, 2, 3], code("a", source), code("b", source))])
    stimulus = {"list": list(range(2000))}

    first, second = (output_of(server.run("job", stimulus)) for _ in range(2))

    precision = first[0][2]
    assert precision > 2
    assert first == second == [[None, None, precision, "1", 2000]] * 3


def test_large_values_go_in_and_come_out_whole(server, receiver):
    rows = [{"id": n, "text": f"{n:04} é " * 40} for n in range(4000)]
    steps = [
        read_step("get", receiver.on("/rows", Reply(body={"rows": rows, "rate": 3}))),
        code("turned", "return steps.get.output.body.rows.toReversed()", timeout="20s"),
        loop(
            "{{= Array.from({length: 600}, (_, n) => n) }}",
            value("one", "{{= item * steps.get.output.body.rate }}"),
        ),
        post(
            receiver, "send", {"rows": "{{ steps.turned.output }}", "n": "{{ steps.loop.output }}"}
        ),
    ]

    output_of(server.run_steps(steps))

    assert bodies(receiver, "/send") == [{"rows": rows[::-1], "n": list(range(0, 1800, 3))}]
