// Places inside an action, and the server's way to write them: `[3].cents`, `headers["a.b"]`.
import { isObject } from "../../api/json";

export type Path = (string | number)[];
/** A path of an approval's `edit`, in which null stands for `[*]`. */
export type Rule = (string | number | null)[];

const PLAIN_NAME = /^[\w\-\u0080-\u009f\u00a1-\uffff]+$/;
const SEGMENT = /\[(\*|-?\d+|"(?:[^"\\]|\\.)*")\]|[^.[]+/g;

export function parseRule(text: string): Rule {
  return [...text.matchAll(SEGMENT)].map(([name, inBrackets]) => {
    if (inBrackets === undefined) return name;
    return inBrackets === "*" ? null : (JSON.parse(inBrackets) as string | number);
  });
}

export const parsePath = (text: string): Path => parseRule(text).filter((one) => one !== null);

/** The server's reader leaves `\b` and `\f` as they are, so those are written by their codes. */
const quoted = (name: string) =>
  JSON.stringify(name).replace(/\\./g, (escape) =>
    escape === "\\b" ? "\\u0008" : escape === "\\f" ? "\\u000c" : escape,
  );

export function spell(path: Path): string {
  const spellOne = (segment: string | number, at: number) => {
    if (typeof segment === "number") return `[${segment}]`;
    return PLAIN_NAME.test(segment) ? (at ? "." : "") + segment : `[${quoted(segment)}]`;
  };
  return path.map(spellOne).join("");
}

/** For people, who count from 1. */
export function labelOf(path: Path): string {
  const names = path.map((one) => (typeof one === "number" ? String(one + 1) : one));
  return (typeof path[0] === "number" ? "Item " : "") + names.join(" › ");
}

const fits = (wanted: Rule[number] | undefined, segment: Path[number] | undefined) =>
  wanted === segment || (wanted === null && typeof segment === "number");

/** Whether `path` is what `outer` names, or inside it. */
export const isWithin = (outer: Rule, path: Path) =>
  outer.length <= path.length && outer.every((wanted, at) => fits(wanted, path[at]));

export const leadsTo = (path: Path, rule: Rule) =>
  path.length < rule.length && path.every((segment, at) => fits(rule[at], segment));

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>((value, segment) => {
    if (typeof segment === "number") return Array.isArray(value) ? value[segment] : undefined;
    return isObject(value) && Object.hasOwn(value, segment) ? value[segment] : undefined;
  }, root);
}

/** A copy of `root` with another value at a path that it has. */
export function replacedAt(root: unknown, [first, ...rest]: Path, value: unknown): unknown {
  if (first === undefined) return value;
  const part = replacedAt(valueAt(root, [first]), rest, value);
  return Array.isArray(root)
    ? root.with(Number(first), part)
    : { ...(root as object), [first]: part };
}
