"""examples/invoice-intake.yaml, from an upload to the mail that tells of the result."""

import json
import random

import pytest

from carrying import pdf
from example_files import apply_examples
from files import download, parts_of
from people import add_member
from support import Reply, eventually, expect, hold
from support.model import APIS, answer
from support.steps import output_of
from visitors import Visitor

INVOICE = pdf(2) + random.Random(1).randbytes(2_500_000)
READ = {
    "supplier": "Müller GmbH",
    "number": "0042",
    "date": "2026-03-01",
    "total_cents": 11900,
    "currency": "EUR",
}
FIELDS = {"email": "ada@example.com"}
FILES = {"invoice": ("März.pdf", INVOICE, "application/pdf")}


def send_by_form(server, member):
    assert Visitor(server, "invoice-intake", member).send(FIELDS, FILES.items()).status == 200


def send_as_multipart(_server, member):
    expect(member.post("/v1/automations/invoice-intake/runs", data=FIELDS, files=FILES), 202)


@pytest.mark.parametrize(
    ("api", "send"), list(zip(APIS, [send_by_form, send_as_multipart, send_by_form], strict=True))
)
def test_an_invoice_is_read_corrected_booked_and_stored_through_kills(
    server, receiver, model, api, send
):
    model.save_to(server, api=api)
    apply_examples(server, receiver, "invoice-intake.yaml")
    member = add_member(server, "member")
    model.says(hold(answer("Lost.")), json.dumps(READ))
    receiver.on("/api/documents", Reply(201, {"id": "doc_7"}))

    send(server, member)
    model.wait_for(1)
    server.restart()
    (run,) = eventually(server.runs)
    approval = server.pending(run)
    assert model.requests()[-1].files == [("application/pdf", INVOICE)]
    assert download(server, approval["action"]["value"]["file"]) == INVOICE
    assert receiver.calls() == []
    server.restart().approve(approval, edits={"total_cents": 119000})

    output_of(server.finished(run))
    stored, row, mail = receiver.calls()
    assert parts_of(stored) == [("document", "März.pdf", INVOICE)]
    assert row.json == {**READ, "total_cents": 119000, "file": "doc_7"}
    assert mail.json == {
        "to": "ada@example.com",
        "subject": "Invoice 0042 is booked",
        "text": "Müller GmbH, 2026-03-01: 1190.00 EUR",
    }
