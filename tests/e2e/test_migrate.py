"""`reeve migrate`: from a stopped embedded store to PostgreSQL."""

import pytest

from archives import key_of
from commands import as_json, refused
from support import LOCAL_FLAGS, answer, drop, eventually, expect, hold
from support.agents import agent, open_shop, refund
from support.model import use
from support.steps import gate, output_of, write_step
from threads import shell
from watchers import finish, start_watcher

SERVE = ("serve", "--listen", "127.0.0.1:0")


@pytest.fixture
def old(make_embedded_server):
    return make_embedded_server(*LOCAL_FLAGS)


def test_suspended_runs_of_each_kind_finish_on_a_cluster(old, make_cluster, receiver, model):
    def send(name, **beside):
        return write_step("send", f"{receiver.url}/{name}", **beside)

    open_shop(old, receiver)
    model.says(finish("ask", question="Go on?"), use(refund()), answer("Refunded"))
    model.save_to(old)
    start_watcher(old, beside={"steps": [send("watcher")], "autonomy": {"write": "auto"}})
    receiver.on("/doubt", drop(), 200)
    files = [shell("echo kept > file", "write"), gate(), shell("cat file /library/note", "read")]
    expect(old.put("/v1/library/note", data=b"moved"), 201)
    runs = {
        "approval": old.run_steps([send("approval", approval=True)], concurrency={"limit": 1}),
        "queued": old.start_run("job"),
        "event": old.run_steps([{"id": "w", "wait": {"event": "go"}}, send("event")], name="event"),
        "agent": old.run_steps([agent()], name="agent"),
        "doubt": old.run_steps([send("doubt")], name="doubt"),
        "files": old.run_steps(files, name="files", sandbox={"library": "read_only"}),
        "sleep": old.run_steps([{"id": "w", "wait": {"for": "3s"}}, send("sleep")], name="sleep"),
    }
    assert old.stop() == 0
    assert [call.path for call in receiver.calls()] == ["/doubt"]

    env = {"REEVE_OWNER_KEY": old.key}
    cluster = make_cluster(*LOCAL_FLAGS, env=env, start=False)
    cluster.master_key = key_of(old)["REEVE_MASTER_KEY"]
    store = ("--store", cluster.database.url)
    moved = as_json(old, "migrate", *store, "--files", cluster.files)
    assert as_json(old, "verify", *store) == as_json(old, "verify")
    assert moved["rows"] == as_json(old, "verify")["rows"] and moved["files"] == 2

    cluster.start()
    asked = cluster.approvals(status="pending")
    kinds = sorted(approval["kind"] for approval in asked)
    assert kinds == ["in_doubt", "question", "step", "step", "tool_call"]
    for approval in asked:
        cluster.approve(approval)
    cluster.send_event(runs["event"], "go")
    cluster.approve(cluster.pending(runs["queued"]))
    outputs = {kind: output_of(cluster.finished(run)) for kind, run in runs.items()}
    assert outputs["agent"] == "Refunded" and outputs["files"]["stdout"] == "kept\nmoved"
    receiver.wait_for(1, "/watcher")
    assert sorted(call.path for call in receiver.calls()) == [
        *("/approval", "/approval", "/doubt", "/doubt"),
        *("/event", "/refunds", "/sleep", "/watcher"),
    ]


def test_the_old_store_is_not_served_or_migrated_again(old, make_database):
    expect(old.put("/v1/library/note", data=b"stays"), 201)
    database = make_database()
    assert "another server" in refused(old, 2, "migrate", "--store", database.url)
    old.stop()
    assert "--store" in refused(old, 2, "migrate")
    assert "serve --data" in old.cli("migrate", "--store", database.url).stdout

    assert "was migrated to PostgreSQL" in refused(old, 1, *SERVE)
    assert "was migrated" in refused(old, 1, "migrate", "--store", make_database().url)
    old.flags += ["--store", database.url]
    assert old.start().get("/v1/library/note").content == b"stays"


def test_a_database_in_use_is_left_alone(old, make_embedded_server, make_database):
    store = ("--store", make_database().url)
    other = make_embedded_server(*store, env=key_of(old))
    old.stop()
    assert "the store is not empty" in refused(old, 1, "migrate", *store)
    assert output_of(other.run_steps([{"id": "one", "set": 1}])) == 1
    old.start()


def test_a_migration_that_fails_leaves_only_the_old_store_to_serve(old, make_database):
    run = old.run_steps([gate()])
    old.stop()
    database = make_database()
    store = ("--store", database.url)
    assert "no server has ever run" in old.cli("verify", *store, check=False).stdout
    database.sql("alter table reeve.churning add constraint full_disk check (false)")
    assert "full_disk" in refused(old, 1, "migrate", *store)
    assert "only partly filled" in refused(old, 1, *SERVE, *store)
    old.start().approve(old.pending(run))
    old.wait_for(run, "succeeded")
    old.stop()

    database.sql("alter table reeve.churning drop constraint full_disk")
    old.cli("migrate", *store)
    old.flags += store
    assert old.start().get_run(run)["status"] == "succeeded"


def test_a_call_that_a_crash_cut_off_is_still_known_as_such(old, make_database, receiver):
    # The new store would reach these epochs by itself, in its first starts.
    for _ in range(2):
        old.restart()
    old.save("job", steps=[write_step("pay", receiver.on("/pay", hold()))])
    run = old.start_run("job")
    receiver.wait_for()
    old.kill()
    old.flags += ["--store", make_database().url]
    old.cli("migrate", *old.flags[-2:])
    assert old.start().pending(run)["kind"] == "in_doubt"
    shard = old.read(f"/v1/admin/actors/{run['id']}")["shard"]
    eventually(lambda: old.read("/v1/admin/shards")["items"][shard]["epoch"] > 3)
