"""Signing in and out, and the controls that each role is shown."""

import re

from playwright.sync_api import expect

import scene
from browsing import sign_in_link
from people import add_member
from support import expect as expect_status
from test_every_page import PAGES

# The controls that change nothing on the server.
HARMLESS = re.compile(
    r"Copy.*|Close|Show quiet checks|Show archived|Show automations' threads|Search the transcript"
    r"|Path begins with|Status|Automation|Outcome|Period|Group|Download .*|A whole key|Look up"
    r"|Find an item|Only those that have not succeeded.*|(First|Earlier|Later|Last) .*"
)
CONTROLS = (
    "main :is(button:not(.row-link), input, select, textarea, a[href^='/new'], a[href^='/edit'])"
)
NAMES = "(all) => all.map((one) => (one.ariaLabel ?? (one.labels?.[0] ?? one).innerText).trim())"


def test_a_runs_url_opens_its_page_after_signing_in_by_key(make_visit, server):
    run = server.run_steps([{"id": "link", "set": "{{ run.url }}"}])
    visit = make_visit()
    visit.open(run["output"]["value"])
    visit.field("API key").fill("wrong")
    visit.button("Sign in").click()
    expect(visit.page.get_by_role("alert")).to_be_visible()
    visit.allow_refusal(401)
    visit.field("API key").fill(f" {server.key} ")
    visit.page.keyboard.press("Enter")
    visit.run_is("Succeeded")
    assert visit.page.url == f"{server.url}/runs/{run['id']}"
    assert server.key not in str(visit.context.storage_state())


def test_a_link_works_once(make_visit, server):
    link = sign_in_link(server)
    first, second = make_visit(), make_visit()
    first.open(link)
    first.sees("No automations yet")
    second.open(link)
    expect(second.page.get_by_role("alert")).to_contain_text("link")
    second.allow_refusal(401)


def test_signing_out(visit):
    visit.page.get_by_role("button", name="Account").click()
    visit.button("Sign out").click()
    visit.sees("Sign in to Reeve")
    assert visit.context.cookies() == []
    visit.allow_refusal(401)  # A list may have been asking for news just then.


def test_a_removed_member_is_asked_to_sign_in(make_visit, server):
    member = add_member(server, "member")
    visit = make_visit().sign_in(member)
    expect_status(server.delete(member.path), 204)
    visit.sees("Sign in to Reeve")
    visit.allow_refusal(401)


def test_a_viewer_is_shown_no_control_that_changes_anything(make_visit, server, model, receiver):
    ids = scene.fill(server, model, receiver)
    visit = make_visit().sign_in(add_member(server, "viewer"))
    shown = {}
    for _, address, *_ in PAGES:
        visit.open(address.format(**ids))
        for opener in visit.page.locator("main :is(button.row-link, .fold-row summary)").all()[-1:]:
            opener.click()
            visit.settle()
        shown |= dict.fromkeys(visit.page.locator(CONTROLS).evaluate_all(NAMES), address)
    assert "Show quiet checks" in shown
    assert {name: at for name, at in shown.items() if not HARMLESS.fullmatch(name)} == {}

    visit.open("/settings")
    expect(visit.field("Settings").get_by_role("link")).to_have_text(
        ["Workspace", "Models", "Connectors", "Variables"]
    )
    expect(visit.link("Console")).to_have_count(0)


def test_only_an_approver_is_offered_the_decision(make_visit, server):
    server.run_steps(
        [{"id": "gate", "approval": {"approvers": ["role:admin", "Named@example.com"]}}]
    )
    for role, email, buttons in (
        ("member", None, 0),
        ("member", "named@example.com", 1),
        ("admin", None, 1),
    ):
        visit = make_visit().sign_in(add_member(server, role, email))
        visit.open("/approvals")
        visit.sees("Approve step gate?")
        expect(visit.button("Approve")).to_have_count(buttons)
