"""Opens every page and dialog. REEVE_SCREENSHOTS names a folder that gets a picture of each."""

import os
from pathlib import Path

import pytest

import scene
from browsing import DESKTOP, PHONE

DESK = "/automations/refund-desk"

# Each is a name, an address, text that shows once it has loaded, and buttons to press on it.
PAGES = [
    ("automations", "/automations", "Refund desk"),
    ("examples", "/examples", "Monthly billing"),
    ("automation-runs", DESK, "Refund order 1042"),
    ("automation-deliveries", DESK + "/deliveries", "order.created"),
    ("delivery", DESK + "/deliveries", "A replay skips", "order.created"),
    ("automation-webhook", DESK + "/webhook", "Try it from a terminal"),
    ("automation-steps", DESK + "/steps", "Asks first"),
    ("automation-nested", "/automations/export/steps", "Only if the run fails"),
    ("automation-state", "/automations/export/state", "exports"),
    ("set-state", "/automations/export/state", "Keep it for", "Set a key"),
    ("automation-trust", DESK + "/trust", "Moves money"),
    ("automation-versions", DESK + "/versions", "cost_usd: 0.5", "Version 2"),
    ("run-now", "/automations/sales-report", "Optional integer", "Run now"),
    ("checks", "/automations/pr-watch?quiet=true", "3 quiet checks"),
    ("memory", "/automations/pr-watch/memory", "Reminded the team"),
    ("messages", "/automations/pr-watch/messages", "none is overdue"),
    ("goal-met", "/automations/release-watch", "Stopped: goal met"),
    ("autopilot", "/autopilot", "Chat with @reeve"),
    ("editor-webhook", "/edit/automation/refund-desk", "Left out"),
    ("editor-schedule", "/edit/automation/sales-report", "Monday to Friday"),
    ("editor-autopilot", "/edit/automation/pr-watch", "Ready to save"),
    ("editor-example", "/new/automation?example=monthly-billing", "Ready to save"),
    ("editor-model", "/edit/model/default", "Ready to save"),
    ("editor-connector", "/edit/connector/shop", "Ready to save"),
    ("editor-subscription", "/new/subscription", "Or to a URL"),
    ("runs", "/runs", "Queue depth"),
    ("run-waiting", "/runs/{waiting}", "Approval requested"),
    ("run-failed", "/runs/{failed}", "Run failed"),
    ("run-nested", "/runs/{exported}", "look", "Round 3"),
    ("retry", "/runs/{failed}", "Start from", "Retry"),
    ("run-succeeded", "/runs/{reported}", "Run succeeded"),
    ("approvals", "/approvals", "Remind the team?"),
    ("approvals-all", "/approvals?show=all", "Approved"),
    ("approval", "/approvals/{approved}", "Output of review", "What led to this"),
    ("approval-changed", "/approvals/{changed}", "1 of 2 approvals"),
    ("threads", "/threads?automations=true", "How were sales"),
    ("thread", "/threads/{thread}", "Desk lamp"),
    ("library", "/library", "policies/refunds.md"),
    ("cost", "/cost", "sales-report"),
    ("settings-workspace", "/settings", "Monthly cap"),
    ("settings-models", "/settings/models", "scripted"),
    ("settings-connectors", "/settings/connectors", "get_order", "shop"),
    ("settings-variables", "/settings/variables", "UNIT_PRICE"),
    ("settings-secrets", "/settings/secrets", "SHOP_KEY"),
    ("settings-members", "/settings/members", "oncall@example.com"),
    ("settings-keys", "/settings/keys", "oncall@example.com"),
    ("settings-subscriptions", "/settings/subscriptions", "run.failed"),
    ("settings-audit", "/settings/audit", "Approval approved"),
    ("console", "/console", "serves this page"),
    ("console-actor", "/console?actor=automation:refund-desk", "What the store holds"),
    ("not-found", "/nowhere", "There is no such page"),
]

EMPTY_PAGES = [
    ("empty-automations", "/", "Start with Hello"),
    ("empty-approvals", "/approvals", "Nothing waits for a decision"),
    ("empty-runs", "/runs", "No runs yet"),
    ("empty-autopilot", "/autopilot", "No watchers yet"),
    ("empty-threads", "/threads", "No threads yet"),
    ("new-thread", "/threads", "has none yet", "New thread"),
    ("new-watcher", "/new/automation?trigger=autopilot", "has none yet"),
    ("empty-library", "/library", "No files yet"),
    ("upload", "/library", "Folder", "Upload"),
    ("empty-cost", "/cost", "Nothing was spent"),
    ("empty-secrets", "/settings/secrets", "No secrets yet"),
]

LOOKS = {"light": ("light", DESKTOP), "dark": ("dark", DESKTOP), "phone": ("light", PHONE)}


def faults_of(visit, look, name):
    faults = visit.violations()
    if visit.overflows():
        faults.append(f"{name} is wider than the window")
    if folder := os.environ.get("REEVE_SCREENSHOTS"):
        visit.page.screenshot(path=Path(folder) / f"{name}-{look}.png", caret="initial")
    return faults


def tour(visit, look, pages, ids):
    faults = []
    for name, address, text, *buttons in pages:
        visit.open(address.format(**ids))
        for button in buttons:
            visit.page.locator("button, summary").filter(has_text=button).first.click()
        visit.sees(text)
        faults += faults_of(visit, look, name)
    return faults


@pytest.mark.parametrize("look", LOOKS)
def test_every_page_is_accessible_and_fits(make_visit, server, model, receiver, look):
    theme, viewport = LOOKS[look]
    ids = scene.fill(server, model, receiver)
    visit = make_visit(theme=theme, viewport=viewport).sign_in(server)
    faults = tour(visit, look, PAGES, ids)
    for name, key, text in (("search", "/", "Refund desk"), ("shortcuts", "?", "Next row")):
        visit.page.keyboard.press(key)
        visit.sees(text)
        faults += faults_of(visit, look, name)
        visit.page.keyboard.press("Escape")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("look", LOOKS)
def test_empty_pages_say_what_comes_next(make_visit, server, look):
    theme, viewport = LOOKS[look]
    visit = make_visit(theme=theme, viewport=viewport)
    faults = tour(visit, look, [("sign-in", "/", "Sign in to Reeve")], {})
    faults += tour(visit.sign_in(server), look, EMPTY_PAGES, {})
    assert not faults, "\n".join(faults)
