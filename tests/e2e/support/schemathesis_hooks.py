"""Steers Schemathesis to things that exist, and away from what would end its own test.

It runs in Schemathesis's process, in a folder that holds `plan.json`.
"""

import json
import re
import zlib
from pathlib import Path

import schemathesis

PLAN = json.loads(Path("plan.json").read_text())
FOR_OPERATOR = ("/v1/admin/", "/v1/workspaces", "/metrics")
LONG_WAIT = re.compile(r"[\d.]+(s|m)(\d.*)?")


def starts_a_command(body):
    return re.search(r"\b(command|shell)\b", repr(body))


def steered(generated, choices, salt, always=False):
    """Three times in four, a generated value gives way to a real one."""
    pick = zlib.crc32(ascii((generated, salt)).encode())
    return choices[pick // 4 % len(choices)] if pick % 4 or always else generated


def steer_path(case, salt):
    operation = f"{case.method.upper()} {case.path}"
    fitting = (names for pattern, names in PLAN["names"].items() if re.match(pattern, operation))
    for parameter, choices in next(fitting, {}).items():
        generated = case.path_parameters.get(parameter)
        always = generated in PLAN["needed"] or case.path.endswith(("/stream", "/tools"))
        case.path_parameters[parameter] = steered(generated, choices, salt, always)


def with_real_fields(value, salt, key=None):
    if isinstance(value, dict):
        return {name: with_real_fields(inner, salt, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [with_real_fields(inner, salt, key) for inner in value]
    if isinstance(value, str) and key in PLAN["fields"]:
        return steered(value, PLAN["fields"][key], salt)
    return value


def grafted(case, salt):
    """A whole generated definition is seldom valid, so often one key of it goes on a valid one."""
    stock = PLAN["stocks"].get(case.path)
    if not stock or not isinstance(case.body, dict):
        return case.body
    grafts = [stock | {key: value} for key, value in case.body.items()]
    return steered(case.body, grafts or [stock], salt)


@schemathesis.hook
def before_call(context, case, kwargs):
    salt = ascii((case.path_parameters, case.query, case.body))
    steer_path(case, salt)
    case.query = with_real_fields(case.query, salt)
    case.body = {} if starts_a_command(case.body) else with_real_fields(grafted(case, salt), salt)
    if case.query and LONG_WAIT.fullmatch(str(case.query.get("wait"))):
        case.query["wait"] = "20ms"
    caller = "operator" if case.path.startswith(FOR_OPERATOR) else "owner"
    key = PLAN["keys"][{"/hooks": "webhook", "/mcp/{name}": "served"}.get(case.path, caller)]
    if case.path.startswith("/chats/"):
        case.headers["Cookie"] = PLAN["keys"]["visitor"]
    case.headers["Authorization"] = f"Bearer {key}"


@schemathesis.hook
def after_call(context, case, response):
    with Path("replies.txt").open("a") as replies:
        print(case.method.lower(), case.path, response.status_code, file=replies)
