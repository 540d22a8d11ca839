"""A credential that is entered in the app reaches its service as it was meant."""

import pytest
from playwright.sync_api import expect

PEM = "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2Vw\nBCIEINotARealKey\n-----END PRIVATE KEY-----\n"
KEY = "the-key-of-the-model"


@pytest.mark.parametrize(
    ("pasted", "stored"),
    [(PEM, PEM), (PEM.replace("\n", "\r\n"),) * 2, ("one-line-token\n", "one-line-token")],
    ids=["pem", "pem from windows", "token"],
)
def test_a_pasted_secret_keeps_its_bytes(visit, server, receiver, pasted, stored):
    visit.open("/settings/secrets")
    visit.button("Add secret").click()
    visit.field("Name").fill("KEY")
    visit.page.evaluate("(text) => navigator.clipboard.writeText(text)", pasted)
    visit.field("Value").press("Control+v")
    expect(visit.field("Value")).to_have_css("-webkit-text-security", "disc")
    visit.confirm("Save")
    send = {"url": receiver.url + "/", "json": {"key": "{{ secrets.KEY }}"}}
    server.run_steps([{"id": "send", "http": send}])
    assert receiver.calls()[0].json == {"key": stored}


@pytest.mark.parametrize("way", ["typed", "picked"])
def test_a_secret_that_is_named_as_a_models_key_is_used(visit, server, model, way):
    server.save_secret("MODEL_KEY", KEY)
    with visit.page.expect_response("**/v1/models/default"):
        visit.open("/edit/model/default")
    if way == "typed":
        visit.sees("Ready to save")
        visit.field("API key").fill("")
        visit.field("API key").press_sequentially("MODEL_KEY")
    else:
        visit.field("Secret for API key").select_option("MODEL_KEY")
    visit.button("Save").click()
    visit.sees("Saved default.")
    model.says("Hello")
    server.run_steps([{"id": "think", "agent": {"prompt": "Think."}}])
    assert model.calls()[0].headers["Authorization"] == f"Bearer {KEY}"


def test_a_secrets_name_in_the_yaml_is_not_saved_as_the_key(visit, server, receiver):
    server.save_secret("SHOP_KEY", KEY)
    visit.open("/new/connector")
    visit.write_yaml(f"name: shop\nbase_url: {receiver.url}\ntoken: SHOP_KEY\n")
    expect(visit.field("Problems")).to_contain_text("{{ secrets.SHOP_KEY }}")
    visit.button("Create").click()
    visit.sees("Not saved")
    assert server.items("/v1/connectors") == []
