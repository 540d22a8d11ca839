// Signs and verifies webhooks with their senders' own packages, for makers.py.
// Reads one JSON array a line, [operation, arguments], and answers each with one line.

import { createInterface } from "node:readline";

const standardWebhook = async (secret) => new (await import("standardwebhooks")).Webhook(secret);

const operations = {
  async github_sign({ secret, body }) {
    const { sign } = await import("@octokit/webhooks-methods");
    return sign(secret, body);
  },

  async standard_sign({ secret, body, id, time }) {
    return (await standardWebhook(secret)).sign(id, new Date(time * 1000), body);
  },

  async standard_verify({ secret, body, headers }) {
    const webhook = await standardWebhook(secret);
    try {
      return webhook.verify(body, headers);
    } catch {
      return null;
    }
  },

  async standard_challenge_response({ secret, challenge }) {
    return (await standardWebhook(secret)).endpointVerificationResponse(challenge);
  },

  async stripe_sign({ secret, body, time }) {
    const { default: Stripe } = await import("stripe");
    return Stripe.webhooks.generateTestHeaderString({ payload: body, secret, timestamp: time });
  },

  async slack_verify({ secret, body, signature, time }) {
    // Bolt's entry point needs Node 20, and Debian 12 has Node 18.
    const { isValidSlackRequest } = await import("@slack/bolt/dist/receivers/verify-request.js");
    const headers = { "x-slack-signature": signature, "x-slack-request-timestamp": time };
    return isValidSlackRequest({ signingSecret: secret, body, headers });
  },

  async linear_verify({ secret, body, signature }) {
    const { LinearWebhookClient } = await import("@linear/sdk/webhooks");
    const client = new LinearWebhookClient(secret);
    try {
      return client.verify(Buffer.from(body), signature);
    } catch {
      return false;
    }
  },

  async plain_verify({ secret, body, signature }) {
    const { verifyPlainWebhook } = await import("@team-plain/typescript-sdk");
    return verifyPlainWebhook(body, signature, secret).error === undefined;
  },

  async twilio_sign({ secret, url, fields }) {
    const { default: webhooks } = await import("twilio/lib/webhooks/webhooks.js");
    return webhooks.getExpectedTwilioSignature(secret, url, fields);
  },

  async twilio_body_hash({ body }) {
    const { default: webhooks } = await import("twilio/lib/webhooks/webhooks.js");
    return webhooks.getExpectedBodyHash(body);
  },

  async meta_sign({ secret, body }) {
    // Meta's package verifies with this function, but does not list its file under `exports`.
    const { default: utils } = await import("./node_modules/whatsapp/build/utils.js");
    return utils.generateXHub256Sig(body, secret);
  },

  async shopify_verify({ secret, body, headers }) {
    // The package expects a global `crypto`, which Node 18 lacks.
    globalThis.crypto ??= (await import("node:crypto")).webcrypto;
    await import("@shopify/shopify-api/adapters/node");
    const { shopifyApi, ApiVersion, LogSeverity } = await import("@shopify/shopify-api");
    const { webhooks } = shopifyApi({
      apiKey: "unused",
      apiSecretKey: secret,
      apiVersion: ApiVersion.January26,
      hostName: "127.0.0.1",
      isEmbeddedApp: false,
      logger: { level: LogSeverity.Error },
    });
    return (await webhooks.validate({ rawBody: body, rawRequest: { headers } })).valid;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [operation, parameters] = JSON.parse(line);
  console.log(JSON.stringify(await operations[operation](parameters)));
}
