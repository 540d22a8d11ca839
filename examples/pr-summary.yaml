# When a pull request is opened, a model summarises it, a person approves the summary, and it is
# posted to a chat channel.
#
# Put your channel's incoming-webhook URL in the last step, then:
#
#   reeve apply -f examples/local-model.yaml
#   reeve apply -f examples/pr-summary.yaml
#
# Give GitHub the `url` from GET /v1/automations/pr-summary/webhook, for "Pull requests" events.
# `reeve approvals` shows what is waiting, and `reeve approve ID` lets it go on.
name: pr-summary
title: Pull request summary
description: Summarises each new pull request and posts it once a person approves
run_title: "{{ stimulus.repository.full_name }}#{{ stimulus.number }}: {{ stimulus.pull_request.title }}"
stimulus:
  type: webhook
  filter: action == "opened"
steps:
  - id: summary
    agent:
      prompt: |
        Summarise this pull request for a busy reviewer, in at most two plain sentences.

        Title: {{ stimulus.pull_request.title }}
        Description: {{ stimulus.pull_request.body | default("none") | truncate(4000) }}
  - id: post
    approval:
      message: "Post this summary? {{ steps.summary.output }}"
    http:
      method: POST
      url: https://chat.example/hooks/reviews
      json:
        text: "{{ steps.summary.output }}"
        link: "{{ stimulus.pull_request.html_url }}"
output: "{{ steps.summary.output }}"
