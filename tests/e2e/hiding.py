"""What the tests of secrets share."""

import json


def assert_hidden(server, *texts):
    """Neither the API nor the log nor the data folder may hold any of the texts."""
    seen = [server.log, server.approvals(), server.read("/v1/me"), server.read("/v1/usage")]
    lists = ("secrets", "models", "members", "keys", "workspaces", "audit", "runs", "automations")
    seen += [server.items(f"/v1/{kind}") for kind in lists]
    for connector in server.items("/v1/connectors"):
        # This is the one field that is there to show the events URL.
        seen += [{**connector, "events_url": None}]
        seen += [server.get(f"/v1/connectors/{connector['name']}/tools").text]
    for listed in server.items("/v1/automations"):
        seen += [server.automation(listed["name"])]
        seen += server.items(f"/v1/automations/{listed['name']}/versions")
        seen += [
            server.read(f"/v1/deliveries/{one['id']}") for one in server.deliveries(listed["name"])
        ]
    for run in server.runs():
        seen += [server.get_run(run), server.transcript(run)]
    for text in texts:
        for thing in seen:
            assert text not in json.dumps(thing)
        assert server.files_holding(text) == []
