"""The page of a large run loads previews, and gives each whole value on request."""

import json
from pathlib import Path

from playwright.sync_api import expect


def test_a_large_value_is_cut_and_can_be_shown_or_downloaded(visit, server):
    sent = {"short": "s" * 100_000 + "the-end", "long": "l" * 3_000_000}
    steps = [{"id": name, "set": f"{{{{ stimulus.{name} }}}}"} for name in ("long", "short")]
    run = server.run_steps(steps, sent)
    visit.open(f"/runs/{run['id']}")
    output, stimulus = visit.region("Output"), visit.region("Input")
    expect(output).to_contain_text("This is only the start of 100 kB.")
    expect(stimulus).to_contain_text("This is only the start of 3.1 MB.")
    assert all("outputs=preview" in url for url in visit.requests if "/v1/runs/" in url)

    output.get_by_role("button", name="Show it all").click()
    expect(output).to_contain_text("the-end")
    with visit.page.expect_download() as download:
        stimulus.get_by_role("link", name="Download").click()
    assert json.loads(Path(download.value.path()).read_text()) == sent
