"""The Debian package, unpacked outside the checkout and used by a user who is not root."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import BINARY, PATIENCE, ROOT, Api, eventually
from support.postgres import leave_root
from support.steps import output_of
from threads import shell


def printed_by(*command, **options):
    return subprocess.check_output(command, text=True, timeout=10 * PATIENCE, **options)


class User(Api):
    """Has only their own folder, and the unpacked package on their PATH."""

    def __init__(self, folder):
        super().__init__()
        self.home = folder
        self._wrapper = leave_root(folder)
        self._env = {"HOME": str(folder), "PATH": f"{folder}/usr/bin:/usr/bin:/bin"}
        self._server = None

    def types(self, line):
        return printed_by(*self._wrapper, "bash", "-ec", line, env=self._env, cwd=self.home)

    def start_server(self):
        data = self.home / ".local/share/reeve"
        (data / "url").unlink(missing_ok=True)
        command = [*self._wrapper, "reeve", "serve", "--listen", "127.0.0.1:0"]
        self._server = subprocess.Popen(command, env=self._env, cwd=self.home)
        eventually((data / "url").exists, what="the server to start")
        self.url, self.key = ((data / name).read_text().strip() for name in ("url", "owner.key"))

    def kill_server(self):
        if self._server:
            self._server.kill()
            self._server.wait()


@pytest.fixture
def user():
    # Not under pytest's folders, which no other user can enter.
    made = User(Path(tempfile.mkdtemp(prefix="reeve-package-")))
    yield made
    made.kill_server()
    shutil.rmtree(made.home)


def test_the_readmes_example_runs_from_the_package(user):
    package = printed_by(ROOT / "tools/package", user.home).strip()
    user.types(f"dpkg-deb --extract {package} .")
    assert user.types("id -u") != "0\n"
    assert user.types("command -v reeve") == f"{user.home}/usr/bin/reeve\n"

    example = re.search(r"^reeve init.*?(?=^```)", (ROOT / "README.md").read_text(), re.M | re.S)
    *first_lines, last_line = example[0].splitlines()
    user.start_server()
    user.types("\n".join(first_lines))
    assert [run["status"] for run in user.runs()] == ["awaiting_approval"]
    user.kill_server()
    user.start_server()
    user.types(last_line)
    assert [run["status"] for run in user.runs()] == ["succeeded"]

    assert output_of(user.run_steps([shell("whoami")]))["stdout"] == "sandbox\n"
    assert "/assets/" in user.get("/", key=None, headers={"Accept": "text/html"}).text
    assert json.loads(user.types("reeve login --json"))["url"].startswith(user.url + "/sign-in#")
    assert "console" in user.types(
        "source usr/share/bash-completion/completions/reeve; COMP_WORDS=(reeve cons) COMP_CWORD=1;"
        'set +e; _reeve; echo "${COMPREPLY[@]}"'
    )
    assert "reeve backup FILE" in user.types("man -M usr/share/man reeve")
    unit = (user.home / "lib/systemd/system/reeve.service").read_text()
    assert unit == (ROOT / "tools/dev/packaging/reeve.service").read_text()
    depends = {
        one.split()[0] for one in printed_by("dpkg-deb", "-f", package, "Depends").split(",")
    }
    assert depends >= {"bubblewrap", "git", "libc6", "libedit2", "libpq5", "libseccomp2", "tzdata"}


def test_the_manual_page_has_every_command_and_option():
    def help_texts(*words):
        text = printed_by(BINARY, *words, "--help")
        yield words, text
        for command in re.findall(r"^  ([a-z][a-z-]+) {2,}", text, re.MULTILINE):
            yield from help_texts(*words, command)

    shown = subprocess.run(
        ["man", "--warnings=w", "-l", "-"],
        input=printed_by(BINARY, "manual"),
        env={"PATH": "/usr/bin:/bin", "MANWIDTH": "200", "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert shown.stderr == ""
    opening, *parts = re.split(r"^   reeve((?: [a-z][a-z-]*)+)", shown.stdout, flags=re.MULTILINE)
    sections = {
        tuple(words.split()): text for words, text in zip(parts[::2], parts[1::2], strict=True)
    }
    sections[()] = opening
    helps = dict(help_texts())
    assert sections.keys() == helps.keys() and len(helps) > 80
    for words, text in helps.items():
        for option in re.findall(r"^  (?:-\w,)?(--[a-z-]+)", text, re.MULTILINE):
            assert option == "--help" or option in sections[words], (words, option)
