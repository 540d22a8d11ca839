# Every five minutes, looks at a queue and raises an alert if it is too deep.
#
#   reeve apply -f examples/queue-watch.yaml
name: queue-watch
title: Queue watch
stimulus:
  type: continuous
  interval: 5m
concurrency:
  limit: 1
  on_limit: skip # While one look is unfinished, ticks are logged as skipped.
retention: 7d
steps:
  - id: look
    timeout: 30s
    http:
      method: GET
      url: https://jobs.example/api/queue
  - id: alert
    if: steps.look.output.body.depth > 1000
    http:
      method: POST
      url: https://chat.example/hooks/operations
      json:
        text: "{{ steps.look.output.body.depth }} jobs are waiting"
