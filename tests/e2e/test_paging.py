"""A list is whole, or ends at its `limit`, or somebody is told that it may be neither."""

import pytest

from people import add_member
from support import Reply
from support.agents import agent, last_results
from support.model import tool, use
from support.steps import failure_of, output_of

REPO = {"owner": "acme", "repo": "app"}


def fetch(caller, url, beside=None, **paginate):
    step = {"id": "list", "http": {"url": url, "paginate": paginate}, **(beside or {})}
    return caller.run_steps([step])


def invoices(call):
    """Five invoices, two to a page, by cursor or by number."""
    first = int(call.query.get("cursor", 2 * int(call.query.get("page", 1)) - 2))
    data = [{"id": n, "age": 10 * n} for n in range(first, min(first + 2, 5))]
    more = first + 2 < 5
    return Reply(body={"data": data, "has_more": more, "meta": {"next": more and first + 2}})


def ids_of(run):
    return [item["id"] for item in output_of(run)["body"]]


BY_CURSOR = {"items": "data", "next": "meta.next", "param": "cursor"}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({**BY_CURSOR, "next": "meta.nxet", "while": "has_more == true"}, "meta.nxet"),
        ({**BY_CURSOR, "while": "has_mroe == true"}, "has_mroe"),
        ({**BY_CURSOR, "while": "data[-1].aeg < 25"}, "data[-1].aeg"),
        ({**BY_CURSOR, "while": "meta > 1"}, "cannot be decided"),
        ({**BY_CURSOR, "items": "dtaa[*].id"}, "dtaa[*].id"),
        ({**BY_CURSOR, "items": "data[*].di"}, "data[*].di"),
        ({"items": "data", "while": "has_more == true"}, "`Link`"),
        ({"items": "data", "while": "data[1] exists"}, "`Link`"),
    ],
)
def test_a_rule_that_does_not_fit_the_pages_fails_the_step(server, receiver, rule, words):
    run = fetch(add_member(server, "member"), receiver.on("/invoices", invoices), **rule)
    assert words in failure_of(run, step="list")


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({**BY_CURSOR, "next": "meta.nxet"}, "meta.nxet"),
        ({"items": "data"}, "`Link`"),
        ({**BY_CURSOR, "while": "meta.nxet exists"}, "paginate.while"),
    ],
)
def test_a_first_page_that_may_not_be_the_last_is_a_warning(server, receiver, rule, words):
    run = fetch(server, receiver.on("/invoices", invoices), **rule)
    assert ids_of(run) == [0, 1]
    (warning,) = run["warnings"]
    assert warning["step"] == "list" and words in warning["message"]


def test_a_list_that_ends_as_its_rule_says_has_no_warning(server, receiver):
    url = receiver.on("/invoices", invoices)
    omitting = receiver.on(
        "/omitting",
        Reply(body={"data": [{"id": 0}], "meta": {"next": 1}}),
        Reply(body={"data": [{"id": 1}]}),
    )
    for place, test, expected in [
        (url, "has_more == true", [0, 1, 2, 3, 4]),
        (url, "data[-1].age < 25", [0, 1, 2, 3]),
        (url, "data[-1].age < 1000", [0, 1, 2, 3, 4]),
        (url + "?cursor=4", None, [4]),
        (url + "?cursor=9", "data[-1].age < 25", []),
        (omitting, "meta.next exists and meta.next != 0", [0, 1]),
    ]:
        run = fetch(server, place, **BY_CURSOR, **{"while": test})
        assert (ids_of(run), run["warnings"]) == (expected, []), test


def test_a_sensitive_page_is_not_quoted(server, receiver):
    url = receiver.on("/invoices", Reply(body={"data": [1], "left": "Ann's diagnosis"}))
    run = fetch(server, url, {"sensitive": True}, items="data", **{"while": "left > 0"})
    assert "diagnosis" not in failure_of(run)


@pytest.mark.parametrize(("limit", "calls"), [(1, 1), (3, 2), (4, 2), (50, 3)])
def test_limit_ends_a_list_without_fetching_more(server, receiver, limit, calls):
    url = receiver.on("/invoices", invoices)
    run = fetch(server, url, limit=limit, max_pages=calls, **BY_CURSOR)
    assert ids_of(run) == list(range(min(limit, 5)))
    assert len(receiver.calls()) == calls


@pytest.fixture
def github(server, receiver):
    """A repository with 3,250 issues, paged as GitHub does."""

    def issues(call):
        size, page = int(call.query.get("per_page", 30)), int(call.query.get("page", 1))
        numbers = range(size * (page - 1), min(size * page, 3250))
        link = f'<{receiver.url}{call.path}?per_page={size}&page={page + 1}>; rel="next"'
        more = {"Link": link} if size * page < 3250 else {}
        return Reply(body=[{"number": n} for n in numbers], headers=more)

    receiver.on("/repos/acme/app/issues", issues)
    server.save("github", "connectors", type="github", base_url=receiver.url, token="the-token")


