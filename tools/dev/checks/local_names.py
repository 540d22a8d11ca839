"""local_names.py FILE...: checks that no later source in a folder uses a private function's name.

A folder's sources are compiled together. There, two private functions of one name become
overloads, and a call may silently reach the other file's.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

COMPILED_SINGLY = ("tests/", "net/models/")
# Each message has one handler, so no two of these take the same arguments.
OVERLOADED_ON_PURPOSE = {"handle"}

NOT_CODE = re.compile(r"""R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\])'|//[^\n]*""", re.S)
PRIVATE_PART = re.compile(r"^namespace \{$(.*?)^\} // namespace$", re.S | re.M)
# The code is formatted, so only what stands directly in a namespace begins a line.
FUNCTION = re.compile(r"^(?!static_assert|template)(?:[\w[][^(={\n]*?[ *&])?(\w+)\(", re.M)
CALL = re.compile(r"(?<![\w.:])(?<!->)(\w+)\(")


def names_in(source: str, pattern: re.Pattern[str]) -> set[str]:
    return set(pattern.findall(NOT_CODE.sub("", source)))


def faults(folder: Path) -> Iterator[str]:
    sources = {file: file.read_text(encoding="utf-8") for file in sorted(folder.glob("*.cpp"))}
    called = {file: names_in(source, CALL) for file, source in sources.items()}
    for file, source in sources.items():
        private = names_in("".join(PRIVATE_PART.findall(source)), FUNCTION)
        for name in sorted(private - OVERLOADED_ON_PURPOSE):
            if users := [other.name for other in sources if other > file and name in called[other]]:
                yield f"{file}: `{name}` is also a name in {', '.join(users)}; rename one"


def main() -> None:
    files = [Path(name) for name in sys.argv[1:] if not name.startswith(COMPILED_SINGLY)]
    folders = sorted({file.parent for file in files})
    found = [fault for folder in folders for fault in faults(folder)]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
