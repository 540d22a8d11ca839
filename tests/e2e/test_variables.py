"""Variables: a workspace's plain settings, in steps and in the URLs of models and connectors."""

from controls import act, save_shop
from flows import MASK, bodies, code, paths, post, refusal, value, when
from people import add_member, add_workspace
from support import expect, problem
from support.mcp import HttpServer, connect, tool_step
from support.steps import failure_of, output_of

TOKEN = "a token that was written inline"


def set_variable(server, name, given):
    return server.save(name, "variables", value=given)


def test_steps_read_them_with_their_types(server, receiver):
    file = server.home / "settings.yaml"
    file.write_text(
        "kind: variable\nname: PRICE\nvalue: 19.90\n---\n"
        "kind: variable\nname: PLANS\nvalue: {gold: [1, 2]}\n---\n"
        f"kind: variable\nname: HOOK\nvalue: {receiver.url}/hook\n"
    )
    server.cli("apply", "-f", file)
    server.restart()
    body = {
        "price": "{{ vars.PRICE }}",
        "total": "{{ steps.total.output }}",
        "unset": ["{{ vars.UNSET | default(0) }}", "{{= vars.UNSET ?? 0 }}"],
    }
    steps = [
        code("total", "return new Decimal(vars.PRICE).times(vars.PLANS.gold.length)"),
        {"id": "send", "http": {"url": "{{ vars.HOOK }}", "json": body}, **when("vars.PRICE > 19")},
    ]

    output_of(server.run_steps(steps))
    set_variable(server, "PRICE", 5)
    output_of(server.run("job"))

    (sent,) = receiver.calls("/hook")
    assert sent.body == b'{"price":19.90,"total":39.8,"unset":[0,0]}'
    assert [one["name"] for one in server.items("/v1/variables")] == ["HOOK", "PLANS", "PRICE"]


def test_a_missing_one_fails_the_run_before_its_first_step(server, receiver):
    for reader in (value("use", "{{ vars.RATE }}"), code("use", "return vars.RATE")):
        (warning,) = server.save("job", steps=[post(receiver, "first"), reader])["warnings"]
        assert "RATE" in warning["message"]
        assert "RATE" in failure_of(server.run("job"), "not_configured")
    assert receiver.calls() == []

    set_variable(server, "RATE", 3)
    assert output_of(server.run("job")) == 3
    expect(server.delete("/v1/variables/RATE"), 204)
    failure_of(server.run("job"), "not_configured")


def test_a_change_after_an_approval_was_asked_is_never_sent_unseen(server, receiver):
    set_variable(server, "RATE", 3)
    run = server.run_steps([post(receiver, "send", {"rate": "{{ vars.RATE }}"}, approval=True)])
    first = server.pending(run)
    set_variable(server, "RATE", 4)

    server.approve(first)

    second = server.pending(run)
    assert (second["id"] != first["id"], receiver.calls()) == (True, [])
    server.approve(second)
    output_of(server.finished(run))
    assert bodies(receiver) == [{"rate": 4}]


def test_members_read_them_and_only_admins_save_them(server):
    set_variable(server, "RATE", 3)
    member, stranger = add_member(server, "member"), add_workspace(server)
    steps = [value("use", "{{ vars.RATE }}")]

    problem(member.put("/v1/variables/RATE", {"value": 4}), 403)
    problem(member.delete("/v1/variables/RATE"), 403)

    assert member.read("/v1/variables/RATE")["value"] == 3
    assert output_of(member.run_steps(steps)) == 3
    failure_of(stranger.run_steps(steps), "not_configured")


def test_a_secret_goes_only_to_a_host_that_data_cannot_change(server, receiver):
    def send_to(url):
        return [{"id": "send", "http": {"url": url, "headers": {"X-Key": "{{ secrets.KEY }}"}}}]

    set_variable(server, "SITE", receiver.url)
    server.save_secret("KEY", "the key of the site")

    output_of(server.run_steps(send_to("{{ vars.SITE }}/{{ stimulus.id }}"), {"id": 7}))

    (call,) = receiver.calls()
    assert (call.path, call.headers["X-Key"]) == ("/7", "the key of the site")
    for url in (
        "{{ vars.SITE }}{{ stimulus.rest }}",
        "{{ vars.SCHEME }}://{{ stimulus.host }}/x",
        "{{= vars.SITE }}/x",
    ):
        assert "written out" in refusal(server, send_to(url))


def test_models_and_connectors_follow_the_variable_in_their_url(server, make_receiver, model):
    test, live = make_receiver(), make_receiver()
    HttpServer(test), HttpServer(live)
    server.save_secret("SHOP_KEY", "the key of the shop")
    set_variable(server, "SITE", test.url)
    set_variable(server, "MODEL_PORT", model.port)
    model.save_to(server, base_url="http://127.0.0.1:{{ vars.MODEL_PORT }}/v1")
    save_shop(server, test, base_url="{{ vars.SITE }}/api", token="{{ secrets.SHOP_KEY }}")
    connect(server, url="{{ vars.SITE }}/mcp")
    steps = [act("note"), tool_step("echo"), {"id": "ask", "agent": {"prompt": "Go"}}]
    server.save("job", steps=steps)

    assert output_of(server.run("job")) == "Done."
    set_variable(server, "SITE", live.url)
    assert output_of(server.run("job")) == "Done."

    for site in (test, live):
        (note,) = site.calls("/api/notes")
        assert note.headers["Authorization"] == "Bearer the key of the shop"
        assert len([one for one in site.calls("/mcp") if b"tools/call" in one.body]) == 1
    assert server.read("/v1/connectors/shop")["base_url"] == "{{ vars.SITE }}/api"
    set_variable(server, "SITE", "no url at all")
    failure_of(server.run("job"), "not_configured")
    set_variable(server, "SITE", live.url)
    assert output_of(server.run("job")) == "Done."


def test_an_inline_credential_does_not_follow_to_another_origin(server, make_receiver):
    first, second = make_receiver(), make_receiver()
    shop = {"base_url": "{{ vars.SITE }}"}
    set_variable(server, "SITE", first.url)
    save_shop(server, first, **shop, token=TOKEN)
    set_variable(server, "SITE", first.url + "/v2")
    output_of(server.run_steps([act("note")]))

    set_variable(server, "SITE", second.url)

    assert "given again" in failure_of(server.run("job"), "not_configured")
    shown = server.read("/v1/connectors/shop")
    assert shown["token"] == MASK
    problem(server.put("/v1/connectors/shop", shown), 422)
    server.restart()
    failure_of(server.run("job"), "not_configured")
    assert second.calls() == []
    save_shop(server, second, **shop, token="the token of the second")
    output_of(server.run("job"))
    assert (paths(first), paths(second)) == (["/v2/notes"], ["/notes"])
    assert first.calls()[0].headers["Authorization"] == f"Bearer {TOKEN}"
    assert second.calls()[0].headers["Authorization"] == "Bearer the token of the second"


def test_such_a_url_has_no_exemption_from_the_address_guard(make_server, receiver, model):
    server = make_server()
    set_variable(server, "SITE", receiver.url)
    set_variable(server, "MODEL", model.base_url)
    model.save_to(server, base_url="{{ vars.MODEL }}")
    save_shop(server, receiver)
    output_of(server.run_steps([act("note")]))

    save_shop(server, receiver, base_url="{{ vars.SITE }}")

    for step in (act("note"), {"id": "ask", "agent": {"prompt": "Go"}}):
        run = server.run_steps([step])
        assert run["status"] == "failed"
        assert "--allow-host" in run["error"]["message"]
    assert (paths(receiver), model.calls()) == (["/notes"], [])
