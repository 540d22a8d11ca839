"""Signing a browser in, and what its cookie can and cannot do."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import requests

from people import add_member, add_workspace, patch
from support import PATIENCE, Api, eventually, expect, problem
from support.steps import gate

APP = {"X-Reeve-App": "1"}
STEPS = {"steps": [{"id": "one", "set": 1}]}


class Browser(Api):
    """Sends its cookie and no key. It keeps the cookie even when told to drop it."""

    def __init__(self, server, cookie=None):
        super().__init__()
        self.server, self.cookie = server, cookie

    def request(self, method, path, *, headers=APP, **options):
        with requests.Session() as fresh:
            fresh.trust_env = False
            sent = {**headers, "Cookie": self.cookie and f"theme=dark; {self.cookie}; a=b"}
            url = self.server.locate(path)
            return fresh.request(method, url, headers=sent, timeout=2 * PATIENCE, **options)

    def sign_in(self, headers=APP, **body):
        reply = self.post("/v1/session", body, headers=headers)
        if "Set-Cookie" in reply.headers:
            self.cookie = reply.headers["Set-Cookie"].split(";")[0]
        return reply


def signed_in(server, **body):
    browser = Browser(server)
    expect(browser.sign_in(**(body or {"key": server.key})), 200)
    return browser


def new_code(caller, **body):
    return expect(caller.post("/v1/sign-in-links", body), 201)["url"].split("#")[1]


def attributes(reply):
    return set(reply.headers["Set-Cookie"].split("; ")[1:])


def test_a_key_gives_a_cookie_that_opens_the_api_and_outlasts_a_restart(server):
    browser = Browser(server)
    reply = browser.sign_in(key=f" {server.key}\n")

    me = server.read("/v1/me")
    assert expect(reply, 200) == {
        "member": {key: me[key] for key in ("id", "name", "email", "role")},
        "workspace": {"name": "default"},
        "is_operator": True,
    }
    assert attributes(reply) == {"Path=/", "Max-Age=604800", "HttpOnly", "SameSite=Strict"}
    assert server.key not in browser.cookie
    server.restart()
    assert browser.read("/v1/session") == server.read("/v1/session") == reply.json()
    browser.save("job", **STEPS)
    assert browser.run("job")["status"] == "succeeded"
    assert browser.get("/v1/runs").headers["Cache-Control"] == "no-store"
    assert "Set-Cookie" not in server.get("/v1/session").headers
    problem(browser.get("/v1/nothing"), 404)


def test_the_cookie_is_secure_behind_https(make_server):
    server = make_server("--public-url", "https://reeve.example")
    browser = Browser(server)

    assert "Secure" in attributes(browser.sign_in(key=server.key))
    assert browser.cookie.startswith("__Host-")
    assert server.post("/v1/sign-in-links").json()["url"].startswith("https://reeve.example/sign-")
    for origin, status in [("https://reeve.example", 201), ("http://reeve.example", 403)]:
        headers = {**APP, "Origin": origin, "Host": "reeve.example"}
        expect(browser.post("/v1/keys", headers=headers), status)


def test_a_link_works_exactly_once_even_in_a_race_or_after_a_crash(server):
    viewer = add_member(server, "viewer")
    link = expect(viewer.post("/v1/sign-in-links"), 201)
    left = datetime.fromisoformat(link["expires_at"]) - datetime.now(UTC)
    assert timedelta(minutes=14) < left <= timedelta(minutes=15)
    assert "/sign-in#" in link["url"]
    server.restart()

    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda _: Browser(server).sign_in(code=link["url"]), range(12)))

    (winner,) = [reply for reply in replies if "Set-Cookie" in reply.headers]
    assert winner.json()["member"]["role"] == "viewer"
    assert sorted(reply.status_code for reply in replies) == [200] + [401] * 11
    server.restart()
    assert "reeve login" in problem(Browser(server).sign_in(code=link["url"]), 401)["detail"]


def test_a_link_expires(server):
    link = expect(server.post("/v1/sign-in-links", {"expires_after": "200ms"}), 201)
    past = datetime.fromisoformat(link["expires_at"]) + timedelta(milliseconds=1)
    eventually(lambda: datetime.now(UTC) > past)

    problem(Browser(server).sign_in(code=link["url"]), 401)
    problem(server.post("/v1/sign-in-links", {"expires_after": "25h"}), 422)


def test_signing_out_ends_every_copy_of_that_session_and_no_other(server):
    browser, other = signed_in(server), signed_in(server)
    renewed = Browser(server, browser.get("/v1/session").headers["Set-Cookie"].split(";")[0])
    assert renewed.cookie != browser.cookie
    expect(renewed.get("/v1/me"), 200)

    reply = browser.delete("/v1/session")

    assert reply.status_code == 204 and "Max-Age=0" in attributes(reply)
    server.restart()
    for ended in (browser, renewed):
        problem(ended.get("/v1/me"), 401)
        expect(ended.get("/v1/session?optional=true"), 204)
    expect(other.get("/v1/me"), 200)
    actions = [entry["action"] for entry in server.items("/v1/audit")]
    assert actions == ["session.ended", "session.started", "session.started"]


@pytest.mark.parametrize("ended", ["key", "member"])
def test_sessions_and_links_die_with_their_key_or_member(server, ended):
    member = add_member(server, "member")
    first = signed_in(server, code=new_code(member))
    second = signed_in(server, code=new_code(first))
    unused = new_code(second)
    (key,) = member.items("/v1/keys")
    spare = expect(member.post("/v1/keys"), 201)["key"]
    apart = signed_in(server, key=spare)

    expect(server.delete(f"/v1/keys/{key['id']}" if ended == "key" else member.path), 204)

    for browser in (first, second):
        problem(browser.get("/v1/me"), 401)
    problem(Browser(server).sign_in(code=unused), 401)
    expect(apart.get("/v1/me"), 200 if ended == "key" else 401)


def test_replacing_the_owners_key_ends_its_sessions(make_server):
    server = make_server(env={"REEVE_OWNER_KEY": "a" * 40})
    browser = signed_in(server)
    server.env["REEVE_OWNER_KEY"] = "b" * 40
    server.restart()

    problem(browser.get("/v1/me"), 401)


def test_a_session_has_its_members_rights_as_they_are_now(server):
    member = add_member(server, "member")
    browser = signed_in(server, key=member.key)
    browser.save("job", **STEPS)
    expect(patch(server, member.path, role="viewer"), 200)

    problem(browser.post("/v1/automations/job/runs"), 403)
    stranger = signed_in(server, key=add_workspace(server).key)
    assert stranger.read("/v1/session")["workspace"] == {"name": "second"}
    problem(stranger.get("/v1/automations/job"), 404)
    problem(stranger.get("/v1/workspaces"), 403)


def test_a_session_can_wait_for_a_run_and_follow_it(server):
    run = server.run_steps([gate()])
    browser = signed_in(server)
    with browser.get(f"/v1/runs/{run['id']}/stream", stream=True) as stream:
        browser.approve(browser.pending(run))
        assert "event: run_finished" in stream.text


def test_another_site_cannot_write_with_the_cookie_or_sign_a_browser_in(server):
    browser = signed_in(server)
    code = new_code(server)
    foreign = ["https://evil.example", "http://127.0.0.1:1", "null", "127.0.0.1"]
    for headers in [{}, {"X-Reeve-App": "0"}, *({**APP, "Origin": one} for one in foreign)]:
        problem(browser.put("/v1/automations/job", STEPS, headers=headers), 403)
        problem(browser.delete("/v1/session", headers=headers), 403)
    for origin in foreign:
        problem(Browser(server).sign_in({"Origin": origin}, code=code), 403)
    assert browser.items("/v1/automations") == []
    signed_in(server, code=code)

    asked = {**APP, "Origin": "http://localhost:7338", "Host": "localhost:7338"}
    expect(browser.put("/v1/automations/job", STEPS, headers=asked), 201)


def test_keys_codes_and_cookies_do_not_stand_in_for_each_other(server, make_server):
    browser, code = signed_in(server), new_code(server)
    name, value = browser.cookie.split("=")
    changed = value[:40] + ("0" if value[40] != "0" else "1") + value[41:]
    elsewhere = signed_in(make_server()).cookie.split("=")[1]

    for text in (code, server.key, changed, value[:-8], elsewhere, "", "é".encode().hex()):
        problem(Browser(server, f"{name}={text}").get("/v1/me"), 401)
    for text in (value, code):
        problem(server.get("/v1/me", key=text), 401)
        problem(Browser(server).sign_in(key=text), 401)
    for text in (value, server.key, code[:-1], "#", "é"):
        problem(Browser(server).sign_in(code=text), 401)
    for body in ({}, {"key": server.key, "code": code}, {"key": 1}, {"token": code}, {"key": ""}):
        problem(Browser(server).sign_in(**body), 422)
    problem(browser.get("/v1/me", headers={"Authorization": "Bearer wrong"}), 401)
