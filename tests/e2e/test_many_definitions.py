"""A run costs the same among many automations and connectors. `tools/bench many` times that."""

from concurrent.futures import ThreadPoolExecutor

from controls import save_shop
from support import expect, problem
from support.metrics import scrape, total
from support.steps import failure_of, output_of, write_step


def for_each(action, count):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(action, range(count)))


def test_1000_busy_automations_of_9_kb_are_parsed_once(capped_server):
    server = capped_server

    def save(number):
        steps = [{"id": f"s{n}", "set": f"{'text ' * 170}{n}"} for n in range(10)]
        server.save(f"job{number}", steps=[*steps, {"id": "last", "set": number}])

    def parsed_after_a_round():
        outputs = for_each(lambda number: output_of(server.run(f"job{number}")), 1000)
        assert outputs == list(range(1000))
        return total(scrape(server), "definitions_parsed_total")

    for_each(save, 1000)
    first = parsed_after_a_round()
    assert first >= 1000
    assert parsed_after_a_round() == first


def test_the_one_connector_among_many_is_found_and_follows_its_edits(capped_server, make_receiver):
    server, shop, other = capped_server, make_receiver(), make_receiver()

    def save(number):
        fields = {"base_url": f"http://127.0.{1 + number // 250}.{1 + number % 250}:{shop.port}"}
        fields["tools"] = [{"name": "note", "method": "POST", "path": "/notes"}]
        return server.save(f"c{number}", "connectors", **fields, signing_secret="s" * 20)

    def post_to(service):
        rules = [{"rule": "No notes", "scope": {"connector": "shop"}, "match": "tool exists"}]
        return server.run_steps([write_step("post", f"{service.url}/notes")], guardrails=rules)

    urls = [view["events_url"] for view in for_each(save, 1000)]
    save_shop(server, shop)
    failure_of(post_to(shop), "guardrail")
    output_of(post_to(other))
    save_shop(server, other)
    failure_of(post_to(other), "guardrail")
    output_of(post_to(shop))

    problem(server.post(urls[500], {}, key=None), 401)
    expect(server.delete("/v1/connectors/c500"), 200, 204)
    problem(server.post(urls[500], {}, key=None), 404)
    problem(server.post(urls[501], {}, key=None), 401)
