"""Reads a request in any of the three APIs into one form, and rejects what a provider would."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field

from .model_turns import ToolCall
from .receiver import Call

PATHS = {
    "/v1/chat/completions": "openai_chat",
    "/v1/responses": "openai_responses",
    "/v1/messages": "anthropic",
}
LEGAL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
# How the bytes of each type begin. Providers look, and refuse a file that is labelled wrongly.
SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
    "application/pdf": rb".{0,1024}%PDF-",
}


class Rejected(Exception):
    """Why a provider would return 400."""


@dataclass
class Message:
    role: str  # `system`, `user`, `assistant` or `tool`.
    text: str = ""
    calls: list = field(default_factory=list)
    reasoning: str = ""  # What came back of an assistant's reasoning.
    call_id: str | None = None
    is_error: bool = False  # Anthropic's flag; in the other APIs, a text that begins "Error".
    files: list = field(default_factory=list)  # Each image and PDF, as its type and its bytes.


@dataclass
class Request:
    api: str
    call: Call
    json: dict
    messages: list
    schemas: dict  # Of each offered tool, by name.
    max_output_tokens: int | None
    output_schema: dict | None

    @property
    def tools(self):
        return list(self.schemas)

    @property
    def text(self):
        return "\n".join(message.text for message in self.messages)

    @property
    def files(self):
        return [file for message in self.messages for file in message.files]

    @property
    def turn(self):
        """How many turns of the assistant the conversation holds."""
        return sum(message.role == "assistant" for message in self.messages)

    @property
    def results(self):
        """Every tool's result, oldest first."""
        return [message for message in self.messages if message.role == "tool"]


def require(condition, reason):
    if not condition:
        raise Rejected(reason)


def without_cache_marks(value):
    if isinstance(value, list):
        return [without_cache_marks(one) for one in value]
    if isinstance(value, dict):
        return {k: without_cache_marks(v) for k, v in value.items() if k != "cache_control"}
    return value


def seal(value):
    """Stands for a provider's signature or encryption."""
    return hashlib.sha256(json.dumps(without_cache_marks(value)).encode()).hexdigest()[:24]


def thinking_signature(thinking, body, position):
    """Binds a thinking block to the system text, the tools and the first `position` messages."""
    prefix = [body.get("system"), body.get("tools"), body["messages"][:position]]
    return f"{seal(thinking)}.{seal(prefix)}"


def text_of(content):
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content)
    return content or ""


def read_file(kind, media_type, data):
    """`kind` is how the type must begin."""
    require(media_type in SIGNATURES and media_type.startswith(kind), f"{media_type} is no {kind}")
    content = base64.b64decode(data, validate=True)
    require(re.match(SIGNATURES[media_type], content, re.DOTALL), f"the data is no {media_type}")
    return media_type, content


def read_data_url(kind, url):
    return read_file(kind, *re.fullmatch(r"data:([^;]+);base64,(.*)", url).groups())


def read_openai_pdf(part):
    require(part["filename"].lower().endswith(".pdf"), "a file's name does not end in .pdf")
    return read_data_url("application/pdf", part["file_data"])


def read_input_image(part):
    require(part["detail"] in ("low", "high", "auto", "original"), "an image has no detail")
    return read_data_url("image/", part["image_url"])


CHAT_FILES = {
    "image_url": lambda part: read_data_url("image/", part["image_url"]["url"]),
    "file": lambda part: read_openai_pdf(part["file"]),
}
RESPONSES_FILES = {"input_image": read_input_image, "input_file": read_openai_pdf}


def split_content(content, text_type, readers):
    """Gives a message's text and its files."""
    if not isinstance(content, list):
        return text_of(content), []
    texts = [part for part in content if part["type"] == text_type]
    files = [readers[part["type"]](part) for part in content if part["type"] != text_type]
    return text_of(texts), files


def openai_result(call_id, content):
    text = text_of(content)
    return Message("tool", text, call_id=call_id, is_error=text.lower().startswith("error"))


def read_chat(body):
    messages = []
    for sent in body["messages"]:
        if sent["role"] == "tool":
            messages.append(openai_result(sent["tool_call_id"], sent["content"]))
            continue
        require(sent.get("tool_calls") != [], "tool_calls is an empty array")
        calls = [
            ToolCall(call["function"]["name"], call["function"]["arguments"], call["id"])
            for call in sent.get("tool_calls") or []
        ]
        require(calls or sent.get("content") is not None, "a message has no content")
        text, files = split_content(sent.get("content"), "text", CHAT_FILES)
        require(sent["role"] == "user" or not files, "only a user's message takes files")
        reasoning = sent.get("reasoning_content", "")
        messages.append(Message(sent["role"], text, calls, reasoning, files=files))
    caps = [body[key] for key in ("max_tokens", "max_completion_tokens") if key in body]
    require(len(caps) < 2, "max_tokens and max_completion_tokens are both set")
    tools = [(t["function"]["name"], t["function"]["parameters"]) for t in body.get("tools", [])]
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return messages, tools, caps[0] if caps else None, schema


def add_output_item(turn, item, following):
    if item.get("type") == "function_call":
        turn.calls.append(ToolCall(item["name"], item["arguments"], item["call_id"]))
    elif item.get("type") == "reasoning":
        turn.reasoning = text_of(item["summary"])
        intact = item.get("encrypted_content") == seal([item["id"], turn.reasoning])
        require(intact, "the encrypted content of a reasoning item could not be verified")
        require(is_output(following), "a reasoning item lacks its required following item")
    else:
        turn.text += text_of(item["content"])


