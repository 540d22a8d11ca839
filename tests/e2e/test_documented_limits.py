"""The docs give the limits that the code has."""

import re

from support import ROOT


def test_calls_at_once_to_one_origin():
    header = (ROOT / "runtime" / "calls" / "call_needs.hpp").read_text()
    (limit,) = re.findall(r"connections_per_origin = (\d+);", header)
    words = " ".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert re.findall(r"to one origin[^|\n]*\| ([\d,]+) ", words) == [f"{int(limit):,}"]
