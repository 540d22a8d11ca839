"""What the tests of scripts, branches and loops share."""

from support import Reply, problem
from support.steps import read_step, write_step

MASK = "********"
CARD = "4242424242424242"


def value(step_id, given, **beside):
    return {"id": step_id, "set": given, **beside}


def code(step_id, source, **beside):
    return {"id": step_id, "code": source, **beside}


def fail(step_id="boom", message="it broke", **beside):
    return {"id": step_id, "fail": message, **beside}


def await_event(step_id, event="go", **beside):
    return {"id": step_id, "wait": {"event": event}, **beside}


def post(receiver, step_id, json=None, **beside):
    """A POST to the path `/STEP_ID`."""
    return write_step(step_id, f"{receiver.url}/{step_id}", json, **beside)


def hidden_card(receiver, **more):
    """The sensitive step `card`, whose body has `number` and `more`."""
    url = receiver.on("/card", Reply(body={"number": CARD, **more}))
    return read_step("card", url, sensitive=True)


def when(test):
    """The key `if`, which Python does not take as a keyword."""
    return {"if": test}


def branch(test, *steps):
    return {**(when(test) if test else {}), "steps": list(steps)}


def choose(*branches, **beside):
    return {"id": "pick", "choose": list(branches), **beside}


def parallel(beside=None, **branches):
    return {"id": "both", "parallel": branches, **(beside or {})}


def repeat(until, *steps, beside=None, **fields):
    spec = {"steps": list(steps), "until": until, **fields}
    return {"id": "poll", "repeat": spec, **(beside or {})}


def bodies(receiver, path=None):
    return [call.json for call in receiver.calls(path)]


def paths(receiver):
    return [call.path for call in receiver.calls()]


def endings(server, run):
    """How each step of the run ended, nested ones too, by its address."""
    return {entry["step"]: entry["status"] for entry in server.transcript(run, "step_finished")}


def logs_of(server, run):
    return [(entry["step"], entry["text"]) for entry in server.transcript(run, "log")]


def refusal(server, steps, **definition):
    """The one fault for which the automation is refused, as `PATH: MESSAGE`."""
    __tracebackhide__ = True
    refused = problem(server.put("/v1/automations/unfit", {"steps": steps, **definition}), 422)
    assert len(refused["errors"]) == 1, refused["errors"]
    return "{path}: {message}".format(**refused["errors"][0])
