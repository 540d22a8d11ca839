"""A scripted model server that speaks OpenAI's chat completions."""

from .receiver import Receiver, Reply

COMPLETIONS = "/v1/chat/completions"
USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}


def answer(text, usage=USAGE, finish_reason="stop", **message):
    """A completion that says `text`. With `usage=None` it reports no usage."""
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text, **message},
        "finish_reason": finish_reason,
    }
    body = {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice]}
    return Reply(body=body if usage is None else {**body, "usage": usage})


class Model(Receiver):
    """Says "Done." unless scripted. With the default usage and prices a call costs $0.0006."""

    def __init__(self):
        super().__init__()
        self.base_url = self.url + "/v1"
        self.says("Done.")

    def says(self, *replies):
        """Scripts the completions: texts, or anything that `Receiver.on` takes."""
        self.on(COMPLETIONS, *(answer(one) if isinstance(one, str) else one for one in replies))

    def save_to(self, server, name="default", **changes):
        """Saves this model on a server, and returns its view."""
        definition = {
            "api": "openai_chat",
            "base_url": self.base_url,
            "model": "scripted",
            "price": {"input": 3, "output": 15},
        }
        return server.save(name, "models", **{**definition, **changes})

    def prompts(self):
        """For each call so far, the text of all its messages."""
        return [
            "\n".join(message["content"] for message in call.json["messages"])
            for call in self.calls()
        ]
