"""`{{= }}` in every kind of template, and the filters `number` and `parse_time`."""

import json
import time

from controls import act, form_of, loop, make_dry_run, save_shop
from flows import (
    CARD,
    MASK,
    bodies,
    code,
    fail,
    hidden_card,
    logs_of,
    paths,
    post,
    refusal,
    value,
    when,
)
from hiding import assert_hidden
from support import Reply, expect, hold, step_of
from support.steps import QUICK_RETRY, failure_of, output_of, read_step

CHANCE = {"id": "{{= uuid() }}", "draw": "{{= Math.random() }}", "at": "{{= Date.now() }}"}


def test_a_result_is_escaped_for_its_place_in_a_request(server, receiver):
    text, said = 'a/b "c" & <d>,e', "{{= stimulus.parts.join('') }}"
    save_shop(server, receiver)

    def send(step_id, content_type=None, **fields):
        headers = {"Content-Type": content_type} if content_type else {}
        http = {"method": "POST", "url": f"{receiver.url}/{step_id}", "headers": headers}
        return {"id": step_id, "http": {**http, **fields}}

    place = {
        "url": f"{receiver.url}/users/{said}",
        "query": {"q": said, "n": "{{= [1, 2].length }}"},
        "headers": {"X-Said": said},
    }
    steps = [
        {"id": "place", "http": place},
        send("json", json={"said": said, "n": "{{= 6 * 7 }}", "in": ["{{= 1 }} of {{= [2] }}"]}),
        send("form", form={"said": said}),
        send("text", "application/json", body=f'{{"said": "{said}", "n": {{{{= 1 + 1 }}}}}}'),
        send("xml", "application/xml", body=f"<said>{said}</said>"),
        send("csv", "text/csv", body=f"1,{said}\n"),
        act("note", {"said": said}),
        read_step("climb", receiver.url + "/users/{{= '.'.repeat(2) }}/all"),
    ]

    run = server.run_steps(steps, {"parts": list(text)})

    assert "`..`" in failure_of(run, step="climb")
    first, as_json, as_form, as_text, as_xml, as_csv, note = receiver.calls()
    assert first.path == "/users/a%2Fb%20%22c%22%20%26%20%3Cd%3E%2Ce"
    assert (first.query, first.headers["X-Said"]) == ({"q": text, "n": "2"}, text)
    assert as_json.json == {"said": text, "n": 42, "in": ["1 of [2]"]}
    assert form_of(as_form) == note.json == {"said": text}
    assert as_text.json == {"said": text, "n": 2}
    assert b"&amp; &lt;d&gt;" in as_xml.body
    assert as_csv.body == b'1,"a/b ""c"" & <d>,e"\n'


def test_it_works_in_every_other_template(server, model):
    model.save_to(server)
    command = {"run": 'printf "%s " "$N"; cat', "env": {"N": "{{= 2 ** 5 }}"}, "stdin": "{{= 3 }}"}
    steps = [
        {"id": "command", "shell": command},
        {"id": "ask", "agent": {"prompt": "Count to {{= stimulus.n + 1 }}"}},
        {"id": "nap", "wait": {"for": "{{= stimulus.n }}ms"}},
        {"id": "past", "wait": {"until": "{{= add('2020-01-01T00:00:00Z', '1d') }}"}},
        {"id": "gate", "approval": {"message": "Send {{= stimulus.n * 2 }}?"}},
        loop("{{= [1, 2].map(n => n * stimulus.n) }}", value("one", "{{= item + index }}")),
        fail(message="{{= stimulus.n }} is odd", **when("{{= stimulus.n % 2 === 1 }}")),
    ]
    output = {"sum": "{{= steps.loop.output.reduce((a, b) => a + b) }}", "n": "{{ stimulus.n }}"}
    server.save("job", steps=steps, output=output)
    even, odd = server.run("job", {"n": 4}), server.run("job", {"n": 5})

    assert server.pending(even)["message"] == "Send 8?"
    for run in (even, odd):
        server.approve(server.pending(run))

    even = server.finished(even)
    assert output_of(even) == {"sum": 13, "n": 4}
    assert step_of(even, "command")["output"]["stdout"] == "32 3"
    assert step_of(even, "boom")["status"] == "skipped"
    assert "Count to <untrusted>5</untrusted>" in model.prompts()[0]
    assert failure_of(server.finished(odd), step="boom") == "5 is odd"


