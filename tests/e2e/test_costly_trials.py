"""Trying a filter or a definition takes bounded memory and time, and holds nobody else up."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import at_once, expect, problem
from support.caps import MEGABYTE, highest_peak
from support.steps import output_of

# RE2 writes each of these out, to gigabytes, before it looks at its own limit.
HUGE_PATTERNS = {"classes": r"\pL" * 52_000, "repeats": "a{0,999}b{0,999}" * 13_000}
# On random letters, this meets a new state at nearly every one.
RESTLESS = 't matches "a[ab]{20}c"'


def letters(count):
    return "".join(random.Random(1).choices("ab", k=count))


@pytest.mark.parametrize("kind", HUGE_PATTERNS)
def test_a_huge_pattern_is_refused_before_it_is_compiled(capped_server, kind):
    server, pattern = capped_server, HUGE_PATTERNS[kind]
    before = highest_peak(server)
    trial = {"filter": f't matches "{pattern}"'}
    replies = at_once(4, lambda _: server.post("/v1/filters/test", trial))
    schema = {"type": "string", "pattern": pattern}
    for step in (
        {"id": "one", "set": 1, "if": f'stimulus.t matches "{pattern}"'},
        {"id": "one", "agent": {"prompt": "Go", "output_schema": schema}},
    ):
        replies.append(server.put("/v1/automations/job?dry_run=true", {"steps": [step]}))
    for reply in replies:
        assert "250000 parts" in problem(reply, 422)["errors"][0]["message"]
    assert highest_peak(server) < before + 100 * MEGABYTE


def test_a_small_definition_cannot_keep_much_memory_in_its_patterns(capped_server):
    steps = [{"id": f"s{n}", "set": 1, "if": r'stimulus.t matches "\pL{8}"'} for n in range(500)]
    refused = problem(capped_server.put("/v1/automations/job", {"steps": steps}), 422)
    assert "32 MB" in refused["errors"][0]["message"]
    capped_server.save("job", steps=steps[:10])


def test_four_costly_trials_end_at_their_limit_while_others_go_on(capped_server):
    server = capped_server
    server.save("job", steps=[{"id": "one", "set": 1}])
    before = highest_peak(server)
    trial = {"filter": " or ".join([RESTLESS] * 1000), "payload": {"t": letters(180_000)}}
    with ThreadPoolExecutor(4) as pool:
        trials = [pool.submit(server.post, "/v1/filters/test", trial) for _ in range(4)]
        for _ in range(5):
            assert output_of(server.get_run(server.run("job"))) == 1
            assert expect(server.post("/v1/filters/test", {"filter": "true"}), 200)["matches"]
        assert not any(one.done() for one in trials)
    for one in trials:
        assert "5 seconds" in problem(one.result(), 413)["detail"]
    assert highest_peak(server) < before + 100 * MEGABYTE


def test_a_saved_filter_keeps_little_of_what_it_has_matched(capped_server):
    server = capped_server
    tests = " or ".join([RESTLESS.replace("t ", "stimulus.t ", 1)] * 60)
    server.save("job", steps=[{"id": "one", "set": 1, "if": tests}])
    before = highest_peak(server)
    for count in (15_000, 17_000):
        assert server.run("job", {"t": letters(count)})["steps"][0]["status"] == "skipped"
        assert output_of(server.run("job", {"t": letters(count) + "a" * 21 + "c"})) == 1
    assert highest_peak(server) < before + 60 * MEGABYTE
