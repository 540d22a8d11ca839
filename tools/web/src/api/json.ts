// JSON that keeps every digit: an integer that a double cannot hold is a bigint, and any other such
// number, or one with zeros at its end as 19.90, is an ExactDecimal.

export class ExactDecimal {
  constructor(readonly text: string) {}

  valueOf(): number {
    return Number(this.text);
  }

  toString(): string {
    return this.text;
  }
}

// While the browser's own JSON functions work, such a number travels as a string with this
// prefix. It is random, so no payload can pass its text off as a number.
const MARK = crypto.getRandomValues(new Uint32Array(4)).join("x") + "x";
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const FRAGILE_NUMBER =
  /^(?=-?[\d.]{16}|.*e[+-]?\d{3}|.*\.\d*0$)-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

export function parseJson(text: string): unknown {
  if (!/[\d.]{16}|\de[+-]?\d{3}|\.\d*0\b/i.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    FRAGILE_NUMBER.test(token) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK)
      ? exactNumber(value.slice(MARK.length))
      : value,
  );
}

const significantDigits = (text: string) => text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

function exactNumber(text: string): number | bigint | ExactDecimal {
  const near = Number(text);
  if (/^-?\d+$/.test(text)) return Number.isSafeInteger(near) ? near : BigInt(text);
  if (/\.\d*0$/.test(text)) return new ExactDecimal(text);
  return significantDigits(String(near)) === significantDigits(text)
    ? near
    : new ExactDecimal(text);
}

function mark(_: string, part: unknown): unknown {
  if (part instanceof ExactDecimal) return MARK + part.text;
  return typeof part === "bigint" ? MARK + part.toString() : part;
}

export function writeJson(value: unknown, indent?: number): string {
  return JSON.stringify(value ?? null, mark, indent).replace(
    new RegExp(`"${MARK}([^"]+)"`, "g"),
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
  if (Array.isArray(value) || value instanceof ExactDecimal) return false;
  return typeof value === "object" && value !== null;
}

/** Text as it is, nothing for an absent value, and anything else as JSON. */
export function asText(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "string" ? value : writeJson(value);
}
