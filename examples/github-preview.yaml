# Rebuilds a pull request's preview once its author has stopped pushing for a while.
#
#   reeve secret set GITHUB_WEBHOOK_SECRET    # Reads the value from standard input.
#   reeve apply -f examples/github-preview.yaml
#
# In the repository's webhook settings, enter the same secret and the `url` from
# GET /v1/automations/github-preview/webhook.
name: github-preview
title: Pull request preview
run_title: "Preview of {{ stimulus.repository.full_name }}#{{ stimulus.number }}"
stimulus:
  type: webhook
  sender: github
  signing_secret: "{{ secrets.GITHUB_WEBHOOK_SECRET }}"
  events: [pull_request.opened, pull_request.synchronize]
  filter: pull_request.draft == false
debounce:
  for: 30s # A burst of pushes becomes one run, with the last payload.
  key: "{{ stimulus.pull_request.id }}" # Each pull request has a burst of its own.
steps:
  - id: build
    http:
      method: POST
      url: https://ci.example/api/previews
      json:
        repository: "{{ stimulus.repository.full_name }}"
        commit: "{{ stimulus.pull_request.head.sha }}"
