# Lets any MCP client read orders and refund them. The agent never holds the shop's key, each refund
# waits for a person, and a large one is refused outright.
#
#   reeve secret set ORDERS_KEY
#   reeve apply -f examples/agent-tools.yaml
#   reeve webhook agent-tools    # The endpoint and the token for the client.
kind: connector
name: orders
base_url: https://shop.example/api
headers: {Authorization: "Bearer {{ secrets.ORDERS_KEY }}"}
tools:
  - name: get_order
    description: Gets one order.
    method: GET
    path: /orders/{id}
    input_schema: {type: object, required: [id], properties: {id: {type: integer}}}
  - name: refund
    description: Refunds an amount of an order, in dollars.
    method: POST
    path: /refunds
    class: payment
    input_schema:
      type: object
      required: [order, amount]
      properties: {order: {type: integer}, amount: {type: number}}
---
name: agent-tools
title: Orders, for other agents
description: Looks up the shop's orders, and refunds them.
stimulus:
  type: mcp
  tools: [orders]
guardrails:
  - {rule: No refund above 500, scope: {tool: orders.refund}, match: args.amount > 500}
