import { newKey, once } from "./idempotency";
import { parseJson, writeJson } from "./json";
import type { Diagnostic, Problem } from "./types";

/** A refusal by the server, or with status 0 no response at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly diagnostics: Diagnostic[] = [],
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

/** Asks for a run, its transcript or a delivery with the large values cut. */
export function previewed(path: string): string {
  return withQuery(path, { outputs: "preview", preview_bytes: 32_768 });
}

async function refusal(response: Response): Promise<ApiError> {
  const problem = (await response.json().catch(() => ({}))) as Partial<Problem>;
  const message = problem.detail ?? `The server answered with status ${response.status}.`;
  return new ApiError(response.status, message, problem.errors);
}

type Headers = Record<string, string>;

function unreachable(): never {
  throw new ApiError(0, "Reeve cannot be reached. Check that the server is running.");
}

export async function request(
  method: string,
  path: string,
  options: Omit<RequestInit, "headers"> & { headers?: Headers } = {},
): Promise<Response> {
  const headers = {
    Accept: "application/json",
    "X-Reeve-App": "1",
    ...(method !== "GET" && { "Idempotency-Key": newKey() }),
    ...options.headers,
  };
  const response = await fetch(path, { ...options, method, headers, cache: "no-store" }).catch(
    unreachable,
  );
  if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT));
  if (!response.ok) throw await refusal(response);
  return response;
}

export async function bodyOf<T>(response: Response): Promise<T> {
  return parseJson((await response.text().catch(unreachable)) || "null") as T;
}

async function send<T>(method: string, path: string, body?: unknown, headers?: Headers) {
  const options =
    body === undefined
      ? { headers }
      : { body: writeJson(body), headers: { "Content-Type": "application/json", ...headers } };
  return bodyOf<T>(await request(method, path, options));
}

/** What was read, with the `ETag` that a change to it is sent under. */
export interface Tagged<T> {
  data: T;
  etag: string;
}

async function read<T>(path: string): Promise<Tagged<T>> {
  const response = await request("GET", path);
  // A proxy that compresses the reply marks its tag as weak.
  const etag = response.headers.get("ETag")?.replace(/^W\//, "") ?? "";
  return { data: await bodyOf<T>(response), etag };
}

const NO_REPLY =
  "Reeve did not answer, so this may or may not have been done. Try again: it is not done twice.";

function post<T>(path: string, body?: unknown, headers?: Headers): Promise<T> {
  return once(`${path} ${writeJson(body)}`, (key) =>
    send<T>("POST", path, body, { ...headers, "Idempotency-Key": key }),
  ).catch((error: ApiError) => {
    throw [0, 502, 504].includes(error.status) ? new ApiError(error.status, NO_REPLY) : error;
  });
}

export const api = {
  read,
  get: <T>(path: string) => send<T>("GET", path),
  post,
  /**
   * For a POST that is safe to repeat, such as a pause. It always gets a new idempotency key, since
   * an earlier key would replay the earlier response even if somebody has undone the change since.
   */
  postAnew: <T>(path: string, body?: unknown) => send<T>("POST", path, body),
  put: <T>(path: string, body: unknown, headers?: Headers) => send<T>("PUT", path, body, headers),
  patch: <T>(path: string, body: unknown, headers?: Headers) =>
    send<T>("PATCH", path, body, headers),
  delete: (path: string, headers?: Headers) => send<null>("DELETE", path, undefined, headers),
};

export function hasStatus(error: unknown, status: number): error is ApiError {
  return error instanceof ApiError && error.status === status;
}
