"""An automation that polls, on a phone."""

from playwright.sync_api import expect

from polls import Orders, start_poll, started


def test_a_poll_shows_its_failure_and_what_it_found(phone, server, receiver):
    orders = Orders(receiver, 1)
    receiver.on("/orders", 403)
    start_poll(server, orders.read(), backfill=True)
    main = phone.page.get_by_role("main")
    for address in ("/automations", "/automations/orders"):
        phone.open(address)
        expect(main).to_contain_text("Poll failed")
    expect(phone.page.get_by_role("alert")).to_contain_text("403")

    orders.mend()
    orders.add(2, note="<b>the newest</b>")
    phone.page.get_by_role("button", name="Poll now").click()
    expect(main).to_contain_text("Runs started2")
    expect(main).to_contain_text("<b>the newest</b>")
    expect(main).not_to_contain_text("Poll failed")
    assert started(server) == ["1", "2"]
    assert not phone.violations() and not phone.overflows()


def test_the_form_makes_a_poll(visit, server, receiver):
    orders = Orders(receiver, 1)
    page = visit.page
    visit.open("/new/automation")
    page.get_by_role("radio", name="Poll").check()
    page.get_by_label("Name", exact=True).fill("orders")
    page.get_by_label("URL", exact=True).fill(orders.url)
    page.get_by_label("Path of the list").fill("orders")
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_role("button", name="Poll now")).to_be_visible()
    stimulus = server.automation("orders")["stimulus"]
    assert (stimulus["http"]["url"], stimulus["items"]) == (orders.url, "orders")
