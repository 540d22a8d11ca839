"""Fixtures of the browser tests. A console error or a request to another server fails a test."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import sync_playwright

pytest.register_assert_rewrite("support", "browsing")

from browsing import PHONE, Visit  # noqa: E402
from people import add_member  # noqa: E402
from support import BINARY, LOCAL_FLAGS, Model, Receiver, Server  # noqa: E402
from support.waiting import keep_clear_of_midnight  # noqa: E402


@pytest.fixture(autouse=True)
def within_one_day():
    keep_clear_of_midnight()


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium")
    assert program, "Debian's chromium is missing: run tools/test --web"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def server(tmp_path):
    assert BINARY.exists(), f"{BINARY} is missing: run tools/build, or set REEVE_BINARY"
    running = Server(tmp_path / "server", LOCAL_FLAGS).start()
    yield running
    assert running.close() is None, f"the server died by itself:\n{running.log}"
    shutil.rmtree(running.data, ignore_errors=True)


@pytest.fixture
def receiver():
    with closing(Receiver().start()) as scripted:
        yield scripted


@pytest.fixture
def model(server):
    """A scripted model, saved as the server's `default`."""
    with closing(Model().start()) as scripted:
        scripted.save_to(server)
        yield scripted


@pytest.fixture
def make_visit(browser, server):
    """`make_visit(theme=, viewport=)` gives a browser in which nobody is signed in."""
    visits = []

    def make(**options):
        visits.append(Visit(browser, server.url, **options))
        return visits[-1]

    yield make
    for one in visits:
        one.close()


@pytest.fixture
def visit(make_visit, server):
    """A browser in which the owner is signed in."""
    return make_visit().sign_in(server)


@pytest.fixture
def phone(make_visit, server):
    """A phone on which a member who is no admin is signed in."""
    return make_visit(viewport=PHONE).sign_in(add_member(server, "member"))
