"""The scripted model is faithful: the makers' own SDKs read it, and it refuses what they would."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import PATIENCE, eventually
from support.model import APIS, Usage, answer, out_of_money, overflow, refuse, tool, use

SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}}}
TEXT = "Größe ✓ 😀 is what\nI found."


class Dialect:
    """One conversation, as the user of an SDK keeps it."""

    history_key = "messages"

    def __init__(self, node, model):
        self.node, self.model = node, model
        self.history = [{"role": "user", "content": "Look it up"}]
        self.tools = ["find"]

    def body(self):
        offers = [self.offer(name) for name in self.tools]
        return {"model": "scripted", self.history_key: self.history, "tools": offers, **self.extra}

    def ask(self, stream=True):
        order = {"api": self.api, "url": self.model.url, "body": self.body(), "stream": stream}
        print(json.dumps(order), file=self.node.stdin, flush=True)
        line = self.node.stdout.readline()
        assert line, "model_sdks.mjs stopped; has `npm ci` been run in tests/e2e?"
        return json.loads(line)

    def reply(self, stream=True):
        outcome = self.ask(stream)
        assert "error" not in outcome, outcome
        return outcome["reply"]

    def rejection(self):
        outcome = self.ask()
        assert (outcome.get("error"), outcome.get("status")) == ("BadRequestError", 400)
        assert self.model.rejections[-1] in outcome["message"]
        return self.model.rejections[-1]


def openai_usage(usage, read, written):
    details = usage[f"{read}_details"]
    cached, new = details["cached_tokens"], details["cache_write_tokens"]
    assert usage["total_tokens"] == usage[read] + usage[written]
    return Usage(usage[read] - cached - new, usage[written], cached, new)


class Chat(Dialect):
    api = "openai_chat"
    endings = ("stop", "tool_calls", "length")

    @property
    def extra(self):
        return {"max_tokens": 77, "stream_options": {"include_usage": True}}

    def offer(self, name):
        return {"type": "function", "function": {"name": name, "parameters": SCHEMA}}

    def read(self, reply):
        (choice,) = reply["choices"]
        calls = [
            (call["id"], call["function"]["name"], json.loads(call["function"]["arguments"]))
            for call in choice["message"].get("tool_calls", [])
        ]
        return choice["message"]["content"], calls, choice["finish_reason"]

    def usage(self, reply):
        return openai_usage(reply["usage"], "prompt_tokens", "completion_tokens")

    def add_turn(self, reply):
        self.history.append(reply["choices"][0]["message"])

    def add_results(self, *ids):
        self.history += [{"role": "tool", "tool_call_id": one, "content": "42"} for one in ids]

    def break_arguments(self):
        self.history[-1]["tool_calls"][0]["function"]["arguments"] = '{"q":"ab'


class Responses(Dialect):
    api = "openai_responses"
    history_key = "input"
    endings = ("completed", "completed", "max_output_tokens")

    @property
    def extra(self):
        return {"max_output_tokens": 77, "store": False}

    def offer(self, name):
        return {"type": "function", "name": name, "parameters": SCHEMA, "strict": False}

    def read(self, reply):
        calls = [
            (item["call_id"], item["name"], json.loads(item["arguments"]))
            for item in reply["output"]
            if item["type"] == "function_call"
        ]
        ending = (reply["incomplete_details"] or {}).get("reason", reply["status"])
        return reply["output_text"], calls, ending

    def usage(self, reply):
        return openai_usage(reply["usage"], "input_tokens", "output_tokens")

    def add_turn(self, reply):
        self.history += reply["output"]

    def add_results(self, *ids):
        result = {"type": "function_call_output", "output": "42"}
        self.history += [{**result, "call_id": one} for one in ids]

    def break_arguments(self):
        self.history[-1]["arguments"] = '{"q":"ab'


class Messages(Dialect):
    api = "anthropic"
    endings = ("end_turn", "tool_use", "max_tokens")

    @property
    def extra(self):
        return {"max_tokens": 77}

    def offer(self, name):
        return {"name": name, "input_schema": SCHEMA}

    def read(self, reply):
        blocks = reply["content"]
        calls = [(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
        return "".join(block.get("text", "") for block in blocks), calls, reply["stop_reason"]

    def usage(self, reply):
        names = ("input", "output", "cache_read_input", "cache_creation_input")
        return Usage(*(reply["usage"][f"{name}_tokens"] for name in names))

    def add_turn(self, reply):
        self.history.append({"role": "assistant", "content": reply["content"]})

    def add_results(self, *ids):
        results = [{"type": "tool_result", "tool_use_id": one, "content": "42"} for one in ids]
        self.history.append({"role": "user", "content": results})

    def break_arguments(self):
        self.history[-1]["content"][-1]["input"] = '{"q":"ab'


@pytest.fixture(scope="module")
def node():
    command = ["node", Path(__file__).with_name("model_sdks.mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as one:
        yield one


@pytest.fixture(params=APIS)
def sdk(request, node, model):
    (dialect,) = (one for one in (Chat, Responses, Messages) if one.api == request.param)
    return dialect(node, model)


def after_one_call(sdk, model):
    """Adds a turn with reasoning and one call to the history, and returns the call's id."""
    model.says(use(tool("find", id="one"), reasoning="Let me see."), "Done.")
    sdk.add_turn(sdk.reply())
    return "one"


