"""Writes this release's store: `tools/test tests/e2e/stores/write_store.py`."""

import json
import struct
import tarfile

from support.own_network import in_own_network

from .contents import LAST_WORDS, Contents
from .setting import FOLDER, WRITTEN, Setting

LOG_BLOCK, LOG_HEADER = 32768, 7
ENDS_A_COMMIT = (1, 4)
LISTS = (
    "models",
    "connectors",
    "subscriptions",
    "secrets",
    "variables",
    "members",
    "keys",
    "audit",
)
OF_AUTOMATIONS = (
    "versions",
    "deliveries",
    "checks?quiet=true",
    "notes",
    "messages",
    "state",
    "once-keys",
)


def read_everything(server):
    """What the API shows, by path: `views` of single things, and the items of `lists`."""
    views, lists = {}, {f"/v1/{name}": server.items(f"/v1/{name}") for name in LISTS}

    def each_of(path, folder, key="id"):
        lists[path] = server.items(path)
        for one in (f"{folder}/{item[key]}" for item in lists[path]):
            views[one] = server.read(one)
            yield one

    for path in each_of("/v1/automations", "/v1/automations", "name"):
        for part in (*OF_AUTOMATIONS, "trust", "webhook"):
            if (reply := server.get(f"{path}/{part}")).ok:
                if part in OF_AUTOMATIONS:
                    lists[f"{path}/{part}"] = reply.json()["items"]
                else:
                    views[f"{path}/{part}"] = reply.json()
        list(each_of(f"{path}/deliveries", "/v1/deliveries"))
    for path in each_of("/v1/runs", "/v1/runs"):
        lists[f"{path}/transcript"] = server.items(f"{path}/transcript")
    for path in each_of("/v1/threads?automations=true", "/v1/threads"):
        lists[f"{path}/messages"] = server.items(f"{path}/messages")
    list(each_of("/v1/approvals", "/v1/approvals"))
    for path in (
        "/v1/workspaces/second",
        f"/v1/usage?automation=agent&from={WRITTEN[:10]}&to={WRITTEN[:10]}",
    ):
        views[path] = server.read(path)
    return {"views": views, "lists": {path: items for path, items in lists.items() if items}}


def cut_after(log, words):
    """Ends RocksDB's log with the commit that holds `words`, as a power cut could."""
    data, at, commits = log.read_bytes(), 0, b""
    while True:
        if -at % LOG_BLOCK < LOG_HEADER:
            at += -at % LOG_BLOCK
        size, kind = struct.unpack_from("<HB", data, at + 4)
        at += LOG_HEADER + size
        commits += data[at - size : at]
        if kind in ENDS_A_COMMIT and words in commits:
            log.write_bytes(data[:at])
            return


def without_traces(entry):
    """RocksDB's diary names paths, and owners and times would tell only of this machine."""
    if "/LOG" in entry.name:
        return None
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    return entry


@in_own_network
def test_write_the_store_of_this_release(make_embedded_server):
    with Setting(make_embedded_server) as setting:
        server, contents = setting.server, Contents(setting)
        setting.set_clock(WRITTEN)
        server.start()
        contents.add_workspaces()
        contents.add_history()
        contents.add_triggers()
        contents.add_approvals()
        contents.add_hidden_values()
        contents.add_blobs()
        contents.add_waits()
        contents.add_state()
        contents.add_nested_steps()
        contents.add_calls_of_automations()
        contents.add_changed_approvals()
        contents.add_conversations()
        contents.add_watchers()
        contents.add_polls()
        # This moves the rows so far into table files. The rest stay in the log.
        assert server.stop() == 0
        server.start()
        shown = read_everything(server)
        contents.add_calls_in_flight()
        contents.add_unsent_outbox_message()
        server.kill()
        cut_after(max((server.data / "store").glob("*.log")), LAST_WORDS.encode())

        (server.data / "manifest.json").write_text(json.dumps({**contents.manifest, **shown}))
        with tarfile.open(FOLDER / f"{setting.release}.tar.xz", "w:xz") as archive:
            for name in ("store", "sandbox", "manifest.json"):
                archive.add(server.data / name, name, filter=without_traces)
