"""How often a request goes to PostgreSQL, counted in the log of its statements."""

import re
import runpy
from contextlib import closing

import pytest

from support import PATIENCE, answer, at_once, expect
from support.caps import CAPPED_FLAGS, capped
from support.server import ROOT
from support.steps import gate, output_of
from threads import say, start_thread

STEPS = [{"id": "one", "set": 1}]
SECRET = "whsec_" + "A" * 32
ROW_TABLES = re.compile(r"from reeve\.(kept|churning|expiring)")
DelayingProxy = runpy.run_path(ROOT / "tools/dev/benchmark/delay.py")["DelayingProxy"]


@pytest.fixture
def nodes(make_cluster):
    """Of these two nodes the second holds no shard, so it has no row in memory."""
    cluster = make_cluster(*CAPPED_FLAGS, start=False, size=2)
    cluster.database.sql(f"alter database {cluster.database.name} set log_statement = 'all'")
    holder, idle = cluster.start().nodes
    expect(idle.drain(), 200)
    cluster.wait_until_spread([holder])
    with capped(cluster):
        yield holder, idle


def cookie_of(node):
    """What a request needs in order to go with a session's cookie, and without a key."""
    app = {"X-Reeve-App": "1"}
    reply = node.post("/v1/session", {"key": node.key}, key=None, headers=app)
    return {"key": None, "headers": {**app, "Cookie": reply.headers["Set-Cookie"].split(";")[0]}}


def reads_in(log):
    return sum(bool(ROW_TABLES.search(one)) for one in log.split("LOG:  execute"))


def read_counting(idle, path, **options):
    """The list's items and its round trips. The least of three leaves out the nodes' own reads."""
    postgres, counts = idle.cluster.database.server, []
    for _ in range(3):
        before = len(postgres.log)
        items = expect(idle.get(path, **options), 200)["items"]
        counts.append(reads_in(postgres.log[before:]))
    return items, min(counts)


def test_an_empty_list_takes_three_round_trips_at_most(nodes, receiver, model):
    holder, idle = nodes
    # A cookie costs a read, which a key does not.
    cookie = cookie_of(idle)
    assert read_counting(idle, "/v1/automations", **cookie) == ([], 2)
    assert read_counting(idle, "/v1/threads", **cookie) == ([], 2)

    holder.save("quiet", steps=STEPS)
    expect(holder.delete("/v1/automations/quiet"), 200, 204)
    holder.save("quiet", steps=STEPS)
    run = holder.run_steps(STEPS)
    model.save_to(holder)
    thread = start_thread(holder)
    news = {"url": receiver.on("/", 200), "events": ["run.failed"], "signing_secret": SECRET}
    holder.save("news", "subscriptions", **news)
    for path in [
        "/v1/runs?status=failed",
        "/v1/runs?automation=quiet",
        "/v1/runs?automation=quiet&status=failed",
        "/v1/approvals",
        "/v1/approvals?automation=quiet",
        f"/v1/approvals?run={run['id']}",
        "/v1/automations/quiet/deliveries",
        "/v1/automations/quiet/checks",
        "/v1/automations/quiet/messages",
        "/v1/automations/quiet/notes",
        f"/v1/threads/{thread['id']}/messages",
        "/v1/subscriptions/news/deliveries",
        "/v1/admin/outbox",
    ]:
        items, round_trips = read_counting(idle, path, **cookie)
        assert items == [] and 0 < round_trips <= 3, (path, round_trips)


def test_a_full_page_takes_no_round_trip_for_each_row(nodes, model):
    holder, idle = nodes
    model.save_to(holder)
    model.says(answer("Hello."))

    def add(number):
        holder.run_steps([gate(expires_after="1h")], name=f"job-{number}")
        return start_thread(holder)

    thread, *_ = at_once(12, add)
    for _ in range(6):
        say(holder, thread, "Hello?")
    run = holder.run_steps([{"id": f"step{number}", "set": number} for number in range(12)])
    for path, most in {
        "/v1/runs": 3,
        "/v1/approvals": 4,
        "/v1/automations": 6,
        "/v1/threads": 3,
        f"/v1/threads/{thread['id']}/messages": 5,
        f"/v1/runs/{run['id']}/transcript": 3,
        "/v1/audit": 1,
        "/v1/admin/timers": 4,
    }.items():
        items, round_trips = read_counting(idle, path)
        assert len(items) >= 12 and 0 < round_trips <= most, (path, len(items), round_trips)


def test_32_clients_of_one_automation_share_their_round_trips(make_cluster, receiver):
    server = make_cluster(*CAPPED_FLAGS, start=False, size=1)
    database, postgres = server.database, server.database.server
    database.sql(f"alter database {database.name} set log_statement = 'all'")
    runs = f"runs?wait={PATIENCE}s"

    def keyed(number):
        key = {"Idempotency-Key": str(number)}
        output_of(expect(server.post(f"/v1/automations/job/{runs}", headers=key), 200))

    def delivered(number):
        expect(server.deliver(token, {}, headers={"X-Event-Id": str(number)}), 202)

    def paid(_):
        output_of(server.run("paid"))

    with closing(DelayingProxy(postgres.port, 0.005)) as proxy, capped(server):
        server.nodes[0].settings["--store"] = database.url.replace(
            f":{postgres.port}/", f":{proxy.port}/"
        )
        server.start()
        server.save("job", stimulus={"type": "webhook"}, steps=STEPS)
        server.save("paid", steps=[{"id": "pay", "http": {"url": receiver.url, "cost_usd": 0.01}}])
        token = server.webhook("job")["token"]
        paid(0)
        # These clients are far slower than real load, so they need longer trips to meet in one.
        proxy.seconds = 0.1
        # Unshared, a key or an event's id takes one read, and a paid call three.
        for send, most in ((keyed, 16), (delivered, 16), (paid, 48)):
            before = len(postgres.log)
            at_once(32, send)
            assert 0 < reads_in(postgres.log[before:]) <= most, send
        proxy.seconds = 0
        assert len(server.runs("job")) == 64
        assert server.stop() == 0
