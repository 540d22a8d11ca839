import {
  Bot,
  Braces,
  CircleX,
  Globe,
  Hourglass,
  ListTree,
  type LucideIcon,
  Plug,
  ShieldCheck,
  SquareTerminal,
} from "lucide-preact";
import { asText, isObject } from "../api/json";

/** A step as it is drawn. It comes from a draft too, so nothing about the source is taken on trust. */
export interface StepOutline {
  id: string;
  kind: string;
  icon: LucideIcon;
  detail: string;
  condition: string;
  asks: boolean;
  inner: StepOutline[];
}

type Body = Record<string, unknown>;

const KINDS: Record<string, [label: string, icon: LucideIcon, detail: (body: Body) => unknown[]]> =
  {
    agent: ["Agent", Bot, (body) => [body.prompt]],
    http: ["HTTP", Globe, (body) => [body.method, body.url]],
    action: ["Action", Plug, (body) => [`${asText(body.connector)}.${asText(body.tool)}`]],
    shell: ["Shell", SquareTerminal, (body) => [body.run]],
    wait: ["Wait", Hourglass, (body) => [body.for ?? body.until ?? body.event]],
    each: ["For each", ListTree, (body) => [body.items]],
    set: ["Set", Braces, (body) => [body]],
    fail: ["Fail", CircleX, (body) => [body]],
  };

function outlineStep(step: Body): StepOutline {
  const key = Object.keys(KINDS).find((name) => name in step) ?? "";
  const [kind, icon, describe] = KINDS[key] ?? ["Approval", ShieldCheck, () => []];
  const body = step[key];
  return {
    id: asText(step.id),
    kind,
    icon,
    detail: (isObject(body) ? describe(body) : [body]).map(asText).join(" ").trim(),
    condition: asText(step.if),
    asks: Boolean(step.approval),
    inner: key === "each" && isObject(body) ? outlineSteps({ steps: body.steps }) : [],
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
