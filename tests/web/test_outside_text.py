"""What comes from outside stays text, loads nothing, and keeps its digits."""

import pytest
from playwright.sync_api import expect

from support import Reply
from support import expect as expect_status
from watchers import finish, start_watcher

MARKUP = "<img src=x onerror=ran=1><script>ran=1</script><b id=injected>bold</b>"
LARGEST, SMALLEST, ODD = 2**64 - 1, -(2**63), 2**53 + 1


def stays_text(visit, place=None):
    __tracebackhide__ = True
    expect(place or visit.page.get_by_role("main")).to_contain_text(MARKUP)
    visit.settle()
    assert visit.page.locator("#injected, body img, body script").count() == 0
    assert not visit.page.evaluate("'ran' in window")


def test_markup_in_a_payload_a_title_and_an_answer(visit, server, model):
    model.says(f"# Heading\n\n{MARKUP}")
    steps = [
        {"id": "think", "agent": {"prompt": "Think."}},
        {
            "id": "ask",
            "approval": {"message": "{{ stimulus.text }}"},
            "set": "{{ steps.think.output }}",
        },
    ]
    server.save(
        "job",
        title=MARKUP,
        run_title="{{ stimulus.text }}",
        stimulus={"type": "webhook"},
        steps=steps,
    )
    server.deliver(server.webhook("job")["token"], {"text": MARKUP})
    run = server.wait_for(server.deliveries("job")[0]["run_id"], "awaiting_approval")

    for address in (
        "/automations",
        "/automations/job",
        "/edit/automation/job",
        "/runs",
        "/approvals",
    ):
        visit.open(address)
        stays_text(visit)
    server.approve(server.pending(run))
    visit.open(f"/runs/{run['id']}")
    expect(visit.region("Output").get_by_role("heading", name="Heading")).to_be_visible()
    for region in ("Output", "Transcript", "Input"):
        stays_text(visit, visit.region(region))
    visit.open(f"/threads/{run['thread_id']}")
    stays_text(visit, visit.page.locator(".markdown"))


def test_markup_in_a_note_a_check_and_a_file(visit, server, model):
    model.says(finish("ask", MARKUP, question=MARKUP, findings=[MARKUP], notes=[MARKUP]))
    start_watcher(server)
    visit.open("/automations/watch")
    stays_text(visit, visit.page.locator(".check"))
    visit.link("Memory").click()
    stays_text(visit, visit.field("Notes"))

    expect_status(server.put("/v1/library/page.html", data=MARKUP), 201)
    visit.open("/library")
    visit.button("page.html").click()
    stays_text(visit, visit.page.get_by_role("dialog"))


def test_markdown_loads_no_image_and_links_only_to_the_web(visit, server, model, receiver):
    model.says(
        f"# Report\n\n![chart]({receiver.url}/pixel.png) ![own](/healthz) [run](javascript:ran=1)"
        f" [page](/sign-in#code) [site]({receiver.url}/site)\n\n| a |\n|--:|\n| 1 |"
    )
    run = server.run_steps([{"id": "write", "agent": {"prompt": "Report."}}])
    visit.open(f"/runs/{run['id']}")
    output = visit.region("Output")
    expect(output).to_contain_text("Image not loaded: chart")
    expect(output.get_by_role("link")).to_have_text(["site"])
    expect(output.get_by_role("cell")).to_have_css("text-align", "right")
    assert visit.page.locator("img").count() == 0
    assert receiver.calls() == []


@pytest.mark.parametrize(
    ("element", "directive"), [("script", "script-src-elem"), ("style", "style-src-elem")]
)
def test_the_browser_enforces_the_policy(visit, element, directive):
    refused = visit.page.evaluate(
        """(name) => new Promise((resolve) => {
            addEventListener("securitypolicyviolation", (one) => resolve(one.effectiveDirective));
            document.head.append(Object.assign(document.createElement(name), {innerText: "ran=1"}));
        })""",
        element,
    )
    assert refused == directive
    assert not visit.page.evaluate("'ran' in window")
    visit.errors[:] = [one for one in visit.errors if "Content Security Policy" not in one]


