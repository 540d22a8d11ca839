"""Figures as tables, which read well in a terminal and are also Markdown."""

import math
import sys
from collections.abc import Sequence

from .client import Sample

# A column of a table: each row's label and its figure.
Column = dict[str, str]


def progress(message: str) -> None:
    print(f"... {message}", file=sys.stderr, flush=True)


def percentile(samples: Sequence[Sample], share: float) -> float:
    times = sorted(sample.milliseconds for sample in samples)
    return times[math.ceil(share * len(times)) - 1]


def latencies(samples: Sequence[Sample]) -> str:
    """The median, the 99th percentile and the worst, with the number of samples."""
    ranks = (percentile(samples, share) for share in (0.5, 0.99, 1))
    return f"{' / '.join(f'{rank:.1f}' for rank in ranks)} (n={len(samples):,})"


def transposed(columns: dict[str, Column]) -> dict[str, Column]:
    labels = max(columns.values(), key=len)
    return {label: {name: one.get(label, "") for name, one in columns.items()} for label in labels}


def print_table(title: str, columns: dict[str, Column]) -> None:
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    rows = [[title, *columns]]
    rows += [[label, *(column.get(label, "") for column in columns.values())] for label in labels]
    first, *others = (max(map(len, cells)) for cells in zip(*rows, strict=True))
    rows.insert(1, ["-" * first, *(":".rjust(width, "-") for width in others)])
    print()
    for label, *figures in rows:
        print("|", " | ".join([label.ljust(first), *map(str.rjust, figures, others)]), "|")
    print(flush=True)
