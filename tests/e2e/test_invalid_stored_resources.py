"""A stored model, connector and workspace setting that no longer validate.

No release has stored one, so each test spoils a row of the stopped server's PostgreSQL store.
"""

import pytest

from controls import act, raw, requests_to, save_shop, set_workspace
from people import add_member, patch
from stores.setting import KEYS
from support import LOCAL_FLAGS, expect, problem
from support.steps import failure_of, gate, output_of, write_step


@pytest.fixture
def database(make_database):
    return make_database()


@pytest.fixture
def server(database, make_embedded_server):
    return make_embedded_server(*LOCAL_FLAGS, "--store", database.url, env=KEYS)


@pytest.fixture
def spoil(server, database):
    """`spoil(good, bad)` restarts the server with one stored text changed to another as long."""

    def restart(good, bad):
        assert len(good) == len(bad)
        server.stop()
        old, new = good.encode().hex(), bad.encode().hex()
        assert database.sql(
            "update reeve.kept"
            f" set value = decode(replace(encode(value, 'hex'), '{old}', '{new}'), 'hex')"
            f" where position(decode('{old}', 'hex') in value) > 0 returning 1"
        )
        server.start()

    return restart


def faults(caller, kind):
    return {one["name"]: one["fault"] for one in caller.items(f"/v1/{kind}")}


def test_a_model_shows_its_fault_and_can_be_replaced_and_deleted(server, spoil, model):
    member = add_member(server, "member")
    for name in ["default", "other"]:
        assert model.save_to(server, name)["fault"] is None
    member.save("job", prompt="Say hello")
    spoil('"api":"openai_chat"', '"api":"retired_api"')

    view = member.read("/v1/models/default")
    assert view["fault"].startswith("api: ")
    assert faults(member, "models") == {"default": view["fault"], "other": view["fault"]}
    failed = member.run("job")
    assert view["fault"] in failure_of(failed, "not_configured")
    assert model.requests() == []

    expect(server.delete("/v1/models/other"), 204)
    problem(server.put("/v1/models/default", view), 422)
    expect(server.put("/v1/models/default", {**view, "api": "openai_chat"}), 200)
    assert faults(member, "models") == {"default": None}
    output_of(member.finished(expect(member.retry(failed), 200, 202)))
    assert len(model.requests()) == 1


def test_a_connector_shows_its_fault_and_can_be_replaced_and_deleted(
    server, spoil, receiver, make_receiver
):
    member = add_member(server, "member")
    tools = save_shop(server, receiver)["tools"]
    server.save("other", "connectors", base_url=make_receiver().url, tools=tools)
    member.save("named", steps=[act("refund")])
    member.save("raw", steps=[raw("POST", f"{receiver.url}/refunds")])
    spoil('"class":"payment"', '"class":"retired"')

    view = member.read("/v1/connectors/shop")
    assert view["fault"].startswith("tools[4].class: ")
    assert faults(member, "connectors") == {"shop": view["fault"], "other": view["fault"]}
    failed = member.run("named")
    assert view["fault"] in failure_of(failed, "not_configured")
    assert view["fault"] in member.run("raw")["error"]["message"]
    assert receiver.calls() == []

    expect(server.delete("/v1/connectors/other"), 204)
    save_shop(server, receiver)
    assert faults(member, "connectors") == {"shop": None}
    again = expect(member.retry(failed), 200, 202)
    server.approve(server.pending(again))
    output_of(member.finished(again))
    assert requests_to(receiver) == ["POST /refunds"]


@pytest.mark.parametrize("mended", [{"payment": "ask"}, None], ids=["replaced", "deleted"])
def test_a_setting_shows_its_fault_and_holds_runs_until_it_goes(server, spoil, receiver, mended):
    member = add_member(server, "member")
    set_workspace(server, autonomy={"payment": "deny"})
    asking = member.run_steps([gate(), write_step("post", f"{receiver.url}/notes")])
    spoil('"payment":"deny"', '"payment":"gone"')

    fault = member.read("/v1/workspace")["fault"]
    assert fault.startswith("autonomy.payment: ")
    assert fault in failure_of(member.run("job"), "not_configured")
    assert fault in problem(member.decide(member.pending(asking), "approve"), 409)["detail"]
    problem(patch(server, "/v1/workspace", monthly_usd=5), 422)
    assert receiver.calls() == []

    assert set_workspace(server, autonomy=mended)["fault"] is None
    member.approve(member.pending(asking))
    output_of(member.finished(asking))
    assert requests_to(receiver) == ["POST /notes"]
