"""`reeve backup` and `reeve restore`."""

import base64
import json
import os
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import archives
from archives import Target, back_up, key_of, read_archive, write_archive
from commands import as_json, refused
from support import BINARY, LOCAL_FLAGS, PATIENCE, eventually, expect, problem
from support.steps import gate, output_of, write_step
from threads import shell

MEGABYTE = 1 << 20


@pytest.fixture(params=["rocksdb", "postgres"])
def target(request, server, make_embedded_server):
    database = request.getfixturevalue("make_database")() if request.param == "postgres" else None
    return Target(make_embedded_server, server, database)


@pytest.fixture
def folder_target(server, make_embedded_server):
    return Target(make_embedded_server, server)


def add_noise(server, megabytes):
    """A Library file that does not compress."""
    noise = os.urandom(megabytes * MEGABYTE)
    expect(server.put("/v1/library/noise", data=noise), 201)
    return noise


def test_a_backup_taken_under_load_restores_and_verifies(server, target, receiver):
    names = [f"job-{number}" for number in range(6)]
    steps = [
        {"id": "echo", "set": "{{ stimulus.n }}"},
        write_step("send", receiver.url + "/sent", idempotent=True),
        {"id": "nap", "wait": {"for": "100ms"}},
    ]
    for name in names:
        server.save(name, steps=steps, output="{{ steps.echo.output }}", concurrency={"limit": 5})
    acknowledged, done = {}, threading.Event()

    def load(name):
        number = 0
        while not done.is_set():
            number += 1
            acknowledged[server.start_run(name, {"n": number})["id"]] = number

    with ThreadPoolExecutor(len(names)) as pool:
        loads = [pool.submit(load, name) for name in names]
        try:
            eventually(lambda: len(acknowledged) >= 200)
            before = dict(acknowledged)
            backup = back_up(server)
        finally:
            done.set()
    for one in loads:
        one.result()
    server.kill()

    report = json.loads(target.cli("verify", backup, "--json").stdout)
    assert report["sound"] and report["sealed_values_opened"]
    assert report["runs"] >= len(before) and report["unfinished_runs"] > 0
    target.restore(backup)
    assert json.loads(target.cli("verify", *target.store_flags, "--json").stdout).items() <= (
        report.items()
    )

    restored = target.server.start()
    eventually(lambda: len(restored.runs(status="succeeded")) == report["runs"], 2 * PATIENCE)
    assert {run: output_of(restored.get_run(run)) for run in before} == before
    restored.stop()
    target.verify()


def test_secrets_tokens_and_files_come_back(server, target, receiver):
    server.save_secret("TOKEN", "correct-horse-battery")
    call = {"method": "GET", "url": receiver.url, "headers": {"X-Token": "{{ secrets.TOKEN }}"}}
    server.save("hooked", stimulus={"type": "webhook"}, steps=[{"id": "call", "http": call}])
    token = server.webhook("hooked")["token"]
    member = expect(server.post("/v1/members", {"email": "a@example.com"}), 201)
    expect(server.put("/v1/library/notes/été.md", data=b"summer"), 201)
    noise = add_noise(server, 3)
    make = """mkdir -p deep/empty; printf 'echo ran' > deep/tool; chmod 755 deep/tool; mkfifo pipe
        ln -s deep/tool near; ln -s /etc/shadow far; truncate -s 50G holes; echo end >> holes
        touch -d @1000000000 deep/tool"""
    look = """./near; readlink far; stat -c %Y deep/tool; tail -c 4 holes; stat -c %s holes
        rmdir deep/empty && echo more >> deep/tool && cat /library/notes/*"""
    steps = [shell(make, "make"), gate(), shell(look, "look")]
    run = server.run_steps(steps, sandbox={"library": "read_only"})

    backup = back_up(server)
    assert backup.stat().st_size < 4 * MEGABYTE
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    key = key_of(server)["REEVE_MASTER_KEY"]
    texts = [field for entry in read_archive(backup) for field in entry if isinstance(field, bytes)]
    for hidden in (key.encode(), base64.b64decode(key), b"correct-horse", token.encode()):
        assert not any(hidden in text for text in texts)
    assert any(b"a@example.com" in text for text in texts)

    target.restore(backup)
    restored = target.server.start()
    restored.deliver(token)
    assert receiver.wait_for()[0].headers["X-Token"] == "correct-horse-battery"
    assert restored.get("/v1/library/noise", key=member["key"]).content == noise
    restored.approve(restored.pending(run))
    printed = output_of(restored.finished(run))["stdout"].split()
    assert printed == ["ran", "/etc/shadow", "1000000000", "end", str((50 << 30) + 4), "summer"]


