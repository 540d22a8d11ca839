"""`reeve verify`, on sound data and on planted damage."""

import json

import pytest

from archives import HEAD, ROW, Target, back_up, key_of, read_archive, write_archive
from commands import as_json, refused
from support import LOCAL_FLAGS, answer, expect
from support.agents import agent, get_order, open_shop, refund
from support.model import use
from support.steps import gate
from threads import YEARLY, start_thread
from watchers import finish, start_watcher

# Families, as in docs/storage.md.
WORKSPACE, MEMBER, RESOURCE, NAME, AUTOMATION, VERSION, RUN, PART = 1, 2, 4, 6, 7, 8, 9, 10
LASTING_INDEX, THREAD, TIMER, PASSING_INDEX = 0x0B, 0x10, 0x41, 0x46


def populate(server, receiver, model):
    """Leaves rows of most families, and three runs of which two are unfinished."""
    server.save_secret("TOKEN", "correct-horse-battery")
    open_shop(server, receiver, headers={"X-Token": "inline-credential"})
    model.says(finish(notes=["seen"]), answer("Hello"), use(get_order()), use(refund()))
    model.save_to(server)
    start_watcher(server)
    start_thread(server, text="Hi")
    server.run_steps([agent()], name="agent", budget={"daily_usd": 5})
    server.run_steps([gate(expires_after="1h")], name="gated")
    loop = {"id": "loop", "each": {"items": [1, 2], "steps": [{"id": "one", "set": 1}]}}
    server.save("yearly", stimulus=YEARLY, steps=[loop])
    expect(server.post("/v1/automations/yearly/runs", headers={"Idempotency-Key": "k"}), 202)
    server.save("hook", stimulus={"type": "webhook"}, steps=[gate()], debounce={"for": "1h"})
    server.deliver(server.webhook("hook")["token"])


def erase(family, letter=None):
    def plant(rows):
        rows.remove(rows_of(rows, family, letter)[0])

    return plant


def erase_all(family):
    def plant(rows):
        rows[:] = [row for row in rows if row[1][1] != family]

    return plant


def change(family, edit, letter=None):
    def plant(rows):
        # All, since the order of rows is up to chance, and an edit leaves some as they are.
        for row in rows_of(rows, family, letter):
            row[2] = edit(row[2])

    return plant


def rows_of(rows, family, letter=None):
    return [row for row in rows if row[1][1] == family and letter in (None, row[1][18:19])]


def swap_values(family):
    def plant(rows):
        one, other = rows_of(rows, family)[:2]
        one[2], other[2] = other[2], one[2]

    return plant


def spoil_a_secret(rows):
    (row,) = (row for row in rows if row[1].endswith(b"TOKEN"))
    at = -12  # In the sealed value's tag of 16 bytes, which only small fields follow.
    row[2] = row[2][:at] + bytes([row[2][at] ^ 1]) + row[2][at + 1 :]


DAMAGE = [
    (change(RUN, lambda value: value[:-3]), "a stored record is cut short"),
    (change(RUN, lambda value: value + b"\0"), "bytes after its record"),
    (change(MEMBER, lambda value: b"\x09" + value[1:]), "unknown format"),
    (change(VERSION, lambda value: value.replace(b'"name"', b'"nome"')), "definition cannot be"),
    (change(PART, lambda value: value.replace(b"{", b"["), b"t"), "JSON cannot be read"),
    (spoil_a_secret, "the encrypted value is damaged"),
    (swap_values(RUN), "belongs under another key"),
    (swap_values(NAME), "has a name that is not its own"),
    (lambda rows: rows.append([ROW, b"\x00\x3f" + bytes(8), b"\x01", 0]), "family is unknown"),
    (erase(WORKSPACE), "is missing, though it owns rows"),
    (erase(MEMBER), "API key of a member who is missing"),
    (erase(NAME), "cannot be found by its name"),
    (erase(AUTOMATION), "is missing, though it owns rows"),
    (erase_all(VERSION), "lacks the version that it began with"),
    (erase_all(RUN), "is in a list, but is missing"),
    (erase(RUN), "is missing, though parts of it are there"),
    (erase(PART, b"p"), "lacks its payload"),
    (erase(PART, b"a"), "lacks the approval that it waits for"),
    (erase(LASTING_INDEX), "missing from a list"),
    (erase(PASSING_INDEX), "missing from a list"),
    (erase(THREAD), "is in a list, but is missing"),
    (erase_all(TIMER), "lacks the timer that wakes it"),
    (erase_all(TIMER), "lacks the timer of its next tick"),
]


