# Answers `/order 1042` in Slack. Slack waits only three seconds, so the run replies first, then
# looks the order up, and posts what it finds to the command's `response_url`.
#
#   reeve secret set SLACK_SIGNING_SECRET
#   reeve apply -f examples/slack-command.yaml
#   reeve webhook slack-command    # The secret URL is the command's Request URL.
name: slack-command
title: Look up an order from Slack
run_title: "/order {{ stimulus.text }}"
stimulus:
  type: webhook
  sender: slack
  signing_secret: "{{ secrets.SLACK_SIGNING_SECRET }}"
  events: [/order]
steps:
  - id: acknowledge
    respond:
      json: {text: "Looking up order {{ stimulus.text }}…"}
  - id: order
    http:
      url: https://shop.example/api/orders/{{ stimulus.text }}
  - id: follow_up
    http:
      url: "{{ stimulus.response_url }}"
      json:
        response_type: in_channel
        text: "Order {{ stimulus.text }} is {{ steps.order.output.body.status }}."
on_failure:
  - id: apologise
    http:
      url: "{{ stimulus.response_url }}"
      json: {text: "Order {{ stimulus.text }} could not be looked up."}
