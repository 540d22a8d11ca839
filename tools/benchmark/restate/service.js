// node service.js PORT: the benchmark's two jobs for Restate, step for step as in reeve.py.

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

async function awaitApproval(context, event) {
  const order = await readOrder(context, event);
  await context.promise("approval");
  return { approved: order.id };
}

const receipt = service({ name: "receipt", handlers: { run: writeReceipt } });

const parked = workflow({
  name: "parked",
  handlers: {
    run: awaitApproval,
    approve: (context) => context.promise("approval").resolve(true),
  },
  // Left at a minute, waiting runs would use up Restate's invocation slots before they suspend.
  options: { inactivityTimeout: { milliseconds: 100 } },
});

const handler = createEndpointHandler({ services: [receipt, parked] });
createServer(handler).listen(Number(process.argv[2]), "127.0.0.1");
