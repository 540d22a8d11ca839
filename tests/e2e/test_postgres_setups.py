"""PostgreSQL as it is often run: with a standby, with logical replication, and behind a pooler."""

import contextlib

from support import LOCAL_FLAGS, Postgres, at_once
from support.caps import CAPPED_FLAGS, capped
from support.pgbouncer import pooled
from support.steps import output_of, write_step

ECHO = [{"id": "echo", "set": "{{ stimulus }}"}]
# PgBouncer keeps the first name for each client, and the second setting ends with its transaction.
SESSION = """
    select name from pg_settings where source = 'session'
      and name not in ('application_name', 'transaction_isolation')
    union all select name from pg_prepared_statements"""


def test_a_url_may_name_the_standby_first(make_cluster):
    with (
        contextlib.closing(Postgres().start()) as primary,
        contextlib.closing(Postgres()) as standby,
    ):
        database = primary.new_database()
        standby.follow(primary)
        server = make_cluster(*CAPPED_FLAGS, size=1, start=False)
        (node,) = server.nodes
        node.settings["--store"] = database.url.replace("@", f"@127.0.0.1:{standby.port},")

        with capped(server.start()):
            assert output_of(server.run_steps(ECHO, {"n": 1})) == {"n": 1}
        assert server.stop() == 0

        primary.stop()
        node.launch()
        assert node.wait_for_exit() == 1
        assert "read-only" in node.log and "Connection refused" in node.log
        assert primary.password not in node.log


def test_every_table_has_a_key_also_in_a_database_that_lacked_one(make_cluster):
    server = make_cluster(*LOCAL_FLAGS, size=1)
    keyless = """
        select tablename from pg_tables where schemaname = 'reeve' and not exists (
          select from pg_constraint where conrelid = ('reeve.' || tablename)::regclass
          and contype = 'p')"""
    assert server.database.sql(keyless) == []
    server.stop()
    # A table that is published cannot be updated without a key.
    server.database.sql("""
        alter table reeve.about drop constraint about_pkey;
        create publication everything for all tables""")

    assert output_of(server.start().run_steps(ECHO, {"n": 1})) == {"n": 1}
    assert server.database.sql(keyless) == []


def test_it_works_behind_pgbouncer_and_leaves_nothing_in_the_sessions(make_cluster, receiver):
    server = make_cluster(*CAPPED_FLAGS, size=2, start=False)
    direct = server.database
    direct.sql(f"alter database {direct.name} set default_transaction_isolation = 'serializable'")

    with pooled(direct, sessions=3) as server.database, capped(server.start()):
        server.save("job", steps=[write_step("send", receiver.on("/send", 200)), *ECHO])
        payloads = [{"n": n, "text": str(n) * (400_000 if n < 2 else 10)} for n in range(12)]
        runs = at_once(12, lambda n: server.run("job", payloads[n]))

        assert [output_of(run) for run in runs] == payloads
        assert len(server.restart().runs("job")) == len(receiver.calls()) == 12
        server.cli("backup", server.home / "backup")
        assert server.stop() == 0
        # Each of these keeps its session for a while, so together they see all three.
        look = f"begin; {SESSION}; do 'begin perform pg_sleep(0.3); end'; commit"
        assert at_once(3, lambda _: server.database.sql(look)) == [[], [], []]
