# https://www.twilio.com/docs/usage/webhooks/webhooks-security
title: Twilio
signatures:
  - {header: X-Twilio-Signature, algorithm: hmac_sha1, encoding: base64, signs: "{url}{fields}"}
# MessageSid and CallSid would lose deliveries: all the callbacks about one message or call share it.
id: [{header: I-Twilio-Idempotency-Token}]
event:
  - {field: MessageStatus, prefix: message.}
  - {field: SmsStatus, prefix: message.}
  - {field: CallStatus, prefix: call.}
  - {field: EventType}
# Twilio runs the reply as TwiML, and logs an error for JSON.
reply: {status: 200, content_type: text/xml, body: <Response/>, is_read: true}
