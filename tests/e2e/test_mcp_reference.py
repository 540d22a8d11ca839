"""The protocol's own reference servers, over stdio and Streamable HTTP."""

import re
import subprocess

import pytest

from support import eventually
from support.mcp import HERE, call, connect, listing, reference_command, tool_names
from support.steps import failure_of, output_of


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    return (tmp_path / "files").resolve()


def classes(server):
    return {tool["name"]: tool["class"] for tool in listing(server)["items"]}


def test_files_are_read_and_a_destructive_write_waits_across_a_crash(server, folder):
    note = folder / "note.txt"
    connect(server, command=reference_command("filesystem", folder), classes={"read_*": "read"})

    run = call(server, "write_file", {"path": str(note), "content": "Größe ✓\n"})
    assert run["status"] == "awaiting_approval"
    server.restart()
    assert not note.exists()
    server.approve(server.pending(run))

    server.wait_for(run, "succeeded")
    assert note.read_text() == "Größe ✓\n"
    read = call(server, "read_text_file", {"path": str(note)})
    assert output_of(read) == {"content": "Größe ✓\n"}


def test_a_tools_error_fails_the_step_in_its_own_words(server, folder):
    outside = folder.parent / "outside.txt"
    outside.write_text("private")
    connect(server, command=reference_command("filesystem", folder))
    run = call(server, "read_text_file", {"path": str(outside)})
    assert "Access denied" in failure_of(run, step="call")


def test_hints_raise_a_class_and_lower_it_only_when_trusted(server, folder):
    command = reference_command("filesystem", folder)
    names = ("read_text_file", "list_directory", "create_directory", "write_file")
    cases = [
        ({}, ["write", "write", "write", "destructive"]),
        ({"trust_annotations": True}, ["read", "read", "write", "destructive"]),
        ({"classes": {"read_*": "read"}}, ["read", "write", "write", "destructive"]),
    ]
    for settings, expected in cases:
        connect(server, command=command, **settings)
        found = classes(server)
        assert [found[name] for name in names] == expected, settings


def test_a_listing_has_descriptions_and_schemas(server, folder):
    connect(server, command=reference_command("filesystem", folder))
    page = listing(server)
    assert (len(page["items"]), page["next_cursor"], page["warnings"]) == (14, None, [])
    (write,) = [tool for tool in page["items"] if tool["name"] == "write_file"]
    assert "overwrite" in write["description"]
    assert write["input_schema"]["required"] == ["path", "content"]


class EverythingOverHttp:
    def __init__(self, log):
        self._log = log
        self.port = 0
        self.start()

    def start(self):
        node, *arguments = reference_command("everything", "streamableHttp")
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [node, "--require", HERE / "loopback.cjs", *arguments],
                env={"PORT": str(self.port)},
                stdout=log,
                stderr=log,
            )
        announced = eventually(lambda: re.search(r"^port (\d+)\n", self._log.read_text(), re.M))
        self.port = int(announced[1])
        self.url = f"http://127.0.0.1:{self.port}/mcp"

    def kill(self):
        self._process.kill()
        self._process.wait()


@pytest.fixture
def everything_over_http(tmp_path):
    everything = EverythingOverHttp(tmp_path / "everything.log")
    yield everything
    everything.kill()


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_every_kind_of_result(request, server, transport):
    if transport == "stdio":
        connect(server, command=reference_command("everything", "stdio"))
    else:
        connect(server, url=request.getfixturevalue("everything_over_http").url)

    names = tool_names(server)
    assert "echo" in names
    assert "simulate-research-query" not in names  # It can only be run as a task.

    assert output_of(call(server, "echo", {"message": "a\nb ✓"})) == "Echo: a\nb ✓"
    weather = output_of(call(server, "get-structured-content", {"location": "Chicago"}))
    assert set(weather) == {"temperature", "conditions", "humidity"}
    logo = output_of(call(server, "get-tiny-image"))
    assert "image" in logo["text"] and logo["files"][0]["content_type"] == "image/png"
    assert "[resource_link: demo://" in output_of(call(server, "get-resource-links", {"count": 1}))
    slow = call(server, "trigger-long-running-operation", {"duration": 0.2, "steps": 2})
    assert "completed" in output_of(slow)


def test_a_restarted_http_server_is_greeted_again(server, everything_over_http):
    connect(server, url=everything_over_http.url)
    assert output_of(call(server, "echo", {"message": "one"})) == "Echo: one"

    everything_over_http.kill()
    everything_over_http.start()

    assert output_of(call(server, "echo", {"message": "two"})) == "Echo: two"
