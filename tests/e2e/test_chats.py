"""`type: chat`: a thread for each visitor, who sees nothing else."""

import json

from example_files import apply_examples
from people import add_member
from support import Reply, eventually, expect
from support.agents import add_note, open_shop
from support.model import use
from support.steps import read_step
from threads import history
from threads import say as say_in_thread
from visitors import Visitor, save_page

TALK = {"id": "talk", "agent": {"instructions": "Be brief.", "message": "{{ stimulus.text }}"}}
PARROT = [{"id": "say", "set": "You said {{ stimulus.text }}"}]
SCAN = ("scan.png", bytes(range(256)), "image/png")


def chat(server, steps, **options):
    save_page(server, "chat", "chat", steps, **options)
    return Visitor(server, "chat")


def test_each_visitor_has_a_thread_that_outlives_a_crash(server, model):
    model.save_to(server)
    model.says("Hello, Ann", "Hello, Bob", "You are Ann", "Only for staff")
    ann, bob = chat(server, [TALK]), Visitor(server, "chat")
    ann.say("I am Ann")
    bob.say("I am Bob")
    server.kill()
    server.start()
    ann.say("Who am I?\r\nTell me")
    assert history(model.requests()[-1]) == ["I am Ann", "Hello, Ann", "Who am I?"]
    assert model.requests()[-1].messages[-1].text == "Who am I?\nTell me"

    say_in_thread(server, server.runs("chat")[0], "Sum this up")
    seen = ann.open().text
    assert all(text in seen for text in ("I am Ann", "Hello, Ann", "You are Ann"))
    assert not [text for text in ("Bob", "Be brief", "Sum this up", "staff") if text in seen]
    assert "Ann" not in bob.open().text + bob.open("?from=0").text
    assert "Hello" not in Visitor(server, "chat").open().text
    assert bob.send({"text": "I am Ann"}, token=ann.open().token).status == 403

    cookie = next(iter(ann.session.cookies)).value
    assert cookie not in json.dumps(server.get_run(server.runs("chat")[0]))
    server.cli("backup", server.home / "chats.backup")
    server.cli("verify", server.home / "chats.backup")


def test_a_member_has_one_thread_in_every_browser(server):
    chat(server, PARROT, access="members")
    member = add_member(server, "member")
    Visitor(server, "chat", member).say("Mine")
    assert "You said Mine" in Visitor(server, "chat", member).open().text
    assert "Mine" not in Visitor(server, "chat", server).open().text
    assert Visitor(server, "chat").open().status == 401


def test_a_failure_shows_no_detail_and_a_retry_takes_its_place(server):
    visitor = chat(server, [{"id": "no", "fail": "the ledger is locked"}])
    page = visitor.say("Hello")
    assert "could not be answered" in page.text
    assert "ledger" not in page.html and "run_" not in page.html

    chat(server, PARROT)
    expect(server.retry(server.runs("chat")[0]), 200, 202)
    text = visitor.answered().text
    assert text.count("Hello") == 2 and "You said Hello" in text and "could not" not in text


def test_hidden_values_stay_hidden(server, receiver):
    receiver.on("/login", Reply(body={"access_token": "a-token-of-the-service", "user": "ann"}))
    visitor = chat(server, [read_step("login", f"{receiver.url}/login")])
    page = visitor.say("Hello")
    assert "ann" in page.text and "a-token-of-the-service" not in page.html


def test_a_visitor_downloads_only_the_files_that_their_page_shows(server, receiver):
    for name in ("report", "private"):
        receiver.on(f"/{name}", Reply(body=b"\xff" + name.encode()))
    steps = [
        {"id": name, "http": {"method": "GET", "url": f"{receiver.url}/{name}", "response": "file"}}
        for name in ("report", "private")
    ]
    output = {"text": "Here it is", "files": ["{{ steps.report.output.body }}"]}
    ann, bob = chat(server, steps, beside={"output": output}), Visitor(server, "chat")
    links = ann.say("", SCAN).links
    own, report = links.pop("scan.png"), links.popitem()[1]
    assert links == {}

    download = ann.request("GET", own)
    assert download.content == SCAN[1]
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert ann.request("GET", report).content == b"\xffreport"
    run = server.get_run(server.runs("chat")[0])
    private = run["steps"][1]["output"]["body"]["file_id"]
    assert ann.request("GET", f"{own.rsplit('/', 1)[0]}/{private}").status_code == 404
    bobs_message = next(iter(bob.say("Hello").links.values())).rsplit("/", 1)[0]
    for link in (own, report, f"{bobs_message}/{own.rsplit('/', 1)[1]}"):
        assert bob.request("GET", link).status_code == 404


def test_a_message_that_does_not_fit_is_kept_for_its_sender(server):
    visitor = chat(server, PARROT)
    for text, files, cause in [
        (" ", [], "Type a message"),
        ("é" * 32_001, [], "32000 characters"),
        ("Many", [("files", SCAN)] * 11, "10 files"),
    ]:
        page = visitor.send({"text": text}, files)
        assert page.status == 422 and cause in page.text and f"\n{text}</textarea>" in page.html
    token = visitor.open().token
    for _ in range(2):
        visitor.send({"text": "Once"}, token=token)
    assert len(server.runs("chat")) == 1


def test_a_long_conversation_and_a_long_reply_lose_nothing(server):
    chat(server, PARROT, access="members")
    visitor = Visitor(server, "chat", server)
    page = visitor.open()
    for number in range(32):
        page = visitor.send({"text": f"<{number}>"}, token=page.token)
    page = visitor.answered()
    earlier = visitor.open("?" + page.links["Earlier messages"].partition("?")[2])
    assert all((earlier.text + page.text).count(f"said <{n}>") == 1 for n in range(32))

    long = {"id": "long", "set": "{{ stimulus.text }}" * 10}
    chat(server, [long], access="members")
    page = visitor.say("x" * 30_000)
    assert visitor.request("GET", page.links["Download it"]).json() == "x" * 300_000


def test_retention_takes_messages_off_the_page(server):
    visitor = chat(server, PARROT, beside={"retention": "1s"})
    visitor.send({"text": "Soon gone"})
    eventually(lambda: not server.runs("chat"), what="the run to be erased")
    assert "Soon gone" not in visitor.open().text


def test_an_agents_write_asks_and_the_visitor_only_sees_it_waiting(server, model, receiver):
    model.save_to(server)
    open_shop(server, receiver)
    model.says(use(add_note()), "Noted")
    visitor = chat(server, [{"id": "talk", "agent": {**TALK["agent"], "tools": ["shop"]}}])
    visitor.send({"text": "Add a note"})
    approval = server.pending(server.runs("chat")[0])
    page = visitor.open()
    assert "Working on it" in page.text and "add_note" not in page.html
    server.approve(approval)
    assert "Noted" in visitor.answered().text


def test_the_example(server, model, receiver):
    model.save_to(server)
    model.says("From nine to five.")
    apply_examples(server, receiver, "help-chat.yaml")
    visitor = Visitor(server, "help-chat")
    assert visitor.url in server.cli("apply", "-f", server.home / "examples").stdout
    assert "From nine to five." in visitor.say("When are you open?").text
    assert "Monday to Friday" in model.requests()[0].messages[0].text
    visitor.say("", ("receipt.txt", b"One chain, 19.90", "text/plain"))
    assert "One chain, 19.90" in model.requests()[1].text
