"""A service with a list to poll, and ways to poll it."""

from datetime import UTC, datetime
from email.utils import formatdate

from support import Reply, eventually, expect
from support.waiting import PATIENCE, parse_time

ECHO = [{"id": "echo", "set": "{{ stimulus }}"}]


class Orders:
    """A paged API, newest first. It takes `since`, `per_page` and `offset`, and sends `Link`."""

    def __init__(self, receiver, *ids):
        self.receiver = receiver
        self.items = []
        self.clock_offset = 0
        self.before_page = {}  # By offset: something that happens once, before that page.
        self.add(*ids)
        self.url = self.mend()

    def mend(self):
        return self.receiver.on("/orders", self.page)

    def now(self):
        return datetime.now(UTC).timestamp() + self.clock_offset

    def add(self, *ids, age=0, **fields):
        for number in ids:
            self.items.insert(0, {"id": number, "at": self.now() - age, **fields})

    def remove(self, number):
        self.items = [item for item in self.items if item["id"] != number]

    def page(self, call):
        offset, size = int(call.query.get("offset", 0)), int(call.query.get("per_page", 10**6))
        self.before_page.pop(offset, lambda: None)()
        since = parse_time(call.query["since"]) if "since" in call.query else 0
        listed = [item for item in self.items if item["at"] >= since]
        headers = {"Date": formatdate(self.now(), usegmt=True)}
        if offset + size < len(listed):
            query = "&".join(f"{k}={v}" for k, v in {**call.query, "offset": offset + size}.items())
            headers["Link"] = f'<{self.url}?{query}>; rel="next"'
        else:
            headers["Link"] = f'<{self.url}>; rel="first"'
        return Reply(body={"orders": listed[offset : offset + size]}, headers=headers)

    def read(self, per_page=None, since=False, **paginate):
        """The keys of a stimulus that reads this list."""
        http = {"url": self.url, "query": {"since": "{{ poll.since }}"} if since else {}}
        if per_page:
            http["query"]["per_page"] = per_page
            http["paginate"] = paginate
        return {"http": http, "items": "orders"}


def stimulus_of(read, **more):
    return {"type": "poll", "every": "1h", "id": "{{ item.id }}", **read, **more}


def save_poll(server, read, steps=ECHO, beside=None, name="orders", **more):
    return server.save(name, stimulus=stimulus_of(read, **more), steps=steps, **(beside or {}))


def polling(server, name="orders"):
    return server.read(f"/v1/automations/{name}/poll")


def settled(server, name="orders"):
    """The last poll, once none is under way or due."""

    def look():
        view = polling(server, name)
        due = view["next_poll_at"]
        assert view["phase"] == "idle" and view["last_poll"], view
        assert not due or parse_time(due) > parse_time(view["last_poll"]["ended_at"]) + 0.5, view
        return view["last_poll"]

    return eventually(look, what="the end of a poll")


def start_poll(server, read, name="orders", **more):
    """Saves the automation, and gives its first poll."""
    save_poll(server, read, name=name, **more)
    return settled(server, name)


def poll(server, name="orders"):
    return expect(server.post(f"/v1/automations/{name}/poll?wait={PATIENCE}s"), 200)["last_poll"]


def started(server, name="orders"):
    """The ids of the items that have runs, in the order in which those were made."""
    return [run["trigger"]["delivery_id"] for run in reversed(server.runs(name))]


def texts(*ids):
    return [str(one) for one in ids]
