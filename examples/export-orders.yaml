# Starts an export, asks after it until it is ready, and deletes it if anything goes wrong.
# For a service that can call back, see wait-for-export.yaml.
#
#   reeve apply -f examples/notify-team.yaml
#   reeve apply -f examples/export-orders.yaml
#   reeve run export-orders
name: export-orders
title: Order export, by polling
steps:
  - id: start
    http:
      method: POST
      url: https://warehouse.example/api/exports
      json: {table: orders}
  - id: poll
    repeat:
      every: 1m # Between rounds the run holds no memory, and outlives restarts.
      max: 60 # The step fails if `until` has not held by then.
      until: steps.job.output.body.state in ["ready", "failed"]
      steps:
        - id: job
          http:
            method: GET
            url: https://warehouse.example/api/exports/{{ steps.start.output.body.id }}
  - id: check # After the `repeat`, steps.job is that of its last round.
    if: steps.job.output.body.state == "failed"
    fail: 'The warehouse gave up: {{ steps.job.output.body.reason | default("no reason given") }}'
  - id: announce
    call:
      automation: notify-team
      with: {team: data, text: "The export is ready: {{ steps.job.output.body.link }}"}
output: "{{ steps.job.output.body.link }}"
on_failure: # The run still ends as failed.
  - id: clean_up
    if: steps.start.status == "succeeded"
    on_error: continue # The team must hear of the failure, even if this fails too.
    http:
      method: DELETE
      url: https://warehouse.example/api/exports/{{ steps.start.output.body.id }}
  - id: alert
    call:
      automation: notify-team
      with: {team: data, text: "The export failed. {{ run.error.message }}"}
autonomy: {destructive: auto} # Otherwise a DELETE waits for a person. Only an admin can save this.
