"""/healthz and /readyz notice a node whose work stands still."""

import contextlib
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from support import eventually, expect, problem
from support.caps import CAPPED_FLAGS, MEMORY_CAP, capped
from support.postgres import program
from support.stalls import held, run_to_its_sync, threads_named
from test_metrics import scrape, total

LONGEST_STALL = 10
OK = [{"id": "ok", "set": True}]


def health(server):
    return [server.get(path, key=None).status_code for path in ("/healthz", "/readyz")]


@contextlib.contextmanager
def commits_blocked(database):
    """Leases go on meanwhile."""
    command = [program("psql"), "-XAtq", database.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as session:
        session.stdin.write(b"begin; lock reeve.kept in share mode; select 'locked';\n")
        session.stdin.flush()
        assert session.stdout.readline() == b"locked\n"
        yield


def test_a_stall_fails_the_checks_until_it_ends(make_embedded_server, make_cluster):
    """The cases share one test, and so one wait."""
    no_actors, no_disk, busy, idle = (make_embedded_server(*CAPPED_FLAGS) for _ in range(4))
    no_database = make_cluster(*CAPPED_FLAGS, size=1)
    servers = (no_actors, no_disk, no_database, busy, idle)
    large = {"text": "x" * 1_000_000}
    busy.run_steps(OK, large)

    with ThreadPoolExecutor(4) as clients, contextlib.ExitStack() as caps:
        for server in servers:
            caps.enter_context(capped(server))
        with contextlib.ExitStack() as stalls:
            (committer,) = threads_named(no_disk, "reeve-commit")
            stalls.enter_context(held(threads_named(no_actors, "caf.multiplexer")))
            stalls.enter_context(held([committer]))
            stalls.enter_context(commits_blocked(no_database.database))
            # A heavy thread that does not return is what a very long decision looks like.
            stalls.enter_context(held(threads_named(busy, "reeve-medium")))
            requests = [clients.submit(one.save, "new", steps=OK) for one in servers[:3]]
            requests.append(clients.submit(busy.run, "job", large))
            run_to_its_sync(committer)
            assert [health(server) for server in servers] == [[200, 200]] * 5

            time.sleep(LONGEST_STALL + 1)

            expected = [[503, 503], [503, 503], [200, 503], [200, 200], [200, 200]]
            assert [health(server) for server in servers] == expected
            assert "no decision for 10 s" in problem(no_actors.get("/healthz"), 503)["detail"]
            assert "no write to its store" in problem(no_database.get("/readyz"), 503)["detail"]
            assert [total(scrape(server), "stalled") for server in servers] == [1, 1, 1, 0, 0]
            samples = scrape(busy)
            assert total(samples, "heavy_work_waiting") + total(samples, "heavy_work_running") > 0
            assert total(samples, "memory_bytes") < total(samples, "memory_limit_bytes")
            assert total(samples, "memory_limit_bytes") == MEMORY_CAP

        for request in requests:
            request.result()
        for server in servers:
            eventually(lambda server=server: health(server) == [200, 200])
            expect(server.get("/v1/automations"), 200)
