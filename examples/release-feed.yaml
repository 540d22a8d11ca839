# Every half hour, reads a project's feed of releases and posts each new one to a chat.
# The first poll only notes the releases that are already there.
#
#   reeve apply -f examples/release-feed.yaml
#   reeve poll release-feed
#   reeve run release-feed --dry-run
name: release-feed
title: Release feed
run_title: "{{ stimulus.title }}"
stimulus:
  type: poll
  every: 30m
  http:
    url: https://code.example/widgets/releases.atom
  parse: feed # RSS or Atom.
  id: "{{ item.id }}"
concurrency: 1 # Releases are posted in their order.
steps:
  - id: tell
    http:
      method: POST
      url: https://chat.example/hooks/releases
      json:
        text: "{{ stimulus.title }} is out: {{ stimulus.link }}"
