"""Reads and writes backups by docs/backup.md alone, and restores them into new servers."""

import hashlib
import struct
import zlib

from support import LOCAL_FLAGS

OPENING = b"REEVEBAK\x01"
HEAD, ROW, FOLDER, FOLDER_END, FILE, PIECE, LINK, LEFT_OUT, END, BLOB, BLOB_PIECE = range(11)
# For each kind, its fields: numbers and texts. Signed numbers stay in their zigzag form.
SHAPES = ["ntnt", "ttn", "tn", "", "tnnn", "nt", "tt", "tt", "", "tn", "t"]


def _digest(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def _number(value):
    low = value & 0x7F
    return bytes([low | 0x80]) + _number(value >> 7) if value > low else bytes([low])


def _entries_in(plain):
    assert plain[0] == 1
    at = 1

    def number():
        nonlocal at
        at += 1
        return plain[at - 1] if plain[at - 1] < 0x80 else plain[at - 1] & 0x7F | number() << 7

    def text():
        nonlocal at
        size = number()
        at += size
        return plain[at - size : at]

    while at < len(plain):
        kind = number()
        assert number() == len(SHAPES[kind])
        yield [kind, *(number() if field == "n" else text() for field in SHAPES[kind])]


def read_archive(path):
    """Its entries, each a list of its kind and its fields."""
    data = path.read_bytes()
    assert data.startswith(OPENING)
    at, digest, entries = len(OPENING), _digest(OPENING), []
    while at < len(data):
        end = at + 16 + struct.unpack_from(">Q", data, at)[0]
        digest = _digest(digest, _digest(data[at:end]))
        assert data[end : end + 32] == digest
        entries += _entries_in(zlib.decompress(data[at + 16 : end]))
        at = end + 32
    return entries


def write_archive(path, entries):
    plain = b"\x01"
    for kind, *fields in entries:
        plain += _number(kind) + _number(len(fields))
        for field in fields:
            plain += _number(field) if isinstance(field, int) else _number(len(field)) + field
    packed = zlib.compress(plain)
    block = struct.pack(">QQ", len(packed), len(plain)) + packed
    path.write_bytes(OPENING + block + _digest(_digest(OPENING), _digest(block)))
    return path


def key_of(server):
    """The variable that gives the server's master key."""
    key = getattr(server, "master_key", None) or (server.data / "master.key").read_text().strip()
    return {"REEVE_MASTER_KEY": key}


def back_up(server, name="reeve.backup"):
    server.cli("backup", name)
    return server.home / name


class Target:
    """A server that has never run, and the flags that name its store."""

    def __init__(self, make_embedded_server, source, database=None):
        env = {**key_of(source), "REEVE_OWNER_KEY": source.key}
        self.server = make_embedded_server(*LOCAL_FLAGS, env=env, start=False)
        self.store_flags = ["--store", database.url] if database else []
        self.files = self.server.home / "files" if database else self.server.files
        self.flags = [*self.store_flags, "--files", str(self.files)] if database else []
        self.server.flags += self.flags

    def cli(self, *arguments, **options):
        return self.server.cli(*arguments, **{"env": self.server.env, **options})

    def restore(self, file, **options):
        return self.cli("restore", file, *self.flags, **options)

    def verify(self, **options):
        return self.cli("verify", *self.store_flags, **options)
