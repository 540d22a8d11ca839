"""Fixtures of the end-to-end tests. Each test has its own server, folders and ports."""

import contextlib
import shutil

import pytest

pytest.register_assert_rewrite("support")

from controls import save_shop  # noqa: E402
from support import BINARY, LOCAL_FLAGS, Cluster, Model, Postgres, Receiver, Server  # noqa: E402
from support.agents import open_shop  # noqa: E402
from support.caps import CAPPED_FLAGS, capped  # noqa: E402
from support.llama import Llama  # noqa: E402
from support.waiting import keep_clear_of_midnight  # noqa: E402
from watchers import finish  # noqa: E402

SERVERS = pytest.StashKey[list]()


def pytest_addoption(parser):
    parser.addoption(
        "--cluster",
        action="store_true",
        help="make each server three nodes on PostgreSQL, and spread its requests over them",
    )


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "embedded_store(reason): is about RocksDB's files, so --cluster leaves it out"
    )


def pytest_collection_modifyitems(config, items):
    """With --cluster, leaves out what cannot run on one, and what would run just as without it."""

    def differs(item):
        return "make_server" in item.fixturenames and not item.get_closest_marker("embedded_store")

    if config.getoption("--cluster"):
        config.hook.pytest_deselected(items=[item for item in items if not differs(item)])
        items[:] = filter(differs, items)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Shows the end of each server's log with a failure."""
    report = (yield).get_result()
    if report.failed:
        for server in item.stash.get(SERVERS, []):
            for process in getattr(server, "nodes", [server]):
                report.sections.append(
                    (f"log of the server in {process.data}", process.log[-8000:])
                )
    if report.when == "teardown":
        # pytest keeps every item, and with it these servers' open connections.
        item.stash.get(SERVERS, []).clear()


@pytest.fixture(autouse=True)
def within_one_day():
    keep_clear_of_midnight()


@pytest.fixture(scope="session")
def postgres():
    """This worker's PostgreSQL. A test may stop it."""
    own = Postgres()
    yield own
    own.close()


@pytest.fixture
def make_database(postgres):
    """`make_database()` gives an empty database, whose `url` is for `--store`."""
    databases = []

    def running():
        return postgres if postgres.running else postgres.start()

    def make():
        databases.append(running().new_database())
        return databases[-1]

    yield make
    for database in databases:
        running()
        database.drop()


@contextlib.contextmanager
def maker_of(build, request, tmp_path):
    """Gives a function that makes servers with `build(folder, flags, env)`, and then ends them."""
    assert BINARY.exists(), f"{BINARY} is missing: run tools/build, or set REEVE_BINARY"
    all_servers, servers = request.node.stash.setdefault(SERVERS, []), []

    def make(*flags, env=None, start=True, **options):
        server = build(tmp_path / f"server-{len(all_servers)}", flags, env, **options)
        all_servers.append(server)
        servers.append(server)
        return server.start() if start else server

    yield make
    deaths = [code for server in servers if (code := server.close()) is not None]
    for server in servers:
        shutil.rmtree(server.data / "store", ignore_errors=True)
    assert not deaths, f"a server died by itself, with exit code {deaths}"


@pytest.fixture
def make_embedded_server(request, tmp_path):
    """As `make_server`, but always one node on RocksDB."""
    with maker_of(Server, request, tmp_path) as make:
        yield make


@pytest.fixture
def make_cluster(request, tmp_path, make_database):
    """As `make_server`, but always `size=3` nodes on a new database."""

    def build(folder, flags, env, size=3):
        return Cluster(folder, make_database(), flags, env, size)

    with maker_of(build, request, tmp_path) as make:
        yield make


@pytest.fixture
def make_server(request):
    """`make_server(*flags, env=None, start=True)` gives a server with exactly those flags."""
    clustered = request.config.getoption("--cluster")
    return request.getfixturevalue("make_cluster" if clustered else "make_embedded_server")


@pytest.fixture
def cluster(make_cluster):
    """As `server`, but always three nodes."""
    return make_cluster(*LOCAL_FLAGS)


@pytest.fixture
def server(make_server):
    """A running server that may call loopback services and tick every second."""
    return make_server(*LOCAL_FLAGS)


@pytest.fixture
def capped_server(make_server):
    """As `server`, with a memory limit of 1 GB. Passing it, or two minutes, fails the test."""
    with capped(make_server(*CAPPED_FLAGS)) as server:
        yield server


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
def api():
    """Which model API is spoken, unless the test is parametrized with `api`."""
    return "openai_chat"


@pytest.fixture
def agent_shop(server, receiver, model, api):
    """A model and a shop for agents. The model must find every request well formed."""
    model.api = api
    model.save_to(server, max_output_tokens=500)
    open_shop(server, receiver)
    yield
    assert model.rejections == []


@pytest.fixture
def quiet_watch(server, receiver, model):
    """A shop for watchers, and a model that finds nothing new."""
    save_shop(server, receiver)
    model.save_to(server)
    model.says(finish())


@pytest.fixture
def events(server, make_receiver):
    """`events(count)` gives every outgoing event, once there are that many."""
    inbox = make_receiver()
    secret = "whsec_" + "c2lnbmluZyBzZWNyZXQgb2YgYSB0ZXN0"
    server.save("all", "subscriptions", url=inbox.url, signing_secret=secret)
    return lambda count: [call.json for call in inbox.wait_for(count)]


@pytest.fixture
def llama(tmp_path):
    """A real model, for tests marked `real_model`. It has `save_to` too."""
    real = Llama(tmp_path / "llama.log")
    try:
        real.wait_until_ready()
        yield real
    finally:
        real.close()
