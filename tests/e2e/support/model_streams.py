"""Writes a scripted turn as each API does: as the events of a stream, and as one JSON body."""

import itertools
import json
from dataclasses import replace

from .model_requests import seal, thinking_signature

# Stands among the events where a turn is cut, stalls or fails.
MIDDLE = object()

_numbers = itertools.count(1)


def new_id(prefix):
    return f"{prefix}_{next(_numbers):06}"


def pieces(text):
    if isinstance(text, list):
        return text
    size = max(1, -(-len(text) // 4))
    return [text[start : start + size] for start in range(0, len(text), size)]


def deltas(text, event, has_middle=False):
    events = [event(piece) for piece in pieces(text)]
    if has_middle:
        events.insert(max(1, len(events) // 2), MIDDLE)
    return events


class Writer:
    """`body()` is the whole reply, and `events()` its stream, with one `MIDDLE` at most."""

    call_prefix = "call"

    def __init__(self, turn, request):
        self.turn, self.request = turn, request
        self.text = "".join(turn.text)
        self.calls = [replace(call, id=call.id or new_id(self.call_prefix)) for call in turn.calls]
        self.model = request.json["model"]

    def openai_usage(self, read, written):
        if not (usage := self.turn.usage):
            return None
        total = usage.input + usage.cached_input + usage.cache_write
        details = {"cached_tokens": usage.cached_input, "cache_write_tokens": usage.cache_write}
        return {
            read: total,
            written: usage.output,
            "total_tokens": total + usage.output,
            f"{read}_details": details,
            f"{written}_details": {
                "reasoning_tokens": usage.output // 2 * bool(self.turn.reasoning)
            },
        }

    @staticmethod
    def error(refusal):
        kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
        code = {401: "invalid_api_key", 429: "rate_limit_exceeded"}.get(refusal.status)
        message = refusal.message
        if refusal.reason == "money":
            kind = code = "insufficient_quota"
        elif refusal.reason == "overflow":
            code, message = "context_length_exceeded", "Your input exceeds the context window."
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def error_event(self, refusal):
        return self.error(refusal)

    @staticmethod
    def frame(event):
        return f"event: {event['type']}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n"


class ChatWriter(Writer):
    def __init__(self, turn, request):
        super().__init__(turn, request)
        self.head = {"id": new_id("chatcmpl"), "created": 1_800_000_000, "model": self.model}
        self.finish = "tool_calls" if self.calls and turn.ending == "stop" else turn.ending
        self.usage = self.openai_usage("prompt_tokens", "completion_tokens")

    @staticmethod
    def call(call, arguments):
        function = {"name": call.name, "arguments": arguments}
        return {"id": call.id, "type": "function", "function": function}

    def body(self):
        message = {"role": "assistant", "content": self.text or (None if self.calls else "")}
        if self.turn.reasoning:
            message["reasoning_content"] = self.turn.reasoning
        if self.calls:
            message["tool_calls"] = [self.call(call, call.arguments) for call in self.calls]
        choice = {"index": 0, "message": message, "finish_reason": self.finish}
        body = {**self.head, "object": "chat.completion", "choices": [choice]}
        return {**body, "usage": self.usage} if self.usage else body

    def chunk(self, finish=None, **delta):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {**self.head, "object": "chat.completion.chunk", "choices": [choice], "usage": None}

    def call_events(self, index, call):
        def more(piece):
            return self.chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])

        yield self.chunk(tool_calls=[{"index": index, **self.call(call, "")}])
        yield from deltas(call.arguments, more, call is self.calls[-1])

    def events(self):
        yield self.chunk(role="assistant", content="")
        yield from deltas(self.turn.reasoning, lambda piece: self.chunk(reasoning_content=piece))
        yield from deltas(self.turn.text, lambda piece: self.chunk(content=piece), not self.calls)
        for index, call in enumerate(self.calls):
            yield from self.call_events(index, call)
        yield self.chunk(self.finish)
        if self.usage and self.request.json.get("stream_options", {}).get("include_usage"):
            yield {**self.chunk(), "choices": [], "usage": self.usage}
        yield "[DONE]"

    @staticmethod
    def frame(event):
        return f"data: {event if event == '[DONE]' else json.dumps(event, ensure_ascii=False)}\n\n"


class ResponsesWriter(Writer):
    def __init__(self, turn, request):
        super().__init__(turn, request)
        self.id = new_id("resp")
        self.sequence = itertools.count()
        self.output = []
        if turn.reasoning:
            summary, item_id = [{"type": "summary_text", "text": turn.reasoning}], new_id("rs")
            sealed = seal([item_id, turn.reasoning])
            self.add("reasoning", item_id, summary=summary, encrypted_content=sealed)
        if self.text or not self.calls:
            content = [{"type": "output_text", "text": self.text, "annotations": []}]
            self.add("message", new_id("msg"), role="assistant", content=content)
        for call in self.calls:
            fields = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
            self.add("function_call", new_id("fc"), **fields)

    def add(self, kind, item_id, **fields):
        self.output.append({"type": kind, "id": item_id, "status": "completed", **fields})

    def body(self):
        reason = {"stop": None, "length": "max_output_tokens"}.get(
            self.turn.ending, self.turn.ending
        )
        return {
            "id": self.id,
            "object": "response",
            "created_at": 1_800_000_000,
            "model": self.model,
            "status": "incomplete" if reason else "completed",
            "error": None,
            "incomplete_details": reason and {"reason": reason},
            "output": self.output,
            "usage": self.openai_usage("input_tokens", "output_tokens"),
        }

    def item_events(self, index, item):
        def event(name, **fields):
            return {"type": f"response.{name}", "output_index": index, **fields}

        def text_events(name, text, key, **place):
            place["item_id"] = item["id"]
            is_last = item is self.output[-1]
            yield from deltas(text, lambda s: event(f"{name}.delta", delta=s, **place), is_last)
            yield event(f"{name}.done", **{key: "".join(text)}, **place)

        def part_events(name, text_name, part, text, **place):
            yield event(f"{name}.added", item_id=item["id"], part={**part, "text": ""}, **place)
            yield from text_events(text_name, text, "text", **place)
            yield event(f"{name}.done", item_id=item["id"], part=part, **place)

        if item["type"] == "function_call":
            blank = {"arguments": ""}
            inner = text_events("function_call_arguments", item["arguments"], "arguments")
        elif item["type"] == "message":
            blank, (part,) = {"content": []}, item["content"]
            inner = part_events(
                "content_part", "output_text", part, self.turn.text, content_index=0
            )
        else:
            blank, (part,) = {"summary": [], "encrypted_content": None}, item["summary"]
            names = "reasoning_summary_part", "reasoning_summary_text"
            inner = part_events(*names, part, part["text"], summary_index=0)
        yield event("output_item.added", item={**item, **blank, "status": "in_progress"})
        yield from inner
        yield event("output_item.done", item=item)

    def events(self):
        whole = self.body()
        blank = {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
        yield {"type": "response.created", "response": {**whole, **blank}}
        yield {"type": "response.in_progress", "response": {**whole, **blank}}
        for index, item in enumerate(self.output):
            yield from self.item_events(index, item)
        yield {"type": f"response.{whole['status']}", "response": whole}

    def error_event(self, refusal):
        error = self.error(refusal)["error"]
        return {**error, "type": "error", "code": error["code"] or error["type"]}

    def frame(self, event):
        return super().frame({**event, "sequence_number": next(self.sequence)})


ANTHROPIC_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class AnthropicWriter(Writer):
    call_prefix = "toolu"

    def __init__(self, turn, request):
        super().__init__(turn, request)
        self.id = new_id("msg")
        # Each is an empty block, the type and key of its deltas, and what they add up to.
        self.blocks = []
        if turn.reasoning:
            blank = {"type": "thinking", "thinking": "", "signature": ""}
            self.blocks.append((blank, "thinking_delta", "thinking", turn.reasoning))
        if self.text:
            self.blocks.append(({"type": "text", "text": ""}, "text_delta", "text", turn.text))
        for call in self.calls:
            blank = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
            self.blocks.append((blank, "input_json_delta", "partial_json", call.arguments))
        body = request.json
        self.signature = thinking_signature(turn.reasoning, body, len(body["messages"]))

    def message(self, content, output_tokens):
        usage = self.turn.usage and {
            "input_tokens": self.turn.usage.input,
            "cache_creation_input_tokens": self.turn.usage.cache_write,
            "cache_read_input_tokens": self.turn.usage.cached_input,
            "output_tokens": output_tokens,
        }
        head = {"id": self.id, "type": "message", "role": "assistant", "model": self.model}
        return {**head, "content": content, "stop_reason": None, "usage": usage or {}}

    def stop(self):
        natural = "tool_use" if self.calls else "end_turn"
        names = {"stop": natural, "length": "max_tokens", "content_filter": "refusal"}
        return {"stop_reason": names.get(self.turn.ending, self.turn.ending), "stop_sequence": None}

    def whole_block(self, blank, _kind, key, text):
        if key == "partial_json":
            return {**blank, "input": json.loads(text or "{}")}
        signed = {"signature": self.signature} if key == "thinking" else {}
        return {**blank, key: "".join(text), **signed}

    def body(self):
        content = [self.whole_block(*block) for block in self.blocks]
        return {**self.message(content, self.turn.usage and self.turn.usage.output), **self.stop()}

    def block_events(self, index, blank, kind, key, text):
        def delta(**fields):
            return {"type": "content_block_delta", "index": index, "delta": fields}

        yield {"type": "content_block_start", "index": index, "content_block": blank}
        is_last = index == len(self.blocks) - 1
        yield from deltas(text, lambda piece: delta(type=kind, **{key: piece}), is_last)
        if key == "thinking":
            yield delta(type="signature_delta", signature=self.signature)
        yield {"type": "content_block_stop", "index": index}

    def events(self):
        yield {"type": "message_start", "message": self.message([], 1)}
        yield {"type": "ping"}
        for index, block in enumerate(self.blocks):
            yield from self.block_events(index, *block)
        if not self.blocks:
            yield MIDDLE
        usage = {"output_tokens": self.turn.usage.output} if self.turn.usage else {}
        yield {"type": "message_delta", "delta": self.stop(), "usage": usage}
        yield {"type": "message_stop"}

    @staticmethod
    def error(refusal):
        kind = ANTHROPIC_ERRORS.get(refusal.status, "api_error")
        error = {"type": kind, "message": refusal.message}
        if refusal.reason == "money":
            error["details"] = {"error_code": "enforced_spend_limit_reached"}
        elif refusal.reason == "overflow":
            error["message"] = "prompt is too long: 200001 tokens > 200000 maximum"
        return {"type": "error", "error": error, "request_id": new_id("req")}


WRITERS = {
    "openai_chat": ChatWriter,
    "openai_responses": ResponsesWriter,
    "anthropic": AnthropicWriter,
}
