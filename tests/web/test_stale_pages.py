"""A page that was left open overwrites nothing that it did not show."""

import pytest
from playwright.sync_api import expect

from people import add_member, patch
from support import expect as expect_status

STEPS = [{"id": "one", "set": 1}]
RULE = {"rule": "No refund above 100", "match": "args.amount > 100"}
STALE = "has been changed or deleted"


def change_workspace(admin, **changes):
    expect_status(patch(admin, "/v1/workspace", **changes), 200)


def test_saving_a_cap_keeps_another_admins_guardrail(visit, server):
    visit.open("/settings")
    visit.field("Monthly cap in dollars").fill("200")
    change_workspace(add_member(server, "admin"), guardrails=[RULE])
    visit.button("Save").click()
    visit.sees("Saved.")

    saved = server.read("/v1/workspace")
    assert (saved["monthly_usd"], saved["guardrails"]) == (200, [RULE])
    assert visit.writes[-1].post_data_json == {"monthly_usd": 200}
    assert visit.writes[-1].headers["if-match"]
    expect(visit.field("Rule")).to_have_value(RULE["rule"])


def test_two_admins_who_change_one_setting_are_told(visit, server):
    visit.open("/settings")
    visit.button("Add a guardrail").click()
    visit.field("Rule").fill("Never delete")
    visit.field("Exact match").fill('class == "destructive"')
    change_workspace(server, guardrails=[RULE])
    visit.button("Save").click()
    visit.sees("Not saved: somebody else")
    assert server.read("/v1/workspace")["guardrails"] == [RULE]

    visit.page.reload()
    expect(visit.field("Rule")).to_have_value("Never delete")
    visit.sees(RULE["rule"])
    assert not visit.violations()
    visit.button("Keep mine").click()
    visit.button("Save").click()
    visit.sees("Saved.")
    assert [one["rule"] for one in server.read("/v1/workspace")["guardrails"]] == ["Never delete"]


def test_a_floor_and_its_approvers_are_saved_with_the_servers_warnings(
    visit, phone, server, receiver
):
    visit.open("/settings")
    visit.field("Writing").select_option("ask")
    visit.field("Who approves writing").fill("role:admin, nobody@example.com")
    change_workspace(server, autonomy={"payment": "deny"})
    visit.button("Save").click()
    expect(visit.page.locator(".notice")).to_contain_text("nobody@example.com")

    assert server.read("/v1/workspace")["autonomy"] == {"write": "ask", "payment": "deny"}
    run = server.run_steps([{"id": "send", "http": {"url": receiver.url, "json": 1}}])
    phone.open(f"/runs/{run['id']}")
    phone.sees("Waiting for role:admin or nobody@example.com to decide")
    assert receiver.calls() == []

    visit.field("Writing").select_option("auto")
    visit.field("Who approves writing").fill("")
    visit.button("Save").click()
    phone.button("Approve").click()
    assert len(receiver.wait_for()) == 1
    assert server.read("/v1/workspace")["autonomy"] == {"payment": "deny"}


def test_renaming_a_member_does_not_give_back_a_role(visit, server):
    member = add_member(server, "admin")
    visit.open("/settings/members")
    visit.button("Edit admin@example.com").click()
    expect_status(patch(server, member.path, role="viewer"), 200)
    visit.field("Name").fill("Sam")
    visit.confirm("Save")
    saved = server.read(member.path)
    assert (saved["name"], saved["role"]) == ("Sam", "viewer")


def test_a_new_value_does_not_share_a_secret_again(visit, server):
    server.save_secret("KEY", "first-value", shared=True)
    visit.open("/settings/secrets")
    visit.button("Edit KEY").click()
    server.save_secret("KEY", "second-value", shared=False)
    visit.field("Value").fill("third-value")
    visit.submit("Save")
    visit.sees(STALE)
    assert not server.read("/v1/secrets/KEY")["shared"]


def test_a_new_secret_replaces_none(visit, server):
    server.save_secret("KEY", "first-value")
    visit.open("/settings/secrets")
    visit.button("Add secret").click()
    visit.field("Name").fill("KEY")
    visit.field("Value").fill("second-value")
    visit.submit("Save")
    visit.sees("There is a secret named KEY already")
    assert server.read("/v1/secrets/KEY")["version"] == 1
    visit.allow_refusal(412)


def ask_to_restore_the_first(visit):
    visit.open("/automations/job/versions")
    visit.page.get_by_text("Version 1").click()
    visit.button("Restore this version").click()


def test_a_restored_version_has_its_own_credential_and_stays_paused(visit, server, receiver):
    for token, enabled in (("old-token-of-the-shop", True), ("new-token-of-the-shop", False)):
        http = {"url": receiver.url + "/", "headers": {"Authorization": f"Bearer {token}"}}
        server.save("job", enabled=enabled, steps=[{"id": "get", "http": http}])
    ask_to_restore_the_first(visit)
    visit.confirm("Restore")

    restored = server.automation("job")
    assert (restored["version"], restored["state"]) == (3, "paused")
    server.run("job")
    assert receiver.calls()[0].headers["Authorization"] == "Bearer old-token-of-the-shop"


def replace_job(server, versions):
    """Deletes it, and saves so many versions of another under its name."""
    expect_status(server.delete("/v1/automations/job"), 204)
    for number in range(versions):
        server.save("job", title=f"New {number + 1}", steps=STEPS)


def titles(server):
    return [one["title"] for one in server.items("/v1/automations")]


@pytest.mark.parametrize(("versions", "left"), [(0, []), (2, ["New 2"])])
def test_a_restore_after_a_delete_is_refused(visit, server, versions, left):
    for title in ("Old 1", "Old 2"):
        server.save("job", title=title, steps=STEPS)
    ask_to_restore_the_first(visit)
    replace_job(server, versions)
    visit.submit("Restore")
    visit.sees(STALE)
    assert titles(server) == left
    visit.allow_refusal(404)


@pytest.mark.parametrize(("versions", "left"), [(0, []), (1, ["New 1"])])
def test_a_save_after_a_delete_is_refused(visit, server, versions, left):
    server.save("job", title="Old", steps=STEPS)
    visit.open("/edit/automation/job")
    visit.field("Title").fill("Mine")
    replace_job(server, versions)
    visit.page.keyboard.press("Control+s")
    visit.sees("Not saved: Somebody has changed or deleted")
    assert titles(server) == left
    visit.page.reload()
    expect(visit.field("Title")).to_have_value("Mine")
    visit.allow_refusal(404)
    visit.allow_refusal(412)


def test_a_delete_spares_what_has_taken_the_name(visit, server):
    server.save("job", title="Old", steps=STEPS)
    visit.open("/automations/job")
    visit.button("More actions").click()
    visit.button("Delete").click()
    replace_job(server, 1)
    visit.submit("Delete")
    visit.sees(STALE)
    assert titles(server) == ["New 1"]
    visit.allow_refusal(404)
