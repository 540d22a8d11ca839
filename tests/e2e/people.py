"""What the tests of members, roles and workspaces share."""

from support import Api, expect

METHODS = ("get", "put", "post", "patch", "delete", "options")


def operations(document):
    """Every `(method, route)` of an OpenAPI document."""
    return {
        (method, route)
        for route, item in document["paths"].items()
        for method in METHODS
        if method in item
    }


class Person(Api):
    """A client with the key of a new member, whose view is `view`."""

    def __init__(self, server, view):
        super().__init__()
        self.url, self.key, self.view = server.url, view["key"], view
        self.locate = server.locate
        self.path = f"/v1/members/{view['id']}"


def add_member(admin, role, email=None):
    body = {"email": email or f"{role}@example.com", "role": role}
    return Person(admin, expect(admin.post("/v1/members", body), 201))


def add_workspace(operator, name="second", **settings):
    """Gives its owner."""
    body = {"name": name, "owner": {"email": f"owner@{name}.example"}, **settings}
    return Person(operator, expect(operator.post("/v1/workspaces", body), 201)["owner"])


def patch(caller, path, **changes):
    return caller.request("PATCH", path, json=changes)
