import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { isMap, isScalar, isSeq, parseDocument } from "yaml";
import { asText } from "../../api/json";
import { type Place, type Schema, schemasAt } from "./schema";

// The word at the cursor is swapped for this one, and the parser then says where it lies.
const CURSOR = "__cursor__";

interface Spot {
  place: Place;
  /** If the cursor is on a key, the others beside it. */ siblings?: string[];
}

const textOf = (node: unknown) => (isScalar(node) ? asText(node.value) : "");

function find(node: unknown, place: Place): Spot | undefined {
  if (isSeq(node)) return node.items.map((item, at) => find(item, [...place, at])).find(Boolean);
  if (!isMap(node)) return textOf(node) === CURSOR ? { place } : undefined;
  const keys = node.items.map(({ key }) => textOf(key));
  if (keys.includes(CURSOR)) return { place, siblings: keys };
  return node.items.map(({ key, value }) => find(value, [...place, textOf(key)])).find(Boolean);
}

function keyOptions(
  at: (place: Place) => Schema[],
  { place, siblings }: Spot,
  colon: string,
): Completion[] {
  const names = new Set(at(place).flatMap(({ properties }) => Object.keys(properties ?? {})));
  return [...names]
    .filter((name) => !siblings?.includes(name))
    .map((label) => {
      const schemas = at([...place, label]);
      return {
        label,
        apply: label + colon,
        detail: [schemas.find(({ type }) => type)?.type ?? []].flat().join(" or "),
        info: schemas.find(({ description }) => description)?.description,
      };
    });
}

function valueOptions(schemas: Schema[]): Completion[] {
  const values = schemas.flatMap(
    (schema) =>
      schema.enum ?? ([schema.type].flat().includes("boolean") ? [true, false] : [schema.const]),
  );
  return [...new Set(values.map(asText))].filter(Boolean).map((label) => ({ label }));
}

export function complete(
  context: CompletionContext,
  schema: Schema | undefined,
  kind: string,
): CompletionResult | null {
  const {
    pos,
    state: { doc },
  } = context;
  const from = context.matchBefore(/[\w.]+/)?.from ?? pos;
  if (!schema || (from === pos && !context.explicit)) return null;

  const line = doc.lineAt(pos);
  const rest = doc.sliceString(pos, line.to).replace(/^[\w.]*/, "");
  const hasColon = rest.startsWith(":");
  const opensLine = /^[\s-]*$/.test(doc.sliceString(line.from, from));
  const spotWith = (word: string) =>
    find(
      parseDocument(doc.sliceString(0, from) + word + rest + doc.sliceString(line.to)).contents,
      [],
    );
  const spot = spotWith(opensLine && !hasColon ? `${CURSOR}: ` : CURSOR);
  if (!spot) return null;

  const at = (place: Place) => schemasAt(schema, kind, place);
  const keys = keyOptions(at, spot, hasColon ? "" : ": ");
  return {
    from,
    options: spot.siblings && keys.length ? keys : valueOptions(at(spot.place)),
    validFor: /^[\w.]*$/,
  };
}
