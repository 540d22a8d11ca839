"""The pages of forms and chats, on a phone."""

import re

import pytest
from playwright.sync_api import expect

from browsing import PHONE
from people import add_member
from visitors import ECHO, save_page

INPUTS = {
    "full_name": {"type": "string", "required": True, "description": "As on your card"},
    "email": {"type": "email", "label": "Your email", "required": True},
    "amount": {"type": "number", "required": True},
    "due": {"type": "date"},
    "kind": {"type": "string", "choices": ["Travel", "Meals"]},
    "tags": {"type": "array", "choices": ["Urgent", "Abroad"]},
    "paid": {"type": "boolean", "label": "I have paid it", "default": True},
    "receipt": {"type": "file"},
    "note": {"type": "text"},
}
RECEIPT = {"name": "receipt.png", "mimeType": "image/png", "buffer": bytes(range(256))}
TALK = [{"id": "talk", "agent": {"message": "{{ stimulus.text }}"}}]
WIDE = "| Part | " + "Price | " * 12 + "\n|" + "---|" * 13 + "\n| Chain | " + "19.90 | " * 12


def address_of(server, name):
    return server.read(f"/v1/automations/{name}/page")["url"]


def fill_in(visit, amount):
    field = visit.page.get_by_label
    field("Full name").fill("Zoë")
    field("Your email").fill("zoe@example.com")
    field("Amount").fill(amount)
    field("Due").fill("2027-01-31")
    field("Kind").select_option("Meals")
    field("Abroad").check()
    field("I have paid it").uncheck()
    field("Receipt").set_input_files(RECEIPT)
    field("Note").fill("\none\ntwo")


def is_usable(visit):
    __tracebackhide__ = True
    assert visit.violations() == [] and not visit.overflows()


def write(visit, text):
    visit.field("Message").fill(text)
    visit.button("Send").click()


def test_a_form_is_filled_in_and_corrected_without_javascript(server, make_visit):
    save_page(server, "form", "claim", inputs=INPUTS)
    visit = make_visit(viewport=PHONE, has_scripts=False)
    visit.open(address_of(server, "claim"))
    fill_in(visit, "1,500")
    visit.button("Send").click()
    expect(visit.page.get_by_role("alert")).to_contain_text("Type 1500, or 1.5000 for a fraction")
    visit.allow_refusal(422)
    visit.page.get_by_role("textbox", name="Amount").fill("1500")
    visit.page.locator("[type=file]").set_input_files(RECEIPT)
    visit.button("Send").click()
    visit.sees("It has been received")
    visit.page.reload()

    (run,) = server.runs("claim")
    stimulus = server.get_run(run)["stimulus"]
    assert (
        server.get(f"/v1/files/{stimulus.pop('receipt')['file_id']}").content == RECEIPT["buffer"]
    )
    assert stimulus == {
        "full_name": "Zoë",
        "email": "zoe@example.com",
        "amount": 1500,
        "due": "2027-01-31",
        "kind": "Meals",
        "tags": ["Abroad"],
        "paid": False,
        "note": "\none\ntwo",
    }


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_state_fits_a_phone_and_is_accessible(server, model, make_visit, theme):
    about = {"title": "Claim an expense", "description": "We pay within a week."}
    save_page(server, "form", "claim", beside=about, inputs=INPUTS)
    visit = make_visit(viewport=PHONE, theme=theme)
    visit.open(address_of(server, "claim"))
    is_usable(visit)
    for amount, outcome in (("1,500", "two amounts"), ("1500", "It has been received")):
        visit.open(address_of(server, "claim"))
        fill_in(visit, amount)
        visit.button("Send").click()
        visit.sees(outcome)
        is_usable(visit)

    save_page(server, "chat", "help", TALK)
    model.says(f"**Prices**\n\n{WIDE}\n\n```\n{'code ' * 40}\n```", 400)
    visit.open(address_of(server, "help"))
    is_usable(visit)
    visit.field("Attach files").set_input_files(RECEIPT)
    write(visit, "unbroken" * 30)
    expect(visit.page.get_by_role("table")).to_be_visible()
    write(visit, "And then?")
    visit.sees("could not be answered")
    write(visit, "")
    visit.sees("Type a message")
    is_usable(visit)
    visit.allow_refusal(422)


