"""A node that does not belong is refused, with a message that says why, and harms nothing."""

import contextlib
import socket
import ssl

import pytest

from support import PATIENCE
from support.cluster import new_master_key
from support.steps import output_of
from triggers import DONE

CAUSES = ("master key", "certificate", "shared folder")
TLS_ALERT = b"\x15"


@pytest.fixture
def pair(make_cluster):
    return make_cluster(size=2)


def places(shards):
    return [(shard["node"], shard["epoch"]) for shard in shards]


def refusal(node):
    """The last line of a node that must fail to start."""
    node.launch()
    assert node.wait_for_exit() in (1, 2), node.log
    assert node.cluster.database.server.password not in node.log
    return node.log.splitlines()[-1]


def mismatch(node, cause, folder):
    if cause == "master key":
        node.env["REEVE_MASTER_KEY"] = new_master_key()
    elif cause == "certificate":
        node.cli("certs", folder)
        node.settings["--cluster-certs"] = folder
    else:
        node.settings["--files"] = folder


@pytest.mark.parametrize("cause", CAUSES)
def test_a_node_with_the_wrong_setting_is_refused_by_name(pair, tmp_path, cause):
    before = pair.wait_until_spread()
    stranger = pair.add_node()
    mismatch(stranger, cause, tmp_path / "other")

    said = refusal(stranger)

    assert [named for named in CAUSES if named in said] == [cause], said
    assert len(pair.nodes[0].admin("nodes")) == 2
    assert places(pair.wait_until_spread()) == places(before)
    assert output_of(pair.run_steps(DONE)) == "done"

    stranger.env, stranger.settings = {}, {}
    stranger.start()
    pair.wait_until_spread()


@pytest.mark.parametrize("cause", ["master key", "shared folder"])
def test_the_store_refuses_a_wrong_setting_also_while_no_node_runs(pair, tmp_path, cause):
    assert pair.stop() == 0
    mismatch(pair.nodes[1], cause, tmp_path / "other")
    assert cause in refusal(pair.nodes[1])


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ("password", "password authentication failed"),
        ("database", '"absent" does not exist'),
        ("certificates", "absent"),
        ("master key", "32 bytes in base64"),
    ],
)
def test_a_setting_that_cannot_work_is_named(make_cluster, tmp_path, wrong, said):
    cluster = make_cluster(size=1)
    node, database = cluster.add_node(), cluster.database
    node.settings = {
        "password": {"--store": database.url.replace(database.server.password, "guess")},
        "database": {"--store": database.url.replace(database.name, "absent")},
        "certificates": {"--cluster-certs": tmp_path / "absent"},
    }.get(wrong, {})
    node.env = {"REEVE_MASTER_KEY": "too short"} if wrong == "master key" else {}

    refusal(node)

    assert said in node.log


def dial(node):
    host, port = node.view()["address"].split(":")
    return socket.create_connection((host, int(port)), PATIENCE)


def first_bytes_over_tls(node, certificates):
    """What the node says to a client that shows the certificate in this folder, if any."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if certificates:
        context.load_cert_chain(certificates / "node.pem", certificates / "node.key")
    with context.wrap_socket(dial(node)) as connection:
        return connection.recv(1)


def test_strangers_at_the_cluster_port_are_refused_and_break_no_link(pair, tmp_path):
    before = pair.wait_until_spread()
    pair.cli("certs", tmp_path / "foreign")

    for node in pair.nodes:
        dial(node).close()
        with dial(node) as connection, contextlib.suppress(ConnectionResetError):
            connection.sendall(b"GET / HTTP/1.1\r\n\r\n")
            assert connection.recv(1) in (b"", TLS_ALERT)
        for certificates in (None, tmp_path / "foreign"):
            with pytest.raises(ssl.SSLError, match="ALERT"):
                first_bytes_over_tls(node, certificates)
        assert first_bytes_over_tls(node, pair.certificates)

        with dial(node):  # Never begins its handshake.
            for caller in pair.nodes:
                assert output_of(caller.run_steps(DONE)) == "done"
            assert places(pair.wait_until_spread()) == places(before)
    assert "disconnected from" not in pair.log
