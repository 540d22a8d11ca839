"""What the tests of calls, state, `once_by` and changed approvals share."""

from support import PATIENCE, eventually, expect
from support.steps import write_step


def call(automation, given=None, wait=True, **beside):
    """The step `call`. `beside` holds the step's own keys, such as `timeout`."""
    spec = {"automation": automation, "with": given or {}, "wait": wait}
    return {"id": "call", "call": spec, **beside}


def pause_for(event="go"):
    return {"id": event, "wait": {"event": event}}


def to_end(server, name="job", stimulus=None):
    """Starts a run, and gives it once it has ended. A caller may be suspended on the way."""
    return server.finished(server.start_run(name, stimulus))


def run_to_end(server, steps, stimulus=None, **definition):
    server.save("job", steps=steps, **definition)
    return to_end(server, stimulus=stimulus)


def start_retry(server, run, **body):
    return expect(server.retry(run, **body), 200, 202)


def retry_to_end(server, run, **body):
    return server.finished(start_retry(server, run, **body))


def rehearse(server, name="job", stimulus=None):
    """Gives a dry run once it has ended."""
    path = f"/v1/automations/{name}/runs?dry_run=true&wait={PATIENCE}s"
    return server.finished(expect(server.post(path, stimulus), 200, 202))


def child_of(server, run):
    """The run that the step `call` has started, once its caller knows of it."""

    def known():
        entries = server.transcript(run, "child_started")
        return entries and entries[-1]["run_id"]

    child = eventually(known, what="a child")
    return server.get_run(child)


def bodies(receiver, path=None):
    return [one.json for one in receiver.calls(path)]


def charge(receiver, **beside):
    """A step that posts its item to `/charges`."""
    return write_step("charge", receiver.url + "/charges", "{{ item }}", **beside)


def over_lines(*steps, beside=None, **fields):
    """The step `loop`, an `each` over `stimulus.lines`. `fields` go inside the `each`."""
    spec = {"items": "{{ stimulus.lines }}", "steps": list(steps), **fields}
    return {"id": "loop", "each": spec, **(beside or {})}


def lines(*ids):
    """A stimulus for `over_lines`."""
    return {"lines": [{"id": one, "cents": 100 * one} for one in ids]}


def charged(receiver):
    return [body["id"] for body in bodies(receiver, "/charges")]


def once_keys(server, **params):
    """The status of each key of `job`."""
    found = server.items("/v1/automations/job/once-keys", **params)
    return {entry["key"]: entry["status"] for entry in found}


def warnings_of(run):
    return " ".join(warning["message"] for warning in run["warnings"])
