"""A node that holds too much refuses new work, names the cause, and takes work again afterwards."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support import eventually, expect
from support.caps import MEGABYTE

# Memory that no share accounts for. One signal takes it, and the next gives it back.
BALLAST = """
#include <csignal>
#include <sys/mman.h>

static void toggle(int) {
  constexpr unsigned long size = 240UL << 20;
  static void* taken = nullptr;
  if (taken != nullptr)
    munmap(taken, size);
  constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
  taken = taken != nullptr ? nullptr : mmap(nullptr, size, PROT_WRITE, flags, -1, 0);
}
static const auto before = std::signal(SIGUSR2, toggle);
"""


def test_near_its_memory_limit_a_node_takes_no_new_run_but_finishes_others(
    make_embedded_server, tmp_path
):
    library = tmp_path / "ballast.so"
    command = ["g++", "-shared", "-fPIC", "-o", library, "-x", "c++", "-"]
    subprocess.run(command, input=BALLAST, text=True, check=True)
    server = make_embedded_server("--memory-limit", "256MB", env={"LD_PRELOAD": library})
    server.save("tiny", steps=[{"id": "ok", "set": True}])
    server.save("ask", steps=[{"id": "keep", "approval": True, "set": 1}])
    waiting = server.run("ask")

    def start():
        return server.post("/v1/automations/tiny/runs", {})

    server.send_signal(signal.SIGUSR2)
    eventually(lambda: start().status_code == 429)

    assert "more work than it can take" in expect(start(), 429)["detail"]
    server.approve(server.pending(waiting))
    assert expect(server.get(f"/v1/runs/{waiting['id']}?wait=10s"), 200)["status"] == "succeeded"

    server.send_signal(signal.SIGUSR2)
    eventually(lambda: start().status_code != 429)
    assert server.run("tiny")["status"] == "succeeded"


def test_large_events_do_not_pile_up_behind_a_busy_run(make_embedded_server):
    server = make_embedded_server("--memory-limit", "512MB")
    condition = " or ".join(f'stimulus.text matches "[a-y]+z{n}"' for n in range(200))
    look = {"id": "look", "if": condition, "set": True}
    loop = {"id": "loop", "each": {"items": list(range(1000)), "steps": [look]}}
    server.save("busy", steps=[loop, {"id": "hear", "wait": {"event": "go"}}])
    stimulus = {"text": "the quick brown fox " * (5 * MEGABYTE // 20)}
    run = expect(server.post("/v1/automations/busy/runs?outputs=preview", stimulus), 202)

    def send(_number):
        return server.post(f"/v1/runs/{run['id']}/events/go", {"text": "e" * 6 * MEGABYTE})

    with ThreadPoolExecutor(4) as senders:
        refused = [reply for reply in senders.map(send, range(4)) if reply.status_code == 429]

    assert 0 < len(refused) < 4
    assert "have not yet taken the large events" in refused[0].json()["detail"]
    expect(server.cancel(run), 200)
