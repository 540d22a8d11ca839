"""What the tests of examples/ share."""

import re

from makers import SECRET
from support import ROOT

EXAMPLES = ROOT / "examples"
HOST = re.compile(r"https://([a-z]+\.example|slack\.com)\b|http://127\.0\.0\.1:8080")


def apply_examples(server, receiver, *files, change=("", "")):
    """Sets the files' secrets, and applies copies of them whose services are all `receiver`."""
    folder = server.home / "examples"
    folder.mkdir(exist_ok=True)
    for name in files:
        text = HOST.sub(receiver.url, (EXAMPLES / name).read_text())
        for secret in re.findall(r"reeve secret set (\w+)", text):
            server.cli("secret", "set", secret, input=SECRET + "\n")
        (folder / name).write_text(text.replace(*change))
    assert any(change[0] in (EXAMPLES / name).read_text() for name in files)
    server.cli("apply", "-f", folder)
