"""What the tests of files share."""

import email
import email.policy
import hashlib

from support import expect

PDF = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n" + bytes(range(256)) * 8 + b"\r\n%%EOF\r\n"


def upload(caller, content=PDF, filename="a.pdf", content_type="application/pdf"):
    headers = {"Content-Type": content_type}
    reply = caller.post("/v1/files", data=content, headers=headers, params={"filename": filename})
    return expect(reply, 201)


def fetch(caller, file):
    """The raw reply to a download."""
    return caller.get(f"/v1/files/{file['file_id']}")


def download(caller, file):
    """The bytes, which must be those that the value describes."""
    reply = fetch(caller, file)
    assert reply.status_code == 200, reply.text
    assert file["size"] == len(reply.content)
    assert file["sha256"] == hashlib.sha256(reply.content).hexdigest()
    return reply.content


def send_file(receiver, source, step_id="send", **beside):
    return {"id": step_id, "http": {"url": f"{receiver.url}/{step_id}", "body": source}, **beside}


def parts_of(call):
    """The fields of a multipart call, as `(name, filename, bytes)`."""
    head = f"Content-Type: {call.headers['Content-Type']}\r\n\r\n".encode()
    boundary = email.message_from_bytes(head).get_boundary().encode()
    first, *parts, last = (b"\r\n" + call.body).split(b"\r\n--" + boundary)
    assert (first, last) == (b"", b"--\r\n")
    found = []
    for part in parts:
        headers, content = part[2:].split(b"\r\n\r\n", 1)
        parsed = email.message_from_string(headers.decode(), policy=email.policy.HTTP)
        name = parsed.get_param("name", header="content-disposition")
        found.append((name, parsed.get_filename(), content))
    return found
