// Calls a scripted model through the makers' own SDKs, for test_model_scripts.py.
// Reads one JSON object a line, {api, url, body, stream}, and answers each with one line:
// {reply, pieces}, or {error, message, status, headers, pieces} for what the SDK threw.

import { createInterface } from "node:readline";

import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

const options = { apiKey: "scripted", maxRetries: 0 };
const openai = (url) => new OpenAI({ ...options, baseURL: `${url}/v1` });

// For each API: its resource, the event that carries text, and the method that gives the whole.
const apis = {
  openai_chat: (url) => [openai(url).chat.completions, "content.delta", "finalChatCompletion"],
  openai_responses: (url) => [openai(url).responses, "response.output_text.delta", "finalResponse"],
  anthropic: (url) => [new Anthropic({ ...options, baseURL: url }).messages, "text", "finalMessage"],
};

async function ask({ api, url, body, stream }) {
  const [resource, textEvent, whole] = apis[api](url);
  const pieces = [];
  try {
    if (!stream) return { reply: await resource.create(body), pieces };
    const events = resource.stream(body).on(textEvent, (text) => pieces.push(text.delta ?? text));
    return { reply: await events[whole](), pieces };
  } catch (thrown) {
    return {
      error: thrown.constructor.name,
      message: thrown.message,
      status: thrown.status,
      headers: Object.fromEntries(thrown.headers ?? []),
      pieces,
    };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await ask(JSON.parse(line))));
}
