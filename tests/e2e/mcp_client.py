"""The official MCP SDK's client, through mcp_client.mjs."""

import json
import os
import shutil
import subprocess

from support import PATIENCE, ROOT


class Client:
    """The SDK's client, in a process of its own."""

    def __init__(self, url, key):
        self.process = subprocess.Popen(
            [shutil.which("node"), ROOT / "tests/e2e/mcp_client.mjs", url],
            env={"PATH": os.environ["PATH"], "REEVE_KEY": key},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def close(self):
        self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0

    def ask(self, method, *arguments):
        print(json.dumps([method, *arguments]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("listTools")["result"]["tools"]}

    def result(self, tool, /, **arguments):
        return self.ask("callTool", {"name": tool, "arguments": arguments})["result"]

    def call(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result["isError"], result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def refusal(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result["isError"], result
        return result["content"][0]["text"]
