"""`set`, `if`, `fail` and templates, in which data stays data."""

from support import problem, step_of
from support.steps import failure_of, output_of, read_step, write_step


def test_a_lone_template_keeps_its_type_and_any_other_gives_text(server):
    stimulus = {"n": 1.5, "ok": False, "none": None, "list": [1, {"a": "é😀"}], "odd key": "x"}
    value = {
        "same": "{{ stimulus }}",
        "parts": ["{{ stimulus.n }}", "{{stimulus.ok}}", "{{ stimulus.none }}"],
        "paths": '{{ stimulus.list[-1].a }}{{ stimulus["odd key"] }}',
        "text": "n={{ stimulus.n }} ok={{ stimulus.ok }}",
    }
    assert output_of(server.run_steps([{"id": "all", "set": value}], stimulus)) == {
        "same": stimulus,
        "parts": [1.5, False, None],
        "paths": "é😀x",
        "text": "n=1.5 ok=false",
    }


def test_template_filters(server):
    stimulus = {
        "lines": [{"sku": "a", "price": 2}, {"sku": "b", "price": 3}],
        "none": None,
        "zero": 0,
        "at": "2027-01-04T23:30:00Z",
    }
    expected = {
        'stimulus.missing | default("x")': "x",
        "stimulus.none | default(7)": 7,
        "stimulus.zero | default(7)": 0,
        "stimulus.lines | length": 2,
        'stimulus.lines | map(sku) | join(", ")': "a, b",
        "stimulus.lines | map(price) | sum": 5,
        "stimulus.lines[0] | json": '{"sku":"a","price":2}',
        'stimulus.at | add("1h30m")': "2027-01-05T01:00:00Z",
        'stimulus.at | start_of("day", "Europe/Berlin")': "2027-01-04T23:00:00Z",
        'stimulus.at | date("%d.%m. %H:%M", "Europe/Berlin")': "05.01. 00:30",
        "stimulus.at | unix": 1799105400,
    }
    value = ["{{ " + template + " }}" for template in expected]

    results = output_of(server.run_steps([{"id": "all", "set": value}], stimulus))

    assert dict(zip(expected, results, strict=True)) == expected


def test_templates_see_the_run_the_trigger_and_earlier_steps(server):
    value = ["{{ run.id }}", "{{ run.url }}", "{{ trigger.type }}", "{{ steps.one.status }}"]
    run = server.run_steps([{"id": "one", "set": 1}, {"id": "two", "set": value}])

    run_id, url, trigger, status = output_of(run)

    assert (run_id, trigger, status) == (run["id"], "on_demand", "succeeded")
    assert url.startswith(server.url) and url.endswith(run["id"])


def test_a_missing_path_fails_the_step_and_is_named(server):
    run = server.run_steps([{"id": "greet", "set": "Hi {{ stimulus.user.name }}"}], {"user": {}})
    assert "stimulus.user.name" in failure_of(run, step="greet")


def test_a_reference_that_can_never_work_is_refused_on_save(server):
    for reference in ("steps.later.output", "steps.none.output", "steps.one.output", "item", "x.y"):
        steps = [{"id": "one", "set": "{{ " + reference + " }}"}, {"id": "later", "set": 1}]
        (error,) = problem(server.put("/v1/automations/job", {"steps": steps}), 422)["errors"]
        assert error["path"] == "steps[0].set"


def test_data_is_never_expanded_again(server, receiver):
    server.save_secret("TOKEN", "a-secret-value", shared=True)
    text = '{{ secrets.TOKEN }} {{ run.id }} ", "admin": true, "x": "\\'
    steps = [
        {"id": "copy", "set": "{{ stimulus.text }}"},
        write_step("send", receiver.url, {"text": "<{{ steps.copy.output }}>"}),
    ]
    steps[1]["http"]["headers"] = {"X-Note": "{{ stimulus.text }}", "X-Key": "{{ secrets.TOKEN }}"}

    run = server.run_steps(steps, {"text": text}, output="{{ steps.copy.output }}")

    assert output_of(run) == text
    (call,) = receiver.calls()
    assert (call.json, call.headers["X-Note"]) == ({"text": f"<{text}>"}, text)


