"""What an MCP server's hints, results and errors are taken to mean."""

import pytest

from support import Reply
from support.mcp import HttpServer, call, connect, error, listing, result
from support.steps import failure_of, output_of


class HintingServer(HttpServer):
    """Lists a tool for each entry of `annotations`."""

    def __init__(self, receiver, **annotations):
        super().__init__(receiver)
        self.annotations = annotations

    def _serve(self, request):
        if request.method != "POST" or request.json.get("method") != "tools/list":
            return super()._serve(request)
        hinted = self.annotations.items()
        return result(request, {"tools": [{"name": n, "annotations": a} for n, a in hinted]})


@pytest.fixture
def remote(server, receiver):
    scripted = HttpServer(receiver)
    connect(server, url=scripted.url)
    return scripted


def giving(value):
    return lambda request: result(request, value)


def classes(server):
    return {tool["name"]: tool["class"] for tool in listing(server)["items"]}


def test_a_tool_with_hints_is_destructive_unless_it_says_otherwise(server, receiver):
    remote = HintingServer(
        receiver,
        drop_table={"readOnlyHint": False},
        purge={"title": "Purge", "idempotentHint": True},
        add_row={"readOnlyHint": False, "destructiveHint": False},
        query={"readOnlyHint": True},
        unhinted=None,
    )
    connect(server, url=remote.url)
    assert classes(server) == {
        "drop_table": "destructive",
        "purge": "destructive",
        "add_row": "write",
        "query": "write",
        "unhinted": "write",
    }

    waiting = call(server, "drop_table", {"table": "orders"})
    assert waiting["status"] == "awaiting_approval"
    output_of(call(server, "add_row", {"table": "log"}))
    assert remote.ran == [{"table": "log"}]


def test_the_pattern_with_the_most_letters_wins_and_then_the_more_harmful(server, receiver):
    remote = HintingServer(receiver, get_order=None, get_and_pay=None, get_fee=None, other=None)
    patterns = [("*", "write"), ("get_*", "read"), ("*_and_pay", "payment"), ("*_fee", "payment")]
    for ordered in (patterns, patterns[::-1]):
        connect(server, url=remote.url, classes=dict(ordered))
        assert list(classes(server).values()) == ["read", "payment", "payment", "write"]


def test_a_long_link_comes_whole(server, remote):
    uri = "http://127.0.0.1/report?policy=" + "abc" * 400
    remote.faults = [giving({"content": [{"type": "resource_link", "uri": uri}]})]
    assert output_of(call(server, "echo")) == f"[resource_link: {uri}]"


def test_a_question_that_was_declined_is_a_warning(server, remote):
    remote.stateless = True
    question = {"method": "elicitation/create", "params": {"message": "Send to 900 people?"}}
    remote.faults = [
        giving({"resultType": "input_required", "inputRequests": {"sure": question}}),
        giving({"content": [{"type": "text", "text": "Nothing was sent."}]}),
    ]
    run = call(server, "echo")
    assert output_of(run) == "Nothing was sent."
    assert "declined" in run["warnings"][0]["message"]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(408, ""),
        lambda request: error(request, 200, -32603, "Internal error"),
        lambda request: error(request, 200, -32001, "Request timed out"),
    ],
    ids=["408", "internal error", "timed out"],
)
def test_a_reply_that_hides_a_writes_outcome_leaves_it_in_doubt(server, remote, reply):
    remote.faults = [reply]
    assert server.pending(call(server, "echo"))["kind"] == "in_doubt"
    assert len(remote.received("tools/call")) == 1


def test_arguments_that_the_server_refuses_just_fail(server, remote):
    remote.faults = [lambda request: error(request, 200, -32602, "`to` is required")]
    assert "`to` is required" in failure_of(call(server, "echo"))
