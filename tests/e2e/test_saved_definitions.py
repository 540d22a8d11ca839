"""Definitions as editors and people really save them."""

import json

import pytest
import yaml

from support import expect, problem
from triggers import Hook

CLEAN = """\
name: report
title: Größe
stimulus:
  type: schedule
  cron: "0 9 29 2 *"
  timezone: Europe/Dublin
steps:
  - id: first
    retry: {attempts: 2, backoff: 5s}
    set: |
      one
      two
  - id: second
    retry: {attempts: 2, backoff: 5s}
    set: "{{ steps.first.output }}"
"""
RETRY = "retry: {attempts: 2, backoff: 5s}"
ANCHORED = CLEAN.replace(RETRY, "retry: &twice {backoff: 5s, attempts: 2}", 1)
AS_JSON = json.dumps(yaml.safe_load(CLEAN), indent="\t")
SAME = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "a byte-order mark": "\ufeff" + CLEAN,
    "a mark, a comment and CRLF": ("\ufeff# Report\n" + CLEAN).replace("\n", "\r\n"),
    "comments": CLEAN.replace("steps:", "\n# What it does\nsteps: # {{ two }} of them"),
    "an anchor": ANCHORED.replace(RETRY, "retry: *twice"),
    "a merge key": ANCHORED.replace(RETRY, "retry: {<<: *twice}"),
    "document markers": f"---\n{CLEAN}...\n",
    "empty documents around it": f"# Heading\n---\n---\n{CLEAN}---\n# Nothing more\n",
    "no last line break": CLEAN.rstrip(),
    "a zone in lower case": CLEAN.replace("Europe/Dublin", "europe/dublin"),
    "a zone in upper case": CLEAN.replace("Europe/Dublin", "EUROPE/DUBLIN"),
    "an unquoted cron that YAML allows": CLEAN.replace('"0 9 29 2 *"', "0 9 29 2 *"),
    "JSON with tabs": AS_JSON,
    "JSON with a mark and CRLF": "\ufeff" + AS_JSON.replace("\n", "\r\n"),
}
UNQUOTED = {
    "every minute": ('"0 9 29 2 *"', "* * * * *", 5),
    "a stepped cron": ('"0 9 29 2 *"', "*/5 * * * *", 5),
    "a macro": ('"0 9 29 2 *"', "@daily", 5),
    "a template": ('"{{ steps.first.output }}"', "{{ steps.first.output }}", 15),
    "a template and text": ('"{{ steps.first.output }}"', "{{ stimulus.a }} and more", 15),
}
PATH = "/v1/automations/report"


def saved_file(server, text, name="report.yaml"):
    path = server.home / name
    path.write_bytes(text.encode())
    return path


def versions(server):
    return server.items(f"{PATH}/versions")


def test_every_way_of_saving_it_gives_the_same_automation(server):
    def warnings(view):
        return [(warning["path"], warning["message"]) for warning in view["warnings"]]

    clean = expect(server.put_yaml(PATH, CLEAN), 201)
    first = versions(server)
    assert server.run("report")["output"]["value"] == "one\ntwo\n"

    for name, text in SAME.items():
        assert text != CLEAN, name
        assert warnings(expect(server.put_yaml(PATH, text), 200)) == warnings(clean), name
        assert versions(server) == first, name
        server.cli("apply", "-f", saved_file(server, text))
        assert versions(server) == first, name


def test_the_content_type_of_a_definition_does_not_matter(server):
    expect(server.put_yaml(PATH, CLEAN), 201)
    labels = ["Application/YAML; Charset=UTF-8", "text/yaml", "application/x-www-form-urlencoded"]
    for label in [*labels, None]:
        reply = server.put_yaml(PATH, CLEAN, headers={"Content-Type": label})
        assert expect(reply, 200)["version"] == 1, label


def test_header_names_in_a_definition_match_in_any_letter_case(server, receiver):
    http = {
        "method": "POST",
        "url": receiver.url,
        "headers": {"content-TYPE": "application/vnd.api+json"},
        "json": ['{{ trigger.headers["x-tenant"] }}', '{{ trigger.headers["X-Tenant"] }}'],
    }
    steps = [{"id": "send", "if": 'trigger.headers["X-TENANT"] == "acme"', "http": http}]
    run = Hook(server, beside={"steps": steps}).run({}, {"x-TeNaNt": "acme"})
    server.wait_for(run, "succeeded")

    (call,) = receiver.calls()
    assert call.json == ["acme", "acme"]
    assert call.headers.get_all("Content-Type") == ["application/vnd.api+json"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_what_needs_quotes_is_told_so_with_its_line(server, ending):
    for name, (quoted, bare, line) in UNQUOTED.items():
        text = CLEAN.replace(quoted, bare).replace("\n", ending)
        (fault,) = problem(server.put_yaml(PATH, text), 422)["errors"]
        assert "quote" in fault["message"].lower(), name
        assert fault["line"] == line, name

        done = server.cli("apply", "-f", saved_file(server, text), check=False)
        assert done.returncode != 0, name
        assert "quote" in done.stderr.lower(), name
        assert f"report.yaml:{line}" in done.stderr, name
    assert server.items("/v1/automations") == []


def test_several_documents_are_applied_together_or_not_at_all(server):
    second = CLEAN.replace("name: report", "name: second")
    text = f"\ufeff{second}---\n{CLEAN}".replace("\n", "\r\n")
    assert "reeve apply" in json.dumps(problem(server.put_yaml(PATH, text), 422))

    broken = f"{text}---\r\nname: third\r\nstimulas: {{}}\r\n"
    done = server.cli("apply", "-f", saved_file(server, broken), check=False)
    assert done.returncode != 0
    assert "report.yaml:34" in done.stderr
    assert "stimulus" in done.stderr
    assert server.items("/v1/automations") == []

    server.cli("apply", "-f", saved_file(server, text))
    assert {view["name"] for view in server.items("/v1/automations")} == {"report", "second"}
    assert expect(server.put_yaml(PATH, CLEAN), 200)["version"] == 1


def test_aliases_that_multiply_or_loop_are_refused(server):
    levels = [f"      - &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]" for n in range(12)]
    multiplying = "\n".join(["steps:", "  - id: a", "    set:", "      - &l0 text", *levels])
    assert "1 MB" in json.dumps(problem(server.put_yaml(PATH, multiplying), 422))
    problem(server.put_yaml(PATH, "steps: &loop [*loop]"), 422)