def test_it_ends_at_the_first_closing_braces_of_its_own(server):
    cases = {
        "{{= {a: {b: 1}} }}": {"a": {"b": 1}},
        "{{= {a: 1}}}": {"a": 1},
        """{{= "}}" + '}}' }}!""": "}}}}!",
        "{{= `}}${ {a: stimulus.n}.a }` }}": "}}6",
        "{{= 'a}}'.replace(/}}/, '') }}": "a",
        "{{= stimulus.n / 2 }}/{{= stimulus.n / 3 }}": "3/2",
        "{{= stimulus.n /* }} it's */ + 1 }}": 7,
        "{{= stimulus.n // it's plain }}": 6,
        "{{= stimulus.text }}": "{{= 1 }} {{ stimulus.n }}",
        "{{= null }}": None,
    }

    run = server.run_steps(
        [value("all", list(cases))], {"n": 6, "text": "{{= 1 }} {{ stimulus.n }}"}
    )

    assert output_of(run) == list(cases.values())


def test_a_script_gets_what_it_reads_however_that_is_spelt(server):
    stimulus = {"a": {"b": 1, "c": [1, 2], "length": 9, "größe": 3}, "key": "b", "text": "four"}
    cases = {
        "stimulus.a[stimulus.key]": 1,
        "stimulus['a']?.['c'].at(-1)": 2,
        "stimulus.a.größe": 3,
        "[stimulus.text.length, stimulus.a.c.length, stimulus.a.length]": [4, 2, 9],
        "stimulus.a.b + Object.keys(stimulus.a).length": 5,
        "stimulus.a.hasOwnProperty('c')": True,
        "stimulus.none?.deeper ?? stimulus.a.none ?? 'neither'": "neither",
        "({...stimulus}).key": "b",
        "({stimulus}).stimulus.key": "b",
        "(({a}) => a.b)(stimulus)": 1,
        "`${stimulus.key}${`${stimulus.a.b}`}`": "b1",
        "true ? stimulus.key : stimulus.text": "b",
        "eval('stim' + 'ulus.key')": "b",
        "\\u0073timulus.key": "b",
        "[3].map((item, index) => item + index)": [3],
        "steps['first-one'].output.n + steps['first' + '-one'].status": "7succeeded",
        "Object.keys(steps)": ["first-one"],
        "[trigger.type, run.id.length > 0]": ["on_demand", True],
    }
    steps = [
        value("first-one", {"n": 7}),
        value("all", {one: f"{{{{= {one} }}}}" for one in cases}),
    ]

    assert output_of(server.run_steps(steps, stimulus)) == cases


def test_what_cannot_work_is_refused_on_save(server):
    def fault(text, **beside):
        steps = [value("a-b", 1), value("one", text, **beside), value("later", 1)]
        return refusal(server, steps)

    assert fault("{{= 1 + }}").startswith("steps[1].set: in `{{= 1 + }}`")
    assert "}}" in fault("{{= {a: 1 }}")
    assert "secret" in fault("{{= secrets.KEY }}")
    assert "comes later" in fault("{{= steps.later.output }}")
    assert 'steps["a-b"]' in fault("{{= steps.a-b.output }}")
    assert "only in the steps of an `each`" in fault("{{= item.id }}")
    assert "unix" in fault("{{= stimulus.time | unix }}")
    assert "the whole" in fault(1, **when("{{= true }} and stimulus.n > 1"))
    assert "only in steps" in refusal(server, [value("one", 1)], run_title="{{= 1 }}")
    hook = {"type": "webhook", "filter": "{{= true }}"}
    assert refusal(server, [value("one", 1)], stimulus=hook).startswith("stimulus.filter")


def test_a_result_that_is_unfit_fails_the_step_before_any_call(server, receiver):
    def failure(json=None, **beside):
        return failure_of(server.run_steps([post(receiver, "send", json, **beside)]), step="send")

    assert "undefined" in failure({"n": "{{= stimulus.absent }}"})
    assert "NaN" in failure({"n": "costs {{= stimulus.absent * 2 }}"})
    assert "{{= stimulus.a.b }}" in failure({"ok": "{{= 1 }}", "n": "{{= stimulus.a.b }}"})
    assert "true or false" in failure(**when("{{= 1 }}"))
    assert receiver.calls() == []
    late = server.run_steps([value("one", 1)], output="{{= steps.one.output / 0 }}")
    assert "Infinity" in failure_of(late)


