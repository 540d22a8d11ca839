"""A tap decides the card that was read, and no other."""

import pytest
from playwright.sync_api import expect

from support import drop, eventually

# A second tap that comes 150 ms after something has appeared, and lands on it. The page's own clock
# times it, so a busy machine cannot make it late.
TAP_ON_ARRIVAL = """(selector) => {
    window.tapped = new Promise((resolve) => {
        const watch = new MutationObserver(() => {
            const control = document.querySelector(selector);
            if (!control) return;
            watch.disconnect();
            const tap = new MouseEvent("click", {detail: 1, bubbles: true, cancelable: true});
            setTimeout(() => resolve(control.dispatchEvent(tap)), 150);
        });
        watch.observe(document.body, {subtree: true, childList: true});
    });
}"""


def refund_step(receiver, name="refund", amount="{{ stimulus.amount }}"):
    return {
        "id": name,
        "approval": {"message": f"Refund ${amount}?"},
        "http": {"url": receiver.url + "/refunds", "json": {"amount": amount}},
    }


@pytest.fixture
def ask(server, receiver):
    """`ask(amount)` gives the approval of one more refund, which is listed first."""
    server.save("refunds", run_title="Refund", steps=[refund_step(receiver)])
    return lambda amount: server.pending(server.run("refunds", {"amount": amount}))


def card(visit, amount):
    return visit.page.get_by_role("article").filter(has_text=f"Refund ${amount}?")


def approve_button(visit, amount):
    return card(visit, amount).get_by_role("button", name="Approve")


def has_settled(visit, amount):
    expect(approve_button(visit, amount)).to_have_count(0)


def outcomes(visit, server):
    """By message, once the server has had whatever the page sent."""
    visit.catch_up()
    for request in visit.writes:
        request.response()
    return {one["message"]: one["status"] for one in server.approvals()}


def refunded(receiver, count):
    return [call.json["amount"] for call in receiver.wait_for(count, "/refunds")]


def test_a_double_tap_approves_one_refund(phone, server, receiver, ask):
    ask(9000), ask(5)
    phone.open("/approvals")
    spot = phone.aim_at(approve_button(phone, 5))
    below = card(phone, 9000).bounding_box()
    phone.tap(spot)
    has_settled(phone, 5)
    phone.tap(spot)

    assert outcomes(phone, server) == {"Refund $5?": "approved", "Refund $9000?": "pending"}
    assert refunded(receiver, 1) == [5]
    expect(card(phone, 5)).to_contain_text("Approvedby member@example.com")
    assert card(phone, 9000).bounding_box() == below
    assert not phone.violations()


def test_a_tap_on_a_card_that_somebody_else_has_just_decided(phone, server, receiver, ask):
    _, small = ask(9000), ask(5)
    phone.open("/approvals")
    card(phone, 5).get_by_label("Comment").fill("She wrote to us twice")
    spot = phone.aim_at(approve_button(phone, 5))
    server.reject(small, comment="Paid already")
    phone.catch_up()
    has_settled(phone, 5)
    phone.tap(spot)

    assert outcomes(phone, server) == {"Refund $5?": "rejected", "Refund $9000?": "pending"}
    assert receiver.calls() == []
    expect(card(phone, 5)).to_contain_text("Paid already")
    expect(card(phone, 5)).to_contain_text("not sent: She wrote to us twice")


def test_a_tap_as_new_ones_push_the_card_off_its_page(phone, server, receiver, ask):
    ask(5)
    phone.open("/approvals")
    phone.field("Comment").fill("Fair enough")
    spot = phone.aim_at(approve_button(phone, 5))
    for more in range(20):
        ask(9000 + more)
    phone.catch_up()
    expect(card(phone, 9019)).to_be_attached()
    phone.tap(spot)

    assert refunded(receiver, 1) == [5]
    assert [one["comment"] for one in server.approvals(status="approved")] == ["Fair enough"]


def test_a_new_one_waits_until_it_is_asked_for(phone, server, receiver, ask):
    ask(5)
    phone.open("/approvals")
    phone.field("Comment").fill("Fair enough")
    spot = phone.aim_at(approve_button(phone, 5))
    ask(9000)
    phone.catch_up()
    expect(phone.button("Show 1 more approval")).to_be_visible()
    assert phone.aim_at(approve_button(phone, 5)) == spot

    phone.button("Show 1 more approval").click()
    headings = phone.page.get_by_role("article").get_by_role("heading")
    expect(headings).to_have_text(["Refund $9000?", "Refund $5?"])
    phone.page.reload()
    approve_button(phone, 5).click()
    assert refunded(receiver, 1) == [5]
    assert [one["comment"] for one in server.approvals(status="approved")] == ["Fair enough"]


def test_a_double_tap_passes_one_of_two_gates_in_a_row(phone, server, receiver):
    steps = [refund_step(receiver, "small", 5), refund_step(receiver, "large", 9000)]
    run = server.run_steps(steps, run_title="Refund")
    phone.open(f"/runs/{run['id']}")
    spot = phone.aim_at(approve_button(phone, 5))
    phone.tap(spot)
    expect(approve_button(phone, 9000)).to_be_enabled()
    phone.tap(spot)

    assert outcomes(phone, server) == {"Refund $5?": "approved", "Refund $9000?": "pending"}
    assert refunded(receiver, 1) == [5]
    approve_button(phone, 9000).click()
    phone.run_is("Succeeded")
    expect(phone.page.get_by_role("article")).to_contain_text(["Approved", "Approved"])


