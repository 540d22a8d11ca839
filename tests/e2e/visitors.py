"""Somebody at a form or a chat, with a browser that runs no script."""

from html.parser import HTMLParser

import requests

from support import PATIENCE, eventually

ECHO = [{"id": "echo", "set": "{{ stimulus }}"}]


class Page(HTMLParser):
    """A response, with its `text`, its form's `token`, and its `links` by their text."""

    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.html = response, response.status_code, response.text
        self.text, self.token, self.links, self._href = "", None, {}, None
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if attributes.get("name") == "_token":
            self.token = attributes["value"]
        self._href = attributes.get("href") if tag == "a" else None

    def handle_data(self, data):
        self.text += data
        if self._href:
            self.links[data], self._href = self._href, None


class Visitor:
    """Keeps its cookies. With `member`, it has signed in as that person."""

    def __init__(self, server, name, member=None):
        self.server = server
        self.url = server.read(f"/v1/automations/{name}/page")["url"]
        self.session = requests.Session()
        self.session.trust_env = False
        if member:
            assert self.request("POST", "/v1/session", json={"key": member.key}).ok

    def request(self, method, url, **options):
        return self.session.request(method, self.server.locate(url), timeout=PATIENCE, **options)

    def open(self, query=""):
        return Page(self.request("GET", self.url + query))

    def send(self, fields=(), files=(), token=None, **options):
        """Sends multipart, from a page that it opens unless it is given that page's `token`."""
        pairs = fields.items() if isinstance(fields, dict) else fields
        pairs = [("_token", self.open().token if token is None else token), *pairs]
        parts = [(name, (None, value)) for name, value in pairs] + list(files)
        return Page(self.request("POST", self.url, files=parts, **options))

    def answered(self):
        """The chat's page, once no message awaits its reply."""

        def settled():
            page = self.open()
            return "data-awaited" not in page.html and page

        return eventually(settled, what="every reply")

    def say(self, text, *files):
        page = self.send({"text": text}, [("files", file) for file in files])
        assert page.status == 200, page.text
        return self.answered()


def save_page(server, kind, name, steps=ECHO, beside=None, access="link", **stimulus):
    stimulus = {"type": kind, "access": access, **stimulus}
    return server.save(name, stimulus=stimulus, steps=steps, **(beside or {}))
