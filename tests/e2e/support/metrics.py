"""Reads /metrics with Prometheus's own parser."""

from prometheus_client.parser import text_string_to_metric_families


def scrape(server):
    """The samples of every node."""
    samples = []
    for node in getattr(server, "nodes", [server]):
        reply = node.get("/metrics")
        assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
        for family in text_string_to_metric_families(reply.text):
            assert family.documentation and family.type in ("counter", "gauge", "histogram")
            samples += family.samples
    return samples


def total(samples, name, **labels):
    named = [one for one in samples if one.name == f"reeve_{name}"]
    assert named, name
    return sum(one.value for one in named if labels.items() <= one.labels.items())
