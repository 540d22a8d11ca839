"""A small client for Reeve's HTTP API. The named helpers assert success and return JSON."""

import threading

import requests

from .waiting import PATIENCE, eventually

ENDED = ("succeeded", "failed", "cancelled")


def expect(response, *statuses):
    """Asserts that the reply has one of the statuses, and returns its JSON body, if any."""
    __tracebackhide__ = True
    assert response.status_code in statuses, (
        f"{response.request.method} {response.request.path_url} gave {response.status_code},"
        f" not {statuses}: {response.text[:2000]}"
    )
    return response.json() if response.content else None


def problem(response, status):
    """Asserts that the reply is an RFC 9457 problem with this status, and returns it."""
    __tracebackhide__ = True
    body = expect(response, status)
    assert response.headers["Content-Type"].startswith("application/problem+json")
    assert body["status"] == status
    assert body["type"] and body["title"] and body["detail"], body
    return body


def step_of(run, step_id):
    """The step of a whole run that has this id."""
    found = [step for step in run["steps"] if step["id"] == step_id]
    assert len(found) == 1, f"no single step {step_id!r} in {run['steps']}"
    return found[0]


class Api:
    """Talks to `self.url` with `self.key`. Safe to use from several threads."""

    def __init__(self):
        self.url = None
        self.key = None
        self._local = threading.local()

    def forget_connections(self):
        self._local = threading.local()

    def locate(self, target):
        """The URL to which a request for this path or URL goes."""
        return self.url + target if target.startswith("/") or not target else target

    def request(self, method, path, *, key=True, headers=None, timeout=2 * PATIENCE, **options):
        """Sends any request. `key` is True for the owner's, None for none, or a bearer token."""
        local = self._local
        if not hasattr(local, "session"):
            local.session = requests.Session()
            local.session.trust_env = False  # A proxy setting must not divert loopback calls.
        token = self.key if key is True else key
        sent = {"Authorization": f"Bearer {token}"} if token else {}
        sent.update(headers or {})
        url = self.locate(path)
        return local.session.request(method, url, headers=sent, timeout=timeout, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, json=None, **options):
        return self.request("POST", path, json=json, **options)

    def put(self, path, json=None, **options):
        return self.request("PUT", path, json=json, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)

    def read(self, path, **params):
        """The body of a GET that must give 200."""
        return expect(self.get(path, params=params), 200)

    def items(self, path, **params):
        """Every item of a list, across all its pages."""
        params.setdefault("limit", 1000)
        found = []
        while True:
            page = self.read(path, **params)
            found += page["items"]
            if page["next_cursor"] is None:
                return found
            params["cursor"] = page["next_cursor"]

    # Definitions

    def save(self, name, kind="automations", /, **definition):
        """Saves a definition given as keywords, and returns its view."""
        return expect(self.put(f"/v1/{kind}/{name}", {"name": name, **definition}), 200, 201)

    def put_yaml(self, path, text, **options):
        headers = {"Content-Type": "application/yaml", **options.pop("headers", {})}
        return self.put(path, data=text.encode(), headers=headers, **options)

    def save_secret(self, name, value, shared=False):
        return expect(self.put(f"/v1/secrets/{name}", {"value": value, "shared": shared}), 200, 201)

    def automation(self, name):
        return self.read(f"/v1/automations/{name}")

    # Webhooks

    def webhook(self, name):
        """The automation's `{endpoint, token, url, curl}`."""
        return self.read(f"/v1/automations/{name}/webhook")

    def deliver(self, token, json=None, **options):
        """Sends a delivery through the bearer door, and returns the raw reply."""
        return self.post("/hooks", json, key=token, **options)

    def deliveries(self, name, **params):
        return self.items(f"/v1/automations/{name}/deliveries", **params)

    # Runs

    def start_run(self, name, stimulus=None):
        """Starts a run and returns it at once."""
        return expect(self.post(f"/v1/automations/{name}/runs", stimulus), 202)

    def run(self, name, stimulus=None):
        """Starts a run and returns it once it has ended or is suspended."""
        path = f"/v1/automations/{name}/runs?wait={PATIENCE}s"
        return expect(self.post(path, stimulus), 200, 202)

    def run_steps(self, steps, stimulus=None, name="job", **definition):
        """Saves an automation with these steps, and does as `run`."""
        self.save(name, steps=steps, **definition)
        return self.run(name, stimulus)

    def get_run(self, run):
        """The run as it is now. Here and below, `run` is a run or its id."""
        return self.read(f"/v1/runs/{_id(run)}")

    def runs(self, automation=None, **params):
        return self.items("/v1/runs", automation=automation, **params)

    def wait_for(self, run, *statuses):
        """The run, once it has one of the statuses. Fails at once if it ends in another."""
        __tracebackhide__ = True

        def settled():
            now = self.get_run(run)
            assert now["status"] in statuses + ENDED, f"the run is {now['status']}"
            return now

        now = eventually(settled, what=" or ".join(statuses))
        assert now["status"] in statuses, f"the run is {now['status']}: {now['error']}"
        return now

    def finished(self, run):
        """The run, once it has ended in any way."""
        return self.wait_for(run, *ENDED)

    def transcript(self, run, entry_type=None):
        entries = self.items(f"/v1/runs/{_id(run)}/transcript")
        return [entry for entry in entries if entry_type in (None, entry["type"])]

    def cancel(self, run):
        return self.post(f"/v1/runs/{_id(run)}/cancel")

    def retry(self, run, **body):
        return self.post(f"/v1/runs/{_id(run)}/retry?wait={PATIENCE}s", body)

    def send_event(self, run, name, payload=None):
        return self.post(f"/v1/runs/{_id(run)}/events/{name}", payload)

    # Approvals

    def approvals(self, **params):
        return self.items("/v1/approvals", **params)

    def pending(self, run):
        """The run's pending approval, once it has exactly one."""

        def single():
            found = self.approvals(run=_id(run), status="pending")
            assert len(found) == 1, f"{len(found)} are pending"
            return found[0]

        return eventually(single, what="a pending approval")

    def decide(self, approval, verb, **body):
        """Sends `approve` or `reject`, and returns the raw reply."""
        return self.post(f"/v1/approvals/{_id(approval)}/{verb}", body)

    def approve(self, approval, **body):
        return expect(self.decide(approval, "approve", **body), 200)

    def reject(self, approval, **body):
        return expect(self.decide(approval, "reject", **body), 200)


def _id(resource):
    return resource if isinstance(resource, str) else resource["id"]
