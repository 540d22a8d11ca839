"""Steps, conditions and calls work on true values. Masking is for what people and models see."""

import json

import pytest

from controls import act, loop, raw, save_shop, verdict
from hiding import assert_hidden
from people import add_member
from support import Reply, eventually, expect, step_of
from support.agents import agent, get_order, last_results, open_shop
from support.model import tool, use
from support.steps import failure_of, gate, output_of, read_step, write_step

LONG = "sk-live-9fK2mQ7xR4tV8wZ1bN6cD3hJ"
TOKEN = "ya29.a0AfB_byC7d2Lq9Xw4Rt6Zp1"
MASK = "********"


def echo(call):
    return Reply(body=call.json)


def with_key(step, name="KEY"):
    step["http"]["headers"] = {"X-Shop": "{{ secrets." + name + " }}"}
    return step


def test_a_credential_that_a_run_was_not_given_changes_nothing_in_it(server, receiver, model):
    model.save_to(server, api_key="none")
    steps = [
        read_step("get", receiver.on("/contact", Reply(body={"consent": "none"}))),
        {"id": "stop", "if": 'steps.get.output.body.consent == "none"', "fail": "No consent"},
        write_step("mail", receiver.url + "/mail"),
    ]

    run = server.run_steps(steps)

    assert failure_of(run, step="stop") == "No consent"
    assert step_of(run, "get")["output"]["body"] == {"consent": "none"}
    assert receiver.calls("/mail") == []


def test_a_model_whose_key_is_a_word_reads_and_writes_that_word(server, receiver, model):
    model.save_to(server, api_key="none")
    model.says("none")
    steps = [
        agent([], prompt="Consent is {{ stimulus.consent }}"),
        write_step("tell", receiver.url + "/tell", {"said": "{{ steps.work.output }}"}),
    ]

    output_of(server.run_steps(steps, {"consent": "none"}))

    assert MASK not in model.prompts()[0]
    assert receiver.calls()[0].json == {"said": "none"}


@pytest.mark.parametrize("is_used", [False, True])
def test_data_that_equals_a_secret_is_tested_and_sent_as_it_is(server, receiver, is_used):
    order = {"id": 154321, "total": 5432, "rate": 5432.5}
    server.save_secret("KEY", "5432")
    get = read_step("get", receiver.on("/order", Reply(body=order)))
    steps = [
        with_key(get) if is_used else get,
        {**gate(), "if": "steps.get.output.body.total > 1000"},
        write_step("pay", receiver.url + "/pay", "{{ steps.get.output.body }}"),
    ]

    run = server.run_steps(steps)
    assert receiver.calls("/pay") == []
    server.restart()
    server.approve(server.pending(run))
    run = server.wait_for(run, "succeeded")

    assert receiver.calls("/pay")[0].json == order
    assert step_of(run, "get")["output"]["body"] == {**order, "total": MASK if is_used else 5432}


@pytest.mark.parametrize("secret", [LONG, "hunter22"])
def test_a_member_learns_nothing_from_guesses_at_a_secret(server, secret):
    server.save_secret("KEY", secret)
    member = add_member(server, "member")
    guesses = [f"{secret[:length]}…" for length in range(1, len(secret))] + [secret[1:]]
    if secret != LONG:
        guesses.append(secret)

    run = member.run_steps([{"id": "echo", "set": "{{ stimulus }}"}], guesses)
    assert output_of(run) == run["stimulus"] == guesses

    # To name the secret is not to be given it.
    run = member.run_steps([with_key(read_step("get", "http://127.0.0.1:1/"))], guesses)
    failure_of(run, "not_configured")
    assert run["stimulus"] == guesses


