"""The automations of the fault run, the service that they call, and their senders and deciders."""

import itertools
import random
import time
from collections import deque

import requests

from network import OBSERVER
from people import add_workspace
from support import Receiver, Reply, at_once, expect

# Enough of each kind that every node serves some.
COPIES = 4
RUN_CAP_CENTS = 3
CAP_RISE_CENTS = 2
CAPPED_WORKSPACES = ("north", "south")
REPLY_SECONDS = 3
DELIVERY = "{{ stimulus.cause }}"


class Workload:
    def __init__(self, cluster, record, seed):
        self._cluster = cluster
        self._record = record
        self._dice = random.Random(seed)
        self._numbers = itertools.count(1)
        self._service = Receiver(OBSERVER).start()
        self._url = self._service.on("/", self._serve)
        self._call_seconds = (0, 0.5)  # A fault can fall within a call.
        self._tokens = []
        self._schedules = []
        self._caps = {}
        self._owners = {"default": cluster}
        self._unacknowledged = deque()

    # The automations

    def install_slow_schedules(self):
        """So many, with calls so long, that every node always has a call in flight."""
        self._call_seconds = (1.5, 2.5)
        for copy in range(4 * COPIES):
            self._save_schedule(f"tick-{copy}")

    def install_everything(self):
        for name in CAPPED_WORKSPACES:
            self._owners[name] = add_workspace(self._cluster, name, monthly_usd=0.01)
            self._caps[name] = 1
            self._record("cap", payer=f"workspace:{name}", cents=1)
            for copy in range(2):
                self._save_hook(f"spend-{copy}", [self._paid("buy", f"workspace:{name}")], name)
        for copy in range(COPIES):
            orders = [self._write("charge"), self._write("sync", True), self._write("mail")]
            self._save_hook(f"order-{copy}", orders)
            self._save_hook(f"refund-{copy}", [{**self._write("pay"), "approval": True}])
            self._save_run_under_cap(f"browse-{copy}")
            self._save_schedule(f"tick-{copy}")

    def _save_hook(self, name, steps, workspace="default", **beside):
        owner = self._owners[workspace]
        owner.save(name, stimulus={"type": "webhook"}, steps=steps, **beside)
        self._tokens.append(owner.webhook(name)["token"])

    def _save_run_under_cap(self, name):
        # The `if` hides the total, which would be refused before the first call.
        item = {**self._paid("buy", f"run:{name}", "loop[{{ item }}].buy"), "if": "item exists"}
        each = {"items": list(range(2 * RUN_CAP_CENTS)), "concurrency": 2, "steps": [item]}
        budget = {"cost_usd": RUN_CAP_CENTS / 100}
        self._save_hook(name, [{"id": "loop", "each": each}], budget=budget)
        self._record("cap", payer=f"run:{name}", cents=RUN_CAP_CENTS)

    def _save_schedule(self, name):
        step = self._write("report", True, cause=f"slot:{name}:{{{{ trigger.time }}}}")
        stimulus = {"type": "schedule", "every": "2s", "missed": "all"}
        self._cluster.save(name, stimulus=stimulus, steps=[step])
        self._schedules.append(name)

    def _write(self, step, repeatable=False, **told):
        """A step that tells the service what the checker needs to know of its call."""
        usual = {"run": "{{ run.id }}", "step": step, "cause": DELIVERY, "cents": 0, "payers": []}
        body = {**usual, "repeatable": repeatable, **told}
        http = {"method": "POST", "url": self._url, "json": body}
        return {"id": step, "http": http, "idempotent": repeatable}

    def _paid(self, step_id, payer, address=None):
        step = self._write(step_id, True, cents=1, payers=[payer])
        step["http"]["json"]["step"] = address or step_id
        step["http"]["cost_usd"] = 0.01
        return step

    def _serve(self, call):
        self._record("call", key=call.key, **call.json)
        time.sleep(self._dice.uniform(*self._call_seconds))
        return Reply()

    # What people and other systems do. Each call is one try, and gives up on a silent node.

    def deliver_new(self):
        if self._tokens:
            self._deliver(self._dice.choice(self._tokens), f"delivery:{next(self._numbers)}")

    def deliver_again(self):
        """As real senders do, with the same id."""
        try:
            waiting = self._unacknowledged.popleft()
        except IndexError:
            return
        self._deliver(*waiting)

    def _deliver(self, token, cause):
        headers = {"X-Event-Id": cause}
        # One in ten goes to a blob, which its run has to read before its first call.
        body = {"cause": cause, "filling": cause * 30_000 * cause.endswith("0")}
        status, _ = self._try("POST", "/hooks", json=body, key=token, headers=headers)
        self._record("delivery", cause=cause, status=status)
        if status != 202:
            self._unacknowledged.append((token, cause))

    def decide_one(self):
        """Decides a pending approval through all nodes at once."""
        status, page = self._try("GET", "/v1/approvals?status=pending")
        if status == 200 and page["items"]:
            approval = self._dice.choice(page["items"])
            nodes = self._cluster.nodes
            at_once(len(nodes), lambda index: self._decide(approval, nodes[index]))

    def _decide(self, approval, node):
        # A write in doubt is skipped, so that none may reach the service twice.
        in_doubt = approval["kind"] == "in_doubt"
        approves = in_doubt or self._dice.random() < 0.6
        verb, verdict = ("approve", "approved") if approves else ("reject", "rejected")
        comment = f"voice {next(self._numbers)}"
        body = {"comment": comment, **({"skip": True} if in_doubt else {})}
        status, _ = self._try("POST", f"/v1/approvals/{approval['id']}/{verb}", node, json=body)
        said = {"verdict": verdict, "comment": comment, "status": status}
        self._record("decision", approval=approval["id"], **said)

    def raise_caps(self):
        """By less than the runs want, so that they keep meeting the caps."""
        for name in self._caps:
            cents = self._caps[name] = self._caps[name] + CAP_RISE_CENTS
            self._record("cap", payer=f"workspace:{name}", cents=cents)
            self._try("PATCH", f"/v1/workspaces/{name}", json={"monthly_usd": cents / 100})

    def _try(self, method, path, node=None, **options):
        node = node or self._dice.choice(self._cluster.nodes)
        try:
            response = node.request(method, path, timeout=REPLY_SECONDS, **options)
        except requests.RequestException:
            return None, None
        if response.status_code not in (200, 202, 409, 503):
            self._record("surprise", path=path, status=response.status_code, body=response.text)
        return response.status_code, response.json()

    # The end

    def pause_schedules(self):
        for name in self._schedules:
            expect(self._cluster.post(f"/v1/automations/{name}/pause"), 200)

    def finish(self, deadline):
        """What has not finished by the deadline is for the checker to name."""
        while not self._is_finished() and time.monotonic() < deadline:
            for _ in range(len(self._unacknowledged)):
                self.deliver_again()
            self.decide_one()
            time.sleep(0.05)

    def _is_finished(self):
        unfinished = ("queued", "running", "awaiting_approval", "waiting", "pending_cancel")
        return not self._unacknowledged and not any(
            owner.read("/v1/usage")["reserved_usd"]
            or any(owner.read("/v1/runs", status=status, limit=1)["items"] for status in unfinished)
            for owner in self._owners.values()
        )

    def record_what_is_stored(self):
        for name, owner in self._owners.items():
            for run in map(owner.get_run, owner.runs()):
                slot = f"slot:{run['automation']}:{run['trigger']['time']}"
                cause = slot if run["trigger"]["type"] == "schedule" else run["stimulus"]["cause"]
                told = {field: run[field] for field in ("id", "automation", "status", "error")}
                self._record("run", **told, cause=cause, transcript=owner.transcript(run))
            for approval in owner.approvals():
                told = {key: approval[key] for key in ("id", "kind", "step", "status", "comment")}
                self._record("approval", **told, run=approval["run_id"])
            reserved = owner.read("/v1/usage")["reserved_usd"]
            self._record("ledger", workspace=name, reserved_usd=reserved)