def test_damage_in_a_backups_rows_is_named(server, receiver, model):
    populate(server, receiver, model)
    backup = back_up(server)
    report = as_json(server, "verify", backup, env=key_of(server))
    assert report["sound"] and report["problems"] == []
    counts = [report[what] for what in ("workspaces", "automations", "runs", "unfinished_runs")]
    assert counts == [1, 5, 3, 2]

    for plant, words in DAMAGE:
        head, *others = read_archive(backup)
        rows = [entry for entry in others if entry[0] == ROW]
        assert len(rows) == report["rows"]
        plant(rows)
        spoiled = [head, *rows, *(entry for entry in others if entry[0] != ROW)]
        file = write_archive(server.home / "spoiled", spoiled)
        done = server.cli("verify", file, env=key_of(server), check=False)
        assert done.returncode == 1 and words in done.stdout, (words, done.stdout, done.stderr)


def test_without_the_master_key_it_says_what_it_left_shut(server, make_embedded_server):
    server.save_secret("TOKEN", "correct-horse-battery")
    backup = back_up(server)
    elsewhere = make_embedded_server()
    assert "1, NOT opened" in elsewhere.cli("verify", backup).stdout
    assert not as_json(elsewhere, "verify", backup)["sealed_values_opened"]
    assert "needs the master key" in refused(elsewhere, 2, "verify", backup, env=key_of(elsewhere))


def test_a_backup_of_a_newer_store_is_refused(server):
    head, *others = read_archive(back_up(server))
    newer = write_archive(server.home / "newer", [[HEAD, head[1] + 1, *head[2:]], *others])
    assert "use a newer Reeve" in refused(server, 2, "verify", newer)


def test_an_automation_that_is_being_deleted_is_no_damage(server):
    server.save("gone", steps=[gate()])
    for _ in range(20):
        server.start_run("gone")
    expect(server.delete("/v1/automations/gone"), 204)
    assert as_json(server, "verify", back_up(server))["automations"] == 0


def test_the_embedded_store_is_checked_once_it_is_stopped(make_embedded_server, receiver, model):
    server = make_embedded_server(*LOCAL_FLAGS)
    populate(server, receiver, model)
    assert "another server is already using" in refused(server, 2, "verify")
    assert "there is no store in" in refused(server, 2, "verify", "--data", "nowhere")
    assert not (server.home / "nowhere").exists()
    server.stop()
    assert "is sound" in server.cli("verify").stdout

    server.start().stop()  # Which moves the log's rows into tables.
    table = max((server.data / "store").glob("*.sst"), key=lambda path: path.stat().st_size)
    with table.open("r+b") as file:
        file.seek(100)
        file.write(b"damage")
    assert "Corruption" in refused(server, 1, "verify")


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("delete from reeve.kept where get_byte(key, 1) = 8", "lacks its current version"),
        ("update reeve.kept set value = value || 'x' where get_byte(key, 1) = 9", "bytes after"),
    ],
)
def test_postgres_is_checked_while_it_serves(make_embedded_server, make_database, statement, words):
    database = make_database()
    target = Target(make_embedded_server, make_embedded_server(), database)
    target.server.start().run_steps([gate()])
    assert json.loads(target.cli("verify", "--store", database.url, "--json").stdout)["runs"] == 1
    database.sql(statement)
    done = target.verify(check=False)
    assert done.returncode == 1 and words in done.stdout
