"""`reeve completion`. Bash's script is tried by pressing Tab in a real, interactive bash."""

import os
import pty
import re
import select
import subprocess

import pytest

from support import BINARY, PATIENCE


def reeve(*arguments):
    return subprocess.run([BINARY, *arguments], capture_output=True, text=True, check=True).stdout


def commands_in_help(*words):
    return re.findall(r"^  ([a-z][a-z-]+) {2,}", reeve(*words, "--help"), re.MULTILINE)


@pytest.fixture
def choices(tmp_path):
    """`choices(line)` types the line, and gives all that bash offers for its last word."""
    (tmp_path / "work").mkdir()
    (tmp_path / "work/hello.yaml").touch()
    (tmp_path / "rc").write_text(f"PS1=; source <({BINARY} completion bash)\n")
    ours, theirs = pty.openpty()
    bash = subprocess.Popen(
        ["bash", "--rcfile", tmp_path / "rc", "-i"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=tmp_path / "work",
        env={"PATH": os.environ["PATH"], "HOME": tmp_path, "TERM": "dumb", "INPUTRC": os.devnull},
        start_new_session=True,
    )

    def complete(line):
        # Meta-* inserts every choice, and Ctrl-A goes to the start, to print the line.
        os.write(ours, f"{line}\x1b*\x01printf '<%s>' \n".encode() + b"echo the''end\n")
        screen = ""
        while "theend" not in screen:
            assert select.select([ours], [], [], PATIENCE)[0], screen
            screen += os.read(ours, 65536).decode()
        words = re.findall(r"<([^<>]*)>", screen[screen.rindex("<reeve>") :].splitlines()[0])
        return words[len(line.split(" ")) - 1 :]

    yield complete
    bash.kill()
    bash.wait()
    os.close(ours)
    os.close(theirs)


def test_bash_offers_every_command_of_the_help(choices):
    assert len(commands_in_help()) > 40
    assert sorted(choices("reeve ")) == sorted(commands_in_help())
    assert sorted(choices("reeve thread ")) == sorted(commands_in_help("thread"))


def test_bash_completes_by_what_came_before(choices):
    for line, offered in {
        "reeve appr": ["approvals", "approve"],
        "reeve thread un": ["unarchive", "unshare"],
        "reeve completion ": ["bash", "fish", "zsh"],
        "reeve checks watch --q": ["--quiet"],
        "reeve secret set KEY --no": ["--no-shared"],
        "reeve thread new --j": ["--json"],
        "reeve --json --url http://localhost:7338 thread sh": ["share", "show"],
        "reeve --data thread appl": ["apply"],
        "reeve --data=thread appl": ["apply"],
        "reeve run thread --no": ["--no-wait"],
        "reeve apply -f ": ["hello.yaml"],
        "reeve --ca-cert h": ["hello.yaml"],
        "reeve validate h": ["hello.yaml"],
    }.items():
        assert choices(line) == offered, line


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_the_other_scripts_have_every_command_with_its_summary(shell):
    script = reeve("completion", shell)
    for command in commands_in_help():
        assert f"'reeve {command}" in script
    assert "Also the quiet ones" in script
