// JSON that keeps every digit: an integer that a double cannot hold is a bigint.

// While the browser's own JSON functions work, such an integer travels as a string with this
// prefix. It is random, so no payload can pass its text off as a number.
const MARK = crypto.getRandomValues(new Uint32Array(4)).join("x") + "x";
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?[1-9]\d{15,}$/;

export function parseJson(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    LONG_INTEGER.test(token) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? integer(value.slice(MARK.length)) : value,
  );
}

function integer(digits: string): number | bigint {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

export function writeJson(value: unknown, indent?: number): string {
  const mark = (_: string, part: unknown) =>
    typeof part === "bigint" ? MARK + part.toString() : part;
  return JSON.stringify(value ?? null, mark, indent).replace(
    new RegExp(`"${MARK}(-?\\d+)"`, "g"),
    "$1",
  );
}

/** Reads what a person typed. `label` names the field in the error. */
export function parseTypedJson(text: string, label: string): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    throw new Error(`${label} is not valid JSON: ${(error as Error).message}`, { cause: error });
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Text as it is, nothing for an absent value, and anything else as JSON. */
export function asText(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "string" ? value : writeJson(value);
}
