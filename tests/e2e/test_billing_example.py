"""examples/monthly-billing.yaml, against a billing service that keeps its own books."""

import random
import threading
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

import pytest

from controls import form_of, make_dry_run
from example_files import apply_examples
from people import add_member
from support import LOCAL_FLAGS, Reply, eventually, expect, hold, problem
from support.clock import Clock
from support.steps import failure_of, output_of

NAME = "monthly-billing"
TODAY, MONTH = "2031-01-30T12:00:00Z", "2030-12"
UNIT_CENTS = Decimal("1.25")
VAT_PERCENT = {"DE": "19", "FI": "25.5", "IE": "23", "US": "0"}
AT_ONCE = 8


@pytest.fixture(scope="module")
def clock(tmp_path_factory):
    return Clock(tmp_path_factory.mktemp("clock"))


@pytest.fixture
def server(make_server, clock):
    """Its date is fixed, so that no month ends during a test."""
    return make_server(*LOCAL_FLAGS, env=clock.set_to(TODAY))


class Services:
    """`books` has each customer's payments. A key that has paid gets its first reply again."""

    def __init__(self, receiver, customers, usage, honours_keys=True):
        self.customers, self.usage = customers, usage
        self.books = defaultdict(list)
        self.declines = set()
        self.stalls_after = None  # Payments past this many are taken, but get no reply.
        self._honours_keys, self._keys, self._lock = honours_keys, [], threading.Lock()
        receiver.on("/api/customers", lambda call: self._page(call, "data", self.customers))
        receiver.on("/api/usage", lambda call: self._page(call, "rows", self.usage))
        receiver.on("/api/charges", self._charge)

    @staticmethod
    def _page(call, name, rows):
        first = int(call.query.get("cursor", 0))
        end = first + int(call.query["limit"])
        return Reply(body={name: rows[first:end], "next_cursor": end < len(rows) and str(end)})

    def _charge(self, call):
        charge = form_of(call)
        if charge["customer"] in self.declines:
            return Reply(body={"status": "declined"})
        with self._lock:
            if not (self._honours_keys and call.key in self._keys):
                self._keys.append(call.key)
                self.books[charge["customer"]].append((charge["month"], int(charge["cents"])))
            stalls = self.stalls_after is not None and len(self._keys) > self.stalls_after
        return hold() if stalls else Reply(body={"status": "paid"})


def many_customers(count):
    """Each has up to three rows of usage, and numbers come as text about half the time."""
    chance = random.Random(1)

    def spelt(number):
        return chance.choice([number, str(number)])

    customers, usage = [], []
    for number in range(count):
        customer = {"id": f"cus_{number}", "country": chance.choice(list(VAT_PERCENT))}
        if discount := chance.choice([None, None, 10, 12.5, 33.3]):
            customer["discount_percent"] = spelt(discount)
        customers.append(customer)
        for _ in range(chance.choice([0, 1, 1, 1, 2, 2, 3])):
            units = chance.choice([chance.randrange(200), chance.randrange(150_000) / 10])
            usage.append({"customer": customer["id"], "units": spelt(units)})
    chance.shuffle(usage)
    return customers, usage


def few_customers(**units):
    """Without discount or VAT, so 400 units cost 500 cents."""
    customers = [{"id": name, "country": "US"} for name in units]
    return customers, [{"customer": name, "units": used} for name, used in units.items()]


def amounts_due(customers, usage):
    """In cents, by customer."""
    units = defaultdict(Decimal)
    for row in usage:
        units[row["customer"]] += Decimal(str(row["units"]))

    def percent(amount, share):
        return int((amount * Decimal(share) / 100).quantize(1, ROUND_HALF_UP))

    due = {}
    for customer in customers:
        discount = Decimal(str(customer.get("discount_percent", 0)))
        net = percent(units[customer["id"]] * UNIT_CENTS, 100 - discount)
        due[customer["id"]] = net + percent(net, VAT_PERCENT[customer["country"]])
    return {customer: cents for customer, cents in due.items() if cents >= 100}


def lines_of(approval):
    return {line["customer"]: line["cents"] for line in approval["action"]["items"]}


def report(**figures):
    nothing = {"charged": 0, "cents": 0, "charged_before": 0, "below_minimum": 0}
    return {"month": MONTH, "failed": [], "dropped": [], **nothing, **figures}


def start(server):
    """Gives a new run and its approval."""
    run = server.start_run(NAME)
    server.wait_for(run, "awaiting_approval")
    return run, server.pending(run)


def move_to(server, clock, moment):
    server.env |= clock.set_to(moment)
    server.restart()


