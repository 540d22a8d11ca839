title: Slack
signatures:
  - header: X-Slack-Signature
    algorithm: hmac_sha256
    encoding: hex
    prefix: v0=
    signs: "v0:{time}:{body}"
    time_header: X-Slack-Request-Timestamp
id: [{field: event_id}, {field: trigger_id}]
event: [{field: event.type}, {field: type}, {field: command}]
handshake: slack_challenge
# Slack gives up after three seconds. It shows the reply to a command, and acts on that to a dialog.
reply:
  within: 2500ms
  status: 200
  is_read: command exists or type == "view_submission"
  markup: mrkdwn
