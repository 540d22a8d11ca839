"""layers.py FILE...: checks that includes run downward only. Paths start at the root."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The folders that each folder may include, besides itself.
BELOW = {
    "runtime": set[str](),
    "storage": {"runtime"},
    "actors": {"runtime", "storage"},
    "net": {"runtime"},
    "tools": {"runtime", "storage", "actors", "net"},
    "tests": {"runtime", "storage", "actors", "net", "tools"},
}

# The folders of runtime/, from the bottom up. Each may include only those before it. The files
# beside them, such as decide.cpp, stand above all.
RUNTIME_ORDER = (
    *("base", "schedule", "expression", "formats", "documents", "rows"),
    *("model", "calls", "connectors", "definition", "webhook"),
    *("policy", "records", "agent", "cache", "access", "threads"),
    *("kernel", "events", "api"),
    *("run", "steps", "workspace", "ledger", "automation", "watcher"),
    *("pages", "backup", "cluster"),
)

# What net/ may take from actors/: the processes that Reeve supervises, and no actor.
SHARED_WITH_NET = (
    "actors/processes/",
    "actors/sandbox/",
    "actors/entropy.hpp",
    "actors/thread_observer.hpp",
)

# Libraries that stay behind one folder's interfaces. Tests may include any of them.
CONFINED = {
    "caf/": {"actors"},
    "rocksdb/": {"storage"},
    "boost/asio": {"net", "tools"},
    "boost/beast": {"net"},
    "curl/": {"net", "tools"},
    "quickjs/": {"actors"},
    "unicode/": {"actors"},
    **{name: {"actors"} for name in ("libxml/", "poppler", "gumbo.h", "zip.h", "csv.h", "cmark-")},
}

# Headers that are good only for I/O, threads or randomness, none of which runtime/ may have.
IMPURE = re.compile(
    r"filesystem|fstream|iostream|random|thread|unistd\.h|openssl/rand\.h|spdlog/.*"
)
# The zone database is constant data, read once, as cctz itself reads it.
EXEMPT = {("runtime/schedule/zone.cpp", "fstream")}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def rank(path: Path) -> int:
    """The place of a file of runtime/ in the order. Raises ValueError if its folder has none."""
    return RUNTIME_ORDER.index(path.parts[1]) if len(path.parts) > 2 else len(RUNTIME_ORDER)


def order_fault(file: Path, header: Path) -> str | None:
    try:
        if rank(header) > rank(file):
            return f"{header.parent}/ is not below {file.parent}/"
    except ValueError:
        return "give each folder of runtime/ its place in RUNTIME_ORDER"
    return None


def fault(file: Path, header: str, quoted: bool) -> str | None:
    """Why `file` may not include `header`, if it may not."""
    folder, target = file.parts[0], header.split("/")[0]
    if folder == "net" and header.startswith(SHARED_WITH_NET):
        return None
    if folder == target == "runtime" and ".." not in header:
        return order_fault(file, Path(header))
    if ".." in header or (quoted and target not in BELOW):
        return "name the project's headers from the root, and others in angle brackets"
    if target in BELOW and header.endswith(".hpp") and target not in {folder, *BELOW[folder]}:
        return f"{target}/ is not below {folder}/"
    for prefix, owners in CONFINED.items():
        if header.startswith(prefix) and folder not in {"tests", *owners}:
            return f"this library belongs in {' and '.join(sorted(owners))} only"
    if folder == "runtime" and IMPURE.fullmatch(header):
        return "runtime/ is pure: it has no I/O, threads or randomness"
    return None


def faults(file: Path) -> Iterator[str]:
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        if not include or (str(file), include[2]) in EXEMPT:
            continue
        if reason := fault(file, include[2], include[1] == '"'):
            yield f"{file}:{number}: includes {include[2]}: {reason}"


def main() -> None:
    found = [message for name in sys.argv[1:] for message in faults(Path(name))]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
