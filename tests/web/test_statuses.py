"""What a page says of an automation, a run or the server is what the server knows."""

import shutil

from playwright.sync_api import expect

from support import hold
from support.model import answer, tool, use
from watchers import check_now, finish, start_watcher


def row(visit, text):
    return visit.page.get_by_role("row").filter(has_text=text)


def test_a_watcher_whose_checks_fail_is_not_called_active(phone, server, model):
    model.says(finish("act", "Order 1 is late"), 401, 401, finish())
    server.finished(start_watcher(server)["run_id"])
    assert [check_now(server)["outcome"] for _ in range(2)] == ["failed", "failed"]

    main = phone.page.get_by_role("main")
    for address in ("/automations", "/autopilot", "/automations/watch"):
        phone.open(address)
        expect(main).to_contain_text("Check failed")
        expect(main).not_to_contain_text("Active")
        expect(main).not_to_contain_text("Succeeded")
    expect(main).to_contain_text("Failed checks, 7 days2")
    expect(main).not_to_contain_text("100%")
    expect(phone.page.get_by_role("alert")).to_contain_text("401")
    assert not phone.violations()

    check_now(server)
    expect(main).to_contain_text("Active")


def test_trust_says_that_a_webhooks_agent_asks_before_it_writes(phone, server, model, receiver):
    post = {"name": "post", "method": "POST", "path": "/notes"}
    server.save("shop", "connectors", base_url=receiver.url, tools=[post])
    agent = {"id": "think", "agent": {"prompt": "Note it.", "tools": ["shop"]}}
    server.save("job", stimulus={"type": "webhook"}, steps=[agent])
    model.says(use(tool("shop__post")))
    server.deliver(server.webhook("job")["token"], {})
    server.wait_for(server.deliveries("job")[0]["run_id"], "awaiting_approval")
    assert receiver.calls() == []

    phone.open("/automations/job/trust")
    expect(row(phone, "Writing")).to_contain_text("Asks first")
    expect(row(phone, "Writing")).not_to_contain_text("Goes ahead")

    note = {"id": "note", "action": {"connector": "shop", "tool": "post"}}
    server.save("job", stimulus={"type": "webhook"}, steps=[agent, note])
    phone.open("/automations/job/trust")
    expect(row(phone, "Writing")).to_contain_text("Its agent: Asks firstIts steps: Goes ahead")
    assert not phone.overflows()


def test_the_console_lists_runs_in_their_first_model_call(visit, server, model):
    slow = hold(answer("Done."))
    model.says(slow)
    server.save("job", run_title="Slow run", prompt="Think.")
    runs = [server.start_run("job")["id"] for _ in range(3)]
    model.wait_for(3)
    visit.open("/console")
    expect(row(visit, "Slow run").filter(has_text="Calling")).to_have_count(3)
    assert server.read(f"/v1/admin/actors/{runs[0]}")["state"] == "calling"
    slow.release()
    expect(row(visit, "Calling")).to_have_count(0)


def test_a_run_that_succeeded_with_failed_items_shows_its_warnings(phone, server, receiver):
    send = {"id": "send", "http": {"url": receiver.on("/mail", 400), "json": "{{ item }}"}}
    each = {"items": "{{ stimulus }}", "steps": [send]}
    run = server.run_steps(
        [{"id": "all", "each": each, "on_error": "continue"}], [1, 2], run_title="Mail"
    )
    assert (run["status"], len(receiver.calls())) == ("succeeded", 2)
    phone.open("/runs")
    expect(row(phone, "Succeeded")).to_contain_text(f"{run['warning_count']} warning")
    assert not phone.overflows()
    phone.link("Mail").click()
    expect(phone.page.locator(".notice")).to_contain_text(
        run["warnings"][0]["message"].split("`")[0]
    )
    assert not phone.violations()


def test_a_second_retry_names_the_first_and_writes_only_by_choice(phone, server, receiver):
    steps = [
        {"id": "look", "http": {"url": receiver.on("/order", 404, 200)}},
        {"id": "pay", "http": {"url": receiver.url + "/pay", "json": 1}},
    ]
    run = server.run_steps(steps)
    phone.open(f"/runs/{run['id']}")
    first = server.retry(run).json()
    phone.button("Retry").click()
    phone.page.get_by_role("dialog").get_by_role("button", name="Retry").click()
    expect(phone.link("Open its first retry")).to_have_attribute("href", f"/runs/{first['id']}")
    expect(phone.page.get_by_role("dialog")).not_to_contain_text("repeat_writes")
    assert len(receiver.calls("/pay")) == 1

    phone.page.get_by_role("checkbox").check()
    phone.confirm("Retry")
    assert len(receiver.wait_for(2, "/pay")) == 2
    phone.allow_refusal(409)


def test_a_page_says_so_when_the_server_is_away(phone, server):
    run = server.run_steps([{"id": "wait", "wait": {"event": "go"}}])
    phone.open(f"/runs/{run['id']}")
    server.kill()
    phone.sees("this page may be out of date")
    server.start()
    expect(phone.page.get_by_text("out of date")).to_have_count(0)
    phone.allow_lost_connections()


def test_a_deliverys_query_shows_on_it_and_on_its_run(visit, server):
    server.save("job", stimulus={"type": "webhook"}, steps=[{"id": "one", "set": 1}])
    server.deliver(server.webhook("job")["token"], {}, params={"ticket": "T-17"})
    visit.open("/automations/job/deliveries")
    visit.button("started a run").click()
    for place in (visit.page.get_by_role("dialog"), visit.region("Input")):
        place.get_by_text("Query").click()
        expect(place).to_contain_text("T-17")
        visit.open(f"/runs/{server.deliveries('job')[0]['run_id']}")


def test_an_automation_whose_zone_is_gone_shows_its_fault_and_is_mended(phone, server, tmp_path):
    zones = shutil.copytree("/usr/share/zoneinfo/Etc", tmp_path / "zones")
    (zones / "tzdata.zi").write_text("Z UTC 0\n")
    nightly = {"type": "schedule", "cron": "0 3 * * *", "timezone": "Pacific/Nauru"}
    server.save("job", stimulus=nightly, steps=[{"id": "one", "set": 1}])
    server.env["TZDIR"] = zones
    server.restart()

    phone.open("/automations")
    expect(row(phone, "job")).to_contain_text("Faulty")
    phone.link("job").click()
    expect(phone.page.get_by_role("alert")).to_contain_text("Pacific/Nauru")
    phone.link("Edit").click()
    phone.field("Time zone").fill("UTC")
    phone.button("Save").click()
    phone.sees("Saved job.")
    assert server.automation("job")["fault"] is None
    phone.allow_lost_connections()
    phone.allow_refusal(422)  # The editor asked for the next times in the zone that is gone.
