// What a person has changed on a card and not sent yet, and the request that comes of it.
import { asText, isObject, parseTypedJson, writeJson } from "../../api/json";
import type { Approval, ApprovalChange } from "../../api/types";
import { typedExactNumber, typedInput } from "../../lib/typed";
import { type Path, spell, valueAt } from "./paths";

export interface Draft {
  /** The revision that the person has read. */
  revision: number;
  /** How many of the approval's `changes` the indexes below take into account. */
  changes: number;
  edits: [path: Path, typed: string][];
  drop: number[];
  inputs: [name: string, typed: string][];
}

export const draftName = (id: string) => `changes ${id}`;

export function blankDraft({ revision, changes }: Approval): Draft {
  return { revision, changes: changes.length, edits: [], drop: [], inputs: [] };
}

const EDITED_FIELDS: Record<string, string> = {
  action: "args",
  call: "args",
  http: "body",
  set: "value",
  code: "value",
  each: "items",
};

/** The field of an action that the paths of its edits begin in. */
export const editedField = (action: Record<string, unknown>) => EDITED_FIELDS[asText(action.type)];

export const editedValue = ({ action }: Approval, path: Path) =>
  valueAt(action[editedField(action) ?? ""], path);

/** The index of an item once these changes have dropped others, or null if they dropped it. */
export function indexAfter(changes: ApprovalChange[], first: number): number | null {
  let index = first;
  for (const { dropped } of changes) {
    if (dropped.some((one) => one.index === index)) return null;
    index -= dropped.filter((one) => one.index < index).length;
  }
  return index;
}

/** Keeps each change with its own item when somebody else has dropped others meanwhile. */
export function caughtUp(draft: Draft, approval: Approval): Draft {
  const news = approval.changes.slice(draft.changes);
  if (!news.length) return draft;
  const edits = draft.edits.flatMap(([[first = "", ...rest], typed]): Draft["edits"] => {
    const start = typeof first === "number" ? indexAfter(news, first) : first;
    if (start === null || editedValue(approval, [start, ...rest]) === undefined) return [];
    return [[[start, ...rest], typed]];
  });
  const drop = draft.drop.flatMap((index) => indexAfter(news, index) ?? []);
  return { ...draft, changes: approval.changes.length, edits, drop };
}

export const isStructured = (value: unknown) => Array.isArray(value) || isObject(value);

/** A value as its field shows it. A text area turns every line break into `\n`. */
export function fieldText(value: unknown): string {
  return typeof value === "string" ? value.replace(/\r\n?/g, "\n") : writeJson(value, 2);
}

/** Reads a field as a value of the type that it had. Throws if it is none. */
export function typedLike(before: unknown, typed: string): unknown {
  if (typeof before === "string")
    return before.includes("\r\n") ? typed.replaceAll("\n", "\r\n") : typed;
  if (typeof before === "boolean" || isStructured(before)) return parseTypedJson(typed, "This");
  return typedExactNumber(typed, "This");
}

/** What an input's field holds at first: what somebody gave before, or else the default. */
export function givenText({ inputs, asks_for }: Approval, name: string): string {
  return asText(valueAt(inputs, [name]) ?? asks_for[name]?.default);
}

/** Leaves out what equals the approval as it is, and the edits of items that are dropped. */
export function differences(draft: Draft, approval: Approval): Draft {
  const dropped = new Set<unknown>(draft.drop);
  return {
    ...draft,
    edits: draft.edits.filter(
      ([path, typed]) => !dropped.has(path[0]) && typed !== fieldText(editedValue(approval, path)),
    ),
    inputs: draft.inputs.filter(([name, typed]) => typed !== givenText(approval, name)),
  };
}

export interface Fault {
  /** An edit's path, an input's name, or nothing if the fault is in no one field. */
  at?: Path | string;
  message: string;
}

/** The members of an approve request, which may be sent only if there are no faults. */
export function requestOf(whole: Draft, approval: Approval) {
  const draft = differences(whole, approval);
  const faults: Fault[] = [];
  const read = (at: Path | string, value: () => unknown) => {
    try {
      return value();
    } catch (error) {
      faults.push({ at, message: (error as Error).message });
      return null;
    }
  };
  const edits = draft.edits.map(([path, typed]): [string, unknown] => [
    spell(path),
    read(path, () => typedLike(editedValue(approval, path), typed)),
  ]);
  const inputs = draft.inputs.map(([name, typed]): [string, unknown] => [
    name,
    typed ? read(name, () => typedInput(approval.asks_for[name] ?? {}, typed, "This")) : null,
  ]);
  const typed = new Map(draft.inputs);
  for (const [name, { required }] of Object.entries(approval.asks_for))
    if (required && !(typed.get(name) ?? givenText(approval, name)).trim())
      faults.push({ at: name, message: "This is required." });
  const body = {
    edits: edits.length ? Object.fromEntries(edits) : undefined,
    drop: draft.drop.length ? draft.drop : undefined,
    inputs: inputs.length ? Object.fromEntries(inputs) : undefined,
  };
  return { body, faults };
}