def test_2000_customers_are_each_charged_once_through_changes_and_a_crash(server, receiver):
    services = Services(receiver, *many_customers(2000))
    due = amounts_due(services.customers, services.usage)
    below_minimum = 2000 - len(due)
    apply_examples(server, receiver, f"{NAME}.yaml")
    run, approval = start(server)
    dollars = Decimal(sum(due.values())) / 100
    assert approval["message"] == f"Charge {len(due)} customers ${dollars:.2f} for {MONTH}?"
    assert lines_of(approval) == due
    assert len(receiver.calls("/api/customers")) == 20
    assert {call.query["month"] for call in receiver.calls("/api/usage")} == {MONTH}

    shown = list(lines_of(approval))
    dropped, corrected = shown[3], shown[-2]
    del due[dropped]
    due[corrected] = 4321
    services.stalls_after = len(due) // 2
    add_member(server, "admin").approve(
        approval, drop=[3], edits={f"[{len(shown) - 2}].cents": 4321}
    )
    receiver.wait_for(len(due) // 2 + AT_ONCE, "/api/charges")
    server.kill()
    services.stalls_after = None
    server.start()

    run = server.finished(run)
    always = {"dropped": [dropped], "below_minimum": below_minimum}
    assert output_of(run) == report(charged=len(due), cents=sum(due.values()), **always)
    assert (run["title"], run["warnings"]) == (f"Billing for {MONTH}", [])
    assert services.books == {customer: [(MONTH, cents)] for customer, cents in due.items()}
    charges = receiver.calls("/api/charges")
    assert len(charges) == len(due) + AT_ONCE  # Those that the crash cut off were sent again.
    assert all(call.key == f"{form_of(call)['customer']}:{MONTH}" for call in charges)

    again = server.finished(server.start_run(NAME))
    assert output_of(again) == report(charged_before=len(due), **always)
    assert len(receiver.calls("/api/charges")) == len(charges)
    assert len(server.approvals()) == 1


def test_with_a_service_that_ignores_keys_a_person_settles_what_a_crash_cut_off(server, receiver):
    services = Services(receiver, *many_customers(40), honours_keys=False)
    due = amounts_due(services.customers, services.usage)
    apply_examples(
        server, receiver, f"{NAME}.yaml", change=("idempotent: true", "idempotent: false")
    )
    run, approval = start(server)
    services.stalls_after = 10
    server.approve(approval)
    receiver.wait_for(10 + AT_ONCE, "/api/charges")
    server.kill()
    services.stalls_after = None
    server.start()

    eventually(lambda: len(server.approvals(status="pending")) == AT_ONCE, what="the doubts")
    for doubt in server.approvals(status="pending"):
        assert doubt["kind"] == "in_doubt" and doubt["action"]["args"]["customer"] in services.books
        server.approve(doubt, skip=True)
    run = server.finished(run)
    assert (output_of(run)["charged"], run["warning_count"]) == (len(due) - AT_ONCE, AT_ONCE)

    assert output_of(server.finished(server.start_run(NAME)))["charged"] == 0
    assert services.books == {customer: [(MONTH, cents)] for customer, cents in due.items()}


def test_amounts_are_exact_at_the_edges(server, receiver):
    customers, usage = few_customers(under=79.5, just=79.6, half="80.4", split=0.1, finn=80)
    customers[-1]["country"] = "FI"
    customers.append({"id": "idle", "country": "DE", "discount_percent": None})
    usage += [{"customer": "split", "units": units} for units in (0.2, "100.1")]
    Services(receiver, customers, usage)
    apply_examples(server, receiver, f"{NAME}.yaml")
    _, approval = start(server)
    assert lines_of(approval) == {"just": 100, "half": 101, "split": 126, "finn": 126}


def test_a_declined_card_is_reported_and_offered_again(server, receiver):
    services = Services(receiver, *few_customers(ada=400, bob=800, cy=1200, di=1600))
    services.declines = {"cy"}
    apply_examples(server, receiver, f"{NAME}.yaml")
    run, approval = start(server)
    server.approve(approval, drop=[0])
    run = server.finished(run)
    (failed,) = output_of(run)["failed"]
    assert (failed["customer"], failed["cents"]) == ("cy", 1500) and "declined" in failed["message"]
    assert output_of(run) == report(charged=2, cents=3000, failed=[failed], dropped=["ada"])
    assert run["warning_count"] == 1

    services.declines = set()
    run, approval = start(server)
    assert approval["message"] == f"Charge 1 customers $15.00 for {MONTH}?"
    server.approve(approval)
    second = output_of(server.finished(run))
    assert second == report(charged=1, cents=1500, charged_before=2, dropped=["ada"])
    paid = {"bob": 1000, "cy": 1500, "di": 2000}
    assert services.books == {customer: [(MONTH, cents)] for customer, cents in paid.items()}


def test_the_month_stays_for_a_late_retry_and_the_schedule_bills_the_next(server, receiver, clock):
    services = Services(receiver, *few_customers(ada=400))
    apply_examples(server, receiver, f"{NAME}.yaml")
    first, approval = start(server)
    server.reject(approval)
    server.wait_for(first, "cancelled")

    move_to(server, clock, "2031-02-01T06:00:01Z")
    approval = eventually(lambda: server.approvals(status="pending"), what="February's run")[0]
    assert approval["message"] == "Charge 1 customers $5.00 for 2031-01?"
    server.approve(approval)
    assert output_of(server.finished(approval["run_id"]))["month"] == "2031-01"

    retry = expect(server.retry(first, from_step="month"), 202)
    server.approve(server.pending(retry))
    assert output_of(server.finished(retry)) == report(charged=1, cents=500)
    assert services.books == {"ada": [("2031-01", 500), (MONTH, 500)]}


def test_the_month_and_the_prices_stay_for_a_late_approval(server, receiver, clock):
    services = Services(receiver, *few_customers(ada=400))
    apply_examples(server, receiver, f"{NAME}.yaml")
    expect(server.post(f"/v1/automations/{NAME}/pause"), 200)
    run, approval = start(server)
    server.save("UNIT_PRICE", "variables", value="0.02")
    server.save("MINIMUM_CENTS", "variables", value=1000)
    move_to(server, clock, "2031-02-03T09:00:00Z")
    server.approve(approval)
    assert output_of(server.finished(run)) == report(charged=1, cents=500)
    assert services.books == {"ada": [(MONTH, 500)]}


def test_only_an_admin_decides_and_only_on_an_amount_that_may_be_charged(server, receiver):
    Services(receiver, *few_customers(ada=400, bob=800))
    apply_examples(server, receiver, f"{NAME}.yaml")
    run, approval = start(server)
    problem(add_member(server, "member").decide(approval, "approve", drop=[0]), 403)
    for cents in (12.5, "500", 0, 100_001):
        problem(server.decide(approval, "approve", edits={"[0].cents": cents}), 422)
    problem(server.decide(approval, "approve", edits={"[0].customer": "bob"}), 422)
    assert lines_of(server.pending(run)) == {"ada": 500, "bob": 1000}
    assert receiver.calls("/api/charges") == []


def test_a_line_that_the_guardrail_blocked_is_dropped_in_the_retry(server, receiver):
    services = Services(receiver, *few_customers(ada=400, whale=400_000, cy=1200, di=1600))
    services.declines = {"cy"}
    apply_examples(server, receiver, f"{NAME}.yaml", change=("concurrency: 8", "concurrency: 1"))
    run, approval = start(server)
    server.approve(approval)
    assert "No charge above 1000 dollars" in failure_of(server.finished(run), "guardrail")

    retry = expect(server.retry(run), 202)
    approval = server.pending(retry)
    server.approve(approval, drop=[list(lines_of(approval)).index("whale")])
    output = output_of(server.finished(retry))
    assert services.books == {"ada": [(MONTH, 500)], "di": [(MONTH, 2000)]}
    assert [line.get("customer") for line in output["failed"]] == ["cy"]
    assert output == report(charged=2, cents=2500, failed=output["failed"], dropped=["whale"])


def test_data_that_makes_no_sense_fails_the_run_before_anybody_is_asked(server, receiver):
    ada = {"id": "ada", "country": "US"}
    services = Services(receiver, [], [])
    apply_examples(server, receiver, f"{NAME}.yaml")
    for customers, row, step, words in [
        ([ada], {"customer": "eve", "units": 400}, "lines", "eve has usage, but is no customer"),
        ([{**ada, "country": "FR"}], {}, "lines", "VAT_PERCENT lacks FR, for ada"),
        ([ada], {"units": "1,200"}, "lines", "1,200"),
        ([ada], {"units": None}, "lines", "null"),
        ([ada], {"units": "NaN"}, "lines", "NaN"),
        ([ada, ada], {}, "check", f"ada:{MONTH}"),
    ]:
        services.customers, services.usage = customers, [{"customer": "ada", "units": 400, **row}]
        assert words in failure_of(server.finished(server.start_run(NAME)), step=step)
    assert server.approvals() == receiver.calls("/api/charges") == []


def test_a_dry_run_charges_nobody_and_leaves_everybody_for_the_real_one(server, receiver):
    Services(receiver, *few_customers(ada=400, whale=400_000))
    apply_examples(server, receiver, f"{NAME}.yaml")
    run = make_dry_run(server, f"/v1/automations/{NAME}/runs")
    assert run["status"] == "succeeded"
    rehearsed = [entry["would"] for entry in server.transcript(run, "rehearsed")]
    assert rehearsed == ["ask", "run", "block"]
    assert receiver.calls("/api/charges") == server.items(f"/v1/automations/{NAME}/state") == []
    assert lines_of(start(server)[1]) == {"ada": 500, "whale": 500_000}
