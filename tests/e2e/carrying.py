"""What the tests of files in commands, models, MCP tools and the Library share."""

import hashlib
import struct
import zlib
from urllib.parse import quote

from support import expect

PIECE = 2 * 1024 * 1024  # Files are stored in pieces of this size.
NAMES = [
    "a",
    "two words",
    "Größe ✓",
    "-rf",
    "$(id)`id`",
    'it\'s "so"',
    "100% [x]?",
    "{{ x }}",
    "a\nb",
]
ENDINGS = ["", ".bin", ".txt", ".json", ".pdf", ".png", ".tar.gz"]
TYPES = ["text/plain", "text/csv; charset=utf-16", "application/json", "image/png", "x/y"]


def random_content(rng, sizes=(0, 1, 2, 3, 255, 70_000)):
    """Noise, or text that a decoder would be tempted to mend."""
    size = rng.choice(sizes)
    tempting = [b"\xef\xbb\xbf", b"\r\n", b"\0", "é😀\ufffd".encode(), b"1.10", b" ", b"\\xFF"]
    if rng.random() < 0.5 or size > 100_000:
        return rng.randbytes(size)
    return b"".join(
        rng.choices([*tempting, *rng.choice([[], [b"\xe9"], [b"\xed\xa0\x80"]])], k=size)
    )


def random_name(rng, number):
    return f"{rng.choice(NAMES)}{number}{rng.choice(ENDINGS)}"


def shelve(server, path, content):
    expect(server.put(f"/v1/library/{quote(path)}", data=content), 200, 201)


def shelved(server, path):
    reply = server.get(f"/v1/library/{quote(path)}")
    assert reply.status_code == 200, reply.text
    return reply.content


def get(path, step_id="get", **beside):
    return {"id": step_id, "library": {"get": path}, **beside}


def put(path, source, step_id="put", **beside):
    return {"id": step_id, "library": {"put": path, "from": source}, **beside}


def output(step_id, within=""):
    return f"{{{{ steps.{step_id}.output{within} }}}}"


def describes(file, content):
    return (file["size"], file["sha256"]) == (len(content), hashlib.sha256(content).hexdigest())


def png(rng, side=8):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    rows = b"".join(b"\0" + rng.randbytes(3 * side) for _ in range(side))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def pdf(pages=1, packed=False):
    """Blank pages. With `packed` they are in a compressed object stream, as since PDF 1.5."""
    kids = " ".join(f"{3 + page} 0 R" for page in range(pages))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type /Pages/Count {pages}/Kids[{kids}]>>"]
    objects += ["<</Type /Page/Parent 2 0 R/MediaBox[0 0 595 842]>>"] * pages
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1)).encode()
    if packed:
        index = "".join(f"{n + 1} {len(''.join(objects[:n]))} " for n in range(len(objects)))
        data = zlib.compress((index + "".join(objects)).encode())
        about = f"/Type/ObjStm/N {len(objects)}/First {len(index)}/Filter/FlateDecode"
        start = f"{pages + 3} 0 obj\n<<{about}/Length {len(data)}>>\nstream\r\n"
        body = start.encode() + data + b"\nendstream\nendobj\n"
    return b"%PDF-1.5\n%\xe2\xe3\xcf\xd3\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n"
