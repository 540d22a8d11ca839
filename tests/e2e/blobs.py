"""Large values, and the blobs that a store holds of them."""

import hashlib
import random

from support import eventually, expect
from support.steps import gate, output_of

KILOBYTE = 1024


def large(seed, size=400 * KILOBYTE):
    """A text that does not compress much."""
    return random.Random(seed).randbytes(size // 2).hex()


def digest_of(text):
    """The name of the blob that a JSON string becomes."""
    return hashlib.sha256(f'"{text}"'.encode()).hexdigest()


def blob_files(server):
    return {path.name: path for path in (server.data / "store" / "blobs").glob("*/*")}


def stored_blobs(server, database=None):
    """Their names, and those of any that are half written."""
    database = database or getattr(server, "database", None)
    if database is None:
        return set(blob_files(server))
    return {name for (name,) in database.sql("select encode(digest, 'hex') from reeve.blobs")}


def wait_for_blobs(server, *texts):
    """Waits until the store holds the blobs of these texts, and no other."""

    def is_swept():
        assert stored_blobs(server) == set(map(digest_of, texts))
        return True

    eventually(is_swept, what="the sweep")


def spoil_blob(server, text, lose=False):
    """Changes one byte of it, or removes it."""
    name = digest_of(text)
    if database := getattr(server, "database", None):
        row = f"reeve.blobs where digest = decode('{name}', 'hex')"
        chunk = f"start = 0 and number = (select number from {row})"
        change = f"update reeve.blob_chunks set bytes = set_byte(bytes, 9, 122) where {chunk}"
        database.sql(f"delete from {row}" if lose else change)
    elif lose:
        blob_files(server)[name].unlink()
    else:
        with blob_files(server)[name].open("r+b") as file:
            file.seek(9)
            file.write(b"z")


def save_holder(server, name="holder", **beside):
    """Its runs wait for an approval, and then give their stimulus's `text`."""
    steps = [gate(), {"id": "read", "set": "{{ stimulus.text }}"}]
    server.save(name, steps=steps, output="{{ steps.read.output }}", **beside)


def start_holding(server, text, name="holder"):
    run = expect(server.post(f"/v1/automations/{name}/runs", {"text": text}), 202)
    server.pending(run)
    return run["id"]


def finish(server, run):
    server.approve(server.pending(run))
    return server.finished(run)


def check_finishes_with(server, run, text):
    assert digest_of(output_of(finish(server, run))) == digest_of(text)
