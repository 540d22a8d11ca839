# Opens a support ticket when a payment for an invoice of $100 or more fails.
#
#   reeve secret set STRIPE_WEBHOOK_SECRET    # The whole whsec_... text.
#   reeve apply -f examples/stripe-failed-payment.yaml
#
# Give Stripe the `url` from GET /v1/automations/stripe-failed-payment/webhook. An event that
# Stripe sends again starts nothing, because Reeve remembers its id.
name: stripe-failed-payment
title: Failed payment
run_title: "Payment failed for {{ stimulus.data.object.id }}"
stimulus:
  type: webhook
  sender: stripe
  signing_secret: "{{ secrets.STRIPE_WEBHOOK_SECRET }}"
  events: [invoice.payment_failed]
  filter: data.object.currency == "usd" and data.object.amount_due >= 10000 # In cents.
steps:
  - id: ticket
    # Say this only of a service that honours Idempotency-Key. It lets Reeve repeat the call after
    # a crash or a time-out without asking a person.
    idempotent: true
    retry: {attempts: 5, backoff: 10s}
    http:
      method: POST
      url: https://support.example/api/tickets
      json:
        subject: "Payment failed for {{ stimulus.data.object.id }}"
        customer: "{{ stimulus.data.object.customer }}"