def test_text_arrives_in_pieces_with_exact_usage(sdk, model):
    usage = Usage(input=50, output=20, cached_input=4000, cache_write=1000)
    model.says(answer(TEXT, usage, reasoning="Hm."))
    outcome = sdk.ask()
    assert sdk.read(outcome["reply"]) == (TEXT, [], sdk.endings[0])
    assert len(outcome["pieces"]) > 1 and "".join(outcome["pieces"]) == TEXT
    assert sdk.usage(outcome["reply"]) == usage


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_parallel_calls_and_their_results_make_a_round_trip(sdk, model, stream):
    calls = tool("find", {"q": TEXT}), tool("find")
    model.says(use(*calls, text="Looking.", reasoning="Hm"), lambda asked: asked.results[1].text)
    reply = sdk.reply(stream)
    text, (first, second), ending = sdk.read(reply)
    assert (text, ending, sdk.usage(reply)) == ("Looking.", sdk.endings[1], Usage())
    assert (first[1:], second[1:]) == (("find", {"q": TEXT}), ("find", {}))

    sdk.add_turn(reply)
    sdk.add_results(first[0], second[0])
    assert sdk.read(sdk.reply(stream))[0] == "42"

    asked = model.requests()[1]
    assert (asked.api, asked.tools, asked.max_output_tokens) == (sdk.api, ["find"], 77)
    assert [(one.role, one.text, one.call_id) for one in asked.messages] == [
        ("user", "Look it up", None),
        ("assistant", "Looking.", None),
        ("tool", "42", first[0]),
        ("tool", "42", second[0]),
    ]
    assert [(call.id, call.name, call.json) for call in asked.messages[1].calls] == [first, second]


def test_a_turn_can_run_out_of_tokens_and_report_no_usage(sdk, model):
    model.says(answer("The first half", usage=None, finish_reason="length"))
    reply = sdk.reply()
    assert sdk.read(reply) == ("The first half", [], sdk.endings[2])
    assert not any((reply.get("usage") or {}).values())


def test_errors_are_the_sdks_own(sdk, model):
    no_money = "EnforcedSpendLimitReachedError" if sdk.api == "anthropic" else "RateLimitError"
    for reply, error, words in [
        (refuse(401, "bad key"), "AuthenticationError", "bad key"),
        (refuse(500, "fault"), "InternalServerError", "fault"),
        (overflow(), "BadRequestError", "too long" if sdk.api == "anthropic" else "context window"),
        (out_of_money(), no_money, "spending limit"),
        (refuse(429, "slow down", {"Retry-After": "7"}), "RateLimitError", "slow down"),
    ]:
        model.says(reply)
        outcome = sdk.ask()
        assert (outcome["error"], outcome["status"]) == (error, reply.status)
        assert words in outcome["message"]
    assert outcome["headers"]["retry-after"] == "7"


