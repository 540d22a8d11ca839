"""What a person has typed stays until they save or discard it."""

from playwright.sync_api import expect

from people import add_member

STEPS = [{"id": "one", "set": 1}]


def save_job(server, **changes):
    server.save("job", **{"title": "First", "steps": STEPS, "retention": "7d", **changes})


def test_undo_in_a_fresh_editor_erases_nothing(visit, server):
    save_job(server)
    visit.open("/edit/automation/job")
    visit.field("YAML").click()
    opened = visit.yaml()
    visit.page.keyboard.press("Control+z")
    assert "title: First" in opened and visit.yaml() == opened

    visit.page.keyboard.type("typo")
    for _ in range(6):
        visit.page.keyboard.press("Control+z")
    assert visit.yaml() == opened


def test_a_draft_outlives_a_reload(phone, server):
    save_job(server)
    phone.open("/edit/automation/job")
    phone.field("Title").fill("Mine")
    phone.page.reload()
    expect(phone.field("Title")).to_have_value("Mine")
    phone.button("Save").click()
    phone.sees("Saved job.")
    assert server.automation("job")["title"] == "Mine"


def edit_while_somebody_saves(visit, server, **theirs):
    save_job(server)
    visit.open("/automations/job")
    visit.link("Edit").click()
    visit.field("Title").fill("Mine")
    visit.page.go_back()
    save_job(server, **theirs)
    visit.link("Edit").click()
    expect(visit.field("Title")).to_have_value("Mine")


def test_a_draft_takes_in_what_somebody_else_has_saved(phone, server):
    edit_while_somebody_saves(phone, server, retention="9d")
    expect(phone.field("Somebody else's changes")).to_contain_text("+ retention: 9d")
    assert not phone.violations()
    assert not phone.overflows()
    phone.button("Add it to my draft").click()
    phone.button("Save").click()
    phone.sees("Saved job.")
    saved = server.automation("job")
    assert (saved["title"], saved["retention"]) == ("Mine", "9d")


def test_a_draft_replaces_somebody_elses_change_only_by_choice(visit, server):
    edit_while_somebody_saves(visit, server, title="Theirs")
    expect(visit.field("Somebody else's changes")).to_contain_text("+ title: Theirs")
    expect(visit.button("Add it to my draft")).to_have_count(0)
    visit.button("Save").click()
    visit.sees("Not saved")
    assert server.automation("job")["title"] == "Theirs"

    visit.button("Go on without it").click()
    visit.button("Save").click()
    visit.sees("Saved job.")
    assert server.automation("job")["title"] == "Mine"
    visit.allow_refusal(412)


def test_the_draft_of_a_deleted_automation_can_become_a_new_one(visit, server):
    save_job(server)
    visit.open("/edit/automation/job")
    visit.field("Title").fill("Mine")
    server.delete("/v1/automations/job")
    visit.catch_up()
    visit.button("Make my draft a new automation").click()
    visit.button("Create").click()
    visit.sees("Saved job.")
    assert server.automation("job")["title"] == "Mine"
    visit.allow_refusal(404)
    visit.allow_refusal(412)


def test_a_credential_in_a_draft_is_not_stored_and_is_asked_for_again(visit, server, receiver):
    visit.open("/new/connector")
    visit.write_yaml(
        f"name: shop\nbase_url: {receiver.url}\ntoken: first-credential\n"
        "headers: {X-Api-Key: second-credential}\ntools: [{name: get, method: GET, path: /}]\n"
    )
    expect(visit.field("Name")).to_have_value("shop")
    assert "-credential" not in visit.page.evaluate(
        "JSON.stringify([sessionStorage, localStorage])"
    )
    visit.page.reload()
    visit.button("Create").click()
    visit.sees("Not saved: a credential is not kept")

    visit.write_yaml(visit.yaml().replace("TYPE-IT-AGAIN", "typed-again"))
    visit.button("Create").click()
    visit.sees("Saved shop.")
    server.run_steps([{"id": "get", "action": {"connector": "shop", "tool": "get"}}])
    (call,) = receiver.calls()
    assert (call.headers["Authorization"], call.headers["X-Api-Key"]) == (
        "Bearer typed-again",
        "typed-again",
    )


def test_a_draft_is_not_shown_to_the_next_person(visit, server):
    visit.open("/new/automation")
    visit.field("Prompt").fill("Half a thought")
    visit.page.reload()
    expect(visit.field("Prompt")).to_have_value("Half a thought")
    visit.sign_in(add_member(server, "member"))
    visit.link("New automation").click()
    expect(visit.field("Prompt")).to_have_value("")
