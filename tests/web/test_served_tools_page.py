"""An automation of `type: mcp` in the web app."""

from playwright.sync_api import expect


def test_a_member_lists_the_tools_and_finds_the_endpoint(server, visit):
    server.save("desk", stimulus={"type": "mcp", "tools": ["automation:first"]})
    visit.open("/edit/automation/desk")
    expect(visit.field("Prompt")).to_have_count(0)
    visit.field("Tools").fill("automation:first, automation:second")
    visit.button("Save").click()

    visit.link("Connect").click()
    expect(visit.page.get_by_text(server.url + "/mcp/desk", exact=True)).to_be_visible()
    expect(visit.page.get_by_text("Secret URL")).to_have_count(0)
    tools = server.automation("desk")["stimulus"]["tools"]
    assert tools == ["automation:first", "automation:second"]