def test_time_and_chance_stay_as_the_approver_saw_them(server, receiver):
    held = hold()
    receiver.on("/send", 503, held, 200)
    body = {**CHANCE, "other": "{{= uuid() }}"}
    send = post(receiver, "send", body, approval=True, idempotent=True, retry=QUICK_RETRY)
    began = time.time()
    run = server.run_steps([send])
    seen = server.pending(run)
    server.restart()

    server.approve(seen)
    receiver.wait_for(2)
    server.restart()

    output_of(server.finished(run))
    first, *others = bodies(receiver)
    assert others == [first, first]
    assert first["id"] != first["other"]
    assert began - 1 <= first["at"] / 1000 <= receiver.calls()[0].time + 1
    assert all(str(first[key]) in json.dumps(seen["action"]) for key in ("id", "other", "at"))
    assert len(server.approvals()) == 1


def test_a_retried_run_repeats_a_doubtful_write_as_it_was(server, receiver):
    receiver.on("/send", hold(), 200)
    send = post(receiver, "send", CHANCE, idempotency_key="{{= uuid() }}", on_interrupt="retry")
    server.save("job", steps=[send])
    run = server.start_run("job")
    receiver.wait_for(1)
    expect(server.cancel(run), 200, 202)
    server.wait_for(run, "cancelled")

    output_of(expect(server.retry(run), 200))

    first, second = receiver.calls()
    assert (second.key, second.json) == (first.key, first.json)


def test_a_retried_loop_has_the_items_that_chance_gave_it(server, receiver):
    receiver.on("/send", 200, 400, 200)
    failed = server.run_steps(
        [loop("{{= [uuid(), uuid()] }}", post(receiver, "send", ["{{ item }}"]))]
    )

    output_of(expect(server.retry(failed), 200))

    first, second, again = bodies(receiver)
    assert first != second == again


def test_each_item_gets_its_own_results(server, receiver):
    receiver.on("/get", lambda call: Reply(body={"n": int(call.query["n"]) * 10}))
    inner = [
        read_step("get", receiver.url + "/get?n={{= item }}", **when("{{= item % 3 !== 0 }}")),
        code("sum", "console.log(item); return (steps.get.output?.body.n ?? 0) + index"),
        post(receiver, "send", {"n": "{{= item }}", "sum": "{{= steps.sum.output }}", **CHANCE}),
    ]
    items = list(range(1, 41))

    run = server.run_steps([loop(items, *inner, concurrency=4)])

    output_of(run)
    sent = sorted(bodies(receiver, "/send"), key=lambda body: body["n"])
    assert [body["sum"] for body in sent] == [(n * 10 if n % 3 else 0) + n - 1 for n in items]
    assert len({body["id"] for body in sent}) == len({body["draw"] for body in sent}) == 40
    assert sorted(logs_of(server, run)) == sorted((f"loop[{n - 1}].sum", str(n)) for n in items)


def test_a_hidden_value_reaches_the_service_and_nobody_else(server, receiver, model):
    model.save_to(server)
    number = "steps.card.output.body.number"
    receiver.on("/send", Reply(body={"echo": CARD}))
    body = {"spelt": f"{{{{= [...{number}].join('-') }}}}", "plain": "{{= 1 + 1 }}"}
    steps = [
        hidden_card(receiver),
        code("turn", f"const n = {number}; console.log(n, btoa(n)); return btoa(n)"),
        {"id": "ask", "agent": {"prompt": f"Check {{{{= btoa({number}) }}}}"}},
        post(receiver, "send", {**body, "turned": "{{= steps.turn.output }}"}, approval=True),
        code("throws", f"throw new Error('no good: ' + btoa({number}))"),
    ]
    spelt, turned = "-".join(CARD), "NDI0MjQyNDI0MjQyNDI0Mg=="
    run = server.run_steps(steps)
    server.approve(server.pending(run))

    run = server.finished(run)

    failure_of(run, step="throws")
    assert bodies(receiver, "/send") == [{"spelt": spelt, "plain": 2, "turned": turned}]
    assert step_of(run, "turn")["output"] == MASK
    assert turned not in model.prompts()[0]
    assert_hidden(server, CARD, spelt, turned)