def test_a_fetched_token_is_hidden_from_people_and_models_and_used_by_the_next_step(
    server, receiver, model
):
    model.save_to(server)
    grant = {"access_token": TOKEN, "token_type": "Bearer", "next_page_token": "CgwI4s3nBRC"}
    use_it = read_step("use", receiver.on("/me", lambda call: Reply(body=call.headers["X-As"])))
    use_it["http"]["headers"] = {"X-As": "me {{ steps.copy.output.kept }}"}
    steps = [
        read_step("login", receiver.on("/token", Reply(body=grant))),
        {"id": "copy", "set": {"kept": "{{ steps.login.output.body.access_token }}"}},
        {"id": "cut", "set": "{{ steps.login.output.body | json | truncate(35) }}"},
        gate(message="Go on with {{ steps.copy.output.kept | truncate(20) }}?"),
        use_it,
        agent([], prompt="{{ steps.login.output.body }} {{ steps.use.output.body }}"),
    ]

    run = server.run_steps(steps, title="in the clear")
    server.approve(server.pending(run))
    run = server.wait_for(run, "succeeded")

    assert receiver.calls("/me")[0].headers["X-As"] == f"me {TOKEN}"
    seen = add_member(server, "viewer").get_run(run)
    assert step_of(seen, "login")["output"]["body"] == {**grant, "access_token": MASK}
    assert grant["next_page_token"] in model.prompts()[0]
    assert TOKEN[:12] not in model.prompts()[0]
    assert_hidden(server, TOKEN[:12])
    server.assert_store_can_be_searched("in the clear")


@pytest.mark.parametrize(
    "body", [f"access_token={TOKEN}&scope=repo", f'Got {{"refresh_token": "{TOKEN}"}} today']
)
def test_a_token_inside_text_is_hidden_too(server, receiver, body):
    steps = [
        read_step("login", receiver.on("/token", Reply(body=body))),
        write_step("keep", receiver.url + "/keep", ["{{ steps.login.output.body }}"]),
    ]
    output_of(server.run_steps(steps))

    assert receiver.calls("/keep")[0].json == [body]
    assert_hidden(server, TOKEN)


def test_a_payload_that_quotes_a_secret_is_sealed_and_reaches_the_steps_whole(server, receiver):
    server.save_secret("KEY", LONG)
    payload = {"title": "x" * 90 + " " + LONG, "password": "pw", "note": "in the clear"}
    steps = [gate(), write_step("send", receiver.url + "/", "{{ stimulus }}")]
    for name, beside in {
        "direct": {},
        "debounced": {"debounce": {"for": "10ms", "key": "{{ stimulus.title }}"}},
        "picky": {"stimulus": {"type": "webhook", "filter": 'title == "other"'}},
    }.items():
        server.save(name, **{"stimulus": {"type": "webhook"}, "steps": steps, **beside})
        expect(server.deliver(server.webhook(name)["token"], payload), 202)
    (filtered,) = server.deliveries("picky")
    expect(server.post(f"/v1/deliveries/{filtered['id']}/replay"), 202)

    for approval in pending_approvals(server, 3):
        server.approve(approval)

    assert [call.json for call in receiver.wait_for(3)] == [payload] * 3
    assert server.get_run(server.runs("direct")[0])["stimulus"]["password"] == MASK
    assert_hidden(server, LONG[:9])
    server.assert_store_can_be_searched("in the clear")


def pending_approvals(server, count):
    def all_asked():
        found = server.approvals(status="pending")
        assert len(found) == count
        return found

    return eventually(all_asked, what=f"{count} approvals")


def test_pages_items_events_and_comments_keep_their_secrets_sealed_and_true(server, receiver):
    server.save_secret("KEY", LONG)
    second = receiver.on("/2", Reply(body=["plain"]))
    first = receiver.on("/1", Reply(body=[LONG], headers={"Link": f'<{second}>; rel="next"'}))
    sent = ["{{ steps.loop.output }}", "{{ steps.go.output }}", "{{ steps.gate.approval.comment }}"]
    steps = [
        raw("GET", first, paginate={}),
        loop("{{ steps.raw.output.body }}", {"id": "wrap", "set": {"it": "{{ item }}"}}),
        gate(),
        {"id": "go", "wait": {"event": "go"}},
        write_step("send", receiver.url + "/send", sent),
    ]

    run = server.run_steps(steps, title="in the clear")
    expect(server.send_event(run, "go", {"early": LONG}), 202)
    server.approve(server.pending(run), comment=f"use {LONG}")
    server.wait_for(run, "succeeded")

    assert receiver.calls("/send")[0].json == [
        [{"it": LONG}, {"it": "plain"}],
        {"early": LONG},
        f"use {LONG}",
    ]
    assert_hidden(server, LONG)
    server.assert_store_can_be_searched("in the clear")


