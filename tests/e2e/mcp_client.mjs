// The official SDK's client, on the server at argv[2] with the key in REEVE_KEY. Each line of input
// is [method, ...arguments]; each line of output is {result} or {error}.

import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const client = new Client({ name: "reeve-e2e", version: "1" });
const requestInit = { headers: { Authorization: `Bearer ${process.env.REEVE_KEY}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2]), { requestInit }));

for await (const line of createInterface({ input: process.stdin })) {
  const [method, ...given] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: await client[method](...given.map((one) => one ?? undefined)) }));
  } catch (error) {
    console.log(JSON.stringify({ error: { code: error.code, message: error.message } }));
  }
}
await client.close();
