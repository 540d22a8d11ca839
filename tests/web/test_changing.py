"""Approvals that edit, drop, ask for inputs and take several people, on a phone."""

from playwright.sync_api import expect

from browsing import PHONE
from people import add_member
from support import eventually
from support import expect as expect_status
from support.steps import gate, output_of, write_step

REPLY = """
steps:
  - id: reply
    approval:
      edit: [text, price, order, urgent, cc, 'lines[*].units', '["a.b"]']
      inputs:
        reason: {type: string, required: true, description: Why we answer so}
        days: {type: integer, default: 3}
        credit: {type: number}
        follow_up: {type: boolean}
    http:
      url: URL/reply
      json:
        to: ada@example.com
        text: "Dear Ada,\\n<b>no</b>"
        price: 19.90
        order: 12345678901234567890
        urgent: false
        cc: [sam@example.com]
        lines: [{sku: lamp, units: 1}, {sku: desk, units: 2}]
        a.b: dotted
  - id: note
    http: {url: URL/note, json: "{{ steps.reply.approval.inputs }}"}
guardrails:
  - {rule: Nothing above $100, match: args.body.price > 100}
"""


def hold_back_news(visit):
    """From now on the page's list of approvals stays as it is."""
    listed = visit.page.request.get("/v1/approvals?status=pending").text()
    visit.page.route("**/v1/approvals?*", lambda route: route.fulfill(body=listed))
    visit.catch_up()


def has_fault(visit, label, text):
    expect(visit.field(label)).to_have_attribute("aria-invalid", "true")
    note = visit.field(label).get_attribute("aria-describedby")
    expect(visit.page.locator(f'[id="{note}"]')).to_contain_text(text)


def test_edits_and_inputs_arrive_exactly_after_faults_and_a_reload(phone, server, receiver):
    expect_status(server.put_yaml("/v1/automations/desk", REPLY.replace("URL", receiver.url)), 201)
    run = server.run("desk")
    phone.open("/approvals")
    expect(phone.field("price")).to_have_value("19.90")
    expect(phone.field("order")).to_have_value("12345678901234567890")
    expect(phone.field("days")).to_have_value("3")
    expect(phone.field("to")).to_have_count(0)
    expect(phone.field("lines › 1 › sku")).to_have_count(0)
    phone.sees("Why we answer so")
    phone.sees("Rejecting cancels the run")

    phone.field("price").fill("lots")
    phone.button("Approve with changes").click()
    has_fault(phone, "price", "must be a number")
    has_fault(phone, "reason", "required")
    phone.field("price").fill("250")
    phone.field("reason").fill("She is right")
    phone.button("Approve with changes").click()
    has_fault(phone, "price", "Nothing above $100")

    phone.field("price").fill("24.50")
    phone.field("text").fill("Dear Ada,\n\nyes.")
    phone.field("order").fill("12345678901234567891")
    phone.field("urgent").select_option("true")
    phone.field("lines › 2 › units").fill("3")
    phone.field("a.b").fill("changed")
    phone.field("credit").fill("0.10")
    phone.field("follow_up").select_option(label="No")
    phone.button("Edit as JSON: cc").click()
    phone.field("cc").fill('"kim@example.com"')
    phone.button("Approve with changes").click()
    has_fault(phone, "cc", "must stay a list")
    phone.allow_refusal(422)
    assert not phone.violations()
    assert not phone.overflows()

    phone.field("cc").fill('["sam@example.com", "kim@example.com"]')
    phone.field("a.b").fill("dotted")
    phone.catch_up()
    phone.page.reload()
    expect(phone.field("text")).to_have_value("Dear Ada,\n\nyes.")
    phone.field("lines › 1 › units").fill("9")
    phone.button("Undo lines › 1 › units").click()
    phone.button("Approve with changes").click()

    output_of(server.finished(run))
    (reply,), (note,) = receiver.calls("/reply"), receiver.calls("/note")
    assert reply.json == {
        "to": "ada@example.com",
        "text": "Dear Ada,\n\nyes.",
        "price": 24.5,
        "order": 12345678901234567891,
        "urgent": True,
        "cc": ["sam@example.com", "kim@example.com"],
        "lines": [{"sku": "lamp", "units": 1}, {"sku": "desk", "units": 3}],
        "a.b": "dotted",
    }
    assert note.json == {"reason": "She is right", "days": 3, "credit": 0.1, "follow_up": False}
    assert b"24.50" in reply.body and b"0.10" in note.body
    sent = phone.writes[-1].post_data_json
    assert set(sent["edits"]) == {"text", "price", "order", "urgent", "cc", "lines[1].units"}
    assert sent["revision"] == 0
    expect(phone.field("Changes")).to_contain_text("From19.90To24.50")
    expect(phone.page.get_by_role("article")).not_to_contain_text("not sent")


