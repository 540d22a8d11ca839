"""The client scenarios of @modelcontextprotocol/conformance, but for those of OAuth."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter

import pytest

from support import PATIENCE, ROOT, hold
from support.mcp import PACKAGES, call, connect, listing
from support.steps import output_of

SUITE = PACKAGES / "conformance" / "dist" / "index.js"
HANDSHAKE, STATELESS = "2025-11-25", "2026-07-28"

# The scenario, its revision, the checks that pass, and those that the suite skips because they
# are about resources, prompts, the other form of the protocol, or an undeclared capability.
SCENARIOS = [
    ("initialize", HANDSHAKE, 1, 0),
    ("tools_call", HANDSHAKE, 2, 0),
    ("sse-retry", HANDSHAKE, 3, 0),
    ("json-schema-2020-12-preservation", HANDSHAKE, 9, 0),
    ("tools_call", STATELESS, 2, 0),
    ("request-metadata", STATELESS, 5, 3),
    ("sep-2322-client-request-state", STATELESS, 5, 0),
    ("http-standard-headers", STATELESS, 3, 8),
    ("http-custom-headers", STATELESS, 18, 0),
    ("http-invalid-tool-headers", STATELESS, 12, 0),
    ("json-schema-ref-no-deref", STATELESS, 1, 0),
    ("json-schema-2020-12-preservation", STATELESS, 9, 0),
]

# Scenarios that need a capability which Reeve does not declare.
UNDECLARED = {
    "elicitation-sep1034-client-defaults": "elicitation",
    "sep-2640-client-no-prefetch": "the skills extension",
    "sep-2640-client-verify-digest": "the skills extension",
    "sep-2640-client-verify-size": "the skills extension",
    "sep-2640-client-verify-frontmatter": "the skills extension",
}


@pytest.fixture(scope="module")
def suite():
    """The command that runs the suite."""
    installed = ROOT / "build" / "node" / "bin" / "node"
    node = installed if installed.exists() else shutil.which("node")
    version = subprocess.check_output([node, "--version"], text=True).strip()
    if int(version[1:].split(".")[0]) < 22:
        lack = (
            f"the MCP conformance suite needs Node.js 22, not {version};"
            " tools/test installs it if micromamba is on PATH"
        )
        (pytest.fail if os.getenv("CI") else pytest.skip)(lack)
    return [node, SUITE]


def calls_for(scenario, tools, context):
    """The tool calls that the scenario asks of a client, as (name, arguments)."""
    if "toolCalls" in context:
        return [(wanted["name"], wanted["arguments"]) for wanted in context["toolCalls"]]
    if scenario == "tools_call":
        return [("add_numbers", {"a": 2, "b": 3})]
    if scenario == "json-schema-2020-12-preservation":
        return [("json_schema_echo", {"schema": tools["json_schema_2020_12_tool"]})]
    if scenario == "json-schema-ref-no-deref":
        return []
    if scenario == "http-invalid-tool-headers":
        return [(name, {"region": "north"}) for name in tools]
    return [(name, {}) for name in tools]


def act_as_client(server, scenario, url, context):
    connect(server, url=url)
    tools = {tool["name"]: tool["input_schema"] for tool in listing(server)["items"]}
    for name, arguments in calls_for(scenario, tools, context):
        output_of(call(server, name, arguments))


@pytest.mark.parametrize(("scenario", "revision", "passed", "skipped"), SCENARIOS)
def test_scenario(suite, server, receiver, tmp_path, scenario, revision, passed, skipped):
    # The suite runs a command with its server's URL added, and judges when that command ends.
    # This one hands the URL and the context over to the test, and waits to be released.
    finished = hold()
    handover = receiver.on("/handover", finished)
    command = f'curl -sS --noproxy 127.0.0.1 {handover} -d "$MCP_CONFORMANCE_CONTEXT" --referer'
    flags = ["--scenario", scenario, "--spec-version", revision, "--timeout", "120000"]
    with subprocess.Popen(
        [*suite, "client", "--command", command, "--output-dir", tmp_path / "results", *flags]
    ) as process:
        try:
            (given,) = receiver.wait_for(1, "/handover")
            context = json.loads(given.body or "{}")
            act_as_client(server, scenario, given.headers["Referer"], context)
            server.stop()
            finished.release()
            verdict = process.wait(PATIENCE)
        finally:
            finished.release()
            process.kill()

    (report,) = (tmp_path / "results").glob("*/checks.json")
    checks = [check for check in json.loads(report.read_text()) if check["status"] != "INFO"]
    assert [check for check in checks if check["status"] not in ("SUCCESS", "SKIPPED")] == []
    counts = Counter(check["status"] for check in checks)
    assert (verdict, counts["SUCCESS"], counts["SKIPPED"]) == (0, passed, skipped)


def test_no_scenario_is_overlooked(suite):
    printed = subprocess.check_output([*suite, "list", "--client"], text=True)
    offered = set(re.findall(r"^ +- (?!auth/)(\S+)", printed, re.M))
    assert offered == {scenario for scenario, *_ in SCENARIOS} | set(UNDECLARED)
