"""A workspace in which every page has something to show."""

from people import add_member
from support import Reply, expect
from support.model import Usage, answer, tool, use
from watchers import check_now, ended_check, finish, the_question

VERDICT = """\
**Order 1042 qualifies for a refund.**

- It was delivered 12 days ago, within the 30-day policy.
- The customer has had no earlier refund."""

REPORT = """\
## Sales on Friday

| Product | Orders | Revenue |
|---|---:|---:|
| Desk lamp | 42 | $2,516 |
| Bookshelf | 17 | $3,383 |

Revenue is **8% up** on the Friday before."""

EXPORT = """\
title: Nightly export
run_title: Export of orders
autonomy: {write: auto}
steps:
  - id: route
    choose:
      - if: stimulus.format == "pdf"
        steps: [{id: layout, set: a4}]
      - if: "{{= stimulus.format === 'csv' }}"
        steps:
          - id: price
            code: |
              console.log("<b>rows</b>", 3);

              return new Decimal("19.90").times(300).toNumber();
      - steps: [{id: unknown, fail: No such format}]
  - id: gather
    parallel:
      count: [{id: tally, state: {add: exports, ttl: 30d}}]
      notice: [{id: tell, call: {automation: notify, with: {team: ops}}}]
  - id: poll
    repeat:
      steps: [{id: look, http: {url: URL/job}}]
      until: steps.look.output.body.ready == true
      every: 1ms
  - id: load
    each:
      items: "{{= [...Array(12).keys()] }}"
      once_by: "row-{{ item }}"
      steps:
        - {id: check, if: item == 11, fail: "Row {{ item }} is broken"}
        - id: store
          http: {url: URL/rows, json: {row: "{{ item }}"}}
          idempotency_key: "row-{{ item }}"
  - {id: done, stop: Loaded}
on_failure:
  - {id: clean_up, http: {url: URL/clean, json: {why: "{{ run.error.message }}"}}}
"""

USAGE = Usage(input=9200, output=640)


def save_services(server, receiver):
    receiver.on("/orders/1042", Reply(body={"id": 1042, "total": 59.9, "delivered_days_ago": 12}))
    server.save_secret("SHOP_KEY", "shop-key-for-tests")
    server.save(
        "shop",
        "connectors",
        base_url=receiver.url,
        token="{{ secrets.SHOP_KEY }}",
        tools=[
            {
                "name": "get_order",
                "method": "GET",
                "path": "/orders/{id}",
                "description": "One order",
            },
            {"name": "refund", "method": "POST", "path": "/refunds", "class": "payment"},
        ],
    )
    secret = "whsec_" + "A" * 32
    server.save(
        "ops", "subscriptions", events=["run.failed"], url=receiver.url, signing_secret=secret
    )
    expect(server.put("/v1/library/policies/refunds.md", data=b"Refund within 30 days.\n"), 201)


def refund_desk(server, model, receiver):
    """Gives a run that waits for approval, after one that was approved."""
    order = {"order": "{{ stimulus.order.id }}", "amount": "{{ stimulus.order.total }}"}
    definition = {
        "title": "Refund desk",
        "description": "Checks refund requests against our policy",
        "run_title": "Refund order {{ stimulus.order.id }}",
        "stimulus": {"type": "webhook", "filter": 'event == "refund.requested"'},
        "steps": [
            {
                "id": "review",
                "agent": {
                    "prompt": "Is this refund within our policy?",
                    "tools": ["shop.get_order"],
                },
            },
            {
                "id": "refund",
                "if": "stimulus.order.total > 0",
                "approval": {"message": "Refund ${{ stimulus.order.total }} to the customer?"},
                "action": {"connector": "shop", "tool": "refund", "with": order},
            },
            {"id": "notify", "http": {"url": receiver.url + "/chat", "json": order}},
        ],
        "autonomy": {"write": "auto"},
        "guardrails": [{"rule": "No refund above $500", "match": "args.amount > 500"}],
    }
    server.save("refund-desk", **definition)
    server.save("refund-desk", **definition, budget={"cost_usd": 0.5})
    token = server.webhook("refund-desk")["token"]
    server.deliver(token, {"event": "order.created"})
    runs = []
    for number, total in ((1038, 24), (1042, 59.95)):
        look = use(tool("shop__get_order", {"id": number}), usage=USAGE)
        model.says(look, answer(VERDICT.replace("1042", str(number)), usage=USAGE))
        server.deliver(
            token, {"event": "refund.requested", "order": {"id": number, "total": total}}
        )
        runs.append(
            server.wait_for(server.deliveries("refund-desk")[0]["run_id"], "awaiting_approval")
        )
    server.approve(server.pending(runs[0]), comment="Within the policy.")
    return runs[1]


