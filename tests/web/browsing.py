"""A person at a browser, and the checks that hold for every page."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from support import PATIENCE, ROOT
from support import expect as expect_status

AXE = ROOT / "tests/web/node_modules/axe-core/axe.min.js"
DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 390, "height": 844}

expect.set_options(timeout=PATIENCE * 1000)


def sign_in_link(person):
    return expect_status(person.post("/v1/sign-in-links"), 201)["url"]


class Visit:
    """One browser profile on one server. It notes each console error and each request."""

    def __init__(self, browser, url, theme="light", viewport=DESKTOP, has_scripts=True):
        self.url = url
        self.errors, self.requests, self.writes = [], [], []
        self.context = browser.new_context(
            base_url=url,
            color_scheme=theme,
            viewport=viewport,
            has_touch=viewport == PHONE,
            java_script_enabled=has_scripts,
            locale="en-GB",
            timezone_id="UTC",
            reduced_motion="reduce",
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.context.set_default_timeout(PATIENCE * 1000)
        self.context.on("request", self._note_request)
        self.page = self.context.new_page()
        self.page.on("console", self._note_message)
        self.page.on("pageerror", lambda error: self.errors.append(f"{error}\n{error.stack}"))

    def _note_request(self, request):
        self.requests.append(request.url)
        if request.method != "GET" and "dry_run=true&draft=true" not in request.url:
            self.writes.append(request)

    def _note_message(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} at {message.location['url']}")

    def sign_in(self, person):
        self.page.goto(sign_in_link(person))
        expect(self.page.get_by_role("heading", name="Automations", exact=True)).to_be_visible()
        return self

    def open(self, path):
        self.page.goto(path)
        self.settle()

    def settle(self):
        """Waits until the page has its heading and nothing on it is loading."""
        expect(self.page.get_by_role("heading", level=1)).to_be_attached()
        expect(self.page.locator(".loading")).to_have_count(0)

    def catch_up(self):
        """Has the page read everything anew, as it does when its tab comes to the front."""
        with self.page.expect_response("**/v1/approvals?*"):
            self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def aim_at(self, control):
        """The middle of a control on the screen, once it can be pressed."""
        control.scroll_into_view_if_needed()
        expect(control).to_be_enabled()
        box = control.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def tap(self, spot):
        """Taps whatever is there by now."""
        self.page.touchscreen.tap(*spot)

    def lose_next_reply(self, pattern):
        """The server gets the next such request, and the browser never hears its reply."""

        def lose(route):
            route.fetch()
            route.abort("connectionreset")

        self.page.route(pattern, lose, times=1)

    def allow_lost_connections(self):
        self.errors[:] = [error for error in self.errors if "net::ERR_" not in error]

    def write_yaml(self, text):
        self.field("YAML").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)

    def yaml(self):
        return "\n".join(self.field("YAML").locator(".cm-line").all_text_contents())

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def submit(self, verb):
        """Presses a button of the open dialog, and gives that button."""
        button = self.page.get_by_role("dialog").last.get_by_role("button", name=verb, exact=True)
        button.click()
        return button

    def confirm(self, verb):
        """Presses a button of the open dialog, and waits for it to close."""
        expect(self.submit(verb)).to_have_count(0)

    def sees(self, text):
        __tracebackhide__ = True
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def run_is(self, status):
        __tracebackhide__ = True
        expect(self.field("Status of the run")).to_have_text(status)

    def allow_refusal(self, status):
        """The browser logs each refusal by the server, also one that the test has asked for."""
        self.errors[:] = [error for error in self.errors if f"status of {status}" not in error]

    def violations(self):
        """What axe finds serious or critical on the page as it is."""
        self.settle()
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        return [
            f"{urlsplit(self.page.url).path}: {rule['id']}: {node['html']} {node['failureSummary']}"
            for rule in found["violations"]
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"]
        ]

    def overflows(self):
        """Whether the page, a dialog or a table must be scrolled sideways."""
        too_wide = "(all) => all.some((one) => one.scrollWidth > one.clientWidth)"
        return self.page.locator("html, main, dialog, .table").evaluate_all(too_wide)

    def close(self):
        errors = list(self.errors)
        self.context.close()
        assert not errors, "the browser's console has errors"
        outside = [url for url in self.requests if not url.startswith(self.url + "/")]
        assert not outside, "the page asked another server"
