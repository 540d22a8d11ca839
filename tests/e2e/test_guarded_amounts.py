"""No spelling of an amount or an address gets round a guardrail, by any way of sending it."""

import json
import random
from urllib.parse import quote

import pytest

from controls import NEVER_ASK, act, form_of, key_of, raw, save_as, save_shop, set_workspace
from support import PATIENCE, Reply, expect
from support.agents import agent
from support.model import answer, tool, use
from support.steps import failure_of, output_of

CREDIT = {"name": "credit", "method": "POST", "path": "/credits"}
AT_MOST_100 = {
    "rule": "No credit above 100",
    "scope": {"tool": "shop.credit"},
    "match": "args.amount > 100",
}
SMALL = ["0", "7", "99.95", "100", "99.999999999999999999999"]


def large_texts(chance):
    """Texts that some service reads as more than 100, one of each kind."""
    whole = chance.randrange(101, 1000)
    millions = f"{chance.randrange(10**6, 10**9):,}"
    zero = ord(chance.choice("\u0660\u0966\uff10"))
    return [
        chance.choice(["$", "€", "USD ", "£ "]) + str(whole),
        str(whole) + chance.choice([" €", " kr", ",-", "f"]),
        chance.choice([" ", "\t", "\u00a0", "\u200b"]) + str(whole),
        chance.choice(["+", "00", "+0"]) + str(whole),
        f"{whole},{chance.randrange(10, 100)}",
        f"{chance.randrange(1, 100)}.{whole}",
        *(millions.replace(",", mark) for mark in ",. '_\u202f"),
        "".join(chr(zero + int(digit)) for digit in str(whole)),
        chance.choice(["Infinity", "NaN", hex(whole)]),
        *large_numbers(chance),
    ]


def large_numbers(chance):
    digit = chance.randrange(2, 10)
    return [
        str(chance.randrange(101, 1000)),
        f"{digit}{chance.choice(['e', 'E', 'e+'])}{chance.randrange(2, 300)}",
        f"{digit}e{chance.randrange(400, 9000)}",
        f"{digit}0000e-2",
        f"{digit}{'0' * chance.randrange(20, 400)}",
        f"100.{'0' * chance.randrange(16, 60)}{digit}",
    ]


def large_arguments(chance):
    """JSON objects, as text."""
    values = [*map(json.dumps, large_texts(chance)), *large_numbers(chance)]
    shapes = [
        '{"amount": [?]}',
        '{"amount": [1, ?]}',
        '{"amount": {"value": ?}}',
        '{"Amount": ?}',
        '{"amount": 1, "AMOUNT": ?}',
        '{"amount": 1, "amount": ?}',
        '{"amount": null, "total": ?}',
        '{"amount": true, "total": ?}',
        '{"total": ?}',
    ]
    return [f'{{"amount": {value}}}' for value in values] + [
        shape.replace("?", chance.choice(values)) for shape in shapes
    ]


@pytest.fixture
def member(server, receiver):
    """The key of a member, in a workspace whose admin has bounded credits."""
    save_shop(server, receiver, CREDIT)
    set_workspace(server, guardrails=[AT_MOST_100])
    return key_of(server, "member")


def run_with(server, key, stimulus):
    """Runs `job` on JSON text, whose numbers Python would round."""
    path = f"/v1/automations/job/runs?wait={PATIENCE}s"
    headers = {"Content-Type": "application/json"}
    return expect(server.post(path, data=stimulus.encode(), headers=headers, key=key), 200)


def assert_all_blocked(server, receiver, key, stimuli):
    for stimulus in stimuli:
        run = run_with(server, key, stimulus)
        assert receiver.calls() == [], stimulus
        failure_of(run, "guardrail")


def amount_in(call):
    if "amount" in call.query:
        return call.query["amount"]
    if "json" in call.headers["Content-Type"]:
        return json.loads(call.body, parse_float=str, parse_int=str)["amount"]
    if "multipart" in call.headers["Content-Type"]:
        return call.body.decode().split("\r\n\r\n")[1].split("\r\n")[0]
    return form_of(call)["amount"]


@pytest.mark.parametrize("way", ["action", "json", "form", "multipart", "query"])
def test_only_small_amounts_reach_the_service(server, receiver, member, way):
    whole = "{{ stimulus }}"
    url = receiver.url + "/credits"
    step = act("credit", whole) if way == "action" else raw("POST", url, **{way: whole})
    save_as(server, member, [step])

    assert_all_blocked(server, receiver, member, large_arguments(random.Random(way)))

    for amount in SMALL:
        for written in (amount, f'"{amount}"'):
            output_of(run_with(server, member, f'{{"amount": {written}}}'))
            assert amount_in(receiver.calls()[-1]) == amount
    assert len(receiver.calls()) == 2 * len(SMALL)