def listing(connector, name, **arguments):
    return [{"id": "list", "action": {"connector": connector, "tool": name, "with": arguments}}]


@pytest.mark.usefixtures("github")
def test_a_long_github_list_comes_whole_at_100_a_page(server, receiver):
    run = server.run_steps(listing("github", "list_issues", **REPO))
    assert [issue["number"] for issue in output_of(run)] == list(range(3250))
    assert len(receiver.calls()) == 33

    receiver.on("/repos/acme/app/pulls", Reply(body=[{"number": 1}]))
    run = server.run_steps(listing("github", "list_pull_requests", **REPO))
    assert (output_of(run), run["warnings"]) == ([{"number": 1}], [])


@pytest.mark.usefixtures("github")
@pytest.mark.parametrize(
    ("arguments", "sizes"),
    [
        ({"limit": 5}, ["5"]),
        ({"limit": 150}, ["100"] * 2),
        ({"limit": 5, "per_page": 2}, ["2"] * 3),
    ],
)
def test_a_github_list_takes_a_limit(server, receiver, arguments, sizes):
    steps = listing("github", "list_issues", **REPO, **{**arguments, "limit": "{{ stimulus.n }}"})
    run = add_member(server, "member").run_steps(steps, {"n": arguments["limit"]})
    assert [issue["number"] for issue in output_of(run)] == list(range(arguments["limit"]))
    assert [call.query["per_page"] for call in receiver.calls()] == sizes
    assert "limit" not in receiver.calls()[0].query


@pytest.mark.usefixtures("github")
def test_an_agent_can_limit_a_list(server, receiver, model):
    model.save_to(server)
    model.says(use(tool("github__list_issues", {**REPO, "limit": 2})), "Two.")
    output_of(server.run_steps([agent(["github"])]))
    assert [result.text for result in last_results(model)] == ['[{"number":0},{"number":1}]']
    assert len(receiver.calls()) == 1


def test_a_slack_list_ends_at_max_items_and_its_limit_is_a_pages_size(server, receiver):
    def history(call):
        first = int(call.query.get("cursor", 0))
        end = min(first + int(call.query["limit"]), 1000)
        more = {"next_cursor": str(end) if end < 1000 else ""}
        messages = [{"text": str(n)} for n in range(first, end)]
        return Reply(body={"ok": True, "messages": messages, "response_metadata": more})

    receiver.on("/conversations.history", history)
    server.save("slack", "connectors", type="slack", base_url=receiver.url, token="the-token")
    run = server.run_steps(listing("slack", "list_messages", channel="C1", max_items=250))
    assert [message["text"] for message in output_of(run)] == [str(n) for n in range(250)]
    assert [call.query["limit"] for call in receiver.calls()] == ["200", "200"]

    run = server.run_steps(listing("slack", "list_messages", channel="C1", limit=400))
    assert len(output_of(run)) == 1000
    assert [call.query["limit"] for call in receiver.calls()[2:]] == ["400"] * 3


def test_pages_that_come_round_again_repeat_no_item(server, receiver):
    def circle(start):
        pages = {
            str(start): {"data": [{"id": 1}, {"id": 2}], "meta": {"next": 17}},
            "17": {"data": [{"id": 3}], "meta": {"next": start}},
        }
        url = receiver.on(
            "/l", lambda call: Reply(body=pages[call.query.get("cursor", str(start))])
        )
        return fetch(server, url, limit=4, **BY_CURSOR)

    assert ids_of(circle(0)) == [1, 2, 3]
    assert "came twice" in failure_of(circle("top"))


def test_a_page_without_a_list_does_not_end_it_silently(server, receiver):
    def ending_in(last):
        first = Reply(body={"data": [{"id": 1}], "meta": {"next": "b"}})
        return fetch(server, receiver.on("/l", first, Reply(body=last)), **BY_CURSOR)

    assert "an error" in failure_of(ending_in({"data": None, "errors": [{"message": "timeout"}]}))
    assert "cut short" in ending_in({"data": None, "code": 500})["warnings"][0]["message"]
    run = ending_in({"data": None, "errors": [], "meta": {"next": None}})
    assert (ids_of(run), run["warnings"]) == ([1], [])


def test_a_flag_that_is_no_boolean_does_not_end_the_list(server, receiver):
    def flagged(yes, no):
        first = Reply(body={"data": [{"id": 1}], "meta": {"next": "b"}, "has_more": yes})
        url = receiver.on("/l", first, Reply(body={"data": [{"id": 2}], "has_more": no}))
        return fetch(server, url, **BY_CURSOR, **{"while": "has_more == true"})

    assert ids_of(flagged("true", "false")) == [1, 2]
    assert "has_more == 1" in failure_of(flagged(1, 0))
