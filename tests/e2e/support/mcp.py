"""MCP connectors for tests: the reference servers, and scripted ones for the faults."""

import contextlib
import json
import shutil
import sys
from pathlib import Path

from .receiver import Reply

HERE = Path(__file__).resolve().parent
PACKAGES = HERE.parent / "node_modules" / "@modelcontextprotocol"


def reference_command(name, *arguments):
    program = PACKAGES / f"server-{name}" / "dist" / "index.js"
    assert program.exists(), "has `npm ci` been run in tests/e2e?"
    return [shutil.which("node"), str(program), *map(str, arguments)]


def connect(server, **settings):
    """Saves the MCP connector `tools`, which the functions below use."""
    return server.save("tools", "connectors", type="mcp", **settings)


def listing(server):
    return server.read("/v1/connectors/tools/tools")


def tool_names(server):
    return [tool["name"] for tool in listing(server)["items"]]


def tool_step(tool, arguments=None, **beside):
    """`beside` holds the step's own keys, such as `retry`."""
    action = {"connector": "tools", "tool": tool, "with": arguments or {}}
    return {"id": "call", "action": action, **beside}


def call(server, tool, arguments=None, **beside):
    """The run of one call, once it has ended or is suspended."""
    return server.run_steps([tool_step(tool, arguments, **beside)])


def exists(pid):
    """True of a zombie too."""
    return Path(f"/proc/{pid}").exists()


class StdioServer:
    """Gives commands that start mcp_stdio.py, and tells what their processes were sent."""

    def __init__(self, folder):
        self._journal = folder / "mcp-journal"
        self._journal.touch()

    def command(self, *quirks):
        return [sys.executable, str(HERE / "mcp_stdio.py"), str(self._journal), *quirks]

    def received(self, method=None):
        whole_lines = self._journal.read_text().split("\n")[:-1]
        entries = map(json.loads, whole_lines)
        return [entry for entry in entries if method in (None, entry.get("method"))]

    def methods(self):
        return [entry.get("method") for entry in self.received()]

    def instances(self):
        """A name for each start so far, as the tool `pid` gives it."""
        return [entry["instance"] for entry in self.received("start")]

    def pids(self):
        """The living processes that these commands became, without bubblewrap's own."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                words = (process / "cmdline").read_bytes().split(b"\0")
                if bytes(self._journal) in words and words[0] != b"bwrap":
                    found.append(int(process.name))
        return found


def result(request, value, **options):
    return Reply(body={"jsonrpc": "2.0", "id": request.json["id"], "result": value}, **options)


def error(request, status, code, message):
    fault = {"code": code, "message": message}
    return Reply(status, {"jsonrpc": "2.0", "id": request.json.get("id"), "error": fault})


def events(text):
    return Reply(body=text, headers={"Content-Type": "text/event-stream"})


class HttpServer:
    """A scripted MCP server over Streamable HTTP, with the one tool `echo`.

    `faults` holds the replies to the next tool calls: each a Reply, or a function of the request.
    """

    def __init__(self, receiver):
        self.stateless = False
        self.schema = {"type": "object"}
        self.session = None
        self.faults = []
        self.on_get = lambda request: Reply(405)
        self.ran = []
        self._receiver = receiver
        self.url = receiver.on("/mcp", self._serve)

    def received(self, method):
        posts = [request for request in self._receiver.calls("/mcp") if request.method == "POST"]
        return [request for request in posts if request.json.get("method") == method]

    def _serve(self, request):
        if request.method != "POST":
            return self.on_get(request) if request.method == "GET" else Reply(204)
        method = request.json.get("method")
        if refusal := self._check_form(request, method):
            return refusal
        if "id" not in request.json:
            return Reply(202, "")
        if method == "server/discover":
            return result(request, {"supportedVersions": ["2026-07-28"], "capabilities": {}})
        if method == "initialize":
            self.session = f"session-{len(self.received('initialize'))}"
            greeting = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
            return result(request, greeting, headers={"Mcp-Session-Id": self.session})
        if method == "tools/list":
            page = {"tools": [{"name": "echo", "inputSchema": self.schema}]}
            return result(request, {**page, "ttlMs": 600_000} if self.stateless else page)
        if self.faults:
            fault = self.faults.pop(0)
            return fault(request) if callable(fault) else fault
        self.ran.append(request.json["params"]["arguments"])
        return result(request, {"content": [], "structuredContent": self.ran[-1]})

    def _check_form(self, request, method):
        if self.stateless:
            fits = request.headers["Mcp-Method"] == method
            return None if fits else error(request, 400, -32020, "Mcp-Method is wrong")
        if method == "initialize":
            return None
        if request.headers["Mcp-Session-Id"] is None:
            return error(request, 400, -32000, "Not initialized")
        return None if request.headers["Mcp-Session-Id"] == self.session else Reply(404, "")
