"""The types and choices of `inputs`, wherever values are given for them."""

from commands import as_json
from support import expect, problem
from support.model import tool, use
from support.steps import failure_of, gate, output_of

INPUTS = {
    "to": {"type": "email", "label": "Send to", "required": True},
    "due": {"type": "date"},
    "note": {"type": "text"},
    "days": {"type": "integer", "choices": [7, 30], "default": 30},
    "tags": {"type": "array", "choices": ["red", "blue"]},
    "scan": {"type": "file"},
}
GOOD = {"to": "zoë+tag@bücher.example", "due": "2028-02-29", "note": "a\nb", "tags": ["blue"]}
MISFITS = [
    ("to", "a@example.com, b@example.com", "one email address"),
    ("to", "Ann <a@example.com>", "one email address"),
    ("to", "a@example.com\nBcc: b@example.com", "one email address"),
    ("to", "a@example", "one email address"),
    ("due", "2027-02-29", "such as 2027-01-31"),
    ("due", "03/04/2027", "such as 2027-01-31"),
    ("note", 5, "of type text"),
    ("days", 8, "one of: 7, 30"),
    ("tags", ["red", "green"], "may hold only: red, blue"),
    ("scan", "scan.pdf", "of type file"),
]
ECHO = [{"id": "echo", "set": "{{ stimulus }}"}]


def test_a_run_by_hand_takes_what_fits_and_names_what_does_not(server):
    server.save("job", inputs=INPUTS, steps=ECHO)
    assert output_of(server.run("job", GOOD)) == {**GOOD, "days": 30}
    for name, value, cause in MISFITS:
        refusal = problem(server.post("/v1/automations/job/runs", {**GOOD, name: value}), 422)
        (error,) = refusal["errors"]
        assert error["path"] == name and cause in error["message"], error


def test_an_approval_and_a_call_check_them_alike(server):
    steps = [gate(inputs=INPUTS), {"id": "echo", "set": "{{ steps.gate.approval.inputs.due }}"}]
    run = server.run_steps(steps)
    approval = server.pending(run)
    assert approval["asks_for"]["to"]["label"] == "Send to"
    assert approval["asks_for"]["days"]["choices"] == [7, 30]
    for name, value, cause in MISFITS:
        refusal = problem(server.decide(approval, "approve", inputs={**GOOD, name: value}), 422)
        assert cause in refusal["errors"][0]["message"]
    server.approve(approval, inputs=GOOD)
    assert output_of(server.finished(run)) == "2028-02-29"

    server.save("child", inputs=INPUTS, steps=ECHO)
    call = {"id": "call", "call": {"automation": "child", "with": {**GOOD, "days": 8}}}
    assert "one of: 7, 30" in failure_of(server.finished(server.run_steps([call], name="caller")))


def test_a_model_is_offered_them_as_a_json_schema(server, model):
    model.save_to(server)
    model.says(use(tool("automation__child", GOOD)), "Done.")
    server.save("child", inputs=INPUTS, steps=ECHO)
    step = {"id": "ask", "agent": {"prompt": "Send it", "tools": ["automation:child"]}}
    output_of(server.finished(server.run_steps([step])))

    offered = model.calls()[0].json["tools"][0]["function"]["parameters"]["properties"]
    assert offered["to"] == {"type": "string", "format": "email", "title": "Send to"}
    assert offered["note"] == {"type": "string"}
    assert offered["days"]["enum"] == [7, 30]
    assert offered["tags"] == {"type": "array", "items": {"enum": ["red", "blue"]}}
    assert offered["scan"]["properties"]["size"] == {"type": "integer"}


def test_the_cli_gives_each_its_type(server):
    inputs = {**INPUTS, "size": {"choices": [1, "2"]}}
    server.save("job", inputs=inputs, steps=ECHO)
    given = ["to=a@example.com", "due=2027-01-31", "note=12", "days=7", "size=1"]
    run = as_json(server, "run", "job", *(f"--input={one}" for one in given))
    assert server.get_run(run)["stimulus"] == {
        "to": "a@example.com",
        "due": "2027-01-31",
        "note": "12",
        "days": 7,
        "size": 1,
    }


def test_choices_keep_their_spelling_and_wrong_ones_are_refused(server):
    def save(spec):
        text = f"inputs:\n  x: {spec}\nsteps: [{{id: done, set: 1}}]"
        return server.put_yaml("/v1/automations/job", text)

    saved = expect(save("{type: string, choices: [02134, 1.10]}"), 201)
    assert saved["stimulus"]["inputs"]["x"]["choices"] == ["02134", "1.10"]
    for spec, cause in {
        "{choices: []}": "1 to 1000 choices",
        "{choices: [a, a]}": "listed twice",
        "{choices: [a, null]}": "text or a number",
        "{type: integer, choices: [1, a]}": "of type integer",
        "{type: boolean, choices: [a]}": "has no `choices`",
        "{choices: [a, b], default: c}": "one of: a, b",
        "{type: date, default: tomorrow}": "such as 2027-01-31",
        "{type: file, default: a.pdf}": "has no `default`",
    }.items():
        (error,) = problem(save(spec), 422)["errors"]
        assert cause in error["message"] and error["line"] == 2, error