def test_integers_keep_every_digit_from_the_form_to_the_approval(visit, server, receiver):
    inputs = {"id": {"type": "integer", "default": ODD}, "more": {"type": "array"}}
    send = {"id": "send", "approval": True, "http": {"url": receiver.url, "json": "{{ stimulus }}"}}
    server.save("job", stimulus={"inputs": inputs}, steps=[send], output="{{ stimulus }}")
    visit.open("/automations/job")
    visit.button("Run now").click()
    expect(visit.field("id")).to_have_value(str(ODD))
    visit.field("more").fill(
        f'[{LARGEST}, {SMALLEST}, "{ODD}", 0.1234567890123456, {{"__proto__": 1}}]'
    )
    visit.confirm("Run")

    shown = (f'"id": {ODD}', f"{LARGEST},", f"{SMALLEST},", f'"{ODD}"', '"__proto__": 1')
    values = [ODD, LARGEST, SMALLEST, f'"{ODD}"', 0.1234567890123456, 1]
    expect(visit.field("The exact action").locator("dd > p")).to_contain_text(
        list(map(str, values))
    )
    visit.button("Approve").click()
    for text in shown:
        expect(visit.region("Output")).to_contain_text(text)
    more = [LARGEST, SMALLEST, str(ODD), 0.1234567890123456, {"__proto__": 1}]
    assert receiver.calls()[0].json == {"id": ODD, "more": more}


def test_an_edit_keeps_the_digits_of_a_definition(visit, server):
    steps = [{"id": "ids", "set": [LARGEST, SMALLEST, ODD, str(ODD), "no", "1.10"]}]
    server.save("job", steps=steps)
    visit.open("/edit/automation/job")
    visit.field("Title").fill("Renamed")
    visit.button("Save").click()
    visit.sees("Saved job.")
    saved = server.automation("job")
    assert (saved["title"], saved["steps"][0]["set"]) == ("Renamed", steps[0]["set"])


def test_an_approval_spells_out_characters_that_reorder_text(visit, server):
    server.run_steps([{"id": "pay", "approval": {"message": "Pay \u202e001$?"}}])
    visit.open("/approvals")
    visit.sees("Pay \\u202e001$?")


def test_a_long_decimal_keeps_every_digit_in_an_approval(visit, server, receiver):
    rate = "1.234567890123456789"
    json = {"Content-Type": "application/json"}
    steps = [
        {"id": "get", "http": {"url": receiver.on("/rate", Reply(body=rate, headers=json))}},
        {
            "id": "send",
            "approval": True,
            "http": {"url": receiver.url + "/set", "json": {"rate": "{{ steps.get.output.body }}"}},
        },
    ]
    server.run_steps(steps)
    visit.open("/approvals")
    expect(visit.field("The exact action")).to_contain_text(rate)
    visit.button("Approve").click()
    assert rate.encode() in receiver.wait_for(1, "/set")[0].body


def test_the_form_leaves_numbers_in_the_yaml_as_they_were_written(visit, server, receiver):
    query = "{zip: 02134, to: +15550100123, v: 3.10, n: 1e3, rate: 1.234567890123456789}"
    visit.open("/new/automation")
    visit.write_yaml(
        f"name: job\nsteps:\n  - id: get\n    http: {{url: '{receiver.url}', query: {query}}}\n"
    )
    visit.field("Description").fill("Looks it up")
    visit.button("Create").click()
    visit.sees("Saved job.")
    server.run("job")
    assert receiver.calls()[0].query == {
        "zip": "02134",
        "to": "+15550100123",
        "v": "3.10",
        "n": "1e3",
        "rate": "1.234567890123456789",
    }


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("2*3*4", "2*3*4"),
        ("See _a_ in C:\\*.txt &amp; `b`", "See _a_ in C:\\*.txt &amp; `b`"),
        ("**So** 2*3*4 is *not* 2**3**4 in __init__", "So 2*3*4 is not 2**3**4 in __init__"),
    ],
)
def test_an_answer_loses_no_sign(visit, server, model, written, shown):
    model.says(written)
    run = server.run_steps([{"id": "think", "agent": {"prompt": "Think."}}])
    visit.open(f"/runs/{run['id']}")
    expect(visit.page.locator(".entry-text")).to_have_text(shown)
    visit.open(f"/threads/{run['thread_id']}")
    expect(visit.page.locator(".is-reply")).to_contain_text(shown)
