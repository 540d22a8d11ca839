"""Several nodes on one PostgreSQL database, which a test can treat as one server."""

import base64
import itertools
import secrets
import subprocess
from collections import Counter

import yaml

from .api import expect
from .server import BINARY, Server
from .waiting import PATIENCE, eventually

SHARDS = 64


def new_master_key():
    return base64.b64encode(secrets.token_bytes(32)).decode()


class Node(Server):
    """One process of a cluster. Its requests go to it alone.

    `settings`, `env` and `wrapper` hold what the others have not, such as another `--files`.
    """

    def __init__(self, cluster, name):
        super().__init__(cluster.home)
        self.cluster = cluster
        self.name = name
        self.data = cluster.home / name
        self.settings = {}
        self.wrapper = []
        self._log = cluster.home / f"{name}.log"

    @property
    def first(self):
        return self is self.cluster.nodes[0]

    def launch(self, wrapper=()):
        super().launch([*self.wrapper, *wrapper])

    def serve_flags(self):
        settings = {
            "--store": self.cluster.database.url,
            "--cluster-listen": f"{self.host}:0",
            "--cluster-certs": self.cluster.certificates,
            "--files": self.cluster.files,
        }
        if not self.first and "--public-url" not in self.cluster.flags:
            settings["--public-url"] = self.cluster.public_url
        pairs = {**settings, **self.settings}.items()
        return [*itertools.chain.from_iterable(pairs), *self.cluster.flags, *self.flags]

    def serve_environment(self):
        shared = {"REEVE_MASTER_KEY": self.cluster.master_key, **self.cluster.env}
        if not self.first:
            # The CLI should find the first node, which has the file with the operator's key.
            shared |= {"XDG_STATE_HOME": self.data / "state"}
            shared.setdefault("REEVE_OWNER_KEY", self.cluster.key)
        return {**shared, **self.env}

    def view(self):
        """This node, as the admin API shows it."""
        (own,) = (node for node in self.admin("nodes") if node["self"])
        return own

    def admin(self, what):
        return expect(self.get(f"/v1/admin/{what}", **self._trust()), 200)["items"]

    def is_ready(self):
        return self.get("/readyz", key=None, **self._trust()).status_code == 200

    def drain(self):
        return self.post(f"/v1/admin/nodes/{self.view()['id']}/drain")

    def resume(self):
        return self.post(f"/v1/admin/nodes/{self.view()['id']}/resume")

    def _trust(self):
        flags = self.cluster.flags
        return {"verify": flags[flags.index("--tls-cert") + 1]} if "--tls-cert" in flags else {}


class Cluster(Server):
    """Sends each request to the next running node, as a load balancer at `url` would.

    Starts, signals and kills act on all `nodes`. `url`, `port`, `data` and `pid` are the first's.
    """

    def __init__(self, folder, database, flags=(), env=None, size=3):
        super().__init__(folder, flags, env)
        self.database = database
        self.master_key = new_master_key()
        self.public_url = None
        self.nodes = []
        self._turns = itertools.count()
        for _ in range(size):
            self.add_node()

    def add_node(self):
        """One more node, not yet started."""
        self.nodes.append(Node(self, f"node-{len(self.nodes) + 1}"))
        return self.nodes[-1]

    @property
    def files(self):
        return self.home / "files"

    @property
    def certificates(self):
        return self.home / "certificates"

    @property
    def live_nodes(self):
        return [node for node in self.nodes if node.running]

    def locate(self, target):
        live = self.live_nodes
        url = live[next(self._turns) % len(live)].url if live else self.url
        path = target.removeprefix(self.url)
        return url + path if path.startswith("/") or not path else target

    # The processes

    def start(self, wrapper=()):
        first, *others = self.nodes
        first.data, first.port = self.data, self.port
        for node in others:
            node.data = self.home / node.name
        if not self.certificates.exists():
            self.make_certificates(wrapper)

        # The others need the first one's URL and key, so they wait if either is new.
        has_key = "REEVE_OWNER_KEY" in self.env or (self.data / "owner.key").exists()
        founding = self.url is None
        first.launch(wrapper)
        if not self.port or not has_key:
            self._follow(first)
        for node in others:
            node.launch(wrapper)
        self._follow(first)
        for node in others:
            node.wait_for_start()

        eventually(lambda: all(node.is_ready() for node in self.nodes), what="ready nodes")
        if founding:
            self.wait_until_spread()
        self.forget_connections()
        return self

    def make_certificates(self, wrapper=()):
        command = [*wrapper, BINARY, "certs", self.certificates]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE)

    def _follow(self, first):
        first.wait_for_start()
        self.url, self.port, self.key = first.url, first.port, first.key
        self.public_url = self.env.get("REEVE_PUBLIC_URL") or self._configured_url() or self.url

    def _configured_url(self):
        if "--config" not in self.flags:
            return None
        with open(self.flags[self.flags.index("--config") + 1]) as config:
            return yaml.safe_load(config).get("public_url")

    @property
    def pid(self):
        return self.nodes[0].pid

    @property
    def pids(self):
        return [node.pid for node in self.live_nodes]

    @property
    def exit_code(self):
        """None while any node lives, and then the worst."""
        return None if self.running else max((n.exit_code for n in self._launched()), key=abs)

    @property
    def running(self):
        return bool(self.live_nodes)

    def send_signal(self, number):
        for node in self.live_nodes:
            node.send_signal(number)

    def wait_for_exit(self):
        return max((node.wait_for_exit() for node in self._launched()), key=abs)

    def close(self):
        deaths = [code for node in self.nodes if (code := node.close()) is not None]
        return deaths or None

    def _launched(self):
        return [node for node in self.nodes if node._process]

    # Shards

    def wait_until_spread(self, nodes=None):
        """The shards, once all serve, evenly and only on `nodes`, as each of those sees it."""
        nodes = nodes or self.live_nodes

        def spread():
            ids = {node.view()["id"] for node in nodes}
            for node in nodes:
                shards = node.admin("shards")
                held = Counter(shard["node"] for shard in shards if shard["state"] == "serving")
                assert held.keys() == ids and held.total() == SHARDS, f"{node.name} sees {held}"
                assert max(held.values()) - min(held.values()) <= 1, f"{node.name} sees {held}"
            return shards

        return eventually(spread, what="the shards to spread")

    def owner_of(self, actor):
        """The node that serves a run's id, `automation:NAME` or `workspace:NAME`."""
        owner = self.read(f"/v1/admin/actors/{actor}")["node"]
        (node,) = (node for node in self.live_nodes if node.view()["id"] == owner)
        return node

    def others(self, *nodes):
        return [node for node in self.live_nodes if node not in nodes]

    # What it leaves behind

    @property
    def log(self):
        return "".join(f"--- {node.name}\n{node.log}" for node in self.nodes)

    def disk_use(self):
        """Bytes in the data folders, the shared folder and the database's live rows."""
        return super().disk_use() + self.database.row_bytes()

    def files_holding(self, text):
        """Those of the folders, and a file named `dump.sql` if the database holds `text`."""
        dump = self.database.dump()
        stored = text in dump or text.encode().hex() in dump
        return super().files_holding(text) + [self.home / "dump.sql"] * stored

    def assert_store_can_be_searched(self, stored_text):
        assert self.files_holding(stored_text) == [self.home / "dump.sql"]

    def _folders(self):
        return [self.files, *(node.data for node in self.nodes)]