def is_output(item):
    return item.get("role") == "assistant" or item.get("type") in ("function_call", "reasoning")


def read_responses(body):
    messages = [Message("system", body["instructions"])] if body.get("instructions") else []
    items = body["input"]
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    for item, following in zip(items, [*items[1:], {}], strict=True):
        if item.get("type") == "function_call_output":
            messages.append(openai_result(item["call_id"], item["output"]))
        elif not is_output(item):
            text, files = split_content(item["content"], "input_text", RESPONSES_FILES)
            messages.append(Message(item["role"], text, files=files))
        else:
            if not messages or messages[-1].role != "assistant":
                messages.append(Message("assistant"))
            add_output_item(messages[-1], item, following)
    tools = [(tool["name"], tool["parameters"]) for tool in body.get("tools", [])]
    schema = body.get("text", {}).get("format", {}).get("schema")
    return messages, tools, body.get("max_output_tokens"), schema


def read_assistant_blocks(blocks, body, position):
    turn = Message("assistant")
    for block in blocks:
        if block["type"] == "tool_use":
            turn.calls.append(ToolCall(block["name"], json.dumps(block["input"]), block["id"]))
        elif block["type"] == "thinking":
            turn.reasoning = block["thinking"]
            own, bound = thinking_signature(turn.reasoning, body, position).split(".")
            require(block["signature"].startswith(own), "invalid signature in a thinking block")
            require(
                block["signature"] == f"{own}.{bound}",
                "a thinking block's signature is bound to a different conversation",
            )
        else:
            turn.text += block["text"]
    require(blocks[-1]["type"] != "thinking", "an assistant's last block cannot be thinking")
    return turn


def read_user_block(block):
    if kind := {"image": "image/", "document": "application/pdf"}.get(block["type"]):
        source = block["source"]
        require(source["type"] == "base64", "a file's source is not base64")
        return Message("user", files=[read_file(kind, source["media_type"], source["data"])])
    if block["type"] != "tool_result":
        return Message("user", block["text"])
    text, is_error = text_of(block.get("content")), block.get("is_error", False)
    require(text or not is_error, "a tool_result with is_error has no content")
    return Message("tool", text, call_id=block["tool_use_id"], is_error=is_error)


def read_anthropic(body):
    messages = [Message("system", text_of(body["system"]))] if body.get("system") else []
    marks = sum("cache_control" in one for one in body.get("tools", []))
    if isinstance(body.get("system"), list):
        marks += sum("cache_control" in block for block in body["system"])
    for position, sent in enumerate(body["messages"]):
        blocks = sent["content"]
        blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
        require(blocks, "a message has no content")
        require(all(b["text"].strip() for b in blocks if "text" in b), "a text block is blank")
        marks += sum("cache_control" in block for block in blocks)
        if sent["role"] == "assistant":
            messages.append(read_assistant_blocks(blocks, body, position))
        else:
            require(sent["role"] == "user", f"unexpected role {sent['role']}")
            messages += map(read_user_block, blocks)
    require(marks <= 4, "more than 4 blocks have cache_control")
    tools = [(tool["name"], tool["input_schema"]) for tool in body.get("tools", [])]
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    return messages, tools, body["max_tokens"], schema


def check_tools(tools):
    require(len(dict(tools)) == len(tools), "tool names must be unique")
    for name, schema in tools:
        require(LEGAL_NAME.fullmatch(name), f"illegal tool name {name!r}")
        plain = schema.get("type") == "object" and not {"oneOf", "anyOf", "allOf"} & set(schema)
        require(plain, f"the schema of {name} is not a plain object at its root")


def check_call(call):
    require(LEGAL_NAME.fullmatch(call.name), f"illegal tool name {call.name!r} in the history")
    try:
        is_object = isinstance(call.json, dict)
    except ValueError:
        is_object = False
    require(is_object, f"the arguments of call {call.id} are not a JSON object")


def check_history(messages):
    require(any(message.role != "system" for message in messages), "there is no message")
    seen, unanswered = set(), set()
    for message in messages:
        if message.role == "tool":
            require(message.call_id in unanswered, f"the result {message.call_id} has no call")
            unanswered.remove(message.call_id)
            continue
        require(not unanswered, f"the calls {sorted(unanswered)} have no result")
        for call in message.calls:
            check_call(call)
            require(call.id and call.id not in seen, f"the call id {call.id!r} is not unique")
            seen.add(call.id)
            unanswered.add(call.id)
    require(not unanswered, f"the calls {sorted(unanswered)} have no result")


READERS = {
    "openai_chat": read_chat,
    "openai_responses": read_responses,
    "anthropic": read_anthropic,
}


def read_request(call):
    """The call as a `Request`. Raises `Rejected`."""
    api = PATHS[call.path]
    require(api != "anthropic" or call.headers["anthropic-version"], "no anthropic-version header")
    try:
        body = call.json
        require(body["model"], "no model")
        require(body.get("tools") != [], "tools is an empty array")
        messages, tools, cap, schema = READERS[api](body)
        check_tools(tools)
        check_history(messages)
    except (AttributeError, LookupError, TypeError, ValueError) as flaw:
        raise Rejected(f"malformed request: {flaw!r}") from flaw
    return Request(api, call, body, messages, dict(tools), cap, schema)
