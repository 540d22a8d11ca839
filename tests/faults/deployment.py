"""Three nodes and PostgreSQL, each on its own host, and the faults that can befall them."""

import os
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

from network import OBSERVER, Network
from plan import NODES
from support import Cluster, Postgres

FLAGS = ("--allow-host", OBSERVER, "--min-interval", "1s")
FIRST_RELAY_PORT = 6001
CLUSTER_PORT = 7339


class Deployment:
    """Each kind of fault is a method, whose fault lasts for the length of its `with` block."""

    def __init__(self, folder, record):
        self._record = record
        self._network = Network()
        self._database_host = self._network.add_host()
        self.postgres = Postgres(self._database_host.address, self._database_host.wrapper)
        self._folder = folder
        self._hosts, self._relays = {}, {}
        self._ended_on_purpose = set()
        self._lock = threading.Lock()
        self._restarts = 0

    def start(self):
        self.cluster = Cluster(
            self._folder, self.postgres.start().new_database(), FLAGS, size=NODES
        )
        for port, node in enumerate(self.cluster.nodes, FIRST_RELAY_PORT):
            host = self._hosts[node] = self._network.add_host()
            node.host, node.wrapper = host.address, host.wrapper
            node.settings["--cluster-listen"] = f"{host.address}:{CLUSTER_PORT}"
            node.settings["--store"] = self._relay(node, port)
        self.cluster.start()

    def _relay(self, node, port):
        """Puts a relay between a node and the database, where a pooler would be. Gives its URL."""
        ends = [
            f"TCP-LISTEN:{port},fork,nodelay,backlog=128",
            f"TCP:{self.postgres.host}:{self.postgres.port},nodelay",
        ]
        command = [*self._database_host.wrapper, "socat", *ends]
        self._relays[node] = subprocess.Popen(command, process_group=0, stderr=subprocess.DEVNULL)
        return self.cluster.database.url.replace(f":{self.postgres.port}/", f":{port}/")

    def supervise(self):
        """Starts the nodes that have ended by themselves, as systemd would."""
        with self._lock:
            for node in self.cluster.nodes:
                if not node.running and node not in self._ended_on_purpose:
                    self._record("exit", node=node.name, code=node.exit_code)
                    node.launch()

    def remove_epoch_check(self):
        signature = "pg_get_function_arguments(oid), pg_get_function_result(oid)"
        found = f"select {signature} from pg_proc where oid = 'reeve.holds'::regproc"
        ((arguments, result),) = self.cluster.database.sql(found)
        self.cluster.database.sql(
            f"create or replace function reeve.holds({arguments}) returns {result}"
            " language sql as 'select true'"
        )

    # Faults

    def kill(self, node):
        return self._down(node, signal.SIGKILL)

    def terminate(self, node):
        return self._down(node, signal.SIGTERM)

    @contextmanager
    def _down(self, node, ending):
        with self._lock:
            self._ended_on_purpose.add(node)
            node.send_signal(ending)
        yield
        # A node that cannot reach its peers may drain for long. systemd would not wait either.
        node.kill()
        if node.exit_code not in (0, -signal.SIGKILL, -ending):
            self._record("exit", node=node.name, code=node.exit_code)
        with self._lock:
            node.launch()
            self._ended_on_purpose.remove(node)

    @contextmanager
    def freeze(self, node):
        node.send_signal(signal.SIGSTOP)
        yield
        node.send_signal(signal.SIGCONT)

    def cut_from_one_node(self, node):
        return self._network.cut(self._hosts[node], self._peers(node)[:1])

    def cut_from_both_nodes(self, node):
        return self._network.cut(self._hosts[node], self._peers(node))

    def cut_from_database(self, node):
        return self._network.cut(self._hosts[node], [self._database_host])

    def cut_from_everything(self, node):
        return self._network.cut(self._hosts[node], [*self._peers(node), self._database_host])

    def _peers(self, node):
        nodes = self.cluster.nodes
        return [self._hosts[nodes[(nodes.index(node) + step) % NODES]] for step in range(1, NODES)]

    @contextmanager
    def hold_back_commits(self, node):
        """What the node sends waits in the relay, and arrives after others have its shards."""
        os.killpg(self._relays[node].pid, signal.SIGSTOP)
        yield
        os.killpg(self._relays[node].pid, signal.SIGCONT)

    @contextmanager
    def restart_database(self, _):
        """Every other time it is a crash."""
        self._restarts += 1
        self.postgres.stop(crash=self._restarts % 2 == 1)
        yield
        self.postgres.start()

    def inflict(self, fault):
        node = None if fault.node is None else self.cluster.nodes[fault.node]
        named = {"kind": fault.kind, "node": node and node.name}
        self._record("fault", **named)
        with getattr(self, fault.kind)(node):
            time.sleep(fault.end - fault.start)
        self._record("healed", **named)
