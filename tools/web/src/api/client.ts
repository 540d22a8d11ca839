import { parseJson, writeJson } from "./json";
import type { Finding } from "./types";

/** A refusal by the server, or with status 0 no answer at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly findings: Finding[] = [],
  ) {
    super(message);
  }
}

export const SIGNED_OUT = "reeve:signed-out";

/** Builds a path of the API, with each value kept to its own segment. */
export function v1(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return "/v1" + String.raw(parts, ...values.map(encodeURIComponent));
}

export type Query = Record<string, string | number | boolean | null | undefined>;

/** Adds the parameters that have a value. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value);
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}${path.includes("?") ? "&" : "?"}${text}` : path;
}

async function refusal(response: Response): Promise<ApiError> {
  const problem = (await response.json().catch(() => ({}))) as {
    detail?: string;
    errors?: Finding[];
  };
  const message = problem.detail ?? `The server answered with status ${response.status}.`;
  return new ApiError(response.status, message, problem.errors);
}

export async function request(
  method: string,
  path: string,
  options: Omit<RequestInit, "headers"> & { headers?: Record<string, string> } = {},
): Promise<Response> {
  const headers = { Accept: "application/json", "X-Reeve-App": "1", ...options.headers };
  const response = await fetch(path, { ...options, method, headers, cache: "no-store" }).catch(
    () => {
      throw new ApiError(0, "Reeve cannot be reached. Check that the server is running.");
    },
  );
  if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT));
  if (!response.ok) throw await refusal(response);
  return response;
}

export async function bodyOf<T>(response: Response): Promise<T> {
  return parseJson((await response.text()) || "null") as T;
}

async function send<T>(method: string, path: string, body?: unknown): Promise<T> {
  const options =
    body === undefined
      ? {}
      : { body: writeJson(body), headers: { "Content-Type": "application/json" } };
  return bodyOf<T>(await request(method, path, options));
}

export const api = {
  get: <T>(path: string) => send<T>("GET", path),
  post: <T>(path: string, body?: unknown) => send<T>("POST", path, body),
  put: <T>(path: string, body: unknown) => send<T>("PUT", path, body),
  patch: <T>(path: string, body: unknown) => send<T>("PATCH", path, body),
  delete: (path: string) => send<null>("DELETE", path),
};
