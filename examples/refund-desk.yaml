# An agent holds each refund request against the policy, and a person approves the payment.
# It needs a model named `default`, such as the one in local-model.yaml.
#
#   reeve secret set SHOP_KEY
#   reeve apply -f examples/refund-desk.yaml
#   reeve webhook refund-desk
#
# Send it {"event": "refund.requested", "order": {"id": 1042, "total": 59.9}}.
kind: connector
name: shop
type: http
category: commerce
base_url: https://shop.example/api
headers: {Authorization: "Bearer {{ secrets.SHOP_KEY }}"}
tools:
  - {name: get_order, method: GET, path: "/orders/{id}", description: One order}
  - name: refund
    method: POST
    path: /refunds
    class: payment
    cost_usd: 0.01
    input_schema: {type: object}
---
name: refund-desk
title: Refund desk
description: Checks refund requests against our policy
run_title: "Refund {{ stimulus.order.id }}"
stimulus:
  type: webhook
  filter: event == "refund.requested" and order.total > 0
steps:
  - id: review
    agent:
      prompt: Look the order up. Is this refund within our 30-day policy?
      tools: [shop.get_order]
      output_schema:
        type: object
        required: [ok, reason]
        properties: {ok: {type: boolean}, reason: {type: string}}
  - id: refund
    if: steps.review.output.ok == true
    approval: {message: "Refund {{ stimulus.order.total }}? {{ steps.review.output.reason }}"}
    action: {connector: shop, tool: refund, with: {order: "{{ stimulus.order.id }}"}}
output: "{{ steps.review.output.reason }}"
autonomy: {write: auto, payment: ask}
guardrails:
  - {rule: Never delete anything, scope: {category: commerce}, match: class == "destructive"}
budget: {cost_usd: 0.50, wall_clock: 2h}
