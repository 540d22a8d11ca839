# Answers customers' questions on a chat page, and remembers each visitor's conversation. Applying
# it prints the page's address. Anybody with that can use it, so it has a daily budget.
#
#   reeve apply -f examples/help-chat.yaml
name: help-chat
title: Ask the bike shop
description: Questions about opening hours, repairs and returns.
stimulus:
  type: chat
  access: link # Takes an admin. Without it, the page is for members.
steps:
  - id: answer
    agent:
      instructions: |
        You answer the customers of a bike shop, briefly and in their language.
        It is open Monday to Friday, from 9:00 to 17:00. A repair takes about three days.
        Unused goods can be returned for 30 days. If you do not know, say so.
      message: "{{ stimulus.text }}"
      files: "{{ stimulus.files }}" # Such as a photo of the broken part.
budget: {cost_usd: 0.25, daily_usd: 5}
retention: 30d
