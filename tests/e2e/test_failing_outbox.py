"""A run waits no longer than its wall clock for a ledger or a thread whose decisions throw."""

import pytest

from support import eventually
from support.caps import CAPPED_FLAGS, capped
from support.steps import failure_of, output_of
from threads import YEARLY, idle

# The table and the family of the row that each reads.
ROWS = {"ledger": ("churning", 0x48), "thread": ("kept", 0x10)}


@pytest.mark.parametrize("broken", ROWS)
def test_the_message_is_tried_again_and_the_run_ends_in_time(make_cluster, receiver, broken):
    with capped(make_cluster(*CAPPED_FLAGS, size=1)) as server:
        pay = {"id": "pay", "http": {"url": receiver.url, "cost_usd": 0.01}}
        stimulus = {**YEARLY, "thread": "continue"}
        server.save("job", stimulus=stimulus, steps=[pay])
        idle(server, first := server.finished(server.start_run("job")))
        server.save("job", stimulus=stimulus, steps=[pay], budget={"wall_clock": "1s"})
        eventually(lambda: server.items("/v1/admin/outbox") == [])

        def change_rows(value):
            table, family = ROWS[broken]
            assert server.stop() == 0
            server.database.sql(
                f"update reeve.{table} set value = {value} where get_byte(key, 1) = {family}"
            )
            server.start()

        change_rows(r"'\xff'::bytea || value")
        failure_of(server.run("job"), "wall_clock_cap")
        failures = server.log.count("a decision failed")
        eventually(lambda: server.log.count("a decision failed") > failures + 1)
        assert len(receiver.calls()) == 1

        change_rows("substring(value from 2)")
        eventually(lambda: server.items("/v1/admin/outbox") == [])
        idle(server, first)
        server.save("job", stimulus=stimulus, steps=[pay])
        output_of(server.finished(server.start_run("job")))
        eventually(lambda: server.read("/v1/usage")["reserved_usd"] == 0)
