# On the first of each month, lists every active customer, asks once, and charges each of them.
# After a crash it goes on where it was, and charges nobody twice.
#
#   reeve secret set BILLING_KEY
#   reeve apply -f examples/monthly-billing.yaml
#   reeve run monthly-billing --dry-run
kind: connector
name: billing
category: finance
base_url: https://billing.example/api
token: "{{ secrets.BILLING_KEY }}"
encoding: form
tools:
  - name: list_customers
    method: GET
    path: /customers
    paginate: {items: data, next: next_cursor, param: cursor}
  - name: charge
    method: POST
    path: /charges
    class: payment
    # The service honours Idempotency-Key. If yours does not, leave this out: a person then
    # decides about each charge that a crash cut off.
    idempotent: true
    fail_if: status == "declined"
    input_schema:
      type: object
      required: [customer, cents, period]
      properties: {customer: {type: string}, cents: {type: integer}, period: {type: string}}
---
name: monthly-billing
title: Monthly billing
run_title: 'Billing for {{ trigger.time | date("%Y-%m") }}'
stimulus: {type: schedule, cron: "0 6 1 * *"}
concurrency: {limit: 1}
steps:
  - id: customers
    action: {connector: billing, tool: list_customers, with: {status: active, limit: 100}}
  - id: bill
    approval: # One approval covers every charge inside.
      message: >-
        Charge {{ steps.customers.output | length }} customers
        {{ steps.customers.output | map(cents) | sum }} cents in all?
      approvers: [role:admin]
      expires_after: 7d
    on_error: continue # A declined card does not stop the rest.
    each:
      items: "{{ steps.customers.output }}"
      concurrency: 8
      steps:
        - id: charge
          retry: {attempts: 5, backoff: 2s}
          action:
            connector: billing
            tool: charge
            with:
              customer: "{{ item.id }}"
              cents: "{{ item.cents }}"
              period: '{{ trigger.time | date("%Y-%m") }}'
output:
  customers: "{{ steps.customers.output | length }}"
  failed: "{{ steps.bill.errors }}"
guardrails:
  - {rule: No charge above 1000 dollars, scope: {connector: billing}, match: args.cents > 100000}
