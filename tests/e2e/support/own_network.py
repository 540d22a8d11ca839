"""Runs a test in a network that has only loopback: every port is free, and nothing gets out."""

import os
import subprocess
import sys

import pytest

from .server import ROOT

OUTER = "OUTER_NETWORK"


def isolated():
    """A wrapper for a command that gets such a network, and leaves no process behind."""
    namespaces = ["--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    prepare = ["sh", "-ec", 'ip link set lo up; hostname localhost; "$@"', "sh"]
    if os.geteuid() == 0:
        return ["unshare", *namespaces, *prepare]
    # A server that took itself for root would give its sandboxes to a user that is not mapped.
    as_before = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    return ["unshare", "--map-root-user", *namespaces, *prepare, *as_before]


def in_own_network(test):
    """Has another pytest run the test, with all its parameters. It must be the first decorator."""
    network = os.readlink("/proc/self/ns/net")
    if os.environ.get(OUTER, network) != network:
        return test

    @pytest.mark.timeout(0)  # The other pytest keeps the time.
    def start_inside(request, tmp_path):
        options = ["-qs", "--tb=short", "-p", "no:cacheprovider", "--basetemp", tmp_path / "inside"]
        command = [*isolated(), sys.executable, "-m", "pytest", *options, request.node.nodeid]
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        done = subprocess.run(command, cwd=ROOT, env={**env, OUTER: network}, check=False)
        assert done.returncode == 0, "it failed in its own network; see its output"

    return start_inside
