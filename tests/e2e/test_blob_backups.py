"""Blobs in `reeve backup`, `restore`, `verify` and `migrate`."""

import hashlib

import pytest

from archives import BLOB, BLOB_PIECE, ROW, Target, back_up, key_of, read_archive, write_archive
from blobs import (
    KILOBYTE,
    check_finishes_with,
    digest_of,
    large,
    save_holder,
    spoil_blob,
    start_holding,
    stored_blobs,
    wait_for_blobs,
)
from commands import as_json
from support import LOCAL_FLAGS, eventually, expect
from support.caps import MEGABYTE, peak_memory


def problems_in(server, *arguments, **options):
    report = as_json(server, "verify", *arguments, check=False, **options)
    assert report["sound"] == (not report["problems"])
    return [problem.split(": ", 1)[1] for problem in report["problems"]]


@pytest.mark.parametrize("store", ["rocksdb", "postgres"])
def test_blobs_are_restored_and_swept_there(server, make_embedded_server, request, store):
    text, other = large(1, 2500 * KILOBYTE), large(2)
    for name in ("holder", "other"):
        save_holder(server, name)
    runs = [start_holding(server, text) for _ in range(2)]
    start_holding(server, other, "other")
    assert as_json(server, "backup", "reeve.backup")["blobs"] == 2

    database = request.getfixturevalue("make_database")() if store == "postgres" else None
    target = Target(make_embedded_server, server, database)
    target.restore(server.home / "reeve.backup")
    target.verify()
    restored = target.server.start()
    expect(restored.delete("/v1/automations/other"), 204)
    eventually(lambda: stored_blobs(restored, database) == {digest_of(text)}, what="the sweep")
    for run in runs:
        check_finishes_with(restored, run, text)


def test_blobs_are_migrated(make_embedded_server, make_database):
    old = make_embedded_server(*LOCAL_FLAGS)
    save_holder(old)
    run = start_holding(old, text := large(1, 2500 * KILOBYTE))
    assert old.stop() == 0
    store = ["--store", make_database().url]
    assert as_json(old, "migrate", *store)["blobs"] == 1
    assert as_json(old, "verify", *store) == as_json(old, "verify")
    old.flags += store
    check_finishes_with(old.start(), run, text)


def test_a_slow_backup_has_the_blobs_that_are_deleted_meanwhile(capped_server):
    server = capped_server
    # More than the sockets hold, so the backup waits for its reader.
    texts = [large(seed, 4 * MEGABYTE) for seed in range(8)]
    save_holder(server)
    for text in texts:
        start_holding(server, text)
    # A new process has not yet held a large value, so its peak shows what the backup takes.
    node = getattr(server.restart(), "nodes", [server])[0]
    before = peak_memory(node)

    with node.get("/v1/admin/backup", stream=True) as reply:
        parts = reply.iter_content(KILOBYTE)
        start = b"".join(next(parts) for _ in range(100))
        expect(server.delete("/v1/automations/holder"), 204)
        if hasattr(server, "database"):
            wait_for_blobs(server)  # The backup's snapshot still has them.
        else:
            with pytest.raises(AssertionError):
                eventually(lambda: len(stored_blobs(server)) < len(texts), timeout=4.5)
        backup = server.home / "slow.backup"
        backup.write_bytes(start + b"".join(parts))

    assert peak_memory(node) < before + 24 * MEGABYTE
    report = as_json(server, "verify", backup, env=key_of(server))
    assert report["sound"] and (report["runs"], report["blobs"]) == (8, 8)
    wait_for_blobs(server)


def test_a_spoiled_blob_is_named_and_costs_no_other(server, make_embedded_server):
    save_holder(server)
    lost, damaged, sound = texts = [large(seed) for seed in range(3)]
    runs = [start_holding(server, text) for text in texts]
    spoil_blob(server, lost, lose=True)
    spoil_blob(server, damaged)
    named = sorted(f"its blob {digest_of(text)} is missing or damaged" for text in (lost, damaged))

    assert f"the blob {digest_of(damaged)} was left out" in server.cli("backup", "b").stderr
    assert problems_in(server, "b", env=key_of(server)) == named
    server.stop()
    store = ["--store", server.database.url] if hasattr(server, "database") else []
    assert problems_in(server, *store, env=key_of(server)) == named

    target = Target(make_embedded_server, server)
    target.restore(server.home / "b")
    assert problems_in(target) == named
    restored = target.server.start()
    check_finishes_with(restored, runs[2], sound)
    # A value that comes again mends its blob.
    start_holding(restored, damaged)
    check_finishes_with(restored, runs[1], damaged)


def test_verify_opens_a_sealed_blob(server):
    server.save_secret("TOKEN", "correct-horse-battery")
    save_holder(server)
    start_holding(server, large(1) + "correct-horse-battery")
    entries = read_archive(back_up(server))
    assert problems_in(server, "reeve.backup", env=key_of(server)) == []

    # The sealed blob gets another byte and the hash to match, so only opening it can tell.
    ((blob, piece),) = (
        (entry, entries[index + 1])
        for index, entry in enumerate(entries)
        if entry[0] == BLOB and not entries[index + 1][1].isascii()
    )
    assert piece[0] == BLOB_PIECE
    piece[1] = piece[1][:-1] + bytes([piece[1][-1] ^ 1])
    old, blob[1] = blob[1], hashlib.sha256(piece[1]).digest()
    for row in (entry for entry in entries if entry[0] == ROW):
        row[2] = row[2].replace(old, blob[1])
    spoiled = write_archive(server.home / "spoiled", entries)
    (problem,) = problems_in(server, spoiled, env=key_of(server))
    assert "the encrypted value is damaged" in problem
