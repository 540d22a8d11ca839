"""Short ways to write the steps that most tests need."""

QUICK_RETRY = {"attempts": 3, "backoff": "10ms"}


def read_step(step_id, url, **beside):
    """A GET. `beside` holds the step's own keys, such as `retry`."""
    return {"id": step_id, "http": {"method": "GET", "url": url}, **beside}


def write_step(step_id, url, json=None, **beside):
    """A POST of `json`."""
    return {"id": step_id, "http": {"method": "POST", "url": url, "json": json or {}}, **beside}


def gate(step_id="gate", **approval):
    return {"id": step_id, "approval": approval or True}


def failure_of(run, cause="step_error", step=None):
    """Asserts why a run failed, and returns the message."""
    __tracebackhide__ = True
    assert run["status"] == "failed", run
    assert run["error"]["cause"] == cause, run["error"]
    assert step in (None, run["error"]["step"]), run["error"]
    return run["error"]["message"]


def output_of(run):
    """Asserts that a run succeeded, and returns its output's value."""
    __tracebackhide__ = True
    assert run["status"] == "succeeded", f"the run is {run['status']}: {run['error']}"
    return run["output"]["value"]