def test_what_is_made_of_a_hidden_value_neither_misleads_nor_gives_it_away(server, receiver):
    card = "steps.card.output.body"
    made = {
        "half": f"{{{{= ({card}.limit ?? 0) / 2 }}}}",
        "text": f"{{{{= `**${{{card}.late ? 'yes' : 'no'}}**` }}}}",
        "order": f"{{{{= ({{amount: 5, ...({card}.late ? {{}} : {{discount: 1}})}}) }}}}",
        "same": f"{{{{= {card}.vip ? 'gold' : 'plain' }}}}",
    }
    steps = [
        hidden_card(receiver, limit=900, late=False, vip=True),
        value("made", made),
        post(receiver, "send", "{{ steps.made.output }}"),
    ]

    run = server.run_steps(steps)

    (sent,) = bodies(receiver, "/send")
    order = {"amount": 5, "discount": 1}
    assert sent == {"half": 450, "text": "**no**", "order": order, "same": "gold"}
    assert step_of(run, "made")["output"] == dict.fromkeys(made, MASK)


def test_a_dry_run_computes_what_it_can(server, receiver):
    steps = [
        code("total", "return 6 * 7"),
        post(receiver, "send", {"total": "{{= steps.total.output + 1 }}"}),
        value("needs", "{{= steps.send.output?.status ?? 'none' }}"),
        value("tests", 1, **when("{{= steps.send.status === 'succeeded' }}")),
        read_step("get", receiver.url + "/get/{{= steps.total.output }}"),
    ]
    server.save("job", steps=steps, output="{{= steps.needs.output }}")

    run = make_dry_run(server)

    assert (run["status"], run["output"], paths(receiver)) == ("succeeded", None, ["/get/42"])
    assert [step_of(run, one)["status"] for one in ("needs", "tests")] == ["skipped"] * 2
    (rehearsed,) = server.transcript(run, "rehearsed")
    assert "43" in json.dumps(rehearsed["action"])


def test_a_models_words_are_never_taken_for_its_data(server, model):
    model.save_to(server)

    def run_on(answer, source):
        model.says(answer)
        return server.run_steps([{"id": "ask", "agent": {"prompt": "Go"}}, code("use", source)])

    fenced = 'Here it is:\n```json\n{"ok": true, "list": [3, 4]}\n```'
    assert output_of(run_on('{"ok": true}', "const {ok} = steps.ask.output; return ok")) is True
    assert output_of(run_on(fenced, "return steps.ask.output.list[1]")) == 4
    assert output_of(run_on("Yes", "return steps.ask.output.toLowerCase()")) == "yes"
    for answer, source in [
        ("Yes", "return steps.ask.output.ok ? 1 : 0"),
        (fenced, "const {ok} = steps.ask.output; return ok ? 1 : 0"),
        ("Here:\n```json\n[3, 4]\n```", "return steps.ask.output[0]"),
    ]:
        assert "output_schema" in failure_of(run_on(answer, source), step="use")


def test_the_filters_number_and_parse_time(server, receiver):
    def sent(template, given):
        return server.run_steps([post(receiver, "send", {"v": template})], {"v": given})

    for filters, given, expected in [
        ("number", " 19.90 ", "19.90"),
        ("number", "-12345678901234567890123", "-12345678901234567890123"),
        ('parse_time("%d/%m/%Y %H:%M", "Europe/Dublin") | unix', "01/07/2027 13:00", "1814443200"),
        ('parse_time(unix_ms) | date("%F %T")', 1814443200000, '"2027-07-01 12:00:00"'),
        ("parse_time(rfc2822) | unix", "Thu, 1 Jul 2027 14:00:00 +0200", "1814443200"),
    ]:
        output_of(sent(f"{{{{ stimulus.v | {filters} }}}}", given))
        assert receiver.calls()[-1].body.decode() == f'{{"v":{expected}}}'
    for filters, given, cause in [
        ("number", "1,234", "comma"),
        ("number", "", "empty"),
        ('parse_time("%d/%m/%Y")', "30/02/2027", "no such day"),
        ('parse_time("%d/%m/%Y")', "01/02/2027 09:00", "left over"),
        ('parse_time("%F %H:%M", "Europe/Dublin")', "2027-03-28 01:30", "skip"),
    ]:
        assert cause in failure_of(sent(f"{{{{ stimulus.v | {filters} }}}}", given))
    assert "year" in refusal(server, [value("one", '{{ stimulus.v | parse_time("%H:%M") }}')])
