import {
  Bot,
  Braces,
  CircleDot,
  CircleStop,
  CircleX,
  Code,
  Columns3,
  Database,
  FilePlus,
  FileSearch,
  Globe,
  Hourglass,
  Library,
  ListTree,
  type LucideIcon,
  Plug,
  Repeat,
  Reply,
  ShieldCheck,
  Split,
  SquareTerminal,
  Workflow,
} from "lucide-preact";
import { asText, isObject } from "../api/json";
import type { Step } from "../api/types";
import { words } from "./format";

/** A step as it is drawn. The source may be a half-written draft, so it can have any shape. */
export interface StepOutline {
  id: string;
  kind: string;
  icon: LucideIcon;
  detail: string;
  condition: string;
  asks: boolean;
  hasOnceKeys?: boolean;
  usesState?: boolean;
  /** Whether one of its `lists` runs, or all of them, or its only one for each round or item. */
  nests?: "choices" | "branches" | "passes";
  lists: StepList[];
}

export interface StepList {
  /** What the transcript calls a branch. */
  name: string;
  /** A branch's name or condition, or the word for one pass, such as "Round". */
  label: string;
  steps: StepOutline[];
}

type Body = Record<string, unknown>;
type KindLook = [label: string, icon: LucideIcon, detail: (body: Body) => unknown[]];

const isOperation = ([name]: [string, unknown]) => name !== "value" && name !== "ttl";

const KINDS: Record<string, KindLook> = {
  agent: ["Agent", Bot, (body) => [body.prompt ?? body.instructions ?? body.message]],
  http: ["HTTP", Globe, (body) => [body.method, body.url]],
  action: ["Action", Plug, (body) => [`${asText(body.connector)}.${asText(body.tool)}`]],
  shell: ["Shell", SquareTerminal, (body) => [body.run]],
  wait: ["Wait", Hourglass, (body) => [body.for ?? body.until ?? body.event]],
  each: ["For each", ListTree, (body) => [body.items]],
  choose: ["Choose", Split, () => []],
  parallel: ["In parallel", Columns3, () => []],
  repeat: ["Repeat", Repeat, (body) => ["until", body.until]],
  call: [
    "Call",
    Workflow,
    (body) => [body.automation, body.wait === false ? "without waiting" : ""],
  ],
  state: ["State", Database, (body) => Object.entries(body).find(isOperation) ?? []],
  library: ["Library", Library, (body) => (body.put ? ["put", body.put] : ["get", body.get])],
  parse: ["Parse", FileSearch, (body) => [body.from, "as", body.as]],
  file: ["File", FilePlus, (body) => [body.filename]],
  respond: ["Respond", Reply, (body) => [body.status, body.json ?? body.body]],
  code: ["Code", Code, (body) => [body]],
  set: ["Set", Braces, (body) => [body]],
  stop: ["Stop", CircleStop, (body) => [body]],
  fail: ["Fail", CircleX, (body) => [body]],
};

/** The keys that a step of any kind may have. */
const COMMON_KEYS: string[] = [
  "id",
  "if",
  "approval",
  "timeout",
  "retry",
  "idempotent",
  "idempotency_key",
  "on_interrupt",
  "on_error",
  "sensitive",
] satisfies (keyof Step)[];

/** A kind that `KINDS` lacks is drawn plainly, under the name of its key. */
function lookOf(key: string): KindLook {
  if (!key) return ["Approval", ShieldCheck, () => []];
  return (Object.hasOwn(KINDS, key) && KINDS[key]) || [words(key), CircleDot, (body) => [body]];
}

const listOf = (name: string, label: string, steps: unknown): StepList => ({
  name,
  label,
  steps: outlineSteps({ steps }),
});

function insideOf(key: string, body: unknown): Pick<StepOutline, "nests" | "lists"> {
  if (key === "choose" && Array.isArray(body)) {
    const branch = ({ if: test, steps }: Body, at: number) =>
      listOf(String(at + 1), test === undefined ? "otherwise" : `if ${asText(test)}`, steps);
    return { nests: "choices", lists: body.filter(isObject).map(branch) };
  }
  if (!isObject(body)) return { lists: [] };
  if (key === "parallel") {
    const lists = Object.entries(body).map(([name, steps]) => listOf(name, name, steps));
    return { nests: "branches", lists };
  }
  if (key !== "each" && key !== "repeat") return { lists: [] };
  const pass = key === "repeat" ? "Round" : body.batch ? "Batch" : "Item";
  return { nests: "passes", lists: [listOf("", pass, body.steps)] };
}

function outlineStep(step: Body): StepOutline {
  const key =
    Object.keys(KINDS).find((name) => name in step) ??
    Object.keys(step).find((name) => !COMMON_KEYS.includes(name)) ??
    "";
  const [kind, icon, describe] = lookOf(key);
  const body = step[key];
  const parts = isObject(body) ? describe(body) : [body];
  const inside = insideOf(key, body);
  return {
    id: asText(step.id),
    kind,
    icon,
    detail: inside.nests === "choices" ? "" : parts.map(asText).join(" ").trim(),
    condition: asText(step.if),
    asks: Boolean(step.approval),
    hasOnceKeys: key === "each" && isObject(body) && body.once_by !== undefined,
    usesState: key === "state",
    ...inside,
  };
}

export function outlineSteps({
  steps,
  prompt,
}: {
  steps?: unknown;
  prompt?: unknown;
}): StepOutline[] {
  if (Array.isArray(steps)) return steps.filter(isObject).map(outlineStep);
  return prompt ? [outlineStep({ id: "agent", agent: { prompt } })] : [];
}

export const outlineOnFailure = ({ on_failure }: { on_failure?: unknown }) =>
  outlineSteps({ steps: on_failure });

/** Every step of a definition, at any depth. */
export function everyStep(definition: { steps?: unknown; on_failure?: unknown }): StepOutline[] {
  const withInner = (step: StepOutline): StepOutline[] => [
    step,
    ...step.lists.flatMap(({ steps }) => steps.flatMap(withInner)),
  ];
  return [...outlineSteps(definition), ...outlineOnFailure(definition)].flatMap(withInner);
}
