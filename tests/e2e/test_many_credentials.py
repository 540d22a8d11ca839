"""A run costs no more for the credentials that its workspace holds."""

import random
import string
from pathlib import Path

from support import at_once
from support.steps import output_of

SAVERS, EACH = 10, 100
RUNS = 50


def processor_ticks(server):
    """Unlike the time on a clock, this hardly grows with the machine's other work."""
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    user, system = fields[11:13]
    return int(user) + int(system)


def test_a_thousand_credentials_do_not_slow_a_run_that_echoes_25_kb(make_embedded_server):
    server = make_embedded_server()
    chance = random.Random(1)

    def word(length):
        return "".join(chance.choices(string.ascii_letters, k=length))

    secrets = [word(32) for _ in range(SAVERS * EACH)]
    rows = [{"id": number, "note": word(100)} for number in range(200)]
    server.save("job", steps=[{"id": "echo", "set": "{{ stimulus }}"}])

    def cost_of_runs():
        server.run("job", rows)  # Pays for whatever is prepared only once.
        began = processor_ticks(server)
        for _ in range(RUNS):
            assert output_of(server.run("job", rows)) == rows
        return processor_ticks(server) - began

    def save_share(saver):
        for number in range(saver, len(secrets), SAVERS):
            server.save_secret(f"KEY_{number}", secrets[number])

    with_none = cost_of_runs()
    at_once(SAVERS, save_share)

    assert cost_of_runs() < 3 * with_none + 10
    assert output_of(server.run("job", secrets[::100])) == ["********"] * 10
