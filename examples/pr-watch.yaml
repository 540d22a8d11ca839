# A watcher looks at a repository's pull requests, and stays quiet until one has waited a working
# day for a review. Then it asks in Slack, and after a yes it reminds the team.
# It needs a model named `default`, such as the one in local-model.yaml, and a Slack app as in
# docs/autopilot.md. Put in your own repository and channels, then:
#
#   reeve secret set GITHUB_TOKEN
#   reeve secret set SLACK_TOKEN
#   reeve secret set SLACK_SIGNING_SECRET
#   reeve apply -f examples/pr-watch.yaml
#   reeve checks pr-watch --quiet
#
# In Slack, write "@reeve PR Watch, what's waiting?"
kind: connector
name: repos
type: github
base_url: https://github.example/api/v3 # Your Enterprise Server. For github.com, delete this line.
token: "{{ secrets.GITHUB_TOKEN }}"
---
kind: connector
name: slack
type: slack
base_url: https://slack.com/api
token: "{{ secrets.SLACK_TOKEN }}"
signing_secret: "{{ secrets.SLACK_SIGNING_SECRET }}"
---
kind: subscription
name: pr-watch-questions
events: [approval.requested, check.failed, run.failed]
automations: [pr-watch]
connector: slack
channel: "#leads"
---
name: pr-watch
title: PR Watch
description: Watches the open pull requests of acme/shop
stimulus:
  type: continuous
  autopilot:
    tell_me_when: a pull request that is no draft has had no review for a working day
    ask_me_before: posting in the team channel
    tools: [repos.list_pull_requests, repos.list_reviews]
steps:
  - id: remind
    action:
      connector: slack
      tool: post_message
      with: {channel: "#team", text: "{{ stimulus.summary }}"}
budget: {cost_usd: 0.25, daily_usd: 2}
