# Somebody uploads an invoice as a PDF. A model reads it, a person corrects what it read, the row
# goes into the books, the file into the archive, and the uploader gets the result by mail.
# It needs a model named `default` that can read PDFs.
#
#   reeve secret set BOOKS_KEY
#   reeve secret set MAIL_KEY
#   reeve apply -f examples/invoice-intake.yaml
#   reeve page invoice-intake
#
# Without the form: reeve run invoice-intake --input invoice=March.pdf --input email=ada@example.com
# A program posts the same two fields, as multipart, to /v1/automations/invoice-intake/runs.
kind: connector
name: books
category: finance
base_url: https://books.example/api
token: "{{ secrets.BOOKS_KEY }}"
tools:
  - {name: append_row, method: POST, path: /invoices}
  - {name: store_file, method: POST, path: /documents, encoding: multipart}
---
name: invoice-intake
title: Hand in an invoice
description: You get a mail once it has been checked and booked.
run_title: "Invoice {{ stimulus.invoice.filename }}"
stimulus:
  type: form
  inputs:
    invoice: {type: file, label: Invoice, description: A PDF or a photo, required: true}
    email: {type: email, label: Your email, required: true}
steps:
  - id: read
    agent:
      prompt: Read this invoice. Give the total with tax, in cents.
      files: ["{{ stimulus.invoice }}"]
      output_schema:
        type: object
        required: [supplier, number, date, total_cents, currency]
        properties:
          supplier: {type: string}
          number: {type: string}
          date: {type: string, description: YYYY-MM-DD}
          total_cents: {type: integer}
          currency: {type: string, description: "Three letters, such as EUR"}
  - id: fields # Its output is what the approver leaves of it.
    approval:
      message: "Is this what {{ stimulus.invoice.filename }} says?"
      edit: [supplier, number, date, total_cents, currency]
    set: "{{= {...steps.read.output, file: stimulus.invoice} }}"
  - id: store
    action:
      connector: books
      tool: store_file
      with: {document: "{{ stimulus.invoice }}"}
  - id: book
    action:
      connector: books
      tool: append_row
      with: "{{= {...steps.fields.output, file: steps.store.output.id} }}"
  - id: tell
    http:
      url: https://mail.example/send
      headers: {Authorization: "Bearer {{ secrets.MAIL_KEY }}"}
      json:
        to: "{{ stimulus.email }}"
        subject: "Invoice {{ steps.fields.output.number }} is booked"
        text: >-
          {{ steps.fields.output.supplier }}, {{ steps.fields.output.date }}:
          {{= new Decimal(steps.fields.output.total_cents).div(100).toFixed(2) }}
          {{ steps.fields.output.currency }}
output: "{{ steps.book.output }}"
