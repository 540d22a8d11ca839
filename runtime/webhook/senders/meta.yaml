# https://developers.facebook.com/docs/graph-api/webhooks/getting-started
title: Meta
signatures:
  - {header: X-Hub-Signature-256, algorithm: hmac_sha256, encoding: hex, prefix: sha256=}
# Each entry has its own id and time, and Meta tries again for longer than a body's hash is kept.
body_is_id: true
# One delivery may hold changes to several fields, so naming it by the first would hide the others.
event: [{field: object}]
handshake: hub_challenge
reply: {status: 200}