def export(server, receiver):
    """Gives a run that has failed in its last item, after a step of each kind that holds others."""
    receiver.on("/job", *(Reply(body={"ready": ready}) for ready in (False, False, True)))
    server.save("notify", steps=[{"id": "say", "set": "Told {{ stimulus.team }}"}])
    expect(server.put_yaml("/v1/automations/export", EXPORT.replace("URL", receiver.url)), 201)
    return server.finished(server.start_run("export", {"format": "csv"}))


def billing(server, receiver):
    """Gives an approval that one of two people has changed and approved."""
    server.save("UNIT_PRICE", "variables", value=0.25, description="Dollars for one unit")
    names = ["Ada", "Grace", "Edsger", "Barbara", "Donald", "Frances", "Alan"]
    items = [{"customer": name, "cents": 1990 + 250 * at} for at, name in enumerate(names)]
    approval = {
        "message": "Charge 7 customers $191.80?",
        "edit": "cents",
        "drop": True,
        "inputs": {"memo": {"type": "string", "description": "Printed on each invoice"}},
        "quorum": 2,
        "escalate": {"after": "4h", "to": "role:admin"},
    }
    charge = {"id": "charge", "http": {"url": receiver.url + "/charges", "json": "{{ item }}"}}
    steps = [{"id": "bill", "approval": approval, "each": {"items": items, "steps": [charge]}}]
    asked = server.pending(server.run_steps(steps, name="billing", run_title="Billing"))
    clerk = add_member(server, "member", "clerk@example.com")
    clerk.approve(asked, edits={"[2].cents": 1900}, drop=[0], comment="Ada has left.")
    return asked


def watchers(server, model):
    autopilot = {"tell_me_when": "a pull request has had no review for a working day"}
    steps = [{"id": "remind", "set": "{{ stimulus.summary }}"}]

    def start(name, title, **settings):
        stimulus = {"type": "continuous", "autopilot": {**autopilot, **settings}}
        server.save(name, title=title, stimulus=stimulus, steps=steps)
        ended_check(server, name=name)

    model.says(finish("act", "Version 2.4 has shipped", done=True))
    start(
        "release-watch",
        "Release Watch",
        tell_me_when="the release moves on",
        done_when="version 2.4 has shipped",
    )
    model.says(finish("act", "#311 has waited two days", notes=["Reminded the team of #311."]))
    start("pr-watch", "PR Watch")
    model.says(finish(summary="Every open pull request has a review"))
    for _ in range(3):
        check_now(server, "pr-watch")
    model.says(finish(summary="Three are open, and none is overdue."))
    expect(server.post("/v1/automations/pr-watch/messages", {"text": "What is waiting?"}), 200)
    findings = ["#318 Speed up checkout", "#320 Fix the invoice total"]
    model.says(
        finish(
            "ask", "Two pull requests are overdue", findings=findings, question="Remind the team?"
        )
    )
    check_now(server, "pr-watch")
    the_question(server)


def fill(server, model, receiver):
    """Gives the ids that pages are opened by."""
    save_services(server, receiver)
    add_member(server, "member", "oncall@example.com")
    watchers(server, model)

    model.says(answer(REPORT, usage=USAGE))
    schedule = {
        "type": "schedule",
        "cron": "0 9 * * 1-5",
        "inputs": {"days": {"type": "integer", "default": 1}},
    }
    server.save(
        "sales-report",
        title="Weekday sales report",
        run_title="Sales report",
        stimulus=schedule,
        prompt="Report yesterday's sales.",
    )
    reported = server.run("sales-report")
    thread = expect(
        server.post("/v1/threads", {"text": "How were sales on Friday?", "shared": True}), 201
    )
    server.finished(thread["run_id"])

    look = {"id": "look", "http": {"url": receiver.on("/queue", 404)}}
    failed = server.run_steps(
        [look, {"id": "alert", "set": 1}],
        name="queue-watch",
        title="Queue watch",
        run_title="Queue depth",
    )
    expect(server.post("/v1/automations/queue-watch/pause"), 200)

    exported, changed = export(server, receiver), billing(server, receiver)
    waiting = refund_desk(server, model, receiver)
    return {
        "exported": exported["id"],
        "changed": changed["id"],
        "waiting": waiting["id"],
        "failed": failed["id"],
        "reported": reported["id"],
        "thread": thread["id"],
        "approved": server.approvals(status="approved")[0]["id"],
    }
