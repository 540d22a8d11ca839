"""Times the pages over 100,000 runs and a transcript of 5,000 entries. It is no test, and runs only
when it is named:

    tools/test --web tests/web/measure_pages.py --numprocesses 0 --capture no
"""

import json
import os
from contextlib import closing
from http.client import HTTPConnection
from statistics import median

import pytest

from support import at_once, eventually

RUNS, WAITING, SENDERS, ROUNDS = 100_000, 10_000, 16, 7

# In the page, so that the driver's own delays are not counted. It ends at the frame that shows it.
UNTIL_SHOWN = """
window.untilShown = (text) => new Promise((resolve) => {
  const look = () => document.querySelector("main")?.textContent.includes(text)
    ? resolve(performance.now()) : requestAnimationFrame(look);
  look();
});
window.loaded = untilShown(decodeURIComponent(location.hash.slice(1)));
"""

AFTER_INPUT = """async (element, [typed, text]) => {
  const start = performance.now();
  if (typed) Object.assign(element, {value: typed}).dispatchEvent(new Event("input"));
  else element.click();
  await untilShown(text);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


def start_runs(server, numbers):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        for number in numbers:
            headers = {"Authorization": f"Bearer {server.key}"}
            connection.request(
                "POST", "/v1/automations/bulk/runs", json.dumps({"n": number}), headers
            )
            reply = connection.getresponse()
            assert (reply.read() and reply.status) == 202


def fill(server):
    """The oldest run has failed, and the newest wait for approval. Gives the long run."""
    steps = [
        {"id": "oldest", "if": "stimulus.n == 0", "fail": "The oldest one"},
        {"id": "gate", "if": f"stimulus.n >= {RUNS - WAITING}", "approval": True},
    ]
    server.save("bulk", run_title="Order {{ stimulus.n }}", steps=steps)
    at_once(SENDERS, lambda first: start_runs(server, range(first, RUNS, SENDERS)))
    eventually(lambda: server.automation("bulk")["stats"]["runs"] == RUNS)
    each = {"items": "{{ stimulus }}", "steps": [{"id": "copy", "set": {"item": "{{ item }}"}}]}
    return server.run_steps([{"id": "loop", "each": each}], list(range(5000)), name="long")


@pytest.mark.timeout(1200)
def test_measure(make_visit, server):
    run = fill(server)
    long_run, total = f"/runs/{run['id']}", f"{len(server.transcript(run)):,}"
    visit = make_visit().sign_in(server)
    visit.context.add_init_script(UNTIL_SHOWN)

    def load(address, text):
        visit.page.goto("about:blank")
        visit.page.goto(f"{address}#{text}")
        return visit.page.evaluate("loaded")

    def act(address, text, label, typed, result):
        load(address, text)
        return visit.field(label).evaluate(AFTER_INPUT, [typed, result])

    cases = {
        "A page without data": lambda: load("/nowhere", "There is no such page"),
        "Automations": lambda: load("/automations", "100,000"),
        "Runs": lambda: load("/runs", "Order "),
        "An automation's page": lambda: load("/automations/bulk", "Order "),
        "The one failed run among them": lambda: load("/runs?status=failed", "The oldest one"),
        "Approvals": lambda: load("/approvals", "Approve step gate?"),
        "Cost": lambda: load("/cost", "Paid calls"),
        "Console": lambda: load("/console", "serves this page"),
        "The long run, first entries": lambda: load(long_run, "Run started"),
        "The long run, all entries": lambda: load(long_run, f"of {total}"),
        "Jump to its end": lambda: act(
            long_run, f"of {total}", "Last entries", "", "Run succeeded"
        ),
        "Search it": lambda: act(
            long_run, f"of {total}", "Search the transcript", "[4321]", "loop[4321]"
        ),
    }
    print(f"\n{RUNS:,} runs, {WAITING:,} of them waiting; {total} entries; {ROUNDS} rounds")
    # The cases take turns, so that a busy spell of the machine slows them alike.
    rounds = [
        [(case(), visit.page.locator("body *").count()) for case in cases.values()]
        for _ in range(ROUNDS)
    ]
    for name, results in zip(cases, zip(*rounds, strict=True), strict=True):
        times, sizes = zip(*results, strict=True)
        print(f"{name:32} {median(times):5.0f} ms, most {max(times):5.0f}, {max(sizes)} elements")
    print(f"Load average: {os.getloadavg()[0]:.1f}")
