"""The docs give the limits that the code has."""

import re

import pytest

from support import ROOT


@pytest.mark.parametrize("page", ["definitions.md", "models.md"])
def test_calls_at_once_to_one_origin(page):
    header = (ROOT / "net" / "clients" / "http_client.hpp").read_text()
    (limit,) = re.findall(r"connections_per_origin = (\d+);", header)
    words = " ".join((ROOT / "docs" / page).read_text().split())
    assert re.findall(r"([\d,]+) (?:calls|at once) to one origin", words) == [f"{int(limit):,}"]