def test_a_chat_answers_in_place_and_keeps_visitors_apart(server, model, make_visit):
    save_page(server, "chat", "help", TALK)
    markup = '<img src="/x" onerror="document.title = 1"> ![](https://elsewhere.example/a.png)'
    model.says(f"Hello, **Ann** {markup}", "Hello, Bob")
    ann, bob = make_visit(viewport=PHONE), make_visit(viewport=PHONE, has_scripts=False)
    for visit in (ann, bob):
        visit.open(address_of(server, "help"))
    ann.page.evaluate("window.isSamePage = true")
    ann.field("Attach files").set_input_files(RECEIPT)
    write(ann, f"I am Ann {markup}")
    expect(ann.page.locator("strong")).to_have_text("Ann")
    expect(ann.field("Message")).to_have_value("")
    assert ann.page.evaluate("window.isSamePage") and ann.page.locator("img").count() == 0
    with ann.page.expect_download() as download:
        ann.link("receipt.png").click()
    assert download.value.path().read_bytes() == RECEIPT["buffer"]

    write(bob, "I am Bob")
    bob.sees("I am Bob")
    server.finished(server.runs("help")[0])
    bob.page.reload()
    ann.page.reload()
    bob.sees("Hello, Bob")
    expect(ann.page.locator("strong")).to_have_text("Ann")
    assert "Ann" not in bob.page.content() and "Bob" not in ann.page.content()
    assert bob.page.request.get(ann.link("receipt.png").get_attribute("href")).status == 404


def test_a_message_whose_response_was_lost_is_taken_once(server, make_visit):
    save_page(server, "chat", "help", [{"id": "say", "set": "Got it"}])
    visit = make_visit(viewport=PHONE)
    visit.open(address_of(server, "help"))
    visit.lose_next_reply("**/chats/*")
    write(visit, "Hello")
    visit.sees("could not be reached")
    visit.button("Send").click()
    visit.sees("Got it")
    assert len(server.runs("help")) == 1
    visit.allow_lost_connections()


def test_a_member_signs_in_and_comes_back_also_by_a_link_elsewhere(server, make_visit):
    save_page(server, "form", "claim", access="members")
    address = address_of(server, "claim")
    visit = make_visit(viewport=PHONE)
    visit.page.goto(address)
    visit.page.wait_for_url("**?again")
    is_usable(visit)
    visit.link("Sign in").click()
    visit.field("API key").fill(add_member(server, "member").key)
    visit.button("Sign in").click()
    expect(visit.button("Send")).to_be_visible()

    visit.page.goto(f"data:text/html,<a href='{address}'>The form</a>")
    visit.link("The form").click()
    visit.button("Send").click()
    visit.sees("It has been received")
    visit.allow_refusal(401)


def test_a_replys_html_cannot_use_the_web_apps_session(server, visit):
    script = """
        const tries = {
          read: async () => (await (await fetch("/v1/me", {credentials: "include"})).json()).email,
          write: () => fetch("/v1/automations/claim/pause",
            {method: "POST", mode: "no-cors", credentials: "include"}).then(() => "sent"),
          storage: async () => `${localStorage.length} ${document.cookie}`,
        };
        (async () => {
          for (const [name, one] of Object.entries(tries))
            document.body.append(`${name}: ${await one().catch(() => "refused")}. `);
        })();
    """
    html = {"headers": {"Content-Type": "text/html"}, "body": f"<body><script>{script}</script>"}
    save_page(server, "form", "claim", [{"id": "reply", "respond": html}], access="members")
    visit.open(address_of(server, "claim"))
    visit.button("Send").click()
    expect(visit.page.locator("body")).to_contain_text(
        re.compile("read: refused.*storage: refused")
    )
    assert server.automation("claim")["state"] == "active"
    visit.errors.clear()


def test_the_web_app_shows_the_address_and_the_same_fields(server, phone):
    inputs = {name: spec for name, spec in INPUTS.items() if name != "receipt"}
    save_page(server, "form", "claim", ECHO, inputs=inputs)
    address = address_of(server, "claim")
    phone.open("/automations/claim")
    expect(phone.link("Open")).to_have_attribute("href", address)
    is_usable(phone)
    phone.button("Rotate").click()
    phone.confirm("Rotate")
    expect(phone.link("Open")).not_to_have_attribute("href", address)

    phone.button("Run now").click()
    for label, text in {"full_name": "Zoë", "Your email": "z@example.com", "amount": "5"}.items():
        phone.field(label).fill(text)
    phone.field("due").fill("2027-01-31")
    phone.field("kind").select_option("Meals")
    phone.field("Abroad").check()
    is_usable(phone)
    phone.confirm("Run")
    assert server.get_run(server.runs("claim")[0])["stimulus"] == {
        "full_name": "Zoë",
        "email": "z@example.com",
        "amount": 5,
        "due": "2027-01-31",
        "kind": "Meals",
        "tags": ["Abroad"],
        "paid": True,
    }


def test_a_run_by_hand_takes_a_file_and_its_page_gives_it_back(phone, server):
    save_page(server, "form", "claim", ECHO, inputs={"receipt": {"type": "file"}})
    phone.open("/automations/claim")
    phone.button("Run now").click()
    phone.page.locator("[type=file]").set_input_files(RECEIPT)
    phone.sees("Uploaded")
    is_usable(phone)
    phone.confirm("Run")

    (run,) = server.runs("claim")
    phone.open(f"/runs/{run['id']}")
    with phone.page.expect_download() as download:
        phone.link(RECEIPT["name"]).first.click()
    assert download.value.suggested_filename == RECEIPT["name"]
    assert download.value.path().read_bytes() == RECEIPT["buffer"]