def test_a_value_stays_hidden_after_its_secret_has_been_replaced(server, receiver):
    server.save_secret("KEY", LONG)
    steps = [
        read_step("get", receiver.on("/get", Reply(body={"old": LONG}))),
        gate(),
        write_step("send", receiver.on("/echo", echo), "{{ steps.get.output.body }}"),
    ]
    run = server.run_steps(steps)
    server.save_secret("KEY", "another-long-value-altogether")
    server.approve(server.pending(run))
    server.wait_for(run, "succeeded")

    assert receiver.calls("/echo")[0].json == {"old": LONG}
    assert_hidden(server, LONG)


@pytest.mark.parametrize(
    ("author", "token", "arrives"),
    [
        ("member", "{{ secrets.KEY }}", MASK),
        ("admin", LONG, MASK),
        ("admin", "{{ secrets.KEY }}", LONG),
    ],
)
def test_a_connector_cannot_hand_an_author_a_credential_that_they_may_not_read(
    server, receiver, author, token, arrives
):
    server.save_secret("KEY", LONG)
    save_shop(server, receiver, token=token)
    receiver.on("/orders/1", lambda call: Reply(body={"saw": call.headers["Authorization"][7:]}))
    steps = [
        act("get_order", {"id": 1}),
        write_step("out", receiver.url + "/out", "{{ steps.get_order.output }}"),
    ]

    run = add_member(server, author).run_steps(steps)

    output_of(run)
    assert receiver.calls("/out")[0].json == {"saw": arrives}
    assert ["credential" in one["message"] for one in run["warnings"]] == [True] * (arrives == MASK)
    assert_hidden(server, LONG)


def test_a_connectors_short_credential_is_hidden_in_its_reply_and_stays_true(server, receiver):
    save_shop(server, receiver, token="pin-7731")
    receiver.on("/orders/1", Reply(body={"code": "pin-7731"}))
    steps = [
        act("get_order", {"id": 1}),
        gate(),
        write_step("out", receiver.url + "/out", "{{ steps.get_order.output }}"),
    ]
    run = server.run_steps(steps)
    server.approve(server.pending(run))
    server.wait_for(run, "succeeded")

    assert receiver.calls("/out")[0].json == {"code": "pin-7731"}
    assert_hidden(server, "pin-7731")


def test_a_sensitive_steps_output_is_hidden_wherever_it_goes(server, receiver, model, events):
    model.save_to(server)
    people = [{"name": "Aoife Quill", "ssn": "078-05-1120", "age": 17, "pay": 4321}]
    got = "steps.get.output.body"
    steps = [
        read_step("get", receiver.on("/people", Reply(body=people)), sensitive=True),
        {"id": "adults", "if": f"{got}[0].age >= 18", "set": "yes"},
        {"id": "copy", "set": {"count": 1, "first": "{{ " + got + "[0] }}"}},
        loop(
            "{{ " + got + " }}",
            write_step("file", receiver.on("/file", echo), {"ssn": "{{ item.ssn }}", "kind": "w2"}),
            approval={"message": "File for {{ steps.copy.output.first.name }}?"},
        ),
        agent([], prompt="Greet {{ " + got + "[0].name }}"),
        {"id": "slip", "set": "{{ " + got + "[0].name | unix }}", "on_error": "continue"},
    ]

    run = server.run_steps(steps, output="{{ " + got + " }}", title="in the clear")
    server.approve(server.pending(run))
    run = server.wait_for(run, "succeeded")

    assert receiver.calls("/file")[0].json == {"ssn": "078-05-1120", "kind": "w2"}
    assert output_of(run) == step_of(run, "get")["output"] == MASK
    assert step_of(run, "copy")["output"] == {"count": 1, "first": MASK}
    assert "17" not in step_of(run, "adults")["reason"]
    told = json.dumps([events(4), model.prompts()])
    assert "Quill" not in told and "078-05" not in told
    assert_hidden(server, "Quill", "078-05-1120")
    server.assert_store_can_be_searched("in the clear")