def test_two_people_change_a_long_list_under_each_other(phone, make_visit, server, receiver):
    items = [{"id": f"cus_{number:04}", "cents": 100 + number} for number in range(2000)]
    approval = {"message": "Bill them?", "edit": "cents", "drop": True, "quorum": 2}
    charge = write_step("charge", receiver.url, "{{ item }}")
    each = {"items": "{{ stimulus.items }}", "batch": 2000, "steps": [charge]}
    run = server.run_steps([{"id": "bill", "approval": approval, "each": each}], {"items": items})
    phone.open("/approvals")
    rows = phone.field("Items").get_by_role("listitem")
    expect(rows).to_have_count(20)
    expect(phone.field("Quorum")).to_contain_text("0 of 2")
    hold_back_news(phone)
    phone.field("Find an item").fill("cus_1500")
    expect(rows).to_have_count(1)
    phone.field("Item 1501 › cents").fill("7")
    phone.field("Find an item").fill("cus_0900")
    phone.field("Drop item 901").check()

    other = make_visit(viewport=PHONE).sign_in(add_member(server, "admin"))
    other.open(f"/runs/{run['id']}")
    # A button takes no tap while the page grows, so each one waits for the transcript.
    other.sees("Approval requested")
    other.field("Drop item 1").check()
    other.field("Item 3 › cents").fill("5")
    other.button("Approve with changes").click()
    other.sees("You have approved. It still waits for 1 more person.")
    expect(other.button("Approve")).to_be_disabled()
    other.run_is("Awaiting approval")

    # The indexes on the first phone now name other customers.
    phone.button("Approve with changes").click()
    phone.sees("Somebody has changed this while you had it open")
    phone.allow_refusal(409)
    phone.sees("The message above was written before these changes")
    expect(phone.field("Changes")).to_contain_text("Item 2 › centsFrom102To5")
    expect(phone.field("Changes")).to_contain_text("Droppedidcus_0000")
    expect(phone.field("Quorum")).to_contain_text("1 of 2")
    expect(phone.field("Quorum")).to_contain_text("admin@example.com")
    expect(phone.button("Approve with changes")).to_be_disabled()
    phone.field("Find an item").fill("")
    phone.field("Only my changes").check()
    expect(rows).to_contain_text(["cus_0900", "cus_1500"])
    phone.sees("starts the count again")
    assert not phone.violations()
    assert not phone.overflows()
    phone.button("I have read it again").click()
    phone.button("Approve with changes").click()
    phone.sees("You have approved")
    assert receiver.calls() == []

    expect(other.page.get_by_text("Partly approved")).to_have_count(2)
    other.button("I have read it again").click()
    other.button("Approve").click()
    other.run_is("Succeeded")
    other.sees("2 items left out")
    items[2]["cents"], items[1500]["cents"] = 5, 7
    del items[900], items[0]
    assert [call.json for call in receiver.calls()] == [items]


def test_escalation_exclusion_and_a_no_that_lets_the_run_go_on(make_visit, phone, server, receiver):
    starter = add_member(server, "admin")
    approval = {
        "approvers": "role:admin",
        "escalate": {"after": "1ms", "to": "member@example.com"},
        "exclude_starter": True,
        "on_reject": "continue",
        "edit": "text",
    }
    steps = [
        write_step("send", receiver.url + "/send", {"text": "Hello"}, approval=approval),
        write_step("log", receiver.url + "/log", {"was": "{{ steps.send.approval.status }}"}),
        gate(approvers="role:admin", escalate={"after": "4h", "to": "role:member"}),
    ]
    server.save("job", steps=steps)
    run = starter.run("job")
    eventually(lambda: server.pending(run)["escalate"]["escalated"])

    own = make_visit().sign_in(starter)
    own.open("/approvals")
    own.sees("Somebody else must approve")
    expect(own.button("Approve")).to_be_disabled()
    expect(own.field("text")).to_have_count(0)

    phone.open("/approvals")
    phone.sees("member@example.com may now decide too")
    phone.sees("this step is skipped and the run goes on")
    phone.field("text").fill("Goodbye")
    own.button("Reject").click()
    assert receiver.wait_for(1, "/log")[0].json == {"was": "rejected"}
    assert receiver.calls("/send") == []
    phone.page.get_by_text("Your changes were not sent").click()
    phone.sees("Goodbye")

    phone.open(f"/runs/{run['id']}")
    phone.sees("role:member may then decide too")
    phone.sees("Waiting for role:admin to decide")
