# For any sender that signs only its body. A definition's `hmac` takes the place of this signature.
title: Any HMAC
signatures:
  - {header: X-Signature, algorithm: hmac_sha256, encoding: hex}
event: [{header: X-Event-Type}, {field: type}, {field: event}]
