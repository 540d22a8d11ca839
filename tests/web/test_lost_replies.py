"""A write whose reply is lost can be tried again, and is still made once."""

import pytest

from support import eventually

NO_REPLY = "may or may not have been done"


@pytest.mark.parametrize("reloads", [False, True])
def test_run_now_starts_one_run(phone, server, receiver, reloads):
    pay = {"id": "pay", "http": {"url": receiver.url, "json": "{{ stimulus }}"}}
    server.save("job", stimulus={"inputs": {"amount": {"type": "integer"}}}, steps=[pay])
    phone.open("/automations/job")
    phone.button("Run now").click()
    phone.field("amount").fill("40")
    phone.lose_next_reply("**/job/runs?*")
    phone.submit("Run")
    phone.page.get_by_role("alert").wait_for()
    if reloads:
        phone.page.reload()
        phone.button("Run now").click()
    phone.confirm("Run")
    phone.run_is("Succeeded")
    assert [call.json for call in receiver.calls()] == [{"amount": 40}]

    # Once it is known to have run, the same again is a new wish.
    phone.open("/automations/job")
    phone.button("Run now").click()
    phone.field("amount").fill("40")
    phone.confirm("Run")
    assert len(receiver.wait_for(2)) == 2
    phone.allow_lost_connections()


def test_a_replay_is_made_once(visit, server, receiver):
    stimulus = {"type": "webhook", "filter": "wanted == true"}
    server.save(
        "job", stimulus=stimulus, steps=[{"id": "send", "http": {"url": receiver.url, "json": 1}}]
    )
    server.deliver(server.webhook("job")["token"], {"wanted": False})
    visit.open("/automations/job/deliveries")
    visit.page.get_by_role("button", name="wanted is false").click()
    visit.lose_next_reply("**/replay?*")
    visit.button("Replay").click()
    visit.page.locator(".toast").wait_for()
    visit.button("Replay").click()
    visit.run_is("Succeeded")
    assert len(receiver.calls()) == 1
    visit.allow_lost_connections()


def test_a_thread_and_its_message_are_made_once(phone, server, model):
    model.says("First reply", "Second reply", "One too many")
    phone.open("/threads")
    phone.button("New thread").click()
    phone.field("Message").fill("Hello")
    phone.lose_next_reply("**/v1/threads")
    phone.submit("Start")
    phone.sees(NO_REPLY)
    phone.confirm("Start")
    phone.sees("First reply")

    phone.field("Message").fill("And then?")
    phone.lose_next_reply("**/messages")
    phone.button("Send").click()
    phone.sees(NO_REPLY)
    phone.page.reload()
    phone.button("Send").click()
    eventually(lambda: phone.field("Message").input_value() == "")
    phone.sees("Second reply")
    assert len(model.calls()) == 2
    phone.allow_lost_connections()


def test_a_key_is_made_once_and_every_write_names_itself(visit, server):
    visit.open("/settings/keys")
    visit.writes.clear()
    visit.button("Create key").click()
    visit.field("What it is for").fill("deploys")
    visit.lose_next_reply("**/v1/keys")
    visit.submit("Create")
    visit.page.get_by_role("alert").wait_for()
    visit.confirm("Create")
    assert server.get("/v1/me", key=visit.field("Key").locator("code").inner_text()).ok
    assert [key["name"] for key in server.items("/v1/keys")].count("deploys") == 1

    visit.button("Close").click()
    visit.button("Revoke deploys").click()
    visit.confirm("Revoke")
    first, again, revoking = (one.headers["idempotency-key"] for one in visit.writes)
    assert first == again != revoking
    visit.allow_lost_connections()


def test_a_pause_is_not_taken_for_an_earlier_one_whose_reply_was_lost(visit, server):
    server.save("job", steps=[{"id": "one", "set": 1}])
    visit.open("/automations/job")
    visit.lose_next_reply("**/pause")
    for _ in range(2):
        visit.button("More actions").click()
        visit.button("Pause").click()
        eventually(lambda: server.automation("job")["state"] == "paused")
        visit.button("Resume").click()
        visit.sees("Active")
    assert all("idempotency-key" in one.headers for one in visit.writes)
    visit.allow_lost_connections()
