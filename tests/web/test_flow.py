"""Steps inside steps, and what an automation keeps between its runs."""

from playwright.sync_api import expect

import scene
from people import add_member
from support import expect as expect_status
from support.steps import output_of, write_step


def open_step(scope, name):
    """Opens the row of a step or a pass, and gives it with its details."""
    summary = scope.locator("summary").filter(has_text=name).first
    summary.click()
    return summary.locator("..")


def test_a_run_shows_its_branches_rounds_children_and_cleanup(phone, server, receiver):
    run = scene.export(server, receiver)
    phone.open(f"/runs/{run['id']}")
    steps = phone.region("Steps")
    expect(phone.field("Branch 1 of route")).to_contain_text("Not taken")
    expect(phone.field("Branch 3 of route")).to_contain_text("otherwiseNot taken")
    expect(phone.field("Branch 2 of route").get_by_text("Taken", exact=True)).to_be_visible()
    priced = open_step(phone.field("Branch 2 of route"), "price")
    expect(priced.get_by_label("Log")).to_have_text("Log<b>rows</b> 3")
    expect(priced).to_contain_text("5970")
    expect(open_step(phone.field("Branch count of gather"), "tally")).to_contain_text("add exports")

    expect(steps.locator("summary").filter(has_text="Round ")).to_have_count(3)
    expect(open_step(open_step(steps, "Round 3"), "look")).to_contain_text('"ready": true')
    expect(open_step(open_step(steps, "Round 1"), "look")).to_contain_text('"ready": false')

    expect(steps.locator("summary").filter(has_text="Item ")).to_have_count(1)
    expect(open_step(open_step(steps, "Item 12"), "check")).to_contain_text("Row 11 is broken")
    phone.field("Only those that have not succeeded: 1 of 12").uncheck()
    expect(steps.locator("summary").filter(has_text="Item ")).to_have_count(10)
    expect(steps.locator(".step-ahead").last).to_contain_text("doneStopNot reached")
    expect(open_step(phone.region("On failure"), "clean_up")).to_contain_text("Succeeded")
    assert not phone.violations()
    assert not phone.overflows()

    phone.field("Branch notice of gather").get_by_role("link").click()
    expect(phone.region("Output")).to_contain_text("Told ops")
    phone.sees("Called by another run")
    phone.link("Open the parent run").click()
    phone.run_is("Failed")
    phone.button("Retry").click()
    phone.submit("Retry")
    phone.sees("Choose a step under “Start from”")
    phone.allow_refusal(409)


def test_the_editor_keeps_every_new_key(visit, server, receiver):
    text = scene.EXPORT.replace("URL", receiver.url) + "output: {price: 19.90}\n"
    expect_status(server.put_yaml("/v1/automations/export", text), 201)
    visit.open("/automations/export/steps")
    expect(visit.field("Picture of the steps")).to_contain_text("otherwiseunknown Fail")
    expect(visit.field("Picture of the steps after a failure")).to_contain_text("clean_up")

    visit.open("/edit/automation/export")
    visit.field("Title").fill("Renamed")
    visit.button("Save").click()
    expect(visit.page.get_by_role("heading", level=1)).to_have_text("Renamed")
    after, before = (one["definition"] for one in server.items("/v1/automations/export/versions"))
    assert after == {**before, "title": "Renamed"}
    assert '"price":19.90' in server.get("/v1/automations/export").text


def test_state_variables_and_once_keys_steer_the_next_run(visit, make_visit, server, receiver):
    visit.open("/settings/variables")
    visit.button("Add variable").click()
    visit.field("Name").fill("PRICE")
    visit.field("Value").fill("low")
    visit.confirm("Save")
    visit.button("Edit PRICE").click()
    visit.field("Type").select_option("json")
    visit.field("Value").fill("19.90")
    visit.confirm("Save")
    expect(visit.field("Variables").last).to_contain_text("PRICE19.90")

    body = {"id": "{{ item }}", "price": "{{ vars.PRICE }}", "note": "{{ steps.note.output }}"}
    each = {
        "items": ["a/1", "b", "c"],
        "once_by": "{{ item }}",
        "steps": [write_step("charge", receiver.url, body)],
    }
    steps = [{"id": "note", "state": {"get": "notes/last?"}}, {"id": "bill", "each": each}]
    output_of(server.run_steps(steps))

    visit.open("/automations/job")
    visit.link("State").click()
    visit.button("Set a key").click()
    visit.field("Key").fill("notes/last?")
    visit.field("Value").fill("first")
    visit.field("Keep it for").fill("30d")
    visit.confirm("Save")
    visit.button("Edit notes/last?").click()
    visit.field("Value").fill("<i>second</i>")
    visit.confirm("Save")
    visit.field("A whole key").fill("notes/last?")
    visit.button("Look up").click()
    expect(visit.field("Stored keys")).to_contain_text("<i>second</i>")
    assert server.items("/v1/automations/job/state")[0]["expires_at"]
    visit.field("A whole key").fill("")

    keys = visit.field("Taken keys").get_by_role("link")
    expect(keys).to_have_count(3)
    visit.field("With status").select_option("held")
    visit.sees("No key fits")
    visit.field("With status").select_option("finished")
    visit.button("Free b").click()
    visit.confirm("Free it")
    visit.button("Free a key").click()
    visit.field("Key").fill("a/1")
    visit.confirm("Free it")
    expect(keys).to_have_text(["c"])

    again = server.run("job")
    output_of(again)
    sent = [(call.json["id"], call.json["note"]) for call in receiver.calls()[3:]]
    assert sent == [("a/1", "<i>second</i>"), ("b", "<i>second</i>")]
    assert b"19.90" in receiver.calls()[-1].body

    viewer = make_visit().sign_in(add_member(server, "viewer"))
    viewer.open("/automations/job/state")
    viewer.sees("notes/last?")
    expect(viewer.region("Once-only keys")).to_have_count(0)
    expect(viewer.button("Delete notes/last?")).to_have_count(0)
    viewer.open(f"/runs/{again['id']}")
    viewer.sees("1 item left out")

    visit.button("Delete notes/last?").click()
    visit.confirm("Delete")
    visit.sees("Nothing is kept")
    assert server.items("/v1/automations/job/state") == []
