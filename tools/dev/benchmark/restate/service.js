// node service.js PORT: the benchmark's jobs for Restate, step for step as in reeve.py.

import { Agent, request } from "node:http";
import { createServer } from "node:http2";
import { createEndpointHandler, service, workflow } from "@restatedev/restate-sdk";

function readOrder(context, event) {
  const { id, quantity, price } = event.order;
  return context.run("order", () => ({ id, quantity, price }));
}

async function writeReceipt(context, event) {
  const order = await readOrder(context, event);
  const line = await context.run("line", () => `${order.quantity} x ${order.price}`);
  return context.run("receipt", () => ({ receipt: `order-${order.id}`, line }));
}

// The very code that Reeve is given, from invoice.py. Each step is compiled once.
const invoiceSteps = JSON.parse(process.env.INVOICE_STEPS).map(({ id, code }) => ({
  id,
  compute: new Function("stimulus", "steps", `"use strict";${code}`),
}));

async function writeInvoice(context, event) {
  const steps = {};
  let output;
  for (const { id, compute } of invoiceSteps) {
    output = await context.run(id, () => compute(event, steps));
    steps[id] = { output };
  }
  return output;
}

// Node's own client with pooled connections, which takes far less CPU than fetch does.
const agent = new Agent({ keepAlive: true });

function post(path, value, key) {
  const body = JSON.stringify(value);
  const headers = {
    "Content-Type": "application/json",
    "Content-Length": body.length,
    "Idempotency-Key": key,
  };
  return new Promise((resolve, reject) => {
    request(`${process.env.RECEIVER}/${path}`, { method: "POST", agent, headers }, (reply) => {
      let text = "";
      reply.on("data", (piece) => (text += piece)).on("end", () => resolve(JSON.parse(text)));
    })
      .on("error", reject)
      .end(body);
  });
}

async function relayOrder(context, event) {
  const { id, quantity, price } = event.order;
  let reply;
  for (const step of ["reserve", "charge", "ship"]) {
    const key = `${context.request().id}-${step}`;
    reply = await context.run(step, () => post(step, { id, quantity, price }, key));
  }
  return reply;
}

async function awaitApproval(context, event) {
  const order = await readOrder(context, event);
  await context.promise("approval");
  return { approved: order.id };
}

const receipt = service({ name: "receipt", handlers: { run: writeReceipt } });

const invoice = service({ name: "invoice", handlers: { run: writeInvoice } });

const relay = service({ name: "relay", handlers: { run: relayOrder } });

const parked = workflow({
  name: "parked",
  handlers: {
    run: awaitApproval,
    approve: (context) => context.promise("approval").resolve(true),
  },
  // Left at a minute, waiting runs would use up Restate's invocation slots before they suspend.
  options: { inactivityTimeout: { milliseconds: 100 } },
});

const handler = createEndpointHandler({ services: [receipt, invoice, relay, parked] });
createServer(handler).listen(Number(process.argv[2]), "127.0.0.1");