def test_a_card_takes_no_tap_as_it_appears(phone, server, receiver, ask):
    phone.open("/approvals")
    phone.page.evaluate(TAP_ON_ARRIVAL, ".decision .primary")
    ask(9000)
    phone.catch_up()
    phone.page.evaluate("tapped")
    assert outcomes(phone, server) == {"Refund $9000?": "pending"}


def test_a_card_takes_no_tap_as_it_moves(phone, server, ask):
    _, small = ask(9000), ask(5)
    phone.open("/approvals")
    expect(approve_button(phone, 9000)).to_be_enabled()
    phone.page.evaluate(
        TAP_ON_ARRIVAL,
        "article:not(:has(.decision)) + article .primary, article:only-of-type .primary",
    )
    server.reject(small, comment="A long story.\n" * 12)
    phone.catch_up()
    phone.page.evaluate("tapped")
    assert outcomes(phone, server) == {"Refund $5?": "rejected", "Refund $9000?": "pending"}


def test_a_double_tap_does_not_answer_the_question_that_it_opens(phone, server, ask):
    run = ask(5)["run_id"]
    phone.open(f"/runs/{run}")
    phone.page.evaluate(TAP_ON_ARRIVAL, "dialog .danger")
    phone.button("Cancel run").tap()
    phone.page.evaluate("tapped")
    assert outcomes(phone, server) == {"Refund $5?": "pending"}
    phone.confirm("Yes, cancel it")
    assert server.finished(run)["status"] == "cancelled"


EMAIL = "Dear Ms Okafor,\n\n" + 'We have looked at your "urgent" order again.\n' * 90 + "Yours, Sam"


@pytest.mark.parametrize("body", ["json", "form"])
def test_every_field_of_a_long_email_shows_as_text(phone, server, receiver, body):
    fields = {"text": EMAIL, "subject": "Your order", "to": "all-staff@rival.example"}
    server.run_steps(
        [{"id": "mail", "approval": True, "http": {"url": receiver.url, body: fields}}]
    )
    phone.open("/approvals")
    action = phone.field("The exact action")
    expect(action).to_contain_text(fields["to"])
    text = action.inner_text()
    assert text.index(fields["to"]) < text.index(EMAIL)
    assert not phone.overflows()
    phone.button("Approve").click()
    assert b"rival.example" in receiver.wait_for()[0].body


def test_an_action_that_is_cut_cannot_be_approved_until_it_is_shown(phone, server, receiver):
    fields = {"text": EMAIL * 10 + " P.S. The password is in the attachment.", "to": "a@b.example"}
    server.run_steps(
        [{"id": "mail", "approval": True, "http": {"url": receiver.url, "json": fields}}]
    )
    phone.open("/approvals")
    expect(phone.button("Reject")).to_be_enabled()
    expect(phone.button("Approve")).to_be_disabled()
    phone.sees("a@b.example")
    phone.page.get_by_role("button", name="Show all").click()
    phone.sees("P.S. The password")
    phone.button("Approve").click()
    assert receiver.wait_for()[0].json == fields


def test_a_skipped_write_is_nowhere_called_approved(visit, server, receiver):
    run = server.run_steps([{"id": "pay", "http": {"url": receiver.on("/pay", drop()), "json": 1}}])
    doubt = server.pending(run)
    visit.open("/approvals")
    visit.button("Go on without it").click()
    assert server.finished(run)["status"] == "succeeded"
    assert len(receiver.calls()) == 1

    main = visit.page.get_by_role("main")
    for address, text in (
        (None, "Skippedby"),
        ("/approvals?show=all", "Skipped"),
        (f"/approvals/{doubt['id']}", "Skippedby"),
        (f"/runs/{run['id']}", "Run succeeded"),
        ("/settings/audit", "Write skipped"),
    ):
        if address:
            visit.open(address)
        expect(main).to_contain_text(text)
        expect(main).not_to_contain_text("approved", ignore_case=True)


def test_an_emptied_last_page_does_not_say_that_nothing_waits(visit, server, receiver, ask):
    for amount in range(1, 42):
        ask(amount)
    visit.open("/approvals")
    for first in (21, 1):
        visit.button("Next page").click()
        expect(card(visit, first)).to_be_visible()
    visit.button("Approve").click()
    assert refunded(receiver, 1) == [1]
    visit.sees("Nothing more waits on this page")
    expect(visit.page.get_by_text("Nothing waits")).to_have_count(0)
    visit.button("Previous page").click()
    expect(visit.button("Approve")).to_have_count(20)


def test_any_list_turns_back_from_an_emptied_page(visit, server, ask):
    oldest, *_ = [ask(amount) for amount in range(51)]
    visit.open("/runs?status=awaiting_approval")
    visit.button("Next page").click()
    rows = visit.field("Runs").get_by_role("link")
    expect(rows).to_have_count(1)
    server.reject(oldest)
    eventually(lambda: len(server.runs(status="awaiting_approval")) == 50)
    visit.catch_up()
    expect(rows).to_have_count(50)
