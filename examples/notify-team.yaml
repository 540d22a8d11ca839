# Posts a message to a team's chat channel, for other automations to call. When the chat service
# changes, only this file does. support-desk.yaml and export-orders.yaml use it.
#
#   reeve apply -f examples/notify-team.yaml
name: notify-team
title: Notify a team
run_title: "Message to {{ stimulus.team }}"
stimulus:
  type: on_demand
  inputs: # A caller's `with` must fit these.
    team: {type: string, required: true}
    text: {type: string, required: true}
steps:
  - id: post
    http:
      method: POST
      url: https://chat.example/hooks/{{ stimulus.team }}
      json: {text: "{{ stimulus.text }}"}
output: "Told {{ stimulus.team }}"
