"""A page's size and its number of requests do not grow with the data behind it."""

from playwright.sync_api import expect

from support import at_once

MOST_ELEMENTS = 2500


def elements(visit):
    return visit.page.locator("body *").count()


def test_runs_come_a_page_at_a_time(visit, server):
    server.save("job", run_title="Run {{ stimulus.n }}", steps=[{"id": "one", "set": 1}])
    at_once(8, lambda at: [server.start_run("job", {"n": 50 * at + n}) for n in range(50)])
    titles = [run["title"] for run in server.items("/v1/runs")]
    visit.open("/runs")
    rows = visit.field("Runs").get_by_role("link")
    expect(rows).to_have_text(titles[:50])
    assert len({url for url in visit.requests if "/v1/runs" in url}) == 1
    visit.button("Next page").click()
    expect(rows).to_have_text(titles[50:100])
    assert elements(visit) < MOST_ELEMENTS


def test_a_transcript_of_5000_entries_shows_a_window(visit, server):
    each = {"items": "{{ stimulus }}", "steps": [{"id": "copy", "set": "item-{{ item }}-end"}]}
    run = server.run_steps([{"id": "loop", "each": each}], list(range(5000)))
    total = len(server.transcript(run))
    assert total > 5000
    visit.open(f"/runs/{run['id']}")
    visit.sees(f"1–100 of {total:,}")
    assert elements(visit) < MOST_ELEMENTS
    assert len([url for url in visit.requests if "/v1/runs/" in url]) <= 3

    entries = visit.region("Transcript").get_by_role("listitem")
    visit.button("Last entries").click()
    expect(entries.last).to_contain_text("Run succeeded")
    visit.field("Search the transcript").fill("loop[4321]")
    expect(entries).to_have_count(1)
    entries.click()
    expect(entries).to_contain_text("item-4321-end")
