"""A workspace with many credentials. `tools/bench growth` shows what they cost."""

import random
import string

import pytest

from support import at_once
from support.steps import output_of, write_step

SAVERS, SECRETS = 10, 1000


@pytest.mark.embedded_store("on a cluster, each of the thousand saves waits for every node")
def test_among_a_thousand_credentials_25_kb_arrive_as_sent(server, receiver):
    chance = random.Random(1)

    def word(length):
        return "".join(chance.choices(string.ascii_letters, k=length))

    secrets = [word(32) for _ in range(SECRETS)]
    rows = [{"id": number, "note": word(68), "key": secrets[5 * number]} for number in range(200)]

    def save_share(saver):
        for number in range(saver, SECRETS, SAVERS):
            server.save_secret(f"KEY_{number}", secrets[number])

    at_once(SAVERS, save_share)
    echo = {"id": "echo", "set": "{{ stimulus }}"}
    run = server.run_steps([write_step("send", receiver.url, "{{ stimulus }}"), echo], rows)

    assert [call.json for call in receiver.calls()] == [rows]
    assert output_of(run) == [{**row, "key": "********"} for row in rows]
