# Asks a service for an export, waits for it to call back, and announces the result.
#
#   reeve apply -f examples/wait-for-export.yaml
#   reeve run wait-for-export
#
# The run holds no memory while it waits, and outlives restarts. Whoever holds an API key wakes it:
#
#   curl "$REEVE_URL/v1/runs/RUN_ID/events/export_done" -H "Authorization: Bearer $REEVE_KEY" \
#     -d '{"state": "ready", "link": "https://warehouse.example/files/1"}'
name: wait-for-export
title: Order export
steps:
  - id: request
    http:
      method: POST
      url: https://warehouse.example/api/exports
      json: {table: orders, reference: "{{ run.id }}"}
  - id: done
    timeout: 6h # The step fails if no event has passed the filter by then.
    wait:
      event: export_done
      filter: state == "ready"
  - id: announce
    http:
      method: POST
      url: https://chat.example/hooks/data
      json:
        text: "The export is ready: {{ steps.done.output.link }}"
