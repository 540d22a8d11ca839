"""A webhook's reply in a browser: as a page, and as the answer to another site's script."""

from playwright.sync_api import expect

from support import Reply

PAGE = """<!doctype html><title>Reply</title><h1>Hello {{ trigger.query.name }}</h1><p id="out"></p>
<script>
const attempt = (work) => Promise.resolve().then(work).then(() => "open", () => "closed");
Promise.all([
  attempt(() => document.cookie),
  attempt(() => localStorage.length),
  attempt(() => fetch("/v1/me", {credentials: "include"})),
  attempt(() => fetch("/v1/automations/page/pause",
                      {method: "POST", credentials: "include", headers: {"X-Reeve-App": "1"}})),
  fetch("/v1/automations/page/pause", {method: "POST", credentials: "include", mode: "no-cors"})
    .then(() => "sent", () => "sent"),
]).then((all) => { out.textContent = all.join(" "); });
</script>"""


def save_responder(server, respond, **stimulus):
    steps = [{"id": "answer", "respond": respond}]
    server.save("page", stimulus={"type": "webhook", **stimulus}, steps=steps)
    return server.webhook("page")["url"]


def test_a_replys_script_runs_without_the_members_session(server, visit):
    respond = {"headers": {"Content-Type": "text/html"}, "body": PAGE}
    url = save_responder(server, respond, methods=["GET"])
    visit.page.goto(url + "?name=<i>Jörg</i>")

    expect(visit.page.get_by_role("heading")).to_have_text("Hello <i>Jörg</i>")
    expect(visit.page.locator("#out")).to_have_text("closed closed closed closed sent")
    assert server.automation("page")["state"] == "active"
    visit.errors.clear()  # The browser reports each request that it has refused.
    visit.open("/runs")


def test_only_a_listed_site_can_call_and_read(server, receiver, browser):
    site = receiver.on(
        "/", Reply(body="<title>Shop</title>", headers={"Content-Type": "text/html"})
    )
    call = """(url) => fetch(url, {method: "PUT", headers: {"Content-Type": "application/json"},
                                   body: '{"n": 1}'})
                       .then((reply) => reply.json(), () => "refused")"""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(site)
        for origin, expected in ((receiver.url, {"n": 1}), ("https://shop.example", "refused")):
            respond = {"json": "{{ stimulus }}"}
            url = save_responder(server, respond, methods=["PUT"], origins=[origin])
            assert page.evaluate(call, url) == expected
    assert len(server.runs("page")) == 1