def test_a_backup_names_the_master_key_that_it_needs(server, folder_target):
    taken = as_json(server, "backup", "b")
    assert "The master key is not in it" in server.cli("backup", "b").stdout
    other = {"REEVE_MASTER_KEY": base64.b64encode(os.urandom(32)).decode()}
    for env in ({}, other):
        done = folder_target.restore(server.home / "b", env=env, check=False)
        assert done.returncode == 2
        assert f"needs the master key named {taken['master_key_name']}" in done.stderr
        assert not folder_target.server.data.exists()

    folder_target.server.data.mkdir(parents=True)
    (folder_target.server.data / "master.key").write_text(key_of(server)["REEVE_MASTER_KEY"])
    folder_target.server.env = {}
    folder_target.restore(server.home / "b")
    folder_target.server.start()


def test_a_cut_or_damaged_backup_is_refused_before_anything_is_written(server, folder_target):
    add_noise(server, 3)
    backup = back_up(server)
    whole = backup.read_bytes()
    middle = len(whole) // 2
    for spoiled, reason in [
        (whole[:-1], "cut short"),
        (whole[:middle], "cut short"),
        (whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], "damaged"),
        (whole + b"\n", "goes on after its end"),
        (b"", "is empty"),
        (b"name: hello\n", "not a Reeve backup"),
        (b"REEVEBAK\x02" + whole[9:], "use a newer Reeve"),
    ]:
        backup.write_bytes(spoiled)
        for command in ("restore", "verify"):
            done = folder_target.cli(command, backup, check=False)
            assert done.returncode == 1 and reason in done.stderr, done.stderr
        assert not folder_target.server.data.exists()


@pytest.mark.parametrize(
    "inside",
    [
        [[archives.FILE, b"../../../escaped", 0o644, 0, 0]],
        [[archives.FOLDER, b"..", 0o755], [archives.FILE, b"escaped", 0o644, 0, 0]],
        [
            [archives.LINK, b"way", b"../../.."],
            [archives.FOLDER, b"way", 0o755],
            [archives.FILE, b"escaped", 0o644, 0, 0],
        ],
        [[archives.LINK, b"way", b"../../../escaped"], [archives.FILE, b"way", 0o644, 0, 0]],
    ],
)
def test_a_restore_writes_nothing_outside_the_files_folder(server, folder_target, inside):
    head = read_archive(back_up(server))[0]
    library = [[archives.FOLDER, b"libraries", 0o700], [archives.FOLDER, b"one", 0o700]]
    forged = write_archive(server.home / "forged", [head, *library, *inside, [archives.END]])
    assert folder_target.restore(forged, check=False).returncode == 1
    assert not list(folder_target.server.home.rglob("escaped"))


def test_a_restore_overwrites_nothing(server, target):
    backup = back_up(server)
    (target.files / "libraries/one").mkdir(parents=True)
    assert "already holds a Library" in target.restore(backup, check=False).stderr
    (target.files / "libraries/one").rmdir()

    target.restore(backup)
    target.server.start().save("newer", steps=[gate()])
    assert target.restore(backup, check=False).returncode != 0
    assert target.server.automation("newer")
    target.server.stop()
    assert "the store is not empty" in target.restore(backup, check=False).stderr
    assert target.server.start().automation("newer")


