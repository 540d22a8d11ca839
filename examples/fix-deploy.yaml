# When a deploy fails, an agent looks for the cause in a clone of the repository and commits a fix.
# One approval pushes that commit to a new branch and opens a pull request. The token never enters
# the sandbox.
#
#   reeve secret set GITHUB_TOKEN             # Needs write access to contents and pull requests.
#   reeve secret set GITHUB_WEBHOOK_SECRET
#   reeve apply -f examples/local-model.yaml
#   reeve apply -f examples/fix-deploy.yaml
#
# In the repository's webhook settings, choose "Deployment statuses", and enter the same secret and
# the `url` from GET /v1/automations/fix-deploy/webhook.
kind: connector
name: github
type: github
base_url: https://github.example/api/v3 # Your Enterprise Server. For github.com, delete this line.
token: "{{ secrets.GITHUB_TOKEN }}"
---
name: fix-deploy
title: Fix a failed deploy
run_title: "{{ stimulus.repository.full_name }} failed to deploy to {{ stimulus.deployment.environment }}"
stimulus:
  type: webhook
  sender: github
  signing_secret: "{{ secrets.GITHUB_WEBHOOK_SECRET }}"
  events: [deployment_status]
  filter: deployment_status.state == "failure"
sandbox:
  repo:
    connector: github
    name: "{{ stimulus.repository.full_name }}"
    ref: "{{ stimulus.deployment.sha }}"
  # To install dependencies, name their hosts:
  # network: [packages.example]
steps:
  - id: fix
    agent:
      prompt: |
        A deploy of this repository failed: {{ stimulus.deployment_status.description }}

        Find the cause, make the smallest change that mends it, and run the project's own checks.
        Then commit, and open a pull request into {{ stimulus.repository.default_branch }} that
        explains the cause. If the cause is not in the repository, report failure and say why.
      tools: [sandbox, github.open_pull_request]
autonomy: {write: ask}
budget: {cost_usd: 2, execution: 20m}
