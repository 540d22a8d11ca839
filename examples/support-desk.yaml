# An agent sorts each new ticket: spam is closed, an outage goes to the people on call, and a
# question gets a reply that a person can edit before it is sent.
# It needs a model named `default`, such as the one in local-model.yaml.
#
#   reeve secret set HELPDESK_KEY
#   reeve apply -f examples/notify-team.yaml
#   reeve apply -f examples/support-desk.yaml
#   reeve webhook support-desk
#
# Send it {"id": 1042, "customer": "ada@example.com", "subject": "Invoices", "text": "Where are they?"}.
kind: connector
name: helpdesk
category: support
base_url: https://helpdesk.example/api
token: "{{ secrets.HELPDESK_KEY }}"
tools:
  - {name: close, method: POST, path: "/tickets/{id}/close"}
  - name: reply
    method: POST
    path: /tickets/{id}/replies
    input_schema: {type: object, required: [text], properties: {text: {type: string, minLength: 1}}}
---
name: support-desk
title: Support desk
run_title: "Ticket {{ stimulus.id }}: {{ stimulus.subject }}"
stimulus: {type: webhook, dedupe_by: id}
steps:
  - id: last_ticket # Null for a new customer.
    state: {get: "last:{{ stimulus.customer }}"}
  - id: remember
    state:
      set: "last:{{ stimulus.customer }}"
      value: {id: "{{ stimulus.id }}", subject: "{{ stimulus.subject }}"}
      ttl: 90d
  - id: sort
    agent:
      prompt: |
        Is this ticket spam, a report of an outage, or a question? Sum it up in one sentence.

        Subject: {{ stimulus.subject }}
        Text: {{ stimulus.text }}
        The customer's last ticket: {{ steps.last_ticket.output.subject | default("none") }}
      output_schema:
        type: object
        required: [kind, summary]
        properties: {kind: {enum: [spam, outage, question]}, summary: {type: string}}
  - id: route
    choose: # The first branch that fits is taken.
      - if: steps.sort.output.kind == "spam"
        steps:
          - id: close
            action: {connector: helpdesk, tool: close, with: {id: "{{ stimulus.id }}"}}
      - if: steps.sort.output.kind == "outage"
        steps:
          - id: alert
            call:
              automation: notify-team
              with: {team: on-call, text: "Ticket {{ stimulus.id }}: {{ steps.sort.output.summary }}"}
      - steps:
          - id: draft
            agent:
              prompt: |
                Write a short, friendly reply to this ticket. Promise nothing.

                Subject: {{ stimulus.subject }}
                Text: {{ stimulus.text }}
                The customer's last ticket: {{ steps.last_ticket.output.subject | default("none") }}
              output_schema: {type: object, required: [text], properties: {text: {type: string}}}
          - id: reply
            approval:
              message: "Send this reply? {{ steps.sort.output.summary }}"
              approvers: [role:admin] # Or the emails of your support team.
              edit: [text]
              # From then on any member may decide, and subscriptions get `approval.escalated`.
              escalate: {after: 4h, to: [role:member]}
            action:
              connector: helpdesk
              tool: reply
              with: {id: "{{ stimulus.id }}", text: "{{ steps.draft.output.text }}"}
output: "{{ steps.sort.output }}"
