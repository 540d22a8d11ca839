# https://core.telegram.org/bots/api#setwebhook. The secret is the `secret_token` of `setWebhook`.
title: Telegram
signatures:
  - {header: X-Telegram-Bot-Api-Secret-Token, algorithm: none}
id: [{field: update_id}]
event: [{key_beside: update_id}]
