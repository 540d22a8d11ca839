# Greets whoever calls its webhook, once you approve. It needs no model and no other service.
name: hello
title: Hello
run_title: 'Hello, {{ stimulus.name | default("world") }}'
stimulus:
  type: webhook
steps:
  # Templates read the request's body as `stimulus`.
  - id: draft
    set: 'Hello, {{ stimulus.name | default("world") }}!'
  # The run stops before this step until someone decides, even across a restart.
  - id: greet
    approval:
      message: 'Say "{{ steps.draft.output }}"?'
    set: "{{ steps.draft.output }}"
