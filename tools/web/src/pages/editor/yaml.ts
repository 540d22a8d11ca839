// The YAML text is the one copy of a draft. The form reads and changes it in place, so that comments,
// order and keys that the form does not know all stay.
import { Document, isMap, isScalar, parseDocument, type Pair, Scalar, type Tags } from "yaml";
import { isObject, ExactDecimal } from "../../api/json";

export type Path = string[];

const STYLE = { lineWidth: 0, flowCollectionPadding: false };

/** Where the form puts a top-level key that is not there yet. */
const ORDER =
  "kind name title description run_title enabled stimulus debounce concurrency prompt model tools sandbox steps on_failure output autonomy guardrails budget retention".split(
    " ",
  );

/** What the API adds to a definition when it gives one. */
const SERVER_FIELDS =
  "id version state next_run_at last_run last_check last_poll fault created_by created_at updated_at stats warnings events_url".split(
    " ",
  );

/** `02134`, `+15550100123` and a long decimal are written back as they stood. */
function keepingSpellings(tags: Tags): Tags {
  return tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !/:(int|float)$/.test(tag.tag)) return tag;
    const stringify: typeof tag.stringify = (node, ...rest) =>
      node.source && Number(node.source) === Number(node.value)
        ? node.source
        : (tag.stringify?.(node, ...rest) ?? String(node.value));
    return { ...tag, stringify };
  });
}

const READING = { intAsBigInt: true, merge: true, customTags: keepingSpellings };

const parse = (text: string) => parseDocument(text, READING);

function withEveryDigit(_: unknown, value: unknown): unknown {
  if (!(value instanceof ExactDecimal)) return value;
  return Object.assign(new Scalar(Number(value)), { source: value.text });
}

function rank(key: string): number {
  return ORDER.includes(key) ? ORDER.indexOf(key) : ORDER.length;
}

export function definitionText(view: object): string {
  const fields = Object.entries(view).filter(([key]) => !SERVER_FIELDS.includes(key));
  const order = "kind" in view ? (key: string) => Math.min(rank(key), rank("title")) : rank;
  fields.sort(([one], [other]) => order(one) - order(other));
  return new Document(Object.fromEntries(fields), withEveryDigit, {
    customTags: keepingSpellings,
  }).toString(STYLE);
}

/** Null unless the text is one mapping, or empty. */
export function readYaml(text: string): Record<string, unknown> | null {
  try {
    const document = parse(text);
    const value: unknown = document.errors.length ? null : (document.toJS() ?? {});
    return isObject(value) ? value : null;
  } catch {
    return null; // An alias has no anchor, or expands too far.
  }
}

function remove(document: Document, path: Path) {
  if (!document.hasIn(path)) return;
  document.deleteIn(path);
  const parent = document.getIn(path.slice(0, -1));
  // An empty `autopilot` still says what kind of trigger it is.
  if (path.length > 1 && isMap(parent) && !parent.items.length && path.at(-2) !== "autopilot")
    remove(document, path.slice(0, -1));
}

function moveNewKeyIntoPlace(pairs: Pair[]) {
  const keyOf = ({ key }: Pair) => String(isScalar(key) ? key.value : key);
  const added = pairs.at(-1);
  if (!added || !ORDER.includes(keyOf(added))) return;
  const at = pairs.findIndex(
    (pair) => ORDER.includes(keyOf(pair)) && rank(keyOf(pair)) > rank(keyOf(added)),
  );
  if (at >= 0) pairs.splice(at, 0, ...pairs.splice(-1));
}

function set(document: Document, path: Path, value: unknown) {
  if (!isMap(document.contents)) document.contents = document.createNode({});
  const isNew = !document.has(path[0]);
  // A key with nothing after it, or with text, cannot take keys of its own.
  for (let length = 1; length < path.length; length++)
    if (isScalar(document.getIn(path.slice(0, length), true)))
      document.setIn(path.slice(0, length), document.createNode({}));
  document.setIn(path, typeof value === "object" ? document.createNode(value) : value);
  const parent = document.getIn(path.slice(0, -1));
  if (isMap(parent) && parent.items.length === 1) parent.flow = false;
  if (isNew && isMap(document.contents)) moveNewKeyIntoPlace(document.contents.items);
}

/** Sets each path, or removes it for `undefined`. Throws if one leads through an alias. */
export function changeYaml(text: string, changes: [Path, unknown][]): string {
  const document = parse(text);
  for (const [path, value] of changes) {
    if (value === undefined) remove(document, path);
    else set(document, path, value);
  }
  return document.toString(STYLE);
}
