# Fetches every page of overdue invoices, shows the list to a person, and sends a reminder for each.
#
#   reeve apply -f examples/overdue-reminders.yaml
#   reeve run overdue-reminders
#   reeve approvals
name: overdue-reminders
title: Overdue reminders
stimulus:
  type: on_demand
  inputs:
    days: {type: integer, default: 30}
steps:
  - id: overdue
    http:
      method: GET
      url: https://billing.example/api/invoices
      query: {overdue_days: "{{ stimulus.days }}"}
      # Each page is {data: [...], next_cursor: ...}. The step's body is every page's data, joined.
      paginate: {items: data, next: next_cursor, param: cursor}
  - id: remind
    approval: # One approval covers every call inside.
      message: "Send {{ steps.overdue.output.body | length }} reminders?"
    each:
      items: "{{ steps.overdue.output.body }}"
      concurrency: 4
      steps:
        - id: send
          http:
            method: POST
            url: https://billing.example/api/invoices/{{ item.id }}/remind
output: "Sent {{ steps.remind.output | length }} reminders"
