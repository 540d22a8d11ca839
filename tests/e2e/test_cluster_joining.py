"""A node that does not belong is refused, with a message that says why, and harms nothing."""

import pytest

from support.cluster import new_master_key
from support.steps import output_of
from triggers import DONE

CAUSES = ("master key", "certificate", "shared folder")


@pytest.fixture
def pair(make_cluster):
    return make_cluster(size=2)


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
    places = [
        [(one["node"], one["epoch"]) for one in shards]
        for shards in (before, pair.wait_until_spread())
    ]
    assert places[0] == places[1]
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