@pytest.mark.parametrize(
    ("content_type", "shapes"),
    [
        (
            "application/json",
            [
                '{"amount": 1, "id": 7, "amount": "?"}',
                '{"amount": "?", "amount": 1}',
                '{"amount": "?", "\\u0061mount": 1}',
                '{"amount": "?"} and more',
            ],
        ),
        (
            "application/x-www-form-urlencoded",
            ["amount=1&amount=?", "amount=?&amount=1", "amount=1&Amount=?", "amount[]=?"],
        ),
    ],
)
def test_a_small_amount_hides_no_large_one(server, receiver, member, content_type, shapes):
    sent = {"body": "{{ stimulus.body | raw }}", "headers": {"Content-Type": content_type}}
    save_as(server, member, [raw("POST", receiver.url + "/credits", query={"amount": 1}, **sent)])
    chance = random.Random(content_type)
    bodies = [
        shape.replace("?", json.dumps(text)[1:-1] if "json" in content_type else quote(text))
        for shape in shapes
        for text in chance.sample(large_texts(chance), 4)
    ]

    assert_all_blocked(server, receiver, member, [json.dumps({"body": body}) for body in bodies])

    small = '{"amount": 5}' if "json" in content_type else "amount=5"
    output_of(run_with(server, member, json.dumps({"body": small})))
    assert [call.body.decode() for call in receiver.calls()] == [small]


def test_an_agent_is_told_why_and_only_its_small_amounts_go(server, receiver, model, member):
    model.save_to(server)
    large = ['{"amount": "$500"}', *large_arguments(random.Random("agent"))]
    small = [f'{{"amount": {amount}}}' for amount in SMALL]
    turns = [(large + small)[start : start + 8] for start in range(0, len(large + small), 8)]
    model.says(*(use(*(tool("shop__credit", one) for one in turn)) for turn in turns), answer("ok"))
    save_as(server, member, [agent()])

    output_of(run_with(server, member, "{}"))

    assert sorted(map(amount_in, receiver.calls())) == sorted(SMALL)
    assert 'needs a number, but `args.amount` is "$500"' in model.requests()[1].results[0].text


def test_a_payment_must_say_its_amount_unless_the_rule_opts_out(server, receiver):
    save_shop(server, receiver)

    def run(match, *steps):
        rules = [{"rule": "At most 100", "match": match}]
        return server.run_steps(list(steps), guardrails=rules, autonomy=NEVER_ASK)

    blocked = run("args.amount > 100", act("note"), act("refund", {"Amount": 5}))
    message = failure_of(blocked, "guardrail", "refund")
    assert "`args.amount` is missing; did you mean `Amount`?" in message
    failure_of(run("args.amount > 100", act("refund", {"amount": None})), "guardrail")
    assert [call.path for call in receiver.calls()] == ["/notes"]

    opted_out = "args.amount exists and args.amount > 100"
    failure_of(run(opted_out, act("refund", {"Amount": 500})), "guardrail")
    output_of(run(opted_out, act("refund", {"order": 7})))
    assert [call.json for call in receiver.calls("/refunds")] == [{"order": 7}]


def test_a_nested_amount_may_be_written_flat(server, receiver):
    save_shop(server, receiver, encoding="form")
    for match in ("args.lines[0].cents > 100", 'args["lines[0][cents]"] > 100'):
        rules = {"guardrails": [{"rule": "At most 100", "match": match}], "autonomy": NEVER_ASK}
        for arguments in ({"lines[0][cents]": "$500"}, {"lines[0][Cent]": 500}):
            failure_of(server.run_steps([act("refund", arguments)], **rules), "guardrail")
        output_of(server.run_steps([act("refund", {"lines[0][cents]": 5})], **rules))
    assert [form_of(call) for call in receiver.calls()] == [{"lines[0][cents]": "5"}] * 2


@pytest.mark.parametrize(
    ("match", "allowed"),
    [
        ('args.to ends_with "@rival.example"', ["Ann@Us.example", ["a@us.example"]]),
        ('not (args.to ends_with "@us.example")', ["a@us.example", "a@us.example, b@us.example"]),
        ('not (args.to[*] ends_with "@us.example")', [["a@us.example", "b@us.example"]]),
    ],
)
def test_no_spelling_of_an_address_gets_round_a_rule(server, receiver, member, match, allowed):
    set_workspace(server, guardrails=[{"rule": "Not to rivals", "match": match}])
    save_as(server, member, [act("note", {"to": "{{ stimulus.to }}"})])
    rivals = [
        "Bob@RIVAL.example",
        "bob@rival.example ",
        "bob@rival.example\u00a0",
        ["a@us.example", "bob@rival.example"],
        "bob@rival.example, a@us.example",
        "Bob <bob@rival.example>",
    ]

    assert_all_blocked(server, receiver, member, [json.dumps({"to": to}) for to in rivals])

    for to in allowed:
        output_of(run_with(server, member, json.dumps({"to": to})))
    assert [call.json["to"] for call in receiver.calls()] == allowed


def test_a_block_does_not_quote_a_hidden_value(server, receiver, member):
    token = "tok-" + "a1b2c3" * 30
    fetch = raw("GET", receiver.on("/token", Reply(body={"access_token": token})))
    save_as(
        server,
        member,
        [fetch, act("credit", {"amount": "{{ steps.raw.output.body.access_token }}"})],
    )

    run = run_with(server, member, "{}")

    assert "`args.amount` is a hidden value" in failure_of(run, "guardrail")
    assert "a1b2c3" not in json.dumps([run, server.transcript(run)])
    assert receiver.calls("/credits") == []
