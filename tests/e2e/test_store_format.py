"""A store of format 1 is marked as format 2 before it is written, and not when it is only read."""

import tarfile
from pathlib import Path

import pytest

from commands import refused
from stores.setting import FOLDER, KEYS
from support import LOCAL_FLAGS
from support.own_network import in_own_network
from support.steps import output_of

# Taken by 0.1.0 under `KEYS`. It has the secret GREETING, and a run of `hello` that waits.
BACKUP = Path(__file__).parent / "backups" / "0.1.0.backup"
# The store's own row in a RocksDB log: its key, its size, the format byte and a count of 3 fields.
ABOUT = b"\xff\x01about"
TO_FORMAT_1 = "alter table reeve.nodes drop column format; update reeve.about set version = 1"
# How a node of 0.1.0 takes a lease.
OLD_LEASE = """insert into reeve.nodes values ('old', 'p', '', '', '0.1.0', '', 0, false,
               clock_timestamp() + interval '1 hour') on conflict do nothing"""


def files_of(server):
    return {path.name: path.read_bytes() for path in (server.data / "store").iterdir()}


def format_of_first_write(server):
    """Fails unless that write is the store's own row, and nothing else."""
    log = max((server.data / "store").glob("*.log")).read_bytes()
    before, _, row = log.partition(ABOUT)
    # The record's header, the write's number, its count of changes, a put, and the key's size.
    assert before[-6:] == b"\x01\0\0\0\x01\x07" and len(before) in (21, 21 + 19)
    assert row[1:3] == b"\x01\x03"
    return row[3]


def format_of(database):
    return int(database.sql("select version from reeve.about")[0][0])


@pytest.fixture
def idle(make_embedded_server):
    server = make_embedded_server(*LOCAL_FLAGS, env=KEYS, start=False)
    server.run_cli = lambda *arguments, **options: server.cli(*arguments, env=KEYS, **options)
    return server


@pytest.fixture
def old_database(idle, make_database):
    """Holds the backup's rows in format 1. `idle` serves it."""
    database = make_database()
    idle.run_cli("restore", BACKUP, "--store", database.url)
    database.sql(TO_FORMAT_1)
    idle.flags += ["--store", database.url]
    return database


def finish_the_waiting_run(server):
    (run,) = server.runs("hello")
    server.approve(server.pending(run))
    assert output_of(server.finished(run)) == "Hello, Ada"
    assert server.read("/v1/secrets/GREETING")


def unpack_old_store(server):
    with tarfile.open(FOLDER / "0.1.0.tar.xz") as archive:
        archive.extractall(server.data)


def test_verify_and_migrate_leave_an_embedded_store_as_it_is(idle, make_database):
    unpack_old_store(idle)
    before, database = files_of(idle), make_database()
    idle.run_cli("verify")
    idle.run_cli("migrate", "--store", database.url)
    assert files_of(idle) == before and format_of(database) == 2


@in_own_network  # Its runs call fixed ports.
def test_an_embedded_store_is_marked_by_the_servers_first_write(idle):
    unpack_old_store(idle)
    idle.start().kill()
    assert format_of_first_write(idle) == 2


def test_a_backup_of_format_1_is_restored_as_format_2(idle):
    idle.run_cli("restore", BACKUP)
    assert format_of_first_write(idle) == 2
    finish_the_waiting_run(idle.start())


def test_a_database_is_marked_by_serving_and_not_by_looking(idle, old_database):
    store = ["--store", old_database.url]
    assert "is sound" in idle.run_cli("verify", *store).stdout
    assert "not empty" in refused(idle, 1, "restore", BACKUP, *store, env=KEYS)
    assert format_of(old_database) == 1

    idle.start()
    assert format_of(old_database) == 2
    finish_the_waiting_run(idle)


def test_a_restore_into_an_empty_database_of_format_1_marks_it(idle, old_database):
    old_database.sql("truncate reeve.kept, reeve.churning, reeve.expiring")
    idle.run_cli("restore", BACKUP, "--store", old_database.url)
    assert format_of(old_database) == 2


def test_nodes_of_the_two_formats_never_serve_together(idle, old_database):
    old_database.sql(OLD_LEASE)
    said = refused(idle, 1, "serve", "--listen", "127.0.0.1:0", *idle.flags, env=KEYS)
    assert "the node old runs Reeve 0.1.0" in said and "stop every node" in said
    assert format_of(old_database) == 1

    # It freezes, loses its lease, and wakes after the upgrade.
    old_database.sql("update reeve.nodes set expires_at = now()")
    idle.start()
    with pytest.raises(AssertionError, match="not-null constraint"):
        old_database.sql(OLD_LEASE)
    finish_the_waiting_run(idle)
