import { ApiError, bodyOf, request, v1 } from "../../api/client";
import type { Finding, Saved } from "../../api/types";

export interface Draft {
  kind: string;
  name: string;
  text: string;
  saved?: Saved;
}

export interface Verdict {
  errors: Finding[];
  warnings: Finding[];
}

function put({ kind, name, text, saved }: Draft, query = ""): Promise<Response> {
  const headers = {
    "Content-Type": "application/yaml",
    ...(saved && { "If-Match": `"${saved.version}"` }),
  };
  return request("PUT", v1`/${kind}s/${name}` + query, { body: text, headers });
}

function nameFault({ text }: Draft, message: string): Verdict {
  const line = text.split("\n").findIndex((one) => one.startsWith("name:")) + 1;
  return { errors: [{ path: "name", message, line: line || null }], warnings: [] };
}

function refusal({ status, message, findings }: ApiError): Verdict {
  const general =
    status === 412
      ? "Somebody has changed or deleted this since you opened it. Copy your text, and reload."
      : message;
  return { errors: findings.length ? findings : [{ path: "", message: general }], warnings: [] };
}

/** What the server would say to saving the draft. */
export async function check(draft: Draft): Promise<Verdict> {
  if (/^\.*$/.test(draft.name)) return nameFault(draft, "give it a name");
  try {
    const response = await put(draft, "?dry_run=true&draft=true");
    if (response.status === 202) return { ...(await bodyOf<Verdict>(response)), warnings: [] };
    // A PUT would replace the other one without a word.
    if (!draft.saved && response.status !== 201)
      return nameFault(draft, `another ${draft.kind} has this name`);
    return { errors: [], warnings: (await bodyOf<Saved>(response)).warnings ?? [] };
  } catch (error) {
    if (error instanceof ApiError) return refusal(error);
    throw error;
  }
}

export async function save(draft: Draft): Promise<Verdict> {
  const verdict = await check(draft);
  if (!verdict.errors.length) await put(draft);
  return verdict;
}
