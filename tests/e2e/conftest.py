"""Fixtures of the end-to-end tests. Each test has its own server, folders and ports."""

import shutil

import pytest

pytest.register_assert_rewrite("support")

from support import BINARY, LOCAL_FLAGS, Model, Receiver, Server  # noqa: E402
from support.llama import Llama  # noqa: E402

SERVERS = pytest.StashKey[list]()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Shows the end of each server's log with a failure."""
    report = (yield).get_result()
    if report.failed:
        for server in item.stash.get(SERVERS, []):
            report.sections.append((f"log of the server in {server.home}", server.log[-8000:]))


@pytest.fixture
def make_server(request, tmp_path):
    """`make_server(*flags, env=None, start=True)` gives a server with exactly those flags."""
    assert BINARY.exists(), f"{BINARY} is missing: run tools/build, or set REEVE_BINARY"
    servers = request.node.stash.setdefault(SERVERS, [])

    def make(*flags, env=None, start=True):
        servers.append(Server(tmp_path / f"server-{len(servers)}", flags, env))
        return servers[-1].start() if start else servers[-1]

    yield make
    deaths = [code for server in servers if (code := server.close()) is not None]
    for server in servers:
        shutil.rmtree(server.data / "store", ignore_errors=True)
    assert not deaths, f"a server died by itself, with exit code {deaths}"


@pytest.fixture
def server(make_server):
    """A running server that may call loopback services and tick every second."""
    return make_server(*LOCAL_FLAGS)


@pytest.fixture
def make_receiver():
    """`make_receiver(start=True)` gives one more scripted service."""
    receivers = []

    def make(start=True):
        receivers.append(Receiver())
        return receivers[-1].start() if start else receivers[-1]

    yield make
    for receiver in receivers:
        receiver.close()


@pytest.fixture
def receiver(make_receiver):
    return make_receiver()


@pytest.fixture
def model():
    """A scripted model. `model.save_to(server)` makes it that server's `default`."""
    scripted = Model().start()
    yield scripted
    scripted.close()


@pytest.fixture
def llama(tmp_path):
    """A real model, for tests marked `real_model`. It has `save_to` too."""
    real = Llama(tmp_path / "llama.log")
    try:
        real.wait_until_ready()
        yield real
    finally:
        real.close()