def test_a_sensitive_agent_sees_its_own_results_and_nobody_else_does(server, receiver, model):
    model.save_to(server)
    open_shop(server, receiver)
    receiver.on("/orders/1", Reply(body={"patient": "Aoife Quill"}))
    model.says(use(get_order(1), reasoning="Is it Quill?"), "It is Quill.")
    steps = [
        agent(beside={"sensitive": True}),
        write_step("send", receiver.url + "/send", ["{{ steps.work.output }}"]),
    ]

    run = server.run_steps(steps)

    output_of(run)
    assert "Aoife Quill" in last_results(model)[0].text
    assert receiver.calls("/send")[0].json == ["It is Quill."]
    assert "Quill" not in json.dumps(server.items(f"/v1/threads/{run['thread_id']}/messages"))
    assert_hidden(server, "Quill")


def test_an_agent_cannot_pass_a_mask_on_as_if_it_were_the_value(server, receiver, model):
    model.save_to(server)
    open_shop(server, receiver)
    receiver.on("/orders/1", Reply(body={"access_token": TOKEN}))
    model.says(use(get_order(1)), use(tool("shop__add_note", {"text": MASK})), f"It is {MASK}")

    run = server.run_steps([agent()])

    assert TOKEN not in model.prompts()[-1]
    assert "hidden from you" in last_results(model)[-1].text
    assert receiver.calls("/notes") == []
    assert [MASK in one["message"] for one in run["warnings"]] == [True]


@pytest.mark.parametrize("again", ["retry", "replay"])
@pytest.mark.parametrize("editor", ["member", "admin"])
def test_an_earlier_runs_hidden_values_go_only_to_an_admins_version(
    server, receiver, editor, again
):
    login = read_step("login", receiver.on("/token", Reply(body={"access_token": TOKEN, "n": 1})))
    hook = {"type": "webhook"}
    server.save("job", stimulus=hook, steps=[login, {"id": "stop", "fail": "Not yet"}])
    expect(server.deliver(server.webhook("job")["token"], {"api_key": TOKEN, "n": 1}), 202)
    failed = server.finished(server.runs("job")[0])
    place, field = ("steps.login.output.body", "access_token")
    if again == "replay":
        place, field = "stimulus", "api_key"
    steps = [
        login,
        write_step("open", receiver.url + "/open", ["{{ " + place + ".n }}"]),
        write_step("out", receiver.url + "/out", [f"{{{{ {place}.{field} }}}}"]),
    ]
    person = add_member(server, editor)
    person.save("job", stimulus=hook, steps=steps)

    delivery = server.deliveries("job")[0]["id"]
    path = f"/v1/runs/{failed['id']}" if again == "retry" else f"/v1/deliveries/{delivery}"
    run = expect(person.post(f"{path}/{again}?wait=30s"), 200)

    assert receiver.calls("/open")[0].json == [1]
    assert [call.json for call in receiver.calls("/out")] == [[TOKEN]] * (editor == "admin")
    if editor == "member":
        assert "hidden value" in failure_of(run, step="out")
    assert_hidden(server, TOKEN)


def test_a_guardrail_tests_the_true_value_and_its_judge_sees_the_mask(server, receiver, model):
    server.save_secret("KEY", "5432")
    model.save_to(server)
    model.says(verdict(True))
    send = with_key(write_step("pay", receiver.url + "/pay", {"amount": "{{ stimulus.amount }}"}))
    rules = [{"rule": "At most 5000", "match": "args.body.amount > 5000"}]

    failure_of(server.run_steps([send], {"amount": 5432}, guardrails=rules), "guardrail")
    assert receiver.calls() == []

    output_of(server.run_steps([send], {"amount": 5432}, guardrails=[{"rule": "Be kind"}]))
    assert receiver.calls()[0].json == {"amount": 5432}
    prompt = model.prompts()[0].replace(receiver.url, "")  # The port may hold these digits.
    assert MASK in prompt and "5432" not in prompt
