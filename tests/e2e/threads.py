"""What the tests of threads share."""

from support import PATIENCE, eventually, expect

YEARLY = {"type": "schedule", "cron": "@yearly"}


def shell(run, step_id="command"):
    return {"id": step_id, "shell": {"run": run}}


def path_of(thread):
    """Here and below, `thread` is a thread, its id, or a run in it."""
    name = thread if isinstance(thread, str) else thread.get("thread_id") or thread["id"]
    return f"/v1/threads/{name}"


def idle(caller, thread):
    """The thread, once it has heard that its last run has ended."""

    def settled():
        view = caller.read(path_of(thread))
        return view["status"] == "idle" and view

    return eventually(settled, what="an idle thread")


def start_thread(caller, **body):
    """Gives the thread once any first message has its reply."""
    thread = expect(caller.post("/v1/threads", body), 201)
    if thread["run_id"]:
        caller.finished(thread["run_id"])
    return idle(caller, thread)


def send(caller, thread, text):
    """Gives the reply's run at once."""
    return expect(caller.post(f"{path_of(thread)}/messages", {"text": text}), 202)


def say(caller, thread, text):
    """Gives the reply's run once it has ended or is suspended."""
    path = f"{path_of(thread)}/messages?wait={PATIENCE}s"
    return expect(caller.post(path, {"text": text}), 200, 202)


def texts(caller, thread, **params):
    """Oldest first."""
    return [one["text"] for one in reversed(caller.items(f"{path_of(thread)}/messages", **params))]


def listed(caller, **params):
    return [thread["id"] for thread in caller.items("/v1/threads", **params)]


def history(request):
    """The first line of each message that a model was sent, but for the system's."""
    return [message.text.partition("\n")[0] for message in request.messages[1:]]


def directories(server):
    return sorted(path.name for path in (server.files / "directories").glob("*"))
