"""What the end-to-end tests share: a real server, and scripted services for it to call."""

from .api import Api, expect, problem, step_of
from .cluster import Cluster
from .model import Model, answer
from .postgres import Postgres
from .receiver import Call, Receiver, Reply, drop, hold
from .server import BINARY, LOCAL_FLAGS, ROOT, Server
from .waiting import PATIENCE, at_once, eventually, parse_time, sleep_until

__all__ = [
    "BINARY",
    "LOCAL_FLAGS",
    "PATIENCE",
    "ROOT",
    "Api",
    "Call",
    "Cluster",
    "Model",
    "Postgres",
    "Receiver",
    "Reply",
    "Server",
    "answer",
    "at_once",
    "drop",
    "eventually",
    "expect",
    "hold",
    "parse_time",
    "problem",
    "sleep_until",
    "step_of",
]
