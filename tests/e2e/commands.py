"""What the tests of the `reeve` command share."""

import json
import re
import subprocess

from support import PATIENCE


def as_json(server, *arguments, **options):
    return json.loads(server.cli(*arguments, "--json", **options).stdout)


def refused(server, code, *arguments, **options):
    """Asserts a command's exit code, and returns its standard error."""
    done = server.cli(*arguments, check=False, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stderr


def shell(server, line):
    """Runs a line that the CLI printed, as if it were pasted."""
    done = subprocess.run(
        line,
        shell=True,
        env=server.environment(),
        cwd=server.home,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert done.returncode == 0, f"{line}: {done.stdout}{done.stderr}"
    return done.stdout


def line_with(text, word):
    return next(line.strip() for line in text.splitlines() if word in line)


def table(text):
    """The cells of each line."""
    return [re.split(r" {2,}", line.strip()) for line in text.splitlines()]
