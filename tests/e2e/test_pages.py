"""How the binary serves the web app."""

import re

from support import expect, problem
from support.steps import output_of

HTML = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


def visit(server, path, headers=HTML):
    return server.get(path, key=None, headers=headers, allow_redirects=False)


def test_a_browser_gets_the_app_at_every_path_outside_the_api(server):
    pages = [visit(server, path) for path in ("/", "/sign-in", "/library/a/b.txt", "/runs/x?y=1")]

    assert len({page.text for page in pages}) == 1
    for page in pages:
        assert (page.status_code, page.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
        assert page.headers["Cache-Control"] == "no-store"
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
    problem(visit(server, "/v1/nothing"), 401)
    problem(visit(server, "/hooks/secret"), 405)
    problem(visit(server, "/assets/gone.js"), 404)
    problem(server.post("/runs", key=None, headers=HTML), 404)
    assert expect(visit(server, "/healthz"), 200) == {"status": "ok"}


def test_other_clients_get_json(server):
    for accept in ("*/*", "application/json", "text/html;q=0, */*"):
        assert expect(visit(server, "/", {"Accept": accept}), 200)["api"] == "/openapi.json"
        problem(visit(server, "/runs", {"Accept": accept}), 404)


def test_assets_are_kept_for_ever_and_compressed_for_those_who_ask(server):
    script = re.search(r'/assets/[^"]+\.js', visit(server, "/").text)[0]
    plain, packed = (visit(server, script, {"Accept-Encoding": one}) for one in ("", "br, gzip"))

    assert plain.content == packed.content
    assert "Content-Encoding" not in plain.headers
    assert int(packed.headers["Content-Length"]) < len(plain.content)
    assert plain.headers["Content-Type"].startswith("text/javascript")
    assert "immutable" in plain.headers["Cache-Control"]


def test_a_runs_url_leads_a_browser_to_its_page(server):
    run = server.run_steps([{"id": "one", "set": "{{ run.url }}"}])
    path = f"/v1/runs/{run['id']}"
    assert output_of(run).endswith(path)

    reply = visit(server, path)

    assert (reply.status_code, reply.headers["Location"]) == (303, f"/runs/{run['id']}")
    assert expect(server.get(path, headers=HTML), 200)["id"] == run["id"]
    assert visit(server, "/v1/runs/%2Fa%0D%0Ab").headers["Location"] == "/runs/%2Fa%0D%0Ab"


def test_a_library_file_is_never_a_page(server):
    expect(server.put("/v1/library/page.html", data=b"<script>alert(1)</script>"), 201)

    headers = server.get("/v1/library/page.html", headers=HTML).headers

    assert headers["Content-Type"] == "application/octet-stream"
    assert headers["Content-Disposition"] == "attachment"
    assert headers["X-Content-Type-Options"] == "nosniff"
