"""Random JSON goes through random chains of steps, in a workspace with random credentials."""

import json
import random
import string

import pytest

from hiding import assert_hidden
from support import Reply, eventually
from support.api import ENDED
from support.steps import gate

CHAINS = 6
WORDS = ["none", "true", "null", "5432", "1000", "0", "EMPTY", "ollama", "admin", "id"]
ODD_TEXTS = [
    "",
    " ",
    "…",
    "********",
    'a "b" \\ c\n',
    "é漢😀",
    "{{ secrets.GIVEN_0 }}",
    "%41&=",
    "007",
]
FIELDS = ["id", "total", "access_token", "password", "token", "next_page_token", "a b", "é"]


class Number(str):
    """A number as it is spelt."""


def spell(value):
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, list):
        return "[" + ",".join(map(spell, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{spell(one)}" for key, one in value.items()) + "}"
    return json.dumps(value)


def read(body):
    return json.loads(body, parse_int=Number, parse_float=Number)


class Chance(random.Random):
    def text(self, length, letters=string.ascii_letters + string.digits):
        return "".join(self.choices(letters, k=length))

    def digits(self, length):
        return self.choice("123456789") + self.text(length - 1, string.digits)

    def credential(self):
        """None is so short that an id or a time could hold it by chance."""
        return self.choice(
            [
                self.digits(self.randint(11, 15)),
                self.text(self.randint(8, 15)),
                self.text(self.randint(16, 60)),
                f"sk-{self.text(12)}/{self.text(12)}+=",
            ]
        )

    def number(self):
        whole = self.choice(["0", self.digits(self.randint(1, 6)), self.digits(30)])
        fraction = self.choice(["", "", ".10", "." + self.text(self.randint(1, 25), string.digits)])
        return Number(self.choice(["", "-"] if whole != "0" else [""]) + whole + fraction)

    def leaf(self, planted):
        secret = self.choice(planted)
        is_number = secret.isdigit() and secret[0] != "0"
        return self.choice(
            [
                self.number(),
                self.choice([True, False, None, *ODD_TEXTS]),
                Number(secret) if is_number else secret,
                f"the key is {secret}, they say",
            ]
        )

    def value(self, planted, depth=3):
        kind, size = self.random() if depth else 1, self.randint(0, 4)
        if kind < 0.3:
            return [self.value(planted, depth - 1) for _ in range(size)]
        if kind < 0.7:
            names = self.sample(FIELDS + planted, size)
            return {name: self.value(planted, depth - 1) for name in names}
        return self.leaf(planted)


def echo(call):
    return Reply(body=call.body, headers={"Content-Type": "application/json"})


class Chain:
    """Each link takes the list at `self.path`, and leaves there the path of an equal one."""

    def __init__(self, chance, receiver, given):
        self.chance, self.url, self.given = chance, receiver.url, given
        self.steps, self.path, self.count = [], None, 0

    def http(self, route, path=None):
        self.count += 1
        headers = {f"X-Given-{n}": f"{{{{ secrets.GIVEN_{n} }}}}" for n in range(self.given)}
        body = {"json": {"v": "{{ " + path + " }}"}} if path else {}
        http = {"url": f"{self.url}/{route}", "headers": headers, **body}
        return {"id": f"s{self.count}", "http": http, **self.beside()}

    def set(self, path):
        self.count += 1
        return {"id": f"s{self.count}", "set": "{{ " + path + " }}", **self.beside()}

    def beside(self):
        return self.chance.choice([{}, {}, {}, {}, {"approval": True}, {"sensitive": True}])

    def add(self, step, inside=""):
        self.steps.append(step)
        self.path = f"steps.{step['id']}.output{inside}"

    def add_each(self):
        inner = [self.set("item")]
        if self.chance.random() < 0.5:
            call = self.http("echo", "item")
            inner = [call, self.set(f"steps.{call['id']}.output.body.v")]
        each = {"items": "{{ " + self.path + " }}", "steps": inner, "concurrency": 3}
        self.add({"id": f"each{self.count}", "each": each, **self.beside()})

    def add_link(self):
        kind, step_id = self.chance.choice("hhsseeam"), f"at{len(self.steps)}"
        if kind == "h":
            self.add(self.http("echo", self.path), ".body.v")
        elif kind == "s":
            self.add(self.set(self.path))
        elif kind == "e":
            self.add_each()
        elif kind == "a":
            self.steps.append(gate(step_id, message="Is {{ " + self.path + " }} right?"))
        else:
            self.steps.append({"id": step_id, "agent": {"prompt": "Read {{ " + self.path + " }}"}})


def approve_to_the_end(server, run):
    def has_ended():
        for approval in server.approvals(run=run["id"], status="pending"):
            server.approve(approval)
        return server.get_run(run)["status"] in ENDED

    eventually(has_ended, what="the run to end")
    server.wait_for(run, "succeeded")


@pytest.mark.parametrize("seed", range(5))
def test_what_arrives_is_what_was_fetched_and_no_credential_shows(server, receiver, model, seed):
    chance = Chance(seed)
    given = [chance.credential() for _ in range(4)]
    others = [chance.credential() for _ in range(4)] + WORDS
    for name, secrets in {"GIVEN": given, "OTHER": others}.items():
        for number, secret in enumerate(secrets):
            server.save_secret(f"{name}_{number}", secret)
    model.save_to(server, api_key=chance.choice(WORDS))
    receiver.on("/echo", echo)

    for number in range(CHAINS):
        rows = [chance.value(given + others) for _ in range(4)] + [chance.choice(given)]
        kind = {"Content-Type": "application/json"}
        receiver.on(f"/from-{number}", Reply(body=spell(rows), headers=kind))
        chain = Chain(chance, receiver, len(given))
        chain.add(chain.http(f"from-{number}"), ".body")
        for _ in range(chance.randint(2, 7)):
            chain.add_link()
        chain.add(chain.http(f"to-{number}", chain.path))

        server.save(f"chain-{number}", steps=chain.steps, title="in the clear")
        approve_to_the_end(server, server.start_run(f"chain-{number}"))

        (arrived,) = receiver.calls(f"/to-{number}")
        assert spell(read(arrived.body)["v"]) == spell(rows), chain.steps
        assert [arrived.headers[f"X-Given-{n}"] for n in range(len(given))] == given

    hidden = given + [secret for secret in others if len(secret) >= 16]
    assert not [secret for secret in hidden if secret in "".join(model.prompts())]
    assert_hidden(server, *hidden)
    server.assert_store_can_be_searched("in the clear")
