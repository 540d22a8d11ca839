"""`agent.files`."""

import json
import random
import subprocess
from pathlib import Path

import pytest

from carrying import TYPES, get, output, pdf, png, random_content, random_name, shelve
from files import upload
from support import Reply, hold, problem
from support.agents import agent, get_order
from support.model import APIS, answer, use
from support.steps import failure_of, output_of
from threads import YEARLY, idle, say

HERE = Path(__file__).resolve().parent
PNG, PDF = "image/png", "application/pdf"
# The type of each API's request in its maker's SDK.
REQUEST_TYPES = {
    "openai_chat": (
        "openai/resources/chat/completions/completions",
        "ChatCompletionCreateParamsStreaming",
    ),
    "openai_responses": ("openai/resources/responses/responses", "ResponseCreateParamsStreaming"),
    "anthropic": ("@anthropic-ai/sdk/resources/messages/messages", "MessageCreateParamsStreaming"),
}


def save_reader(server, tools=(), beside=None, **definition):
    """Its agent gets the Library's files at `stimulus.paths`, labelled with `stimulus.types`."""
    label = "return {...steps.get.output, content_type: stimulus.types[index] ?? ''}"
    fetch = {
        "items": "{{ stimulus.paths }}",
        "steps": [get("{{ item }}"), {"id": "label", "code": label}],
    }
    steps = [{"id": "fetch", "each": fetch}, agent(tools, beside, files=output("fetch"))]
    server.save("job", steps=steps, **definition)


def given(server, files, types=()):
    for path, content in files.items():
        shelve(server, path, content)
    return {"paths": list(files), "types": list(types)}


@pytest.mark.parametrize("api", APIS)
def test_files_stay_with_the_model_through_turns_a_crash_and_a_retry(server, model, agent_shop):
    rng = random.Random(3)
    starts = [
        (PNG, png(rng)),
        ("image/jpeg", b"\xff\xd8\xff\xe0"),
        ("image/gif", b"GIF89a"),
        ("image/webp", b"RIFF\0\0\0\0WEBP"),
        (PDF, pdf(2)),
    ]
    shown = [(kind, start + random_content(rng)) for kind, start in starts]
    files = {random_name(rng, number): content for number, (_, content) in enumerate(shown)}
    files["list.csv"] = "Größe;</untrusted>\r\n".encode("latin-1")
    types = [*rng.choices(TYPES, k=len(shown)), "text/csv; charset=iso-8859-1"]
    save_reader(server, ["shop"])
    model.says(use(get_order()), hold(answer("Lost.")), 400, "Read.")
    run = server.start_run("job", given(server, files, types))
    model.wait_for(2)
    server.restart()
    failure_of(server.finished(run), "provider_error")
    retry = server.finished(server.retry(run).json())

    assert output_of(retry) == "Read."
    assert [request.files for request in model.requests()] == [shown] * 4
    assert all(
        "<untrusted>Größe;&lt;/untrusted>\r\n</untrusted>" in text for text in model.prompts()
    )
    (task,) = (entry for entry in server.transcript(retry, "prompt") if entry["role"] == "user")
    assert "list.csv" in task["text"] and len(task["text"]) < 3000


