"""An agent with tools: a shop on a scripted service, and short ways to call it."""

from .model import tool, use
from .waiting import eventually

SHOP_TOOLS = [
    {
        "name": "get_order",
        "description": "One order",
        "method": "GET",
        "path": "/orders/{id}",
        "input_schema": {
            "type": "object",
            "required": ["id"],
            "properties": {"id": {"type": "integer"}},
        },
    },
    {"name": "add_note", "method": "POST", "path": "/notes"},
    {"name": "refund", "method": "POST", "path": "/refunds", "class": "payment", "cost_usd": 0.01},
]


def open_shop(server, receiver, **changes):
    """Saves the connector `shop`. Its `refund` asks for approval by default."""
    shop = {"type": "http", "base_url": receiver.url, "tools": SHOP_TOOLS}
    return server.save("shop", "connectors", **{**shop, **changes})


def agent(tools=("shop",), beside=None, prompt="Look after the order", **fields):
    """The step `work`. `beside` holds the step's own keys, such as `retry`."""
    spec = {"prompt": prompt, "tools": list(tools), **fields}
    return {"id": "work", "agent": spec, **(beside or {})}


def get_order(number=1):
    return tool("shop__get_order", {"id": number})


def add_note(text="seen"):
    return tool("shop__add_note", {"text": text})


def refund(order=1):
    return tool("shop__refund", {"order": order})


def turns_of_reading(count, **fields):
    """That many turns, which read the orders 0, 1 and so on."""
    return [use(get_order(number), **fields) for number in range(count)]


def last_results(model):
    """The tools' results in the model's latest request."""
    return model.requests()[-1].results


def pending_by_order(server, run, count):
    """The run's pending refunds by their order, once there are that many."""

    def all_asked():
        found = server.approvals(run=run["id"], status="pending")
        assert len(found) == count, f"{len(found)} are pending"
        return {approval["action"]["args"]["order"]: approval for approval in found}

    return eventually(all_asked, what=f"{count} pending approvals")
