// Credentials that are written into a draft itself, rather than named as secrets.
import { isPair, isScalar, parseDocument, visit } from "yaml";
import type { Diagnostic } from "../../api/types";

const FIELDS = ["api_key", "token", "signing_secret", "verify_token"];
const SECRET_NAME = /auth|token|secret|passw|cookie|credential|api.?key|(^|[_-])(key|pat|pass)$/i;
const SECRET_TEXT = /^(bearer|basic) |:\/\/[^/@\s]*:[^/@\s]+@/i;
const HIDDEN = "********";
const LEFT_OUT = "TYPE-IT-AGAIN";

interface Credential {
  path: string;
  value: string;
  from: number;
  to: number;
}

function isCredential(keys: string[], value: string): boolean {
  const [key = "", parent = "stimulus"] = keys.toReversed();
  if (value === HIDDEN || value.includes("{{")) return false;
  if (parent === "headers" || parent === "env")
    return SECRET_NAME.test(key) || SECRET_TEXT.test(value);
  return parent === "stimulus" && FIELDS.includes(key);
}

/** The parser reads on past errors, so this works on a half-written draft too. */
function credentialsIn(text: string): Credential[] {
  const found: Credential[] = [];
  visit(parseDocument(text), {
    Scalar(place, { source, range }, parents) {
      if (place !== "value" || !source || !range) return;
      const keys = parents
        .filter(isPair)
        .map(({ key }) => (isScalar(key) ? String(key.value) : ""));
      if (!isCredential(keys, source)) return;
      const to = range[0] + text.slice(range[0], range[1]).trimEnd().length;
      found.push({ path: keys.join("."), value: source, from: range[0], to });
    },
  });
  return found;
}

/** Removes credentials before a draft goes into the browser's storage, which is a file on disk. */
export function withoutCredentials(text: string): string {
  return credentialsIn(text).reduceRight(
    (rest, { from, to }) => rest.slice(0, from) + LEFT_OUT + rest.slice(to),
    text,
  );
}

export const secretTemplate = (name: string) => `{{ secrets.${name} }}`;

/** Finds values that the server would send as credentials, although they are not credentials. */
export function falseCredentials(text: string, secrets: string[]): Diagnostic[] {
  return credentialsIn(text).flatMap(({ path, value, from }) => {
    const message =
      value === LEFT_OUT
        ? "a credential is not kept through a reload; type it again"
        : secrets.includes(value) &&
          `this is a secret's name; write \`"${secretTemplate(value)}"\` to use that secret`;
    return message ? [{ path, message, line: text.slice(0, from).split("\n").length }] : [];
  });
}
