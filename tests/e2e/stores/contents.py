"""What a kept store holds, and how each of its unfinished runs must end."""

from collections import Counter

from controls import make_dry_run
from files import upload
from makers import SECRET as SIGNING_SECRET
from people import add_member, add_workspace, patch
from polls import polling, save_poll
from support import Reply, drop, eventually, expect, hold
from support.agents import agent, open_shop, refund
from support.model import use
from support.steps import gate, output_of, read_step, write_step
from threads import idle, say, send, shell, start_thread
from watchers import asleep, finish, start_watcher

from .setting import SECRET

HOURLY_RETRY = {"attempts": 2, "backoff": "1h"}
# The stimulus of the last run, by which its commit is found.
LAST_WORDS = "the power fails here"


class Contents:
    """Fills a running server. `manifest` gathers what the test of the store goes by."""

    def __init__(self, setting):
        self.server, self.receiver, self.model = setting.server, setting.receiver, setting.model
        self.mcp = setting.mcp
        self.manifest = {"runs": {}, "calls": Counter(), "keys": {}, "bodies": {}}

    def url(self, path, calls_to_come=1):
        self.manifest["calls"][path] += calls_to_come
        return self.receiver.url + path

    def post(self, path, calls_to_come=1, **beside):
        return write_step("send", self.url(path, calls_to_come), **beside)

    def expect_end(self, kind, run, output=None, cause=None):
        self.manifest["runs"][kind] = {"id": run["id"], "output": output, "cause": cause}
        return run

    def start(self, kind, *steps, output="{{ steps.before.output.body }}", **beside):
        """A run of the steps after a write, which must not be made again."""
        before = write_step("before", self.receiver.url + "/before")
        self.server.save(kind, steps=[before, *steps], output=output, **beside)
        return self.server.start_run(kind, {"kind": kind})

    def suspend(self, kind, status, *steps, gives=None, cause=None, **beside):
        run = self.server.wait_for(self.start(kind, *steps, **beside), status)
        return self.expect_end(kind, run, None if cause else gives or {"ok": True}, cause)

    def back_off(self, kind, step, gives):
        output = "{{ steps.read.output.body }}"
        run = self.suspend(kind, "running", step, output=output, gives=gives)
        eventually(lambda: self.server.transcript(run, "retry"), what="a retry")

    def add_workspaces(self):
        server = self.server
        limits = {"monthly_usd": 100, "credits_usd": 50, "max_enabled_automations": 100}
        rule = {"rule": "Never delete", "match": 'class == "destructive"'}
        expect(patch(server, "/v1/workspace", guardrails=[rule], **limits), 200)
        for person in (add_member(server, "viewer"), add_workspace(server)):
            self.manifest["keys"][person.view["email"]] = person.key
        server.save_secret("TOKEN", SECRET)
        self.model.save_to(server, api_key=SECRET)
        open_shop(server, self.receiver, signing_secret=SIGNING_SECRET, sender="github")
        server.save("tools", "connectors", type="mcp", url=self.mcp.url)
        expect(server.put("/v1/library/note", data=b"from the Library"), 201)

    def add_history(self):
        server = self.server
        told = {"url": self.url("/told"), "signing_secret": "whsec_" + "a" * 32}
        server.save("ops", "subscriptions", events=["run.failed"], automations=["failing"], **told)
        server.save("mended", steps=[{"id": "work", "fail": "On purpose"}])
        failed = server.run("mended")
        server.save("mended", steps=[self.post("/earned", 0)], autonomy={"write": "earn"})
        retry = expect(server.retry(failed), 202)
        server.approve(server.pending(retry))
        server.wait_for(retry, "succeeded")
        once = server.post("/v1/automations/mended/runs", headers={"Idempotency-Key": "once"})
        self.manifest["started_once"] = expect(once, 202)["id"]
        server.reject(server.pending(self.manifest["started_once"]))

    def add_triggers(self):
        server = self.server
        hook = {"type": "webhook", "filter": "n > 0", "dedupe_by": "n"}
        server.save("hook", stimulus=hook, steps=[gate()], output="{{ stimulus }}", retention="30d")
        token = self.manifest["webhook_token"] = server.webhook("hook")["token"]
        for number in (0, 1):
            expect(server.deliver(token, {"n": number}), 202)
        self.expect_end("delivered", server.runs("hook")[0], {"n": 1})

        answer = {"id": "answer", "respond": {"json": {"n": "{{ stimulus.n }}"}}}
        server.save("replier", stimulus={"type": "webhook"}, steps=[answer])
        assert expect(server.deliver(server.webhook("replier")["token"], {"n": 1}), 200) == {"n": 1}

        steps = [self.post("/burst")]
        server.save("burst", stimulus={"type": "webhook"}, debounce={"for": "1h"}, steps=steps)
        expect(server.deliver(server.webhook("burst")["token"], {"n": 1}), 202)
        steps = [write_step("send", self.url("/collected"), "{{ trigger.burst }}")]
        debounce = {"for": "1h", "collect": True}
        server.save("collected", stimulus={"type": "webhook"}, debounce=debounce, steps=steps)
        self.manifest["bodies"]["/collected"] = [{"n": 1}, {"n": 2}]
        for payload in self.manifest["bodies"]["/collected"]:
            expect(server.deliver(server.webhook("collected")["token"], payload), 202)
        server.save(
            "tick", stimulus={"type": "schedule", "every": "90m"}, steps=[self.post("/tick")]
        )
        server.save("listener", stimulus={"type": "event", "connector": "shop"}, steps=[gate()])

    def add_approvals(self):
        signed = self.post("/approved", 2, approval={"message": "Send {{ stimulus.kind }}?"})
        signed["http"]["headers"] = {"X-Token": "{{ secrets.TOKEN }}"}
        self.suspend("approval", "awaiting_approval", signed, concurrency={"limit": 1})
        queued = self.server.wait_for(self.server.start_run("approval", {"kind": "it"}), "queued")
        self.expect_end("queued", queued, {"ok": True})
        self.url("/before")
        self.suspend(
            "expiry", "awaiting_approval", gate(expires_after="1h"), cause="approval_expired"
        )
        self.receiver.on("/doubt", drop())
        self.suspend("doubt", "awaiting_approval", self.post("/doubt"))

        inner = [{**gate(), "if": "item > 1"}, {"id": "echo", "set": "{{ item }}"}]
        loop = {"id": "loop", "each": {"items": [1, 2, 3, 4], "concurrency": 2, "steps": inner}}
        output = "{{ steps.loop.output }}"
        self.suspend("each", "awaiting_approval", loop, output=output, gives=[1, 2, 3, 4])

        files = [
            shell("echo kept > file", "write"),
            gate(),
            shell("cat file /library/note", "read"),
        ]
        beside = {"sandbox": {"library": "read_only"}, "output": "{{ steps.read.output.stdout }}"}
        self.suspend("files", "awaiting_approval", *files, gives="kept\nfrom the Library", **beside)

        gated = {"items": [1], "steps": [{"id": "size", "set": "{{ stimulus.size }}"}]}
        encode = {"id": "encode", "parse": {"from": "{{ stimulus }}", "as": "base64"}}
        self.server.save("upload", steps=[{**gate(), "each": gated}, gate("second"), encode])
        run = self.server.start_run("upload", upload(self.server, b"\xff\x00"))
        self.server.approve(self.server.pending(run))
        self.server.pending(run)
        self.expect_end("upload", run, "/wA=")

    def add_hidden_values(self):
        self.receiver.on("/login", Reply(body={"access_token": "a token that was fetched"}))
        steps = [
            read_step("login", self.receiver.url + "/login"),
            {"id": "slip", "fail": "On purpose", "on_error": "continue"},
            gate(),
            {"id": "same", "if": 'steps.login.output.body.access_token ends_with "ed"', "set": 1},
        ]
        self.suspend(
            "hidden", "awaiting_approval", *steps, output="{{ steps.same.output }}", gives=1
        )

    def add_blobs(self):
        """Repeated words keep the archive small."""
        self.receiver.on("/large", Reply(body={"text": "large " * 50_000}))
        steps = [read_step("read", self.receiver.url + "/large"), gate()]
        output = "{{ steps.read.output.body.text | length }}"
        self.suspend("blob", "awaiting_approval", *steps, output=output, gives=300_000)

    def add_waits(self):
        self.suspend("sleep", "waiting", {"id": "nap", "wait": {"for": "1h"}}, self.post("/woke"))
        waits = [{"id": name, "wait": {"event": name}} for name in ("go", "early")]
        output = "{{ steps.early.output }}"
        run = self.suspend("event", "waiting", *waits, output=output, gives={"came": "early"})
        expect(self.server.send_event(run, "early", {"came": "early"}), 202)

        self.receiver.on("/busy", 503)
        self.back_off("backoff", read_step("read", self.url("/busy"), retry=HOURLY_RETRY), None)
        self.receiver.on("/page-2", 503)
        link = {"Link": f'<{self.url("/page-2")}>; rel="next"'}
        pages = read_step("read", self.receiver.on("/page-1", Reply(body=[1], headers=link)))
        pages["http"]["paginate"] = {}
        self.back_off("pages", {**pages, "retry": HOURLY_RETRY}, [1, 2])

    def add_state(self):
        """The run that waits reads what a run before it has stored, and what a dry run has not."""
        server = self.server
        server.save("RATE", "variables", value={"cents": 25})
        count = {"id": "count", "state": {"add": "runs", "ttl": "30d"}}
        each = {"items": "{{ stimulus }}", "once_by": "{{ item }}"}
        loop = {"id": "loop", "each": {**each, "steps": [{"id": "echo", "set": "{{ item }}"}]}}
        code = "return [steps.count.output * vars.RATE.cents, ...steps.loop.output]"
        server.save("state", steps=[gate(), count, loop, {"id": "sum", "code": code}])
        first = server.start_run("state", ["a"])
        server.approve(server.pending(first))
        server.wait_for(first, "succeeded")
        dry = make_dry_run(server, "/v1/automations/state/runs", ["b"])
        assert output_of(dry) == [50, "b"]
        second = server.wait_for(server.start_run("state", ["a", "b"]), "awaiting_approval")
        self.expect_end("state", second, [50, "b"])

    def add_nested_steps(self):
        output = "{{ steps.outer.output }}"
        taken = [gate(), self.post("/chosen"), {"id": "taken", "set": "the second"}]
        branches = [{"if": "{{= 1 > 2 }}", "steps": [{"id": "other", "set": 1}]}, {"steps": taken}]
        choose = {"id": "outer", "choose": branches}
        self.suspend("choose", "awaiting_approval", choose, output=output, gives="the second")

        branches = {
            "done": [{"id": "one", "set": 1}],
            "asks": [gate(), {"id": "two", "set": 2}],
            "sleeps": [{"id": "nap", "wait": {"for": "1h"}}, {"id": "three", "set": 3}],
        }
        parallel = {"id": "outer", "parallel": branches}
        gives = {"done": 1, "asks": 2, "sleeps": 3}
        self.suspend("parallel", "awaiting_approval", parallel, output=output, gives=gives)

        steps = [self.post("/round"), {"id": "count", "state": {"add": "rounds"}}]
        rounds = {"steps": steps, "until": "steps.count.output == 2", "every": "1h"}
        self.suspend("repeat", "waiting", {"id": "outer", "repeat": rounds}, output=output, gives=2)

        fail = {"id": "work", "fail": "On purpose"}
        tell = write_step("tell", self.url("/failure"), {"why": "{{ run.error.message }}"})
        self.manifest["bodies"]["/failure"] = {"why": "On purpose"}
        beside = {"on_failure": [gate(), tell], "cause": "step_error"}
        self.suspend("on-failure", "awaiting_approval", fail, **beside)

    def add_calls_of_automations(self):
        server = self.server
        server.save("child", steps=[gate(), self.post("/child")], output="{{ stimulus.n }}")
        call = {"id": "call", "call": {"automation": "child", "with": {"n": 7}}}
        self.suspend("caller", "waiting", call, output="{{ steps.call.output }}", gives=7)
        (child,) = eventually(lambda: server.runs("child"), what="a child")
        self.expect_end("child", server.wait_for(child, "awaiting_approval"), 7)

    def add_changed_approvals(self):
        """Each has the first of its two votes."""
        member = add_member(self.server, "member", "voter@example.com")
        # Chance is in the body, so only a stored result can make it again.
        body = {"text": "A draft", "id": "{{= uuid() }}"}
        steps = [
            write_step("keyed", self.receiver.url + "/before", idempotency_key="{{ run.id }}"),
            write_step("send", self.url("/edited"), body, approval={"edit": ["text"], "quorum": 2}),
        ]
        run = self.suspend("edited", "awaiting_approval", *steps)
        shown = member.approve(self.server.pending(run), edits={"text": "Better"})["action"]
        self.manifest["bodies"]["/edited"] = {"text": "Better", "id": shown["body"]["id"]}

        items = [{"id": name, "cents": 100} for name in "abc"]
        echo = {"id": "echo", "set": "{{ item.id }} {{ item.cents }}"}
        loop = {
            "id": "loop",
            "approval": {"edit": ["cents"], "drop": True, "quorum": 2},
            "each": {"items": items, "once_by": "{{ item.id }}", "steps": [echo]},
        }
        output = ["{{ steps.loop.output }}", "{{ steps.loop.left_out | map(item.id) }}"]
        gives = [["b 100", "c 5"], ["a"]]
        run = self.suspend("dropped", "awaiting_approval", loop, output=output, gives=gives)
        member.approve(self.server.pending(run), drop=[0], edits={"[2].cents": 5})

    def add_conversations(self):
        server = self.server
        self.model.says(use(refund()))
        output = "{{ steps.work.output }}"
        work = agent(["shop", "tools"])
        self.suspend("agent", "awaiting_approval", work, output=output, gives="Done.")

        self.model.says("Hello.", use(refund(2)))
        thread = start_thread(server, text="Hello", tools=["shop"], shared=True)
        self.expect_end("reply", say(server, thread, "Refund the second"), "Done.")
        behind = server.wait_for(send(server, thread, "And then?"), "waiting")
        self.expect_end("behind in a thread", behind, "Done.")
        self.url("/refunds", 2)

        by_customer = {"thread": {"key": "{{ stimulus.customer }}"}}
        server.save("by-customer", stimulus=by_customer, steps=[{"id": "done", "set": "done"}])
        idle(server, server.run("by-customer", {"customer": "c1"}))

    def add_watchers(self):
        server = self.server
        self.model.says(finish(notes=["No order is late"], next_check_in_minutes=60))
        start_watcher(server, "asleep", tools=["shop"])
        asleep(server, "asleep")
        expect(server.post("/v1/automations/asleep/messages", {"text": "Anything?"}), 200)
        asleep(server, "asleep")
        self.model.says(finish("ask", question="Go on?"))
        start_watcher(server, "asking", {"steps": [self.post("/answered")]}, tools=["shop"])

    def add_polls(self):
        """One is paused while its read is held, so an item still waits for its run."""
        server, receiver = self.server, self.receiver
        held = hold(Reply(body=[{"id": "new"}, {"id": "old"}]))
        read = {"http": {"url": receiver.on("/list", Reply(body=[{"id": "old"}]), held)}}
        save_poll(server, read, name="polled", every="1s")
        receiver.wait_for(2, "/list")
        expect(server.post("/v1/automations/polled/pause"), 200)
        held.release()
        eventually(lambda: polling(server, "polled")["waiting"] == 1, what="an item that waits")

    def add_calls_in_flight(self):
        """The crash that follows cuts them off."""
        server, receiver = self.server, self.receiver
        for path in ("/told", "/read", "/write", "/dear"):
            receiver.on(path, hold())
        server.run_steps([{"id": "work", "fail": "On purpose"}], name="failing")
        self.suspend("cut-read", "running", read_step("read", self.url("/read")))
        self.suspend("cut-write", "running", self.post("/write"))

        costly = self.post("/dear", on_interrupt="fail")
        costly["http"]["cost_usd"] = 0.6
        self.suspend("budget", "running", costly, budget={"daily_usd": 1}, cause="interrupted")
        for path in ("/told", "/read", "/write", "/dear"):
            receiver.wait_for(1, path)
        held = self.expect_end("held back", server.start_run("budget"), {"ok": True})
        eventually(lambda: server.transcript(held, "waiting"), what="a wait for money")

    def add_unsent_outbox_message(self):
        """Its first commit asks the ledger for money."""
        paid = self.post("/paid")
        paid["http"]["cost_usd"] = 0.01
        self.server.save("letter", steps=[paid], output="{{ stimulus }}")
        self.expect_end("letter", self.server.start_run("letter", LAST_WORDS), LAST_WORDS)