def test_a_stream_can_break_or_fail_in_the_middle(sdk, model):
    model.says(use(tool("find", {"q": "abcdef"}), text="Looking.", cut=True))
    assert "error" in sdk.ask()

    model.says(answer(["One ", "two"], fails_with=refuse(529, "overloaded")))
    outcome = sdk.ask()
    assert "overloaded" in outcome["message"]
    assert "".join(outcome["pieces"]) == "One "


def test_a_stalled_stream_goes_on_when_released(sdk, model):
    model.says(turn := answer(["One ", "two"], stall=True))
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(sdk.reply)
        model.wait_for(1)
        turn.release()
        assert sdk.read(reply.result(PATIENCE))[0] == "One two"


def test_a_stalled_stream_sends_its_first_half_and_notices_a_hang_up(model):
    model.says(answer(["Alpha", "Omega"], stall=True))
    body = json.dumps({"model": "m", "stream": True, "input": "Hi"})
    head = f"POST /v1/responses HTTP/1.1\r\nHost: m\r\nContent-Length: {len(body)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", model.port), PATIENCE) as caller:
        caller.sendall((head + body).encode())
        with caller.makefile("rb") as lines:
            assert any(b"Alpha" in line for line in lines)
    eventually(lambda: model.calls()[0].hung_up)


def test_calls_and_results_must_pair(sdk, model):
    call_id = after_one_call(sdk, model)
    whole = list(sdk.history)
    sdk.history.append({"role": "user", "content": "Go on"})
    assert "have no result" in sdk.rejection()
    sdk.history = whole
    sdk.add_results(call_id, "other")
    assert "other has no call" in sdk.rejection()
    assert len(model.requests()) == 1


def test_broken_arguments_in_the_history_are_rejected(sdk, model):
    call_id = after_one_call(sdk, model)
    sdk.break_arguments()
    sdk.add_results(call_id)
    assert "not a JSON object" in sdk.rejection()


def test_illegal_tool_names_and_long_requests_are_rejected(sdk, model):
    for names, reason in [(["a.b"], "illegal"), (["x" * 65], "illegal"), (["a", "a"], "unique")]:
        sdk.tools = names
        assert reason in sdk.rejection()
    sdk.tools, model.max_request_bytes = ["find"], 10
    assert sdk.ask()["status"] == 400
    assert "overflow" in model.rejections[-1]


@pytest.mark.parametrize("sdk", ["anthropic"], indirect=True)
def test_thinking_is_signed_together_with_all_before_it(sdk, model):
    sdk.add_results(after_one_call(sdk, model))
    sdk.reply()
    assert model.requests()[1].messages[1].reasoning == "Let me see."
    sdk.tools = ["find", "added"]
    assert "different conversation" in sdk.rejection()
    sdk.tools, sdk.history[0]["content"] = ["find"], "Look"
    assert "different conversation" in sdk.rejection()
    sdk.history[1]["content"][0]["thinking"] = "Altered."
    assert "invalid signature" in sdk.rejection()


@pytest.mark.parametrize("sdk", ["openai_responses"], indirect=True)
def test_a_reasoning_item_must_come_back_whole(sdk, model):
    sdk.add_results(after_one_call(sdk, model))
    sdk.reply()
    assert model.requests()[1].messages[1].reasoning == "Let me see."
    sdk.history[2:] = [{"role": "user", "content": "Go on"}]
    assert "following item" in sdk.rejection()
    del sdk.history[1]["encrypted_content"]
    assert "could not be verified" in sdk.rejection()
