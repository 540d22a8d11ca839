"""A stand-in for GitHub on loopback: git's own HTTP backend, and pull requests."""

import base64
import io
import os
import subprocess
from email.parser import BytesHeaderParser
from pathlib import Path
from urllib.parse import urlsplit

from .receiver import Receiver, Reply, _Handler

TOKEN = "ghp_scripted0token0for0tests"
CREDENTIALS = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()


class GitServer(Receiver):
    """Holds the private repository `acme/shop`. It would accept any push, also a forced one."""

    def __init__(self, folder):
        super().__init__()
        self._http.RequestHandlerClass = _ChunkedHandler
        self._root = Path(folder)
        self._repository = self._root / "acme" / "shop.git"
        self._repository.mkdir(parents=True)
        self.git("init", "--bare", "--initial-branch=main")
        self.base_url = self.url + "/api/v3"
        self.pulls = []  # What each request asked for, with the `commit` that its head was at.
        self.after_push = None  # A Reply that replaces the next push's, once that has been applied.

    def save_to(self, server, token=TOKEN):
        server.save_secret("GITHUB_TOKEN", token)
        definition = {"base_url": self.base_url, "token": "{{ secrets.GITHUB_TOKEN }}"}
        server.save("github", "connectors", type="github", **definition)

    def git(self, *arguments, input=""):
        return self._run(arguments, input.encode(), GIT_DIR=self._repository).decode().strip()

    def commit(self, branch, files, parent=None):
        """Puts `branch` at a new commit that holds just `files`, and returns its id."""
        entries = "".join(
            f"100644 blob {self.git('hash-object', '-w', '--stdin', input=text)}\t{name}\n"
            for name, text in files.items()
        )
        tree = self.git("mktree", input=entries)
        commit = self.git("commit-tree", "-m", branch, *(["-p", parent] if parent else []), tree)
        self.git("update-ref", f"refs/heads/{branch}", commit)
        return commit

    def branches(self):
        """The commit of each."""
        listed = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)")
        return dict(line.split() for line in listed.splitlines())

    def take(self, call):
        with self._lock:
            self._calls.append(call)
        is_api = call.path.startswith("/api/")
        if call.headers["Authorization"] != (
            f"Bearer {TOKEN}" if is_api else f"Basic {CREDENTIALS}"
        ):
            return Reply(401, {"message": "Bad credentials"}, {"WWW-Authenticate": "Basic"})
        reply = self._open_pull(call) if is_api else self._backend(call)
        if self.after_push and call.path.endswith("/git-receive-pack"):
            reply, self.after_push = self.after_push, None
        return reply

    def _open_pull(self, call):
        if (call.method, call.path) != ("POST", "/api/v3/repos/acme/shop/pulls"):
            return Reply(404, {"message": "Not Found"})
        branches = self.branches()
        if not {call.json["head"], call.json["base"]} <= branches.keys():
            return Reply(422, {"message": "Validation Failed"})
        self.pulls.append({**call.json, "commit": branches[call.json["head"]]})
        number = len(self.pulls)
        return Reply(201, {"number": number, "html_url": f"{self.url}/acme/shop/pull/{number}"})

    def _backend(self, call):
        head, _, body = self._run(
            ["http-backend"],
            call.body,
            GIT_PROJECT_ROOT=self._root,
            GIT_HTTP_EXPORT_ALL=1,
            GIT_PROTOCOL=call.headers.get("Git-Protocol", ""),
            REMOTE_USER="x-access-token",
            REQUEST_METHOD=call.method,
            PATH_INFO=call.path,
            QUERY_STRING=urlsplit(call.target).query,
            CONTENT_TYPE=call.headers.get("Content-Type", ""),
            HTTP_CONTENT_ENCODING=call.headers.get("Content-Encoding", ""),
        ).partition(b"\r\n\r\n")
        headers = dict(BytesHeaderParser().parsebytes(head))
        return Reply(int(headers.pop("Status", "200")[:3]), body, headers)

    def _run(self, arguments, input, **variables):
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": 1, **variables}
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.run(
            ["git", *identity, *arguments],
            env={name: str(value) for name, value in environment.items()},
            cwd=self._root,
            input=input,
            stdout=subprocess.PIPE,
            check=True,
        ).stdout


class _ChunkedHandler(_Handler):
    """Git sends a push of over 1 MB in chunks."""

    def do_POST(self):
        stream = self.rfile
        if self.headers["Transfer-Encoding"] == "chunked":
            body = b""
            while size := int(stream.readline(), 16):
                body += stream.read(size + 2)[:size]
            stream.readline()
            self.headers["Content-Length"] = str(len(body))
            self.rfile = io.BytesIO(body)
        self.serve()
        self.rfile = stream
