# Each weekday at 09:00 Dublin time, posts the previous day's sales to a chat channel.
#
#   reeve apply -f examples/weekday-report.yaml
#   reeve run weekday-report    # Try it now.
name: weekday-report
title: Weekday sales report
stimulus:
  type: schedule
  cron: "0 9 * * mon-fri" # Keep the quotes: YAML cannot begin a bare value with *.
  timezone: Europe/Dublin
  missed: latest # After downtime, send one report rather than one for each morning.
steps:
  - id: sales
    http:
      method: GET
      url: https://shop.example/api/sales
      query:
        # trigger.time is the slot, so a late run still asks for the right day.
        before: '{{ trigger.time | start_of("day", "Europe/Dublin") }}'
        days: 1
  - id: post
    http:
      method: POST
      url: https://chat.example/hooks/sales
      json:
        text: "{{ steps.sales.output.body.orders }} orders yesterday"
retention: 90d