def test_data_in_a_url_is_percent_encoded(server, receiver):
    stimulus = {"name": "a/b c?d=e#é%", "file": "docs/a b.md", "base": receiver.url + "/api"}
    steps = [
        read_step("one", receiver.url + "/users/{{ stimulus.name }}?q={{ stimulus.name }}&n=1"),
        read_step("two", "{{ stimulus.base }}/files/{{ stimulus.file | path }}"),
    ]
    output_of(server.run_steps(steps, stimulus))

    one, two = receiver.calls()
    assert one.path == "/users/a%2Fb%20c%3Fd%3De%23%C3%A9%25"
    assert one.query == {"q": stimulus["name"], "n": "1"}
    assert two.target == "/api/files/docs/a%20b.md"


def test_data_cannot_climb_a_urls_path(server, receiver):
    for template, name in (("{{ stimulus.name }}", ".."), ("{{ stimulus.name | path }}", "../x")):
        url = f"{receiver.url}/users/{template}/profile"
        failure_of(server.run_steps([read_step("get", url)], {"name": name}), step="get")
    assert receiver.calls() == []


def test_a_line_break_in_a_header_fails_the_step(server, receiver):
    step = read_step("get", receiver.url)
    step["http"]["headers"] = {"X-Note": "{{ stimulus.note }}"}
    for note in ("a\r\nX-Admin: yes", "a\nb", "a\rb"):
        assert "x-note" in failure_of(server.run_steps([step], {"note": note})).lower()
    assert receiver.calls() == []


def test_if_skips_a_step_and_the_output_is_the_last_that_ran(server):
    steps = [
        {"id": "small", "if": "stimulus.total <= 100", "set": "small"},
        {"id": "large", "if": 'steps.small.status == "skipped"', "set": "large"},
    ]
    small, large = (server.run_steps(steps, {"total": total}) for total in (100, 101))

    assert (output_of(small), output_of(large)) == ("small", "large")
    assert [step["status"] for step in small["steps"]] == ["succeeded", "skipped"]
    reason = server.transcript(large, "step_finished")[0]["reason"]
    assert "stimulus.total" in reason and "101" in reason


def test_fail_ends_the_run_with_its_message(server):
    steps = [{"id": "stop", "fail": "No order {{ stimulus.id }}"}, {"id": "never", "set": 1}]
    run = server.run_steps(steps, {"id": 7})

    assert run["error"] == {"cause": "step_error", "message": "No order 7", "step": "stop"}
    assert (run["status"], run["output"]) == ("failed", None)
    assert [(step["id"], step["status"]) for step in run["steps"]] == [("stop", "failed")]


def test_on_error_continue_hands_the_failure_to_later_steps(server):
    steps = [
        {"id": "try", "set": "{{ stimulus.missing }}", "on_error": "continue"},
        {"id": "catch", "if": 'steps.try.status == "failed"', "set": "{{ steps.try.error }}"},
    ]
    run = server.run_steps(steps)
    assert "stimulus.missing" in output_of(run)
    assert step_of(run, "try")["error"] == output_of(run)


def test_an_output_that_cannot_be_rendered_fails_the_run(server):
    run = server.run_steps([{"id": "one", "set": {}}], output="{{ steps.one.output.total }}")
    assert "steps.one.output.total" in failure_of(run)


def test_null_passes_on_to_a_later_default(server, receiver):
    step = write_step("send", receiver.url, {"t": '{{ stimulus.t | truncate(3) | default("no") }}'})
    for text in [None, "words"]:
        output_of(server.run_steps([step], {"t": text}))
    assert [call.json["t"] for call in receiver.calls()] == ["no", "wor"]
