"""A disk that fills: new work is refused, nothing is lost, and deleting makes room."""

import base64
import contextlib
import os
import time

import pytest

from people import add_member
from support import Cluster, Postgres, Reply, at_once, eventually, expect, hold, problem
from support.caps import CAPPED_FLAGS, MEGABYTE, capped
from support.own_disk import OwnDisk, mounting
from support.steps import failure_of, gate, output_of, read_step, write_step
from test_metrics import scrape, total
from watchers import checks, ended_check, finish, save_watcher

FLOOR = 16 * MEGABYTE
OK = [{"id": "ok", "set": True}]
TEXT = {"Content-Type": "text/plain"}


def noise(size):
    """Text that neither compresses nor repeats."""
    return base64.b64encode(os.urandom(size * 3 // 4)).decode()


@pytest.fixture
def disk(tmp_path):
    with contextlib.closing(OwnDisk(tmp_path / "disk", 64)) as own:
        yield own


@pytest.fixture
def server(disk, make_embedded_server):
    """Its data folder is on `disk`."""
    small = make_embedded_server(*CAPPED_FLAGS, start=False)
    small.data = disk.path / "reeve"
    with capped(small.start()):
        yield small


def assert_refused(reply):
    assert "disk is nearly full" in problem(reply, 503)["detail"]
    assert reply.headers["Retry-After"]


def fill_by_deliveries(server, size):
    """Sends from eight clients until each is refused, and returns how many were taken."""
    server.save("hook", stimulus={"type": "webhook"}, steps=OK)
    token = server.webhook("hook")["token"]

    def send(_):
        taken = 0
        while (reply := server.deliver(token, {"noise": noise(size)})).status_code == 202:
            taken += 1
        assert_refused(reply)
        return taken

    return sum(at_once(8, send))


def is_refusing(server):
    return total(scrape(server), "disk_full") == 1


def goes_on(server, disk):
    eventually(lambda: disk.free > 40 * MEGABYTE, what="the space to come back")
    eventually(lambda: not is_refusing(server), what="new work to be taken")
    assert output_of(server.run_steps(OK, name="afterwards")) is True


@pytest.mark.parametrize("size", [100_000, 1_000_000], ids=["rows", "blobs"])
def test_a_filled_disk_outlasts_five_restarts_and_an_admin_makes_room(server, disk, receiver, size):
    admin = add_member(server, "admin")
    steps = [gate(), write_step("send", receiver.on("/send", 200))]
    approved, cancelled = server.run_steps(steps), server.run("job")

    taken = fill_by_deliveries(server, size)
    assert taken * size > 25 * MEGABYTE and disk.free > FLOOR / 2
    # Compactions give a little back, which something else then takes.
    for end in (server.kill, server.stop, server.kill, server.stop, server.kill):
        end()
        disk.fill(leaving=FLOOR * 3 // 4)
        server.start()
        eventually(lambda: disk.free > FLOOR * 3 // 4 - MEGABYTE, what="no loss of space")
    disk.fill(leaving=FLOOR * 5 // 8)

    assert_refused(server.post("/v1/automations/job/runs"))
    assert_refused(server.deliver(server.webhook("hook")["token"], {}))
    assert_refused(server.put("/v1/library/note", data="A note"))
    samples = scrape(server)
    assert 0 < total(samples, "disk_free_bytes", folder="store") < FLOOR
    assert total(samples, "disk_floor_bytes", folder="store") == FLOOR
    assert server.get("/healthz").status_code == server.get("/readyz").status_code == 200
    runs = server.runs("hook")
    assert len(runs) == taken and len(server.get_run(runs[0])["stimulus"]["noise"]) == size
    server.approve(server.pending(approved))
    server.wait_for(approved, "succeeded")
    assert expect(server.cancel(cancelled), 200)["status"] == "cancelled"

    expect(admin.delete("/v1/automations/hook"), 204)
    eventually(lambda: not is_refusing(server), what="new work to be taken")
    disk.make_room()
    goes_on(server, disk)
    assert len(receiver.calls()) == 1


def test_the_store_opens_and_deletes_when_something_else_takes_every_byte(server, disk):
    waiting = server.run_steps([gate()])
    server.save("hook", stimulus={"type": "webhook"}, steps=OK)
    token = server.webhook("hook")["token"]
    for _ in range(300):
        expect(server.deliver(token, {"noise": noise(100_000)}), 202)

    for _ in range(5):
        server.kill()
        disk.fill()
        server.start()
        assert_refused(server.post("/v1/automations/job/runs"))
    disk.fill()
    assert expect(server.cancel(waiting), 200)["status"] == "cancelled"
    assert len(server.runs("hook")) == 300
    disk.fill()
    expect(server.delete("/v1/automations/hook"), 204)

    eventually(lambda: not is_refusing(server), what="new work to be taken")
    assert server.run("job")["status"] == "awaiting_approval"


def test_retention_gives_the_space_back_by_itself(server, disk):
    fill_by_deliveries(server, 100_000)
    disk.fill(leaving=FLOOR * 3 // 4)

    server.save("hook", stimulus={"type": "webhook"}, steps=OK, retention="1s")

    eventually(lambda: disk.free > 2 * FLOOR, what="the space to come back")
    eventually(lambda: server.deliver(server.webhook("hook")["token"], {}).status_code == 202)


def test_uploads_stop_at_the_floor_and_can_be_deleted(server, disk):
    def upload(client):
        names = []
        while True:
            name = f"/v1/library/{client}-{len(names)}"
            if (reply := server.put(name, data=bytes(3 * MEGABYTE))).status_code != 201:
                assert_refused(reply)
                return names
            names.append(name)

    names = [name for own in at_once(4, upload) for name in own]

    assert len(names) >= 10 and disk.free > FLOOR - MEGABYTE
    assert len(server.restart().items("/v1/library")) == len(names)
    for name in names:
        expect(server.delete(name), 204)
    goes_on(server, disk)


def test_a_full_files_folder_refuses_only_uploads(disk, make_server):
    server = make_server(*CAPPED_FLAGS, start=False)
    for node in getattr(server, "nodes", []):
        node.settings["--files"] = disk.path / "files"
    if not hasattr(server, "nodes"):
        server.flags += ["--files", disk.path / "files"]
    with capped(server.start()):
        expect(server.put("/v1/library/kept", data="Kept"), 201)
        disk.fill()

        assert_refused(server.put("/v1/library/new", data="New"))
        assert total(scrape(server), "disk_free_bytes", folder="files") == 0
        assert output_of(server.run_steps(OK)) is True
        assert server.get("/v1/library/kept").text == "Kept"
        expect(server.delete("/v1/library/kept"), 204)
        disk.make_room()
        expect(server.put("/v1/library/new", data="New"), 201)


def test_runs_at_work_wait_for_room_and_lose_nothing(server, disk, receiver):
    text = noise(3 * MEGABYTE)
    large, small = hold(Reply(body=text, headers=TEXT)), hold()
    after = write_step("after", receiver.on("/after", 200))
    server.save("large", steps=[write_step("ask", receiver.on("/large", large)), after])
    clock = {"wall_clock": "3s"}
    server.save(
        "small", steps=[read_step("ask", receiver.on("/small", small)), after], budget=clock
    )
    kept, cancelled, timed = (server.start_run(name) for name in ("large", "large", "small"))
    receiver.wait_for(3)

    disk.fill(leaving=5 * MEGABYTE)
    assert is_refusing(server)
    small.release()
    large.release()
    time.sleep(3.5)

    assert [server.get_run(run)["status"] for run in (kept, cancelled, timed)] == ["running"] * 3
    assert disk.free > 4 * MEGABYTE and receiver.calls("/after") == []
    expect(server.cancel(cancelled), 200, 202)
    server.wait_for(cancelled, "cancelled")
    disk.make_room()
    assert server.wait_for(kept, "succeeded")["steps"][0]["output"]["body"] == text
    server.wait_for(timed, "succeeded")
    assert [len(receiver.calls(path)) for path in ("/large", "/small", "/after")] == [2, 1, 2]


def test_ticks_and_checks_are_put_off(server, disk, model):
    model.save_to(server)
    model.says(finish())
    disk.fill(leaving=FLOOR * 3 // 4)
    assert is_refusing(server)

    server.save("tick", stimulus={"type": "schedule", "every": "1s"}, steps=OK)
    save_watcher(server)
    time.sleep(1.5)
    assert server.runs("tick") == [] and checks(server) == []
    disk.make_room()

    assert ended_check(server)["outcome"] == "quiet"
    eventually(lambda: len(server.runs("tick")) >= 5, what="the slots to be made up")


def test_one_run_may_not_take_the_whole_disk(server, receiver):
    url = receiver.on("/part", lambda _: Reply(body=noise(MEGABYTE), headers=TEXT))
    loop = {"items": list(range(100)), "steps": [read_step("get", url, on_error="continue")]}
    passing_on = [{"id": f"s{n}", "set": "{{ steps.get.output.body }}"} for n in range(40)]

    assert server.run_steps([read_step("get", url), *passing_on])["status"] == "succeeded"
    run = server.run_steps([{"id": "loop", "each": loop}])

    assert "more than the 32 MB that one run may" in failure_of(run, "resource_limit")
    assert output_of(server.run_steps(OK)) is True


def test_a_full_database_is_named_and_a_result_waits_for_room(tmp_path, receiver):
    with contextlib.closing(Postgres(wrapper=mounting("disk", 24)).start()) as postgres:
        database = postgres.new_database()
        space = postgres.folder / "disk" / "space"
        database.sql(f"""
            copy (select where false) to program 'mkdir {space}';
            create tablespace small location '{space}';
            alter database {database.name} set default_tablespace = small""")
        server = Cluster(tmp_path, database, CAPPED_FLAGS, size=1)
        with contextlib.closing(server), capped(server.start()):
            text = noise(3 * MEGABYTE)
            large = hold(Reply(body=text, headers=TEXT))
            server.save("job", steps=[write_step("ask", receiver.on("/large", large))])
            run = server.start_run("job")
            receiver.wait_for(1)
            database.sql(f"copy (select where false) to program 'fallocate -l 22M {space}/filler'")

            large.release()
            eventually(lambda: is_refusing(server), what="the full disk to be noticed")

            refusal = problem(server.post("/v1/automations/job/runs"), 503)
            assert "disk is full" in refusal["detail"]
            assert server.get_run(run)["status"] == "running"
            database.sql(f"copy (select where false) to program 'rm {space}/filler'")
            assert server.wait_for(run, "succeeded")["steps"][0]["output"]["body"] == text
            assert len(receiver.calls()) == 1


def test_a_server_that_starts_on_a_full_disk_notices_new_room(server, disk):
    server.save("job", steps=OK)
    server.stop()
    disk.fill(leaving=FLOOR * 3 // 4)
    server.start()
    assert_refused(server.post("/v1/automations/job/runs"))

    disk.make_room()

    assert output_of(server.run("job")) is True