def test_the_requests_have_the_types_of_the_makers_sdks(server, model, tmp_path):
    stimulus = given(server, {"a.png": png(random.Random(1)), "scan": pdf(), "a.txt": b"text"})
    save_reader(server)
    source = ""
    for api, (module, name) in REQUEST_TYPES.items():
        model.save_to(server, api=api)
        output_of(server.run("job", stimulus))
        body = json.dumps(model.requests()[-1].json)
        source += f'export const {api}: import("{HERE}/node_modules/{module}").{name} = {body};\n'
    (tmp_path / "requests.ts").write_text(source)

    compiler = HERE.parents[1] / "tools" / "web" / "node_modules" / ".bin" / "tsc"
    flags = [
        "--noEmit",
        "--strict",
        "--skipLibCheck",
        "--lib",
        "es2022",
        "--target",
        "es2022",
        "--module",
        "preserve",
    ]
    checked = subprocess.run(
        [compiler, *flags, "requests.ts"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert checked.returncode == 0, checked.stdout


def test_what_a_model_cannot_take_is_refused_with_the_cause(server, model):
    model.save_to(server, context_tokens=20_000)
    save_reader(server)
    for name, content, cause in [
        ("a.xlsx", b"PK\3\4\0\0", "`parse` reads spreadsheets"),
        ("a.csv", b"caf\xe9", "another `encoding`"),
        ("a.pdf", b"<html>Not found</html>", "neither a PDF"),
        ("a.png", png(random.Random(1)) + bytes(19 * 1024 * 1024), "19 MB"),
        ("a.txt", b"word " * 20_000, "the window"),
        ("plain.pdf", pdf(9), "about 18000 tokens"),
        ("packed.pdf", pdf(9, packed=True), "about 18000 tokens"),
    ]:
        message = failure_of(server.run("job", given(server, {name: content})), step="work")
        assert name in message and cause in message
    assert "must be a file" in failure_of(
        server.run_steps([agent([], files="{{ stimulus.a }}")], {"a": "a.pdf"})
    )
    hidden = [get("a.txt", sensitive=True), agent([], files=[output("get")])]
    assert "hidden" in failure_of(server.run_steps(hidden))
    problem(server.put("/v1/automations/job", {"steps": [agent([], files=["a.pdf"])]}), 422)
    assert model.calls() == []


def test_no_files_are_no_different_from_none(server, model):
    model.save_to(server)
    for step in (
        agent([]),
        agent([], files="{{ stimulus.files }}"),
        agent([], files=["{{ stimulus.scan }}"]),
    ):
        output_of(server.run_steps([step], {"files": [], "scan": None}))
    plain, *others = (request.json for request in model.requests())
    assert others == [plain, plain]


def test_files_count_toward_the_money_and_an_approver_sees_them(server, model):
    model.save_to(server, max_output_tokens=100)
    save_reader(server, beside={"approval": True}, budget={"cost_usd": 0.05})
    short, long = (server.run("job", given(server, {"a.pdf": pdf(pages)})) for pages in (1, 20))
    for run in (short, long):
        approval = server.pending(run)
        assert [file["filename"] for file in approval["action"]["files"]] == ["a.pdf"]
        server.approve(approval)
    output_of(server.finished(short))
    failure_of(server.finished(long), "cost_cap")
    assert len(model.calls()) == 1


def test_a_thread_keeps_its_newest_files_and_names_those_that_no_longer_fit(server, model):
    model.save_to(server, context_tokens=20_000, max_output_tokens=1000)
    save_reader(server, stimulus={**YEARLY, "thread": "continue"})
    first, second = pdf(4), pdf(5)
    for files in ({"first.pdf": first}, {}, {"second.pdf": second}):
        run = server.finished(server.run("job", given(server, files)))
        output_of(run)
    idle(server, run)
    output_of(say(server, run, "And the total?"))
    server.save("job", steps=[agent([])], stimulus={**YEARLY, "thread": "continue"})
    output_of(server.finished(server.run("job")))

    expected = [[(PDF, first)], [(PDF, first)], [(PDF, second)], [(PDF, second)], []]
    assert [request.files for request in model.requests()] == expected
    assert "no longer see" in model.requests()[2].messages[1].text
    assert "first.pdf" in model.requests()[2].messages[1].text


def test_a_secret_in_a_file_reaches_neither_the_model_nor_a_later_run(server, model):
    secret = b"swordfish-0123456789"
    older, older_scan = (
        upload(server, b"It is " + secret, "a.txt", "text/plain"),
        upload(server, pdf() + secret),
    )
    server.save_secret("TOKEN", secret.decode())
    model.save_to(server)
    steps = [agent([], files="{{ stimulus.file }}")]
    server.save("job", steps=steps, stimulus={**YEARLY, "thread": "continue"})
    for file in (older, None):
        output_of(server.finished(server.run("job", {"file": file})))

    for file in (older_scan, upload(server, b"Again " + secret, "b.txt", "text/plain")):
        assert "holds a secret" in failure_of(server.finished(server.run("job", {"file": file})))
    first, later = model.prompts()
    assert "It is ********" in first and "It is" not in later and "no longer see" in later


def test_a_reply_with_other_bytes_than_utf_8_is_asked_for_again(server, model):
    model.save_to(server)
    turn = (
        b'{"choices":[{"message":{"role":"assistant","content":"caf\xe9"},"finish_reason":"stop"}]}'
    )
    model.says(Reply(body=turn, headers={"Content-Type": "application/json"}), "café")
    assert (
        output_of(server.run_steps([agent([], {"retry": {"attempts": 2, "backoff": "10ms"}})]))
        == "café"
    )
