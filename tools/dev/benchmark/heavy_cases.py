"""The heavy cases of `neighbours`. Each saves what it needs, and gives the work to be measured."""

import hashlib
import hmac
import json
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from .client import expect, in_bulk
from .heavy_service import rows_of, text_of
from .heavy_work import HEAVY, Request, Requests, Runs
from .provider import Provider
from .reeve import Reeve
from .setting import Setting

SECRET = "a secret for the benchmark"
# How long work that may never end is watched before it is cancelled.
WATCHED_SECONDS = 8


@dataclass
class Scene:
    setting: Setting
    service_url: str
    provider: Provider

    @property
    def reeve(self) -> Reeve:
        return self.setting.reeve

    def get(self, file: str) -> dict[str, object]:
        return {"id": "get", "http": {"url": f"{self.service_url}/{file}"}}

    def endless_runs(self, count: int) -> Runs:
        seconds = max(1, WATCHED_SECONDS * min(1, self.setting.scale))
        return Runs(self.reeve, count, is_ordinary=False, seconds=seconds)


def served_files(setting: Setting) -> dict[str, bytes]:
    return {
        "rows.json": rows_of(setting.scaled(21_000_000)),
        "text.txt": text_of(setting.scaled(5_000_000)),
        "output.txt": text_of(setting.scaled(20_000_000)),
        "tiny.json": b'{"ok":true}',
    }


def output(step: str, path: str = "") -> str:
    return f"{{{{ steps.{step}.output{path} }}}}"


def each(name: str, items: int, concurrency: int, step: object) -> object:
    loop = {"items": list(range(items)), "concurrency": concurrency, "steps": [step]}
    return {"id": name, "each": loop}


def multiply(scene: Scene) -> Runs:
    """A list grows tenfold six times, to 22 MB. The rest of the 8 KB are steps that copy it."""
    steps: list[object] = [{"id": "s0", "set": [0] * scene.setting.scaled(10)}]
    while len(json.dumps(steps)) < 8000:
        copies = 10 if len(steps) <= 6 else 1
        steps.append({"id": f"s{len(steps)}", "set": [output(f"s{len(steps) - 1}")] * copies})
    scene.reeve.save(HEAVY, steps=steps, output="done")
    return scene.endless_runs(1)


def save_fifty_steps(scene: Scene, file: str, value: Callable[[int], object]) -> Runs:
    first = {"id": "s0", "set": {"rows": output("get", ".body")}}
    others = ({"id": f"s{number}", "set": value(number)} for number in range(1, 50))
    scene.reeve.save(HEAVY, steps=[scene.get(file), first, *others], output="done")
    return Runs(scene.reeve)


def passed_whole(number: int) -> object:
    return output(f"s{number - 1}")


def passed(scene: Scene) -> Runs:
    return save_fifty_steps(scene, "rows.json", passed_whole)


def wrapped(scene: Scene) -> Runs:
    return save_fifty_steps(
        scene, "rows.json", lambda n: {"step": n, "rows": output(f"s{n - 1}", ".rows")}
    )


def downloads(scene: Scene) -> Runs:
    scene.reeve.save(HEAVY, steps=[each("all", 100, 100, scene.get("rows.json"))], output="done")
    return Runs(scene.reeve)


def matches(scene: Scene) -> Runs:
    tests = (f'steps.get.output.body matches "[a-f]+[0-9 ]{{9}}[g-z]{n}"' for n in range(200))
    search = {"id": "search", "if": " or ".join(tests), "set": True}
    scene.reeve.save(HEAVY, steps=[scene.get("text.txt"), each("all", 1000, 1, search)])
    return scene.endless_runs(2)


def view(scene: Scene) -> Requests:
    run = save_fifty_steps(scene, "output.txt", passed_whole)
    expect(run.carry_out().words, "succeeded")
    return Requests(scene.reeve, [Request("GET", f"/v1/runs/{run.latest()[0]['id']}")])


def trials(scene: Scene) -> Requests:
    """Each of 200 short patterns goes through thousands of states on the payload's text."""
    tests = (f't matches "[a-q][^u-z]{{13}}x{n}"' for n in range(200))
    payload = {"t": text_of(scene.setting.scaled(201_000)).decode()}
    body = json.dumps({"filter": " or ".join(tests), "payload": payload}).encode()
    return Requests(scene.reeve, [Request("POST", "/v1/filters/test", body)] * 4, [200, 413, 422])


def hung(scene: Scene) -> Runs:
    inner = each("inner", scene.setting.scaled(100), 100, {**scene.get("never"), "timeout": "10m"})
    scene.reeve.save(HEAVY, steps=[each("outer", 10, 10, inner)])
    return scene.endless_runs(22)


def sleeps(scene: Scene) -> Runs:
    scene.reeve.save(HEAVY, steps=[{"id": "rest", "shell": {"run": "sleep 600"}}])
    return scene.endless_runs(16)


def capped(scene: Scene) -> Runs:
    scene.provider.save_to(scene.reeve, default="quick")
    scene.reeve.client.call("PATCH", "/v1/workspace", {"monthly_usd": 10})
    scene.reeve.save(HEAVY, prompt="Check this order.")
    return Runs(scene.reeve, 60)


def event_for_listeners(scene: Scene, size: int, secret: str) -> Request:
    """Saves 500 listeners whose filters read the event and turn it down."""
    reeve = scene.reeve
    github = {"type": "github", "base_url": scene.service_url, "token": "a token"}
    connector = reeve.client.call(
        "PUT", "/v1/connectors/github", {"name": "github", "signing_secret": SECRET, **github}
    )

    def listen(number: int) -> None:
        stimulus = {"type": "event", "connector": "github", "filter": f"number == {number}"}
        reeve.save(f"listener-{number}", stimulus=stimulus, steps=[{"id": "note", "set": 1}])

    in_bulk(listen, scene.setting.scaled(500))
    body = b'{"action":"opened","number":-1,"rows":%b}' % rows_of(scene.setting.scaled(size))
    headers = {
        "X-GitHub-Event": "pull_request",
        "X-GitHub-Delivery": "the only one",
        "X-Hub-Signature-256": "sha256=" + hmac.digest(secret.encode(), body, hashlib.sha256).hex(),
    }
    return Request("POST", urlsplit(connector["events_url"]).path, body, headers)


def event(scene: Scene) -> Requests:
    return Requests(scene.reeve, [event_for_listeners(scene, 1_000_000, SECRET)])


def forged(scene: Scene) -> Requests:
    return Requests(scene.reeve, [event_for_listeners(scene, 20_000_000, "another")], [401])


@dataclass(frozen=True)
class Case:
    prepare: Callable[[Scene], Runs | Requests]
    # Where the case fills a pool of calls or commands, the neighbour's runs need that pool too.
    neighbour: str = "steps"


CASES = {
    case.prepare.__name__: case
    for case in (
        Case(multiply),
        Case(passed),
        Case(wrapped),
        Case(downloads, "call"),
        Case(matches),
        Case(view),
        Case(trials),
        Case(hung, "call"),
        Case(sleeps, "command"),
        Case(capped),
        Case(event),
        Case(forged),
    )
}
