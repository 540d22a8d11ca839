"""A store whose log has gone bad is refused, and one whose last write was cut short is not."""

import os
import re
import struct

import pytest

from commands import refused
from support import LOCAL_FLAGS
from support.steps import gate, write_step

RUNS = 20
BLOCK = 32_768


def records_in(data):
    """Where each record of a RocksDB log begins, and its size with its header."""
    at = 0
    while at + 7 <= len(data):
        size = 7 + struct.unpack_from("<H", data, at + 4)[0]
        yield at, size
        at += size
        if (room := -at % BLOCK) < 7:
            at += room


def flipped(data, at, bit=0):
    return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]


def files_of(server):
    return {path.name: path.read_bytes() for path in (server.data / "store").iterdir()}


def log_of(server):
    (log,) = (server.data / "store").glob("*.log")
    return log


def assert_refused(server, file):
    """Gives the message."""
    before = files_of(server)
    assert "it is damaged" in refused(server, 1, "verify")
    message = refused(server, 1, "serve", "--listen", "127.0.0.1:0")
    assert file.name in message and "reeve restore" in message
    assert files_of(server) == before
    return message


@pytest.fixture
def killed(make_embedded_server, receiver):
    """A server that was killed after its approved runs had paid, and a secret had been saved."""
    server = make_embedded_server(*LOCAL_FLAGS)
    server.save("pay", steps=[gate(), write_step("pay", receiver.url, {"n": "{{ stimulus.n }}"})])
    runs = [server.run("pay", {"n": n, "note": "x" * 2000}) for n in range(RUNS)]
    for run in runs:
        server.approve(server.pending(run))
        server.wait_for(run, "succeeded")
    server.save_secret("LAST", "the last thing that was written")
    server.kill()
    return server


def assert_nothing_is_repeated(server, receiver):
    assert [run["status"] for run in server.start().runs("pay")] == ["succeeded"] * RUNS
    assert server.approvals(status="pending") == [] and len(receiver.calls()) == RUNS


def test_a_flipped_bit_anywhere_in_the_log_is_refused(killed, receiver):
    log = log_of(killed)
    sound = log.read_bytes()
    records = list(records_in(sound))
    assert len(sound) > 2 * BLOCK
    for at, size in (records[0], records[len(records) // 2], *records[-2:]):
        checksum, short_length, long_length, kind, data = 0, 4, 5, 6, size // 2
        for offset, bit in (
            (checksum, 0),
            (short_length, 1),
            (long_length, 6),
            (kind, 2),
            (data, 3),
        ):
            log.write_bytes(flipped(sound, at + offset, bit))
            assert_refused(killed, log)

    log.write_bytes(sound)
    assert_nothing_is_repeated(killed, receiver)


@pytest.mark.parametrize("tail", ["cut in the data", "cut in the header", "zeros"])
def test_a_torn_tail_opens(killed, receiver, tail):
    log = log_of(killed)
    sound = log.read_bytes()
    at, size = list(records_in(sound))[-1]
    kept = {"cut in the data": size - 1, "cut in the header": 3, "zeros": 0}[tail]
    log.write_bytes(sound[: at + kept] + bytes(4096 if tail == "zeros" else 0))

    assert "is sound" in killed.cli("verify").stdout
    assert_nothing_is_repeated(killed, receiver)


def test_an_older_log_must_be_whole(killed):
    killed.start()
    # This fills the table in memory, so RocksDB begins a new log, and keeps the old for its timers.
    killed.save("wait", steps=[gate(expires_after="1h")])
    while len(logs := sorted((killed.data / "store").glob("*.log"))) < 2:
        killed.run("wait", {"noise": os.urandom(100_000).hex()})
    killed.save_secret("NEWER", "in the newer log")
    killed.kill()
    older, newer = logs
    sound = older.read_bytes()
    at, size = list(records_in(sound))[-1]

    older.write_bytes(flipped(sound, at + size - 1))
    assert_refused(killed, older)
    older.write_bytes(sound[:-1])
    assert_refused(killed, newer)
    older.write_bytes(sound)
    assert killed.start().read("/v1/secrets/NEWER")


def test_a_flipped_length_in_the_manifest_is_refused(killed):
    killed.start().stop()
    (manifest,) = (killed.data / "store").glob("MANIFEST-*")
    sound = manifest.read_bytes()
    at, _ = list(records_in(sound))[-1]
    manifest.write_bytes(flipped(sound, at + 5, 4))
    assert_refused(killed, manifest)


def test_cutting_the_log_where_the_message_says_keeps_what_came_before(killed):
    log = log_of(killed)
    sound = log.read_bytes()
    log.write_bytes(flipped(sound, sound.index(b"LAST")))

    os.truncate(log, int(re.search(r"from byte (\d+)", assert_refused(killed, log))[1]))

    assert len(killed.start().runs("pay", status="succeeded")) == RUNS
    assert killed.items("/v1/secrets") == []
