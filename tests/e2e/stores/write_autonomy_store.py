"""Wrote `autonomy/0.1.0.tar.xz`. Only 0.1.0 can, since later releases refuse the member's save."""

import json
import tarfile

from controls import act, save_shop
from people import add_member
from support.own_network import in_own_network

from .setting import FOLDER, WRITTEN, Setting
from .write_store import without_traces


@in_own_network
def test_write_the_store_in_which_a_member_set_autonomy(make_embedded_server):
    with Setting(make_embedded_server) as setting:
        setting.set_clock(WRITTEN)
        server = setting.server.start()
        save_shop(server, setting.receiver)
        member = add_member(server, "member")
        refund = act("refund", {"order": "{{ stimulus.order }}"})
        wait = {"id": "wait", "wait": {"event": "go"}}
        for author, name, steps in [
            (member, "by-member", [refund]),
            (member, "waits", [wait, refund]),
            (server, "by-admin", [refund]),
        ]:
            author.save(name, autonomy={"payment": "auto"}, steps=steps)
        assert member.run("by-member", {"order": "paid unasked"})["status"] == "succeeded"
        waiting = member.run("waits", {"order": "begun before"})
        assert server.stop() == 0

        manifest = {"member_key": member.key, "waiting": waiting["id"]}
        (server.data / "manifest.json").write_text(json.dumps(manifest))
        with tarfile.open(FOLDER / "autonomy" / f"{setting.release}.tar.xz", "w:xz") as archive:
            for name in ("store", "manifest.json"):
                archive.add(server.data / name, name, filter=without_traces)
