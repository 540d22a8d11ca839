# On the first of each month, works out what each customer owes for the month before, asks once,
# and charges them. The approver can correct an amount or drop a line. After a crash it goes on
# where it was, and running it again in the same month charges nobody twice.
#
#   reeve secret set BILLING_KEY
#   reeve secret set METERING_KEY
#   reeve apply -f examples/monthly-billing.yaml
#   reeve run monthly-billing --dry-run
kind: variable
name: UNIT_PRICE
value: "0.0125" # In dollars.
---
kind: variable
name: VAT_PERCENT
value: {DE: 19, FI: 25.5, IE: 23, US: 0}
---
kind: variable
name: MINIMUM_CENTS
value: 100
---
kind: connector
name: metering
base_url: https://metering.example/api
token: "{{ secrets.METERING_KEY }}"
tools:
  - name: list_usage # Gives rows of {customer, units}.
    method: GET
    path: /usage
    paginate: {items: rows, next: next_cursor, param: cursor}
---
kind: connector
name: billing
category: finance
base_url: https://billing.example/api
token: "{{ secrets.BILLING_KEY }}"
encoding: form
tools:
  - name: list_customers # Gives rows of {id, country, discount_percent}.
    method: GET
    path: /customers
    paginate: {items: data, next: next_cursor, param: cursor}
  - name: charge
    method: POST
    path: /charges
    class: payment
    # The service honours Idempotency-Key. If yours does not, leave this out: a person then
    # decides about each charge that a crash cut off.
    idempotent: true
    fail_if: status == "declined"
    input_schema:
      type: object
      required: [customer, month, cents]
      properties: {cents: {type: integer, minimum: 1}} # With VAT.
---
name: monthly-billing
title: Monthly billing
run_title: 'Billing for {{ trigger.time | add(-1mo) | date("%Y-%m") }}'
stimulus: {type: schedule, cron: "0 6 1 * *"}
concurrency: {limit: 1}
steps:
  - id: month # trigger.time stays the same, however late the run is approved or retried.
    set: '{{ trigger.time | add(-1mo) | date("%Y-%m") }}'
  - id: customers
    action: {connector: billing, tool: list_customers, with: {limit: 100}}
  - id: usage
    action:
      connector: metering
      tool: list_usage
      with: {month: "{{ steps.month.output }}", limit: 500}

  - id: lines # Data that makes no sense fails the run here, before anybody is charged.
    timeout: 10s
    code: |
      // A customer may have no row of usage, or several. Decimal takes numbers and text alike.
      const used = new Map(steps.customers.output.map(({id}) => [id, new Decimal(0)]));
      for (const {customer, units} of steps.usage.output) {
        if (!used.has(customer)) throw new Error(`${customer} has usage, but is no customer`);
        used.set(customer, used.get(customer).plus(units));
      }
      return steps.customers.output.map(({id, country, discount_percent}) => {
        const vat_percent = vars.VAT_PERCENT[country];
        if (vat_percent === undefined) throw new Error(`VAT_PERCENT lacks ${country}, for ${id}`);
        // Both amounts are in cents, and half a cent rounds up.
        const price = used.get(id).times(vars.UNIT_PRICE).times(100);
        const net = price.minus(price.times(discount_percent ?? 0).div(100)).round();
        const vat = net.times(vat_percent).div(100).round();
        return {customer: id, units: used.get(id), vat_percent, cents: net.plus(vat)};
      });
  - id: dropped_before
    state: {get: "dropped:{{ steps.month.output }}"}
  - id: due
    code: |
      const large = steps.lines.output.filter(line => line.cents >= vars.MINIMUM_CENTS);
      return {
        lines: large.filter(line => !steps.dropped_before.output?.includes(line.customer)),
        below_minimum: steps.lines.output.length - large.length,
      };

  - id: bill
    approval: # One approval covers every charge inside.
      message: >-
        Charge {{ steps.bill.items | length }} customers
        ${{= Decimal.sum(0, ...steps.bill.items.map(line => line.cents)).div(100).toFixed(2) }}
        for {{ steps.month.output }}?
      approvers: [role:admin]
      expires_after: 7d
      edit: [cents]
      drop: true
    on_error: continue # A declined card does not stop the rest, and the next run offers it again.
    each:
      items: "{{ steps.due.output.lines }}"
      once_by: "{{ item.customer }}:{{ steps.month.output }}" # Leaves out whoever has been charged.
      concurrency: 8
      steps:
        - id: charge
          idempotency_key: "{{ item.customer }}:{{ steps.month.output }}"
          retry: {attempts: 5, backoff: 2s}
          action:
            connector: billing
            tool: charge
            with:
              customer: "{{ item.customer }}"
              month: "{{ steps.month.output }}"
              cents: "{{ item.cents }}"
              vat_percent: "{{ item.vat_percent }}"
  - id: check # `on_error` also passes over a list that cannot begin, as with a customer given twice.
    if: steps.bill.status == "failed"
    fail: "{{ steps.bill.error }}"

  - id: dropped # Without this, the month's next run would offer the dropped lines again.
    state:
      set: "dropped:{{ steps.month.output }}"
      value: >-
        {{= steps.bill.left_out.filter(one => one.reason === "dropped").map(one => one.item.customer)
        .concat(steps.dropped_before.output ?? []) }}
      ttl: 90d
  - id: report
    code: |
      // These are the items as they ran, with the approver's changes.
      const charged = steps.bill.items.filter((line, index) => steps.bill.output[index] !== null);
      return {
        month: steps.month.output,
        charged: charged.length,
        cents: Decimal.sum(0, ...charged.map(line => line.cents)),
        failed: steps.bill.errors.map(({index, message}) => ({...steps.bill.items[index], message})),
        dropped: steps.dropped.output,
        charged_before: steps.bill.left_out.filter(one => one.reason === "finished").length,
        below_minimum: steps.due.output.below_minimum,
      };
guardrails:
  - {rule: No charge above 1000 dollars, scope: {tool: billing.charge}, match: args.cents > 100000}
