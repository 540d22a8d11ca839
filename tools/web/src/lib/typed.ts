import { asText, parseJson, parseTypedJson } from "../api/json";
import type { InputSpec } from "../api/types";
import { UPLOADING } from "./files";

/** A number as people type one. Anything else stays text, so that the server says what is wrong. */
export function typedNumber(text: string): number | string | undefined {
  const bare = text.trim().replace(/^\$\s*/, "");
  if (!bare) return undefined;
  return /^-?(\d+\.?\d*|\.\d+)$/.test(bare) ? Number(bare) : text;
}

export function typedList(text: string): string[] | undefined {
  const items = text.split(/[\s,]+/).filter(Boolean);
  return items.length ? items : undefined;
}

/** A number with every digit that was typed. `label` names the field in the error. */
export function typedExactNumber(text: string, label: string): unknown {
  const parts = /^(?:\+|(-))?(?=\.?\d)0*(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i.exec(text.trim());
  if (!parts) throw new Error(`${label} must be a number, such as 1500.`);
  const [, sign = "", whole, fraction, exponent = ""] = parts;
  return parseJson(sign + (whole || "0") + (fraction ? `.${fraction}` : "") + exponent);
}

/** The value of an input, from the text of its field. Throws if that is not of its type. */
export function typedInput(spec: InputSpec, text: string, label: string): unknown {
  const { type = "string", choices = [] } = spec;
  if (type !== "array" && choices.length)
    return choices.find((one) => asText(one) === text) ?? text;
  if (type === "file" && text === UPLOADING) throw new Error(`${label} is still being uploaded.`);
  if (type === "string" || type === "text") return text;
  if (type === "email" || type === "date") return text.trim();
  const isNumber = type === "integer" || type === "number";
  return isNumber ? typedExactNumber(text, label) : parseTypedJson(text, label);
}