def test_a_restore_that_is_killed_is_not_served_and_can_be_made_again(server, target):
    server.save("kept", steps=[gate()])
    noise = add_noise(server, 6)
    wanted = back_up(server, "wanted")
    server.run_steps([gate()], {"text": "x" * (3 * MEGABYTE)}, name="unwanted")
    expect(server.put("/v1/library/unwanted", data=b"x"), 201)
    with subprocess.Popen(
        [BINARY, "restore", "-", *target.flags],
        env=target.server.environment(target.server.env),
        stdin=subprocess.PIPE,
    ) as restoring:
        restoring.stdin.write(back_up(server).read_bytes()[:-MEGABYTE])
        eventually(lambda: list(target.files.rglob("noise")))
        restoring.kill()

    assert "only partly filled" in refused(
        target.server, 1, "serve", "--listen", "127.0.0.1:0", *target.flags, env=key_of(server)
    )
    assert "has not finished" in target.verify(check=False).stdout
    target.restore(wanted)
    target.verify()
    restored = target.server.start()
    assert [one["name"] for one in restored.items("/v1/automations")] == ["kept"]
    assert [one["path"] for one in restored.items("/v1/library")] == ["noise"]
    assert restored.get("/v1/library/noise").content == noise


def test_a_backup_goes_through_a_pipe(server, folder_target):
    server.save("kept", steps=[gate()])
    piped = subprocess.run(
        f"REEVE_URL={server.url} REEVE_KEY={server.key} '{BINARY}' backup - | '{BINARY}' restore -",
        shell=True,
        env=folder_target.server.environment(key_of(server)),
        timeout=PATIENCE,
        check=False,
    )
    assert piped.returncode == 0
    assert folder_target.server.start().automation("kept")


def test_only_the_operator_backs_up_and_only_over_a_backup(server):
    admin = expect(server.post("/v1/members", {"email": "a@example.com", "role": "owner"}), 201)
    assert "operator" in refused(server, 1, "backup", "b", env={"REEVE_KEY": admin["key"]})
    (server.home / "hello.yaml").write_text("name: hello")
    assert "is not a backup" in refused(server, 2, "backup", "hello.yaml")
    assert "No such file or directory" in refused(server, 2, "backup", "nowhere/b")
    assert "Is a directory" in refused(server, 2, "backup", ".")
    assert "No space left" in refused(server, 1, "backup", "/dev/full")
    assert (server.home / "hello.yaml").read_text() == "name: hello"
    assert not list(server.home.glob("b*"))


def resident_bytes(server):
    return int(Path(f"/proc/{server.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def add_large_file(server):
    large = server.files / "libraries/large/noise"
    large.parent.mkdir(parents=True)
    large.write_bytes(os.urandom(MEGABYTE) * 150)
    return large


def test_a_slow_reader_costs_little_memory_and_holds_nothing_up(make_embedded_server):
    server = make_embedded_server(*LOCAL_FLAGS)
    large = add_large_file(server)
    before = resident_bytes(server)
    with server.get("/v1/admin/backup", stream=True) as slow:
        slow.raw.read(40 * MEGABYTE)
        assert "already sending a backup" in problem(server.get("/v1/admin/backup"), 409)["detail"]
        assert output_of(server.run_steps([{"id": "one", "set": 1}])) == 1
        assert resident_bytes(server) - before < 40 * MEGABYTE
    large.unlink()
    eventually(lambda: server.cli("backup", "b"), what="the first backup to be given up")


def test_a_backup_that_breaks_off_leaves_the_last_one(make_embedded_server):
    server = make_embedded_server(*LOCAL_FLAGS)
    last = back_up(server, "b").read_bytes()
    large = add_large_file(server)
    with ThreadPoolExecutor(1) as pool:
        message = pool.submit(refused, server, 3, "backup", "b")
        eventually(lambda: any(draft.stat().st_size for draft in server.home.glob("b.partial-*")))
        assert server.stop() == 0
    large.unlink()
    assert "the backup broke off" in message.result()
    assert [file.read_bytes() for file in server.home.glob("b*")] == [last]
