"""The job of `w5`: three steps of JavaScript that price an order, and what they must give."""

import json
import random
from collections import Counter
from typing import Any

# Reeve and Restate run this same text. It keeps to whole cents, since Node.js has no Decimal.
PRICE_LINES = """
return stimulus.order.lines.map(({sku, quantity, unit_cents, vat_percent}) => {
  const discount = quantity >= 50 ? 10 : quantity >= 10 ? 5 : 0;
  return {sku, vat_percent, cents: Math.round(quantity * unit_cents * (100 - discount) / 100)};
});
"""
SUM_BY_RATE = """
const sums = new Map();
for (const {vat_percent, cents} of steps.lines.output) {
  sums.set(vat_percent, (sums.get(vat_percent) ?? 0) + cents);
}
return [...sums]
  .sort(([one], [other]) => one - other)
  .map(([percent, net]) => ({percent, net, vat: Math.round(net * percent / 100)}));
"""
WRITE_INVOICE = """
const total = steps.rates.output.reduce((sum, {net, vat}) => sum + net + vat, 0);
const instalments = [0, 1, 2].map(part => Math.floor(total / 3) + (part < total % 3 ? 1 : 0));
// A creditor reference, whose two check digits are those of ISO 11649.
const number = `${stimulus.order.id}${total}`;
const rest = [...`${number}271500`].reduce((rest, digit) => (rest * 10 + Number(digit)) % 97, 0);
return {total, instalments, reference: `RF${String(98 - rest).padStart(2, "0")}${number}`};
"""
INVOICE_STEPS = [
    {"id": "lines", "code": PRICE_LINES},
    {"id": "rates", "code": SUM_BY_RATE},
    {"id": "invoice", "code": WRITE_INVOICE},
]


def make_order() -> dict[str, Any]:
    """Twelve lines make about 1 KiB, as the other jobs' event has."""
    chance = random.Random(0)
    lines = [
        {
            "sku": f"SKU-{chance.randrange(10**6):06}",
            "quantity": chance.randrange(1, 70),
            "unit_cents": chance.randrange(100, 10_000),
            "vat_percent": chance.choice((0, 9, 23)),
        }
        for _ in range(12)
    ]
    return {"id": 4711, "lines": lines}


def invoice_for(order: dict[str, Any]) -> dict[str, object]:
    """Worked out apart from the JavaScript, so that both systems are checked against it."""
    nets: Counter[int] = Counter()
    for line in order["lines"]:
        share = 100 - 5 * sum(line["quantity"] >= tier for tier in (10, 50))
        nets[line["vat_percent"]] += (line["quantity"] * line["unit_cents"] * share + 50) // 100
    total = sum(net + (net * percent + 50) // 100 for percent, net in nets.items())
    number = f"{order['id']}{total}"
    return {
        "total": total,
        "instalments": [(total + extra) // 3 for extra in (2, 1, 0)],
        "reference": f"RF{98 - int(f'{number}271500') % 97:02}{number}",
    }


ORDER = json.dumps({"type": "order.created", "order": make_order()}).encode()
INVOICE = invoice_for(make_order())
